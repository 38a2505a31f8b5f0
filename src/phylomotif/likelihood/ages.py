"""How old given sites are: the clade that most probably shares each."""

from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments, Region
from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bools, Floats, Ints, log_sum_exp, ranges
from phylomotif.likelihood.columns import Columns
from phylomotif.likelihood.windows import AllWindows, Shortlist
from phylomotif.model.parameters import Background, Motif


class SiteAges(NamedTuple):
    posteriors: Floats  # [site, age]; of clades with the same aligned species, the smallest has all
    clades: list[tuple[str, ...]]  # [site] the aligned species of the most probable clade

    @property
    def ages(self) -> Ints:
        ages: Ints = self.posteriors.argmax(axis=1)
        return ages


def site_ages(
    background: Background, motif: Motif, alignments: Alignments, starts: Ints, is_reverse: Bools
) -> SiteAges:
    """For valid windows, given by their leftmost column among all of the alignments' columns."""
    if not len(starts):
        return SiteAges(np.empty((0, len(background.age_nodes))), [])
    region_starts = alignments.offsets[np.searchsorted(alignments.offsets, starts, "right") - 1]
    before = np.minimum(starts - region_starts, background.order)  # the background's context
    offsets = np.concatenate([[0], np.cumsum(before + motif.width)])
    taken = ranges(starts - before, before + motif.width)
    sites = Alignments(
        alignments.species, (Region(""),) * len(starts), offsets, alignments.letters[:, taken]
    )
    columns = Columns(sites, background)
    lefts = offsets[:-1] + before
    steps = columns.steps(lefts, is_reverse, motif.width)
    logs = Shortlist(AllWindows(columns, motif.width), steps).age_logs(motif).T
    aligned = (columns.codes[:, lefts[:, None] + np.arange(motif.width)] != MISSING).any(axis=2).T
    posteriors = age_posteriors(background, logs + motif.log_age_weights, aligned)
    species = np.array(background.species, object)
    sharing = aligned & background.age_members[posteriors.argmax(axis=1)]
    return SiteAges(posteriors, [tuple(species[row]) for row in sharing])


def age_posteriors(background: Background, logs: Floats, aligned: Bools) -> Floats:
    """[site, age] from the weighted log ratios, given which [site, species] have a base there."""
    posteriors: Floats = np.exp(logs - log_sum_exp(logs)[:, None])
    sizes = aligned.astype(np.float32) @ background.age_members.T
    for age in range(logs.shape[1] - 1, 0, -1):
        same = sizes[:, age] == sizes[:, age - 1]
        posteriors[same, age - 1] += posteriors[same, age]
        posteriors[same, age] = 0.0
    return posteriors
