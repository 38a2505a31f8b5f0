"""Several sites a region, and sites where another species is not aligned with the reference."""

from dataclasses import replace

import numpy as np

from phylomotif.alignment import Alignments, Region
from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.site_sets import sum_site_sets
from phylomotif.model.parameters import Background
from phylomotif.tree import Tree

_LEAST_LOG = -700.0  # of a region whose odds all underflow


def set_logs(logs: Floats, offsets: Ints, spacing: int) -> Floats:
    """From [strand, column] log odds of sites, the log weight of each region's sets that are not
    empty."""
    return _sets(logs, _summed_odds(logs), offsets, spacing)[1]


def weigh_sets(odds: Floats, scores: Floats, offsets: Ints, spacing: int) -> tuple[Floats, Floats]:
    """For regions that hold at least one site, given [strand, column] prior odds and log ratios:
    each region's log ratio, and each window's posterior. Without a valid window both are 0."""
    with np.errstate(divide="ignore"):
        odds_logs = np.log(odds, order="C")
    summed = _summed_odds(logs := odds_logs + scores)
    before, totals = _sets(logs, summed, offsets, spacing)
    after = _sets(logs[:, ::-1], summed[::-1], offsets[-1] - offsets[::-1], spacing)[0][:, ::-1]
    by_chance = _sets(odds_logs, np.ascontiguousarray(odds).sum(axis=0), offsets, spacing)[1]
    totals, by_chance = np.where(np.isfinite(by_chance), [totals.clip(_LEAST_LOG), by_chance], 0.0)
    logs += np.log(before[0] * after[0]) + before[1] + after[1] - totals.repeat(np.diff(offsets))
    return totals - by_chance, np.exp(logs, out=logs)


def _summed_odds(logs: Floats) -> Floats:
    with np.errstate(over="ignore"):
        odds: Floats = np.exp(logs).sum(axis=0)
    return odds


def _sets(logs: Floats, odds: Floats, offsets: Ints, spacing: int) -> tuple[Floats, Floats]:
    """What `sum_site_sets` fills."""
    before, totals = np.empty((2, logs.shape[1])), np.empty(len(offsets) - 1)
    logs, odds = np.ascontiguousarray(logs), np.ascontiguousarray(odds)
    sum_site_sets(logs, odds, offsets.copy(), spacing, before, totals)
    return before, totals


def unaligned_stretches(alignments: Alignments, width: int) -> tuple[Alignments, Ints]:
    """The other species' stretches that could hold a site, as regions, and the region of each.

    What several species have inserted together is given once, by the first of them.
    """
    inserted = alignments.insertions
    order = np.lexsort((inserted.rows, inserted.ranks, inserted.places, inserted.regions))
    regions, places, ranks, rows, letters = inserted.at(order)
    is_new_column = np.diff([regions, places, ranks], prepend=-1) != 0
    order = np.lexsort((ranks, places, rows, regions))
    is_first = is_new_column[:, order].any(axis=0)
    is_start = np.diff([regions[order], rows[order], places[order], is_first], prepend=-1)
    starts = np.flatnonzero(is_start.any(axis=0))
    lengths = np.diff(starts, append=len(order))
    is_kept = is_first[starts] & (lengths >= width)
    stretches = Alignments(
        alignments.species[:1],
        (Region(""),) * int(is_kept.sum()),
        np.append(0, np.cumsum(lengths[is_kept])),
        letters[order][np.repeat(is_kept, lengths)][None],
    )
    return stretches, regions[order][starts[is_kept]]


def of_one_species(background: Background) -> Background:
    """The background of a sequence that has no relative."""
    species = background.species[:1]
    return replace(
        background, species=species, topology=Tree.star(species), gammas=np.zeros(1),
        context_rows=(0,),
    )  # fmt: skip
