"""Histories for planted sites: gained on one branch, lost on others, and perhaps moved.

Both events are changes of bases. On the side of the branch that lacks the site, it is hit by
substitutions until the background explains it better than the motif. From there it evolves as
background of order 0.
"""

from collections.abc import Iterator

import numpy as np

from phylomotif.alphabet import COMPLEMENT_CODES, MISSING, decode
from phylomotif.arrays import Bytes, normalised
from phylomotif.model.parameters import Background, Motif
from phylomotif.simulation.truth import Departures, TrueSite

_MOST_HITS = 100  # a position; they end the attempt to break a motif that is the background


class TurnoverPlanter:
    def __init__(
        self, background: Background, motif: Motif, rates: Departures, random: np.random.Generator
    ) -> None:
        self._background, self._rates, self._random = background, rates, random
        self._tree = background.topology
        self._lengths = np.clip(background.tree.lengths[:-1], 1e-12, 1e6)
        self._weights = np.log(np.maximum(motif.matrix, 1e-9) / background.composition)
        self._rows = {name: row for row, name in enumerate(background.species)}

    def plant(self, site: TrueSite, codes: Bytes) -> TrueSite:
        """Change the [column, row] bases of the site's region, and say what became of the site."""
        tree, random = self._tree, self._random
        origin = self._background.age_nodes[site.age or 0]
        if len(tree) > 1 and random.random() < self._rates.gains:
            origin = random.choice(len(self._lengths), p=normalised(self._lengths))
            self._break(site, codes, origin, tree.parents[origin])
            lineage = tree.lineage(self._background.species[0])
            age = lineage.index(origin) if origin in lineage else None
            site = site._replace(age=age, clade=",".join(tree.clades[origin]))

        is_hit = random.exponential(size=len(self._lengths)) < self._rates.losses * self._lengths
        waiting, lost, moves = [*tree.children[origin]], [], []
        while waiting:
            node = waiting.pop()
            if is_hit[node]:
                lost.append(",".join(tree.clades[node]))
                moves.append(self._move(site, codes, node))
                self._break(site, codes, node, node)
            else:
                waiting += tree.children[node]
        return site._replace(
            sequence=decode(along(site.strand, codes[site.start : site.end, 0])).tobytes().decode(),
            lost=";".join(lost),
            moved_to=";".join(moves) if any(moves) else "",
        )

    def _move(self, site: TrueSite, codes: Bytes, node: int) -> str:
        """Returns the start that the clade's site is copied to, if any."""
        rows, width = [self._rows[name] for name in self._tree.clades[node]], len(self._weights)
        starts = np.arange(len(codes) - width + 1)
        starts = starts[np.abs(starts - site.start) >= width]
        if not len(starts) or self._random.random() >= self._rates.moved:
            return ""
        start = self._random.choice(starts)
        codes[start : start + width, rows] = codes[site.start : site.end, rows]
        return str(start)

    def _break(self, site: TrueSite, codes: Bytes, branch: int, end: int) -> None:
        """Take the site from all that lie beyond one `end` of the branch above a node."""
        stand_in = self._rows[self._tree.clades[branch][0]]  # for the ancestor on that branch
        bases = along(site.strand, codes[site.start : site.end, stand_in]).copy()
        for _ in range(_MOST_HITS * len(bases)):
            hit = self._random.integers(len(bases))
            bases[hit] = self._random.choice(MISSING, p=self._background.composition)
            if self._weights[np.arange(len(bases)), bases].sum() < 0:
                break
        for row, drifted in self._drift(along(site.strand, bases), branch, end):
            codes[site.start : site.end, row] = drifted

    def _drift(self, bases: Bytes, branch: int, end: int) -> Iterator[tuple[int, Bytes]]:
        """Each leaf's row and bases, from a random point of the branch. F81 is reversible, so it
        may run towards the root too."""
        tree, gammas, random = self._tree, self._background.gammas, self._random
        waiting = [(branch, end, bases, random.random())]
        while waiting:
            branch, node, bases, share = waiting.pop()
            is_kept = random.random(len(bases)) < (1 - gammas[branch]) ** share
            fresh = random.choice(MISSING, len(bases), p=self._background.composition)
            bases = np.where(is_kept, bases, fresh).astype(np.uint8)
            onward = [(child, child) for child in tree.children[node]]
            onward += [(node, tree.parents[node])] * (tree.parents[node] >= 0)
            waiting += [(way, far, bases, 1.0) for way, far in onward if way != branch]
            if not tree.children[node]:
                yield self._rows[tree.names[node]], bases


def along(strand: str, bases: Bytes) -> Bytes:
    """From the region's strand to the site's, or back."""
    return COMPLEMENT_CODES[bases[::-1]] if strand == "-" else bases
