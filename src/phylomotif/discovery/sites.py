"""What the other species and the summits say about the sites: the exact likelihood on the tree."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.likelihood.ages import Dating
from phylomotif.likelihood.scoring import batches, weigh_windows, window_scores
from phylomotif.model.parameters import Model
from phylomotif.parallel import Progress, Stage, Workers
from phylomotif.results.sites import Sites

_AT_ONCE = 16  # motifs, whose scores of every window are in memory


def weighed_sites(
    model: Model,
    sites: Sequence[Sites],
    alignments: Alignments,
    workers: Workers,
    progress: Progress,
) -> list[tuple[float, Sites]]:
    """For each motif its log ratio, summed over the regions, and its sites, surest first."""
    task = partial(_in_batch, model, sites, alignments.insertions.size > 0)
    found = Stage("Weighing the sites", workers, progress).map(task, batches(alignments))
    results = []
    for of_motif in zip(*found, strict=True):
        log_ratios, in_batches = zip(*of_motif, strict=True)
        whole = Sites.joined(in_batches)
        results.append((sum(log_ratios), whole.take(np.argsort(-whole.scores, kind="stable"))))
    return results


def _in_batch(
    model: Model, all_sites: Sequence[Sites], has_indels: bool, numbered: tuple[int, Alignments]
) -> list[tuple[float, Sites]]:
    (first, batch), background, results = numbered, model.background, []
    dating = Dating(background, batch, model.both_strands, has_indels)
    all_scores = (
        scores
        for at in range(0, len(model.motifs), _AT_ONCE)
        for scores in window_scores(
            background, model.motifs[at : at + _AT_ONCE], batch, model.both_strands
        )
    )
    for motif, sites, scores in zip(model.motifs, all_sites, all_scores, strict=True):
        sites = sites.take(np.arange(*sites.regions.searchsorted([first, first + len(batch)])))
        columns = batch.offsets[sites.regions - first] + sites.starts
        log_ratios, posteriors = weigh_windows(background, motif, batch, scores)
        # A palindrome's site is shared between windows that overlap, and is no less sure for that.
        near = columns[:, None] + np.arange(-(motif.width // 2), (motif.width + 1) // 2)
        sure = (posteriors[:, near.clip(0, batch.column_count - 1)] * (near >= 0)).sum(axis=(0, 2))
        ages = dating.ages(motif, columns, sites.is_reverse)
        sites = sites._replace(
            scores=scores[sites.is_reverse.astype(int), columns], posteriors=sure.clip(max=1),
            ages=ages.ages, clades=np.array(ages.clades(background.species), object),
            unknown=np.array(ages.unknown(background.species), object),
        )  # fmt: skip
        results.append((float(log_ratios.sum()), sites))
    return results
