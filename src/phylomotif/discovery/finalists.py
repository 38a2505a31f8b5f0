"""Of many short runs, those worth converging. Most runs are pieces of a few motifs."""

from typing import NamedTuple

import numpy as np

from phylomotif.discovery.candidates import Candidate
from phylomotif.model.matrices import similarity
from phylomotif.significance.redundancy import is_new
from phylomotif.species_chain.chain import Claims, SpeciesChain

CLEAR = 25.0
"""The evidence of a short run that is surely a motif."""
FINALISTS = 12  # that converge in any case
_SAME = 0.85  # similarity


class Run(NamedTuple):
    candidate: Candidate
    claims: Claims
    evidence: float  # at the true branch lengths


class Finalist(NamedTuple):
    candidate: Candidate
    others: list[Claims]  # of the other clear motifs, so that it cannot slide into those


class Leaders:
    """Runs whose sites are mostly their own."""

    def __init__(self, chain: SpeciesChain) -> None:
        self._owners = np.full(len(chain.claimed), -1, np.int16)
        self.runs: list[Run] = []  # each with only the sites that no earlier one touches

    def leader_of(self, run: Run) -> int | None:
        """The one that touches most of its sites; None if it adds something to them all."""
        (novel, logs, _), own = run.claims, self._own(run.claims)
        if is_new(logs.sum(), own.logs.sum()):
            return None
        return int(np.bincount(self._owners[novel] + 1)[1:].argmax())

    def add(self, run: Run) -> int:
        self.runs.append(run._replace(claims=(own := self._own(run.claims))))
        self._owners[own.novel] = len(self.runs) - 1
        return len(self.runs) - 1

    def _own(self, claims: Claims) -> Claims:
        is_own = (np.bincount(claims.sites, self._owners[claims.novel] >= 0) == 0)[claims.sites]
        return Claims._make(array[is_own] for array in claims)


def finalists(
    runs: list[Run], found: list[Candidate], chain: SpeciesChain, wanted: int
) -> list[Finalist]:
    """Each promising leader, and the best few that could still overtake theirs."""
    leaders, chosen = Leaders(chain), list[tuple[Candidate, int | None]]()
    for run in sorted(runs, key=lambda one: -one.candidate.evidence):
        candidate, leader = run.candidate, leaders.leader_of(run)
        if leader is None:
            mark = min(chosen[0][0].evidence, 0) if chosen else -np.inf
        else:
            mark = leaders.runs[leader].candidate.evidence
        is_hopeful = len(chosen) < FINALISTS and candidate.evidence > mark - CLEAR
        is_needed = leader is None and run.evidence > 0 and len(leaders.runs) < wanted
        if (is_hopeful or is_needed) and not resembles(
            candidate, found + [one for one, _ in chosen], chain
        ):
            chosen.append((candidate, leaders.add(run) if is_needed else leader))
    clear = {at: one.claims for at, one in enumerate(leaders.runs) if one.evidence > CLEAR}
    return [
        Finalist(candidate, [claims for at, claims in clear.items() if at != leader])
        for candidate, leader in chosen
    ]


def resembles(candidate: Candidate, others: list[Candidate], chain: SpeciesChain) -> bool:
    matrix, both_strands = candidate.matrix, chain.strands == 2
    return any(similarity(matrix, one.matrix, both_strands)[0] >= _SAME for one in others)
