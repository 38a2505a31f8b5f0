"""Rooted trees as flat arrays, so that no depth of tree meets a recursion limit."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from phylomotif.arrays import Floats, freeze_arrays
from phylomotif.errors import PhylomotifError, listing


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes are numbered so that children come before their parent; the root is last."""

    parents: tuple[int, ...]  # -1 for the root
    names: tuple[str, ...]  # a leaf's species; "" for an ancestor
    lengths: Floats  # of the branch above each node; NaN where unknown, 0 for the root

    def __post_init__(self) -> None:
        freeze_arrays(self)
        repeated = [name for name, count in Counter(self.species).items() if count > 1]
        if repeated:
            raise PhylomotifError(
                f"the tree has more than one leaf named {listing(repeated)}",
                "Give each leaf its own name.",
            )

    def __len__(self) -> int:
        return len(self.parents)

    @classmethod
    def star(cls, species: Sequence[str], length: float = np.nan) -> Self:
        """Every species on a branch of its own from the root. One species is its own root."""
        count = len(species)
        if count == 1:
            return cls((-1,), tuple(species), np.zeros(1))
        return cls((count,) * count + (-1,), (*species, ""), np.array([length] * count + [0.0]))

    @cached_property
    def children(self) -> tuple[tuple[int, ...], ...]:
        below: list[list[int]] = [[] for _ in self.parents]
        for node, parent in enumerate(self.parents[:-1]):
            below[parent].append(node)
        return tuple(map(tuple, below))

    @property
    def species(self) -> tuple[str, ...]:
        return tuple(n for n, below in zip(self.names, self.children, strict=True) if not below)

    @cached_property
    def clades(self) -> tuple[tuple[str, ...], ...]:
        """The species below each node."""
        clades: list[tuple[str, ...]] = []
        for name, below in zip(self.names, self.children, strict=True):
            clades.append(tuple(leaf for child in below for leaf in clades[child]) or (name,))
        return tuple(clades)

    def lineage(self, species: str) -> tuple[int, ...]:
        """The nodes from a leaf up to the root, both included."""
        path = [self.names.index(species)]
        while self.parents[path[-1]] >= 0:
            path.append(self.parents[path[-1]])
        return tuple(path)

    def nearest(self, species: str) -> list[str]:
        """All species, from this one to those whose common ancestor with it is the root."""
        outwards = (name for node in self.lineage(species) for name in self.clades[node])
        return list(dict.fromkeys(outwards))

    def with_lengths(self, lengths: Floats) -> Self:
        return replace(self, lengths=np.append(lengths[:-1], 0.0))

    def without_lengths(self) -> Self:
        return self.with_lengths(np.full(len(self), np.nan))

    def pruned(self, species: Iterable[str]) -> Self:
        """The tree of these species alone. Nodes with one child merge, and their lengths add."""
        wanted = set(species)
        if absent := sorted(wanted - set(self.species)):
            spare = [name for name in self.species if name not in wanted]
            raise PhylomotifError(
                f"the tree has no leaf for {listing(absent)} "
                f"(leaves without data: {listing(spare)})",
                "Leave a species out with --species, or rename it with --rename OLD=NEW.",
            )
        parents: list[int] = []
        names: list[str] = []
        lengths: list[float] = []
        became: dict[int, int] = {}
        for node, below in enumerate(self.children):
            kept = [became[child] for child in below if child in became]
            if len(kept) == 1:
                became[node] = kept[0]
                lengths[kept[0]] += self.lengths[node]
            elif kept or (not below and self.names[node] in wanted):
                became[node] = len(parents)
                for child in kept:
                    parents[child] = len(parents)
                parents.append(-1)
                names.append("" if below else self.names[node])
                lengths.append(self.lengths[node])
        return type(self)(tuple(parents), tuple(names), np.array([*lengths[:-1], 0.0]))
