"""Planted sites that some lineages lose again, and that may turn up elsewhere in the region.

At a loss the site is hit by substitutions until the background explains it better than the motif.
From then on it evolves as background of order 0.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from phylomotif.alphabet import COMPLEMENT_CODES, MISSING, decode
from phylomotif.arrays import Bytes
from phylomotif.model.parameters import Background, Motif
from phylomotif.simulation.truth import TrueSite

_MOST_HITS = 100  # a position; they end the attempt to break a motif that is the background


class Losses:
    def __init__(
        self,
        background: Background,
        motif: Motif,
        rate: float,
        moved: float,
        random: np.random.Generator,
    ) -> None:
        """`rate` is for each substitution a base, and `moved` is a share of the losses."""
        self._background, self._moved, self._random = background, moved, random
        self._tree = replace(background.tree, lengths=np.minimum(background.tree.lengths, 1e6))
        self._chances = -np.expm1(-rate * self._tree.lengths)
        self._weights = np.log(np.maximum(motif.matrix, 1e-9) / background.composition)
        self._rows = {name: row for row, name in enumerate(background.species)}

    def plant(self, site: TrueSite, codes: Bytes) -> TrueSite:
        """Change the [column, row] bases of the site's region, and say what became of the site."""
        is_hit = self._random.random(len(self._tree)) < self._chances
        waiting, lost = [*self._tree.children[self._background.age_nodes[site.age]]], []
        while waiting:
            node = waiting.pop()
            if is_hit[node]:
                lost.append(node)
            else:
                waiting += self._tree.children[node]
        moves = [self._lose(site, codes, node) for node in lost]
        return site._replace(
            sequence=decode(_along(site, codes[site.start : site.end, 0])).tobytes().decode(),
            lost=";".join(",".join(self._tree.clades[node]) for node in lost),
            moved_to=";".join(moves) if any(moves) else "",
        )

    def _lose(self, site: TrueSite, codes: Bytes, node: int) -> str:
        """Returns the start that the site moved to, if any."""
        rows = [self._rows[name] for name in self._tree.clades[node]]
        width, moved_to = site.end - site.start, ""
        starts = np.arange(len(codes) - width + 1)
        starts = starts[np.abs(starts - site.start) >= width]
        if len(starts) and self._random.random() < self._moved:
            start = self._random.choice(starts)
            codes[start : start + width, rows] = codes[site.start : site.end, rows]
            moved_to = str(start)
        # One of the clade's species stands in for its ancestor.
        broken = self._broken(_along(site, codes[site.start : site.end, rows[0]]))
        for row, bases in self._drift(node, _along(site, broken)):
            codes[site.start : site.end, row] = bases
        return moved_to

    def _broken(self, bases: Bytes) -> Bytes:
        bases, positions = bases.copy(), np.arange(len(bases))
        for _ in range(_MOST_HITS * len(bases)):
            hit = self._random.integers(len(bases))
            bases[hit] = self._random.choice(MISSING, p=self._background.composition)
            if self._weights[positions, bases].sum() < 0:
                break
        return bases

    def _drift(self, top: int, bases: Bytes) -> Iterator[tuple[int, Bytes]]:
        """Each leaf's row and bases, after a loss at a random point of the branch above `top`."""
        waiting = [(top, bases, self._random.random())]
        while waiting:
            node, bases, share = waiting.pop()
            is_kept = self._random.random(len(bases)) < (1 - self._background.gammas[node]) ** share
            fresh = self._random.choice(MISSING, len(bases), p=self._background.composition)
            bases = np.where(is_kept, bases, fresh).astype(np.uint8)
            waiting += [(child, bases, 1.0) for child in self._tree.children[node]]
            if not self._tree.children[node]:
                yield self._rows[self._tree.names[node]], bases


def _along(site: TrueSite, bases: Bytes) -> Bytes:
    """From the region's strand to the site's, or back."""
    return COMPLEMENT_CODES[bases[::-1]] if site.strand == "-" else bases
