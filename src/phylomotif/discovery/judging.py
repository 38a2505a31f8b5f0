"""How far a motif that was fitted to the regions can be believed."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from phylomotif.arrays import Floats
from phylomotif.discovery.candidates import Candidate, Fit, Fitter
from phylomotif.discovery.standing import Standings
from phylomotif.model.parameters import Motif
from phylomotif.significance.control import Comparison, Contrast
from phylomotif.significance.p_values import SIGNIFICANT
from phylomotif.species_chain.chain import Claims


class Judged(NamedTuple):
    candidate: Candidate
    evidence: float  # against the control, or without one against the background
    is_real: bool  # whether it beats either
    standing: float  # the greater comes first
    contrast: Contrast | None
    name: str = ""  # of the motif that it was refined from
    is_repeat: bool = False
    earlier: tuple[Claims, ...] = ()  # of the motifs that were found before it
    fitted: Motif | None = None  # if it was found on the tree


@dataclass(frozen=True)
class Judge:
    standings: Standings
    comparison: Comparison | None

    def judged(self, fitter: Fitter, fit: Fit) -> Judged:
        candidate, honest = fit.candidate, fitter.honest(fit.candidate)
        contrast = self.comparison.contrast(candidate.matrix) if self.comparison else None
        evidence, excess = _believed(honest, contrast), contrast.excess if contrast else 1.0
        standing = self.standings.of(fit, _believed(candidate, contrast), excess)
        is_real = max(evidence, honest.evidence) > SIGNIFICANT
        return Judged(candidate, evidence, is_real, standing, contrast)

    def on_tree(self, candidate: Candidate, motif: Motif) -> Judged:
        """A diffuse motif lies in most regions, and so comes first if it is significant."""
        contrast = self.comparison.contrast(candidate.matrix) if self.comparison else None
        is_real = (evidence := _believed(candidate, contrast)) > SIGNIFICANT
        standing = evidence if is_real else float(np.arcsinh(evidence))
        return Judged(candidate, evidence, is_real, standing, contrast, fitted=motif)

    def given(self, matrix: Floats) -> Self:
        """Given this motif."""
        return replace(self, comparison=self.comparison and self.comparison.given(matrix))


def _believed(candidate: Candidate, contrast: Contrast | None) -> float:
    return (
        candidate.evidence if contrast is None else beyond_the_search(candidate, contrast.evidence)
    )


def beyond_the_search(candidate: Candidate, evidence: float) -> float:
    """What is left of it. The regions that it took to find the motif say nothing about the control.

    Their share is the motif's cost over all that its sites show. If they show no more than the
    contrast itself, that comes to the union bound over all motifs.
    """
    shown = max(candidate.log_ratio, evidence)
    if shown <= candidate.cost:
        return shown - candidate.cost
    return evidence * (1 - candidate.cost / shown)
