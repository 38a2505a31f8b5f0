"""What a page says was left out."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from phylomotif.results.discovery import RegionRow, SpeciesRow
from phylomotif.results.left_out import LeftOut, by_reason
from phylomotif.results.run import Run

_KINDS = ("region", "species", "control region")


class Account(NamedTuple):
    rows: Sequence[LeftOut]
    is_whole: bool = True  # release 0.2.0 kept no such record for `enrich` and `history`

    @property
    def totals(self) -> Counter[str]:
        return sum((Counter({row.kind: row.number}) for row in self.rows), Counter())


def account_of(
    run: Run,
    regions: Sequence[RegionRow] | None = None,
    species: Sequence[SpeciesRow] | None = None,
) -> Account:
    """From the result's own tables, and from run.json for what it has no table of."""
    rows = [LeftOut(*row) for row in run.options.get("left_out", ())]
    for kind, table in (("region", regions), ("species", species)):
        if table is not None:
            dropped = ((row[0], row.reason) for row in table if row.status != "used")
            rows = [row for row in rows if row.kind != kind] + by_reason(kind, dropped)
    rows.sort(key=lambda row: _KINDS.index(row.kind))
    return Account(rows, "left_out" in run.options or species is not None)
