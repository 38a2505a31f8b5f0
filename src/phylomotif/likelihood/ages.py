"""How old the reference's sites are, and which species share them, by their histories."""

from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments, Region
from phylomotif.alphabet import MISSING, encode
from phylomotif.arrays import Bools, Floats, Ints, ranges
from phylomotif.likelihood.own_sequences import OwnSequences, Places
from phylomotif.likelihood.presence import PresenceModel
from phylomotif.model.parameters import Background, Motif

REACH = 32  # columns on either side of a site that its age may depend on
_BASES = 1_000_000  # at one time


class SiteAges(NamedTuple):
    ages: Ints  # [site]
    members: Bools  # [site, species]

    def clades(self, species: tuple[str, ...]) -> list[str]:
        names = np.array(species, object)
        return [",".join(names[row]) for row in self.members]


def site_ages(
    background: Background,
    motif: Motif,
    alignments: Alignments,
    starts: Ints,
    is_reverse: Bools,
    both_strands: bool = True,
    has_indels: bool = False,
) -> SiteAges:
    """For valid windows, given by their leftmost column among all of the alignments' columns.

    `has_indels` says that another part of the input has insertions, if these alignments have none.
    """
    alignments, width = alignments.arranged(background.species), motif.width
    if len(background.age_nodes) == 1 or not len(starts):
        codes = encode(alignments.letters[:, starts[:, None] + np.arange(width)])
        return SiteAges(np.zeros(len(starts), np.int64), (codes != MISSING).any(axis=2).T)
    model, parts = PresenceModel(background, motif), []
    has_indels |= alignments.insertions.size > 0
    reach = REACH if has_indels else min(width // 2, REACH)  # a match has its middle in the site
    step = max(_BASES // (len(background.species) * (width + 2 * reach)), 1)
    for first in range(0, len(starts), step):
        surroundings, lefts = _around(alignments, starts[first : first + step], width, reach)
        own = OwnSequences(surroundings, has_indels)
        ends = own.reference_columns[[lefts, lefts + width - 1]]
        scores = own.scores(model.weights)
        matches = own.matches(scores, width, model.least_match, both_strands)
        places = Places(ends[0], ends[1], is_reverse[first : first + step])
        windows = own.windows(places, width, scores, matches)
        present = model.histories(encode(own.letters(windows, width)), windows.scores).present
        parts.append(ages_from(model, present, windows.scores))
    return SiteAges(*map(np.concatenate, zip(*parts, strict=True)))


def ages_from(model: PresenceModel, present: Floats, scores: Floats) -> SiteAges:
    """From the [node, site] probabilities of presence, and the [species, site] scores.

    The age is that of the smallest clade with all the species that inherited the reference's site.
    Where the reference's own site is in doubt, the others are measured against it.
    """
    background = model.background
    in_reference = present[model.leaves[0]]
    holds = present > np.where(in_reference > 0.5, 0.5, in_reference / 2)
    lineage = background.topology.lineage(background.species[0])
    inherited = np.logical_and.accumulate(holds[list(lineage)] | (in_reference == 0))
    species = np.array(background.species)
    joins = (~np.array([np.isin(species, background.topology.clades[n]) for n in lineage])).sum(0)
    members = (holds[model.leaves] | (scores >= scores[0])) & ~np.isnan(scores) & inherited[joins]
    return SiteAges((members * joins[:, None]).max(axis=0), members.T)


def _around(
    alignments: Alignments, starts: Ints, width: int, reach: int
) -> tuple[Alignments, Ints]:
    """A region for each window, and the window's first column among theirs."""
    regions = alignments.offsets.searchsorted(starts, "right") - 1
    origins = alignments.offsets[regions]
    begins = np.maximum(starts - reach, origins)
    ends = np.minimum(starts + width + reach, alignments.offsets[regions + 1])
    offsets = np.concatenate([[0], np.cumsum(ends - begins)])
    surroundings = Alignments(
        alignments.species,
        (Region(""),) * len(starts),
        offsets,
        alignments.letters.take(ranges(begins, ends - begins), axis=1),
        insertions=alignments.insertions.around(regions, begins - origins, ends - origins),
    )
    return surroundings, offsets[:-1] + starts - begins
