"""Exact scores for alignments of any size, a tile of columns at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Floats
from phylomotif.kernels.zoops import Posterior, Regions, weigh
from phylomotif.likelihood.background import pattern_logs
from phylomotif.likelihood.columns import Columns
from phylomotif.likelihood.patterns import Patterns
from phylomotif.likelihood.placement import WindowPriors, distance_bins, summits
from phylomotif.likelihood.pruning import Pruner
from phylomotif.likelihood.site_sets import (
    of_one_species,
    set_logs,
    unaligned_stretches,
    weigh_sets,
)
from phylomotif.likelihood.windows import AllWindows
from phylomotif.model.parameters import Background, Model, Motif
from phylomotif.model.settings import HIGHEST_ORDER
from phylomotif.parallel import SERIAL, Workers

_TILE_BASES = 200_000  # columns × species; larger tiles merge more patterns, and take more memory
_BATCH_TILES = 4


class RegionScores(NamedTuple):
    log_ratios: Floats  # [region] against no site
    posteriors: Floats  # [strand, column] by the site's leftmost column


def tiles(
    alignments: Alignments, margin: int, size: int | None = None
) -> Iterator[tuple[Alignments, slice, slice]]:
    """Runs of columns with a margin on both sides; which of its columns a tile answers for,
    and where those are in the whole."""
    total = alignments.column_count
    size = size or max(_TILE_BASES // max(len(alignments.species), 4), 2_000)
    for start in range(0, total, size):
        stop, first = min(start + size, total), max(start - margin, 0)
        tile = alignments.columns(first, min(stop + margin, total))
        yield tile, slice(start - first, stop - first), slice(start, stop)


def window_scores(
    background: Background,
    motifs: Sequence[Motif],
    alignments: Alignments,
    both_strands: bool = True,
) -> Floats:
    """[motif, strand, column] the log likelihood ratio of a site whose leftmost column this is.

    It is -inf where the window leaves its region or has an unknown reference base.
    """
    scores = np.full((len(motifs), 1 + both_strands, alignments.column_count), -np.inf)
    margin = max(motif.width for motif in motifs) + HIGHEST_ORDER
    for tile, inner, place in tiles(alignments, margin):
        columns = Columns(tile, background, both_strands)
        starts = np.arange(inner.start, inner.stop)
        firsts = [columns.steps(starts, is_reverse, 1) for is_reverse in (False, True)]
        for motif, by_strand in zip(motifs, scores, strict=True):
            ratios = AllWindows(columns, motif.width).log_ratios(motif)
            fits, lasts = columns.fits(motif.width)[inner], (firsts[0] + motif.width - 1, firsts[1])
            for row, steps in zip(by_strand, lasts, strict=False):
                np.copyto(row[place], ratios.take(steps, mode="clip"), where=fits)
    return scores


def weigh_windows(
    background: Background, motif: Motif, alignments: Alignments, scores: Floats
) -> RegionScores:
    """Each region is bound or not, given its [strand, column] window scores."""
    strands, logs = len(scores), scores.T.ravel()  # in the order of the regions
    bounds, is_valid = (strands * alignments.offsets).astype(np.uint32), np.isfinite(logs)
    if motif.is_centred:
        centres = np.arange(scores.shape[1]) + motif.width / 2
        distances = centres - np.repeat(summits(alignments), alignments.lengths)
        bins = distance_bins(np.outer(distances, [1, -1][:strands]).ravel())
        placement = WindowPriors(bins, is_valid.astype(float), bounds)
        priors = placement.priors(motif.positional_weights, motif.summit_offset)
    else:
        counts = np.add.reduceat(is_valid, bounds[:-1], dtype=np.int32)
        priors = is_valid * np.repeat(1 / counts.clip(1), np.diff(bounds))
    if motif.further_sites:
        odds = motif.further_sites * priors.reshape(-1, strands).T
        spacing = motif.width + background.order  # the background restarts after each site
        if_bound, posteriors = weigh_sets(odds, scores, alignments.offsets, spacing)
    else:
        regions = Regions(bounds, np.logical_or.reduceat(is_valid, bounds[:-1]), logs[None])
        found = Posterior.around(np.zeros((1, len(logs))), priors, regions)  # the offsets are all
        weigh(regions, np.ones(1), 1.0, found)
        if_bound, posteriors = found.log_ratios, found.windows.reshape(-1, strands).T
    if motif.moved_sites:
        if_bound += _moved_logs(background, motif, alignments, strands)
    with np.errstate(divide="ignore"):
        bound, unbound = (
            np.log(motif.site_probability) + if_bound,
            np.log1p(-motif.site_probability),
        )
    log_ratios = np.where(if_bound == 0, 0.0, np.logaddexp(bound, unbound))
    shares = np.exp(bound - log_ratios, where=np.isfinite(bound), out=np.zeros(len(bound)))
    return RegionScores(log_ratios, posteriors * np.repeat(shares, alignments.lengths))


def _moved_logs(
    background: Background, motif: Motif, alignments: Alignments, strands: int
) -> Floats:
    """[region] the log ratio of the other species' unaligned stretches, if it is bound."""
    stretches, regions = unaligned_stretches(alignments.arranged(background.species), motif.width)
    alone = replace(motif, age_weights=np.ones(1))
    scores = window_scores(of_one_species(background), [alone], stretches, strands == 2)[0]
    odds_logs = np.where(np.isfinite(scores), np.log(motif.moved_sites / strands), -np.inf)
    spacing = motif.width + background.order
    with_sites, by_chance = (
        np.logaddexp(0.0, set_logs(logs, stretches.offsets, spacing))
        for logs in (odds_logs + scores, odds_logs)
    )
    return np.bincount(regions, with_sites - by_chance, len(alignments)).astype(float)


def batches(alignments: Alignments) -> Iterator[tuple[int, Alignments]]:
    """Whole regions in runs of a few tiles, each with the index of its first region."""
    size = _BATCH_TILES * _TILE_BASES // max(len(alignments.species), 4)
    firsts = np.flatnonzero(np.diff(alignments.offsets[:-1] // size, prepend=-1))
    for first, last in zip(firsts, [*firsts[1:], len(alignments)], strict=False):
        yield int(first), alignments.columns(alignments.offsets[first], alignments.offsets[last])


def region_log_ratios(
    model: Model, alignments: Alignments, motif: int = 0, workers: Workers = SERIAL
) -> Floats:
    """[region] log P(alignment | it may be bound) - log P(alignment | no site)."""
    task = partial(_batch_log_ratios, model, model.motifs[motif])
    return np.concatenate([[], *workers.map(task, (batch for _, batch in batches(alignments)))])


def _batch_log_ratios(model: Model, motif: Motif, batch: Alignments) -> Floats:
    scores = window_scores(model.background, [motif], batch, model.both_strands)[0]
    return weigh_windows(model.background, motif, batch, scores).log_ratios


def background_log_likelihoods(background: Background, alignments: Alignments) -> Floats:
    """[region] log P(alignment | no site). Add `region_log_ratios` for the whole likelihood."""
    pruner = Pruner(background, root_only=True)
    logs = np.empty(alignments.column_count)
    for tile, inner, place in tiles(alignments, background.order):
        codes = tile.arranged(background.species).codes()
        patterns = Patterns.of(codes, tile.offsets, background.order, 1, pruner.unrelated)
        logs[place] = patterns.by_step(pattern_logs(background, pruner, patterns.words))[0, inner]
    return alignments.sum_by_region(logs)
