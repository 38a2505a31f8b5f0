"""How old the reference's sites are, and which species share them, by their histories."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import MISSING, encode
from phylomotif.arrays import Bools, Floats, Ints
from phylomotif.likelihood.aligned_windows import Places
from phylomotif.likelihood.homologs import REACH, find_homologs
from phylomotif.likelihood.own_sequences import LONGEST_DELETION, Matcher, OwnSequences
from phylomotif.likelihood.presence import PresenceModel
from phylomotif.model.parameters import Background, Motif

_CELLS = 20_000  # sites × species at one time


class SiteAges(NamedTuple):
    ages: Ints  # [site]
    members: Bools  # [site, species]
    is_unknown: Bools  # [site, species] it has no homolog of the site, so may have it or not

    def clades(self, species: tuple[str, ...]) -> list[str]:
        return _named(species, self.members)

    def unknown(self, species: tuple[str, ...]) -> list[str]:
        return _named(species, self.is_unknown)


class Dating:
    """Alignments made ready for the ages of any motif's sites."""

    def __init__(
        self, background: Background, alignments: Alignments, both_strands: bool, has_indels: bool
    ) -> None:
        """`has_indels` says that another part of the input has insertions, if these have none."""
        self._background, self._both_strands = background, both_strands
        self._alignments = alignments.arranged(background.species)
        self._has_indels = has_indels or alignments.insertions.size > 0

    def ages(self, motif: Motif, starts: Ints, is_reverse: Bools) -> SiteAges:
        """For valid windows, given by their leftmost column among all of the alignments'."""
        background, width = self._background, motif.width
        if len(background.age_nodes) == 1 or not len(starts):
            codes = encode(self._alignments.letters[:, starts[:, None] + np.arange(width)])
            is_aligned = (codes != MISSING).any(axis=2).T
            return SiteAges(np.zeros(len(starts), np.int64), is_aligned, ~is_aligned)
        model, own, parts = PresenceModel(background, motif), self._own, []
        matcher = Matcher(own, model.weights, model.least_match, self._both_strands)
        ends = own.reference_columns[[starts, starts + width - 1]]
        step = max(_CELLS // len(background.species), 1)
        for first in range(0, len(starts), step):
            places = Places(ends[0], ends[1], is_reverse).at(slice(first, first + step))
            windows = find_homologs(model, matcher, places).windows
            present = model.histories(encode(own.spelt(windows, width)), windows.scores).present
            parts.append(ages_from(model, present, windows.scores))
        return SiteAges(*map(np.concatenate, zip(*parts, strict=True)))

    @cached_property
    def _own(self) -> OwnSequences:
        return OwnSequences(self._alignments, self._has_indels)


def reach(width: int) -> int:
    """The columns on either side of a site that its age may depend on."""
    return REACH + width + LONGEST_DELETION + 1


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
    joins = (~model.below[list(lineage)]).sum(axis=0)
    members = (holds[model.leaves] | (scores >= scores[0])) & ~np.isnan(scores) & inherited[joins]
    return SiteAges((members * joins[:, None]).max(axis=0), members.T, np.isnan(scores).T)


def _named(species: tuple[str, ...], marks: Bools) -> list[str]:
    names = np.array(species, object)
    return [",".join(names[row]) for row in marks]
