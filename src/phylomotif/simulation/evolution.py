"""Evolve one column in many regions at once.

Along a branch a base is kept, or drawn from π within its own class (purines or pyrimidines), or
drawn from all of π. That is HKY's closed form; F81 is the case with no draw within the class.
"""

from typing import NamedTuple

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bytes, Floats, Ints, normalised
from phylomotif.model.chain import missing_context_weights, order_of
from phylomotif.model.parameters import Background

_SAME_CLASS = np.array([[1, 0, 1, 0], [0, 1, 0, 1]] * 2, float)  # A with G, C with T


class Column(NamedTuple):
    """What governs a column. Each array has one entry a region on its last axis."""

    table: Floats  # [context, base], with the contexts that have missing bases
    contexts: Ints  # [row, region]
    times: Floats  # [node, region] -log(1 - γ) of the branch above

    @classmethod
    def after(cls, earlier: Bytes, table: Floats, times: Floats) -> "Column":
        """The column that follows the [column, row, region] bases of its chain."""
        order = order_of(table)
        contexts = np.zeros(earlier.shape[1:], np.intp)
        for lag in range(order, 0, -1):
            contexts = 5 * contexts + (earlier[-lag] if lag <= len(earlier) else MISSING)
        return cls(missing_context_weights(order) @ table, contexts, times)

    def of(self, regions: Ints) -> "Column":
        return Column(self.table, self.contexts[:, regions], self.times[:, regions])


class Evolution:
    def __init__(self, background: Background, kappa: float, random: np.random.Generator) -> None:
        self._background, self._kappa, self._random = background, kappa, random
        self._tree = background.topology
        self._leaves = [self._tree.names.index(name) for name in background.species]
        self._lineage = self._tree.lineage(background.species[0])

    def fresh(self, column: Column) -> Bytes:
        """[row, region] the leaves of a column. Those of any clade about the reference are also a
        sample for that clade alone, since all of the reference's ancestors draw from one π."""
        root = len(self._tree) - 1
        return self._evolve_from(column, root, self._draw(self._pi(column, root)))

    def background(self, column: Column) -> Bytes:
        rates, weights = self._background.rates, self._background.rate_weights
        if len(rates) == 1:
            return self.fresh(column._replace(times=column.times * rates[0]))
        chosen = self._random.choice(rates, column.contexts.shape[1], p=weights / weights.sum())
        return self.fresh(column._replace(times=column.times * chosen))

    def background_around(self, column: Column, clade: int, leaves: Bytes) -> Bytes:
        """The leaves of a clade as given, and the others as background, given those."""
        background = self._background
        if clade == len(self._tree) - 1:
            return leaves
        joint = [
            weight * self._joint(column._replace(times=column.times * rate), clade, leaves)
            for rate, weight in zip(background.rates, background.rate_weights, strict=True)
        ]
        category, bases = np.divmod(self._draw(np.hstack(joint)), 4)
        column = column._replace(times=column.times * background.rates[category])
        inside = np.isin(background.species, self._tree.clades[clade])
        return np.where(inside[:, None], leaves, self._evolve_from(column, clade, bases))

    def _evolve_from(self, column: Column, start: int, bases: Bytes) -> Bytes:
        """Evolve outwards from one of the reference's ancestors. Along their line the process is
        reversible, so it may run towards the root too."""
        states, rates = {start: bases}, self._rates(column.table)
        for node in self._lineage[self._lineage.index(start) : -1]:
            states[self._tree.parents[node]] = self._evolved(column, rates, node, states[node])
        for node in reversed(range(len(self._tree))):
            if node not in states:
                states[node] = self._evolved(column, rates, node, states[self._tree.parents[node]])
        return np.array([states[leaf] for leaf in self._leaves])

    def _evolved(
        self, column: Column, rates: tuple[Floats, Floats], node: int, bases: Bytes
    ) -> Bytes:
        contexts, times = column.contexts[self._background.context_rows[node]], column.times[node]
        leaving_class, leaving_base = rates
        exposures = leaving_base[contexts, bases] * times
        hit = np.flatnonzero(self._random.standard_exponential(len(bases)) < exposures)
        if not len(hit):
            return bases
        weights = column.table[contexts[hit]]
        if self._kappa != 1:
            in_class = np.exp(-leaving_class[contexts[hit]] * times[hit])[:, None]
            kept = np.exp(-exposures[hit])[:, None]
            own_class = normalised(weights * _SAME_CLASS[bases[hit]])
            weights = (in_class - kept) * own_class + (1 - in_class) * weights
        bases = bases.copy()
        bases[hit] = self._draw(weights)
        return bases

    def _joint(self, column: Column, clade: int, leaves: Bytes) -> Floats:
        """[region, base] the probability of a clade's leaves and of each base at its top."""
        members = set(self._tree.clades[clade])
        leaving_class, leaving_base = self._rates(column.table)
        partials = {leaf: np.eye(4)[row] for leaf, row in zip(self._leaves, leaves, strict=True)}
        for node in range(clade):
            if self._tree.clades[node][0] in members:
                contexts = column.contexts[self._background.context_rows[node]]
                pi, partial = column.table[contexts], partials[node]
                times = column.times[node][:, None]
                in_class = np.exp(-leaving_class[contexts][:, None] * times)
                kept = np.exp(-leaving_base[contexts] * times)
                upwards = kept * partial + (1 - in_class) * (pi * partial).sum(axis=1)[:, None]
                if self._kappa != 1:
                    own_class = (pi * partial) @ _SAME_CLASS / (pi @ _SAME_CLASS)
                    upwards += (in_class - kept) * own_class
                parent = self._tree.parents[node]
                partials[parent] = partials.get(parent, 1.0) * upwards
        joint: Floats = self._pi(column, clade) * partials[clade]
        return joint

    def _rates(self, table: Floats) -> tuple[Floats, Floats]:
        """How fast the class [context] and the base itself [context, base] are forgotten, scaled so
        that a branch has as many substitutions as under F81."""
        changes = np.maximum(1 - (table * table).sum(axis=1), 1e-12)
        transitions = 2 * (table[:, 0] * table[:, 2] + table[:, 1] * table[:, 3])
        scale = changes / (changes + (self._kappa - 1) * transitions)
        return scale, scale[:, None] * (1 + (self._kappa - 1) * (table @ _SAME_CLASS))

    def _pi(self, column: Column, node: int) -> Floats:
        pi: Floats = column.table[column.contexts[self._background.context_rows[node]]]
        return pi

    def _draw(self, weights: Floats) -> Bytes:
        """One index for each row of weights."""
        bounds = weights.cumsum(axis=1)
        points = self._random.random(len(weights)) * bounds[:, -1]
        drawn: Bytes = (points[:, None] >= bounds[:, :-1]).sum(axis=1, dtype=np.uint8)
        return drawn
