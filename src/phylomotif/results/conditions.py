"""What `--by` takes and returns; docs/conditions.md describes the tables."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from phylomotif.arrays import Floats, grouped
from phylomotif.model.matrices import KnownMotif
from phylomotif.results.genes import NearestGene
from phylomotif.results.level import SIGNIFICANCE_LEVEL
from phylomotif.results.regions import RegionRow
from phylomotif.results.run import NOT_RECORDED, Run

LABEL, FILE, NUMBERS = "label", "file", "numbers"
LISTED_MOTIFS = 12  # of a condition, whose sites its regions list


class Condition(NamedTuple):
    name: str
    kind: str  # LABEL, FILE or NUMBERS
    values: Floats  # [region] a number, or 1 and 0 for in and out; NaN leaves it out
    strongest_in: tuple[str, ...] = ()  # the columns, if it is a response that they share


class ConditionMotif(NamedTuple):
    condition: str
    motif: str
    name: str
    effect: float  # for a label a log2 fold; for numbers, standard deviations a site
    p_value: float
    q_value: float  # within the condition
    evidence: float  # minus the natural log of the p-value, which goes on below 1e-300
    group: str  # the best motif, in any condition, among those like it
    reach: int | None  # the bases from the summit within which sites were counted; None for all
    region_share: float  # of the condition's regions, those with a site in the reference
    rest_share: float | None  # for a label, the same of the other regions

    @property
    def is_significant(self) -> bool:
        return self.q_value < SIGNIFICANCE_LEVEL


class ConditionSummary(NamedTuple):
    condition: str
    kind: str
    regions: int  # that have the label, or a number
    others: int | None  # that have another label
    strongest_in: str  # for a shared response, the columns that have most of it, joined by "; "


class ConditionRegion(NamedTuple):
    condition: str
    region: str
    value: float | None  # None for a label
    motifs: str  # those of the condition's leading motifs that have a site here, joined by "; "
    region_number: int  # its row in regions.tsv, from 1


@dataclass(frozen=True, eq=False, repr=False)
class ByCondition:
    """Each table of `--by` as a tuple of named rows."""

    conditions: tuple[ConditionMotif, ...]  # by condition, and the best first
    shared: tuple[ConditionMotif, ...]  # the same, for what the conditions have in common
    summary: tuple[ConditionSummary, ...]  # of both
    condition_regions: tuple[ConditionRegion, ...]
    matrices: tuple[KnownMotif, ...]  # from `enrich`, in the order of the first condition
    regions: tuple[RegionRow, ...]
    region_genes: tuple[NearestGene, ...] | None = None  # one for each row of `regions`
    run: Run = NOT_RECORDED

    def __repr__(self) -> str:
        count = len({row.condition for row in self.conditions})
        return f"<{len(self.matrices):,} motifs in {count:,} conditions>"

    @cached_property
    def leaders(self) -> dict[str, list[ConditionMotif]]:
        """For each condition, the significant motifs that are the best of their groups in it."""
        rows = grouped((row.condition, row) for row in (*self.conditions, *self.shared))
        return {condition: leaders_of(some) for condition, some in rows.items()}


def leaders_of(rows: list[ConditionMotif]) -> list[ConditionMotif]:
    firsts: dict[tuple[str, bool], ConditionMotif] = {}
    for row in rows:
        if row.is_significant:
            firsts.setdefault((row.group, row.effect > 0), row)
    return list(firsts.values())
