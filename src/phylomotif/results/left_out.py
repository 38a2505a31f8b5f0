"""What a run left out of its input, in brief. run.json keeps this for the page."""

from collections.abc import Iterable
from typing import NamedTuple

from phylomotif.alignment import Alignments, names_by_reason
from phylomotif.errors import listing


class LeftOut(NamedTuple):
    kind: str  # "region", "species" or "control region"
    number: int
    reason: str
    names: str  # the first few


def by_reason(kind: str, dropped: Iterable[tuple[str, str]]) -> list[LeftOut]:
    """From names and reasons; the commonest reason first."""
    groups = names_by_reason(dropped)
    return [LeftOut(kind, len(names), reason, listing(names, 10)) for reason, names in groups]


def left_out_of(regions: Alignments, control: Alignments | None = None) -> list[LeftOut]:
    return [
        *by_reason("region", regions.dropped),
        *by_reason("species", regions.dropped_species),
        *by_reason("control region", () if control is None else control.dropped),
    ]
