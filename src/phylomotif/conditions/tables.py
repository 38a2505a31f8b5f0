"""From every motif's association with every condition to the tables."""

from collections.abc import Iterator, Sequence

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Bools, Bytes, Floats
from phylomotif.conditions.association import Associations
from phylomotif.model.matrices import KnownMotif
from phylomotif.results.conditions import (
    LISTED_MOTIFS,
    NUMBERS,
    Condition,
    ConditionMotif,
    ConditionRegion,
    ConditionSummary,
    leaders_of,
)
from phylomotif.significance.p_values import p_value
from phylomotif.statistics.multiple import q_values

_EXTREMES = 250  # regions that are listed at each end of a column of numbers


def motif_rows(
    condition: Condition,
    motifs: Sequence[KnownMotif],
    found: Associations,
    shares: Floats,
    tests: int,
) -> list[ConditionMotif]:
    """Best first, and for a label the commoner before the rarer. They have no groups yet."""
    p_values, rates = np.array(list(map(p_value, found.evidence))), np.empty(len(motifs))
    order = np.lexsort((-abs(found.z_scores), -found.evidence))
    rates[order] = q_values(p_values[order], tests)
    if condition.kind != NUMBERS:
        order = order[np.argsort(found.effects[order] <= 0, kind="stable")]
    table = np.column_stack([found.effects, p_values, rates, found.evidence, found.reaches, shares])
    return [
        ConditionMotif(
            condition.name, motifs[at].identifier, motifs[at].name, effect, p, q, evidence, "",
            None if reach == np.inf else int(reach), share,
            None if condition.kind == NUMBERS else rest,
        )
        for at, (effect, p, q, evidence, reach, share, rest) in zip(
            order, table[order].tolist(), strict=True
        )
    ]  # fmt: skip


def sides(condition: Condition) -> tuple[Bools, Bools]:
    """[region] those that are in the condition, and those that it is compared with."""
    is_given = ~np.isnan(condition.values)
    is_in = is_given if condition.kind == NUMBERS else condition.values == 1
    return is_in, is_given & ~is_in


def summary_of(condition: Condition) -> ConditionSummary:
    own, others = (int(side.sum()) for side in sides(condition))
    rest = None if condition.kind == NUMBERS else others
    return ConditionSummary(*condition[:2], own, rest, "; ".join(condition.strongest_in))


def region_rows_of(
    condition: Condition, rows: list[ConditionMotif], holders: dict[str, Bytes], regions: Alignments
) -> Iterator[ConditionRegion]:
    """Those with the best motifs' sites first; or, of numbers, the highest and the lowest."""
    is_label = condition.kind != NUMBERS
    leaders = [row for row in leaders_of(rows) if row.effect > 0 or not is_label][:LISTED_MOTIFS]
    holds = {row.motif: np.unpackbits(holders[row.motif]).view(bool) for row in leaders}
    chosen = np.flatnonzero(sides(condition)[0][: len(regions)])
    if is_label:
        chosen = chosen[np.lexsort([chosen, *(~one[chosen] for one in reversed(holds.values()))])]
    else:
        chosen = chosen[np.argsort(-condition.values[chosen], kind="stable")]
        chosen = np.delete(chosen, slice(_EXTREMES, -_EXTREMES))
    for at in chosen.tolist():
        held = "; ".join(motif for motif, has_site in holds.items() if has_site[at])
        value = None if is_label else float(condition.values[at])
        yield ConditionRegion(condition.name, regions.regions[at].name, value, held, at + 1)
