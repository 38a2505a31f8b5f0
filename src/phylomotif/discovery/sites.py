"""The sites of fitted motifs in all the regions, by the exact likelihood."""

from functools import partial

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.discovery.duplicates import copied_columns, first_at_each_place, has_coordinates
from phylomotif.likelihood.ages import site_ages
from phylomotif.likelihood.scoring import batches, weigh_windows, window_scores
from phylomotif.model.parameters import Model
from phylomotif.parallel import Progress, Workers
from phylomotif.results.sites import Sites

LEAST_POSTERIOR = 0.5


def find_sites(
    model: Model, alignments: Alignments, workers: Workers, progress: Progress
) -> list[tuple[float, Sites]]:
    """For each motif its log ratio, summed over the regions, and its sites, best first.

    A site that several regions hold is listed once. A motif that has no likely site gets its
    likeliest window.
    """
    found, parts = [], list(batches(alignments))
    for result in workers.map(partial(_in_batch, model, alignments.insertions.size > 0), parts):
        found.append(result)
        progress("Finding the sites", len(found), len(parts))
    copied = None if has_coordinates(alignments) else copied_columns(alignments)
    results = []
    for motif, *of_motif in zip(model.motifs, *found, strict=True):
        log_ratios, in_batches = zip(*of_motif, strict=True)
        sites = Sites.joined(in_batches)
        if copied is not None:
            columns = sites.columns(alignments, np.arange(motif.width))
            sites = sites.take(np.flatnonzero(~copied[columns].all(axis=1)))
        sites = sites.take(np.argsort(-sites.scores, kind="stable"))
        sites = sites.take(first_at_each_place(locus for _, locus in sites.places(alignments)))
        likely = np.flatnonzero(sites.posteriors >= LEAST_POSTERIOR)
        listed = likely if len(likely) else np.argsort(-sites.posteriors, kind="stable")[:1]
        results.append((sum(log_ratios), sites.take(listed)))
    return results


def _in_batch(
    model: Model, has_indels: bool, numbered: tuple[int, Alignments]
) -> list[tuple[float, Sites]]:
    first, batch = numbered
    all_scores = window_scores(model.background, model.motifs, batch, model.both_strands)
    results = []
    for motif, scores in zip(model.motifs, all_scores, strict=True):
        log_ratios, posteriors = weigh_windows(model.background, motif, batch, scores)
        # A palindrome's site is shared between the strands, and is no less sure for that.
        either = posteriors.sum(axis=0)
        columns = np.flatnonzero(either >= min(LEAST_POSTERIOR, either.max() or 1))
        strands = posteriors[:, columns].argmax(axis=0)
        ages = site_ages(
            model.background, motif, batch, columns, strands == 1, model.both_strands, has_indels
        )
        regions = np.searchsorted(batch.offsets, columns, side="right") - 1
        starts = columns - batch.offsets[regions]
        sites = Sites(
            first + regions, starts, starts + motif.width, strands == 1, scores[strands, columns],
            either[columns].clip(max=1), ages.ages,
            np.array(ages.clades(model.background.species), object),
            np.array(ages.unknown(model.background.species), object),
        )  # fmt: skip
        results.append((float(log_ratios.sum()), sites))
    return results
