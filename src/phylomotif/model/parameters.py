"""The parameters of the one model; docs/model.md gives the formulas."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from phylomotif import limits
from phylomotif.alphabet import consensus
from phylomotif.arrays import Floats, freeze_arrays
from phylomotif.model.chain import joint_probabilities, order_of
from phylomotif.model.matrices import KnownMotif
from phylomotif.model.settings import ModelName
from phylomotif.tree import Tree

POSITIONAL_SDS = (np.inf, 40.0, 15.0, 5.0, 1.5)
"""Standard deviations, in bases, of the positional prior's Gaussians; the first is flat."""


def gammas_of(lengths: Floats, composition: Floats) -> Floats:
    """Substitution probabilities for branch lengths in substitutions per site."""
    gammas: Floats = -np.expm1(-lengths / (1 - composition @ composition))
    return gammas


def lengths_of(gammas: Floats, composition: Floats) -> Floats:
    """Branch lengths in substitutions per site; infinite where γ is 1."""
    with np.errstate(divide="ignore"):
        lengths: Floats = -np.log1p(-gammas) * (1 - composition @ composition)
    return lengths


@dataclass(frozen=True, eq=False)
class Background:
    """How sequence without a site evolves, and the tree that motifs share with it."""

    species: tuple[str, ...]  # the rows of an alignment, reference first
    topology: Tree  # its lengths are not used
    gammas: Floats  # [node] the probability of a fresh draw on the branch above
    context_rows: tuple[int, ...]  # [node] the row whose earlier bases are the node's context
    composition: Floats  # [base] turns γ into substitutions per site and back
    probabilities: Floats  # [context, base]
    rates: Floats = field(default_factory=lambda: np.ones(1))  # [category]
    rate_weights: Floats = field(default_factory=lambda: np.ones(1))  # [category]
    has_ages: bool = False  # if not, every site is as old as the root
    has_position_rates: bool = False  # if not, every position of a motif evolves at rate 1

    def __post_init__(self) -> None:
        freeze_arrays(self)

    @property
    def order(self) -> int:
        return order_of(self.probabilities)

    @property
    def tree(self) -> Tree:
        """The tree with lengths in substitutions per site."""
        return self.topology.with_lengths(lengths_of(self.gammas, self.composition))

    @property
    def age_nodes(self) -> tuple[int, ...]:
        """For each age, youngest first, the node whose clade shares a site of that age."""
        lineage = self.topology.lineage(self.species[0])
        return lineage if self.has_ages else lineage[-1:]

    @property
    def age_clades(self) -> tuple[tuple[str, ...], ...]:
        return tuple(self.topology.clades[node] for node in self.age_nodes)


@dataclass(frozen=True, eq=False)
class Motif:
    name: str
    probabilities: Floats  # [position, context, base]; see model.chain
    rates: Floats  # [position] multiplies the rate of evolution
    age_weights: Floats  # [age], in the order of Background.age_nodes
    site_probability: float  # λ, the share of regions that are bound
    positional_weights: Floats  # [component] the positional prior, over POSITIONAL_SDS
    summit_offset: float = 0.0  # where the Gaussians peak: site centre less summit, along the site
    further_sites: float = 0.0  # μ, the rate of sites in a bound region; at 0 it has exactly one
    moved_sites: float = 0.0  # ν, their rate a base in other species' unaligned stretches

    def __post_init__(self) -> None:
        limits.MOTIF_WIDTH.check(self.width)
        freeze_arrays(self)

    @classmethod
    def from_matrix(cls, probabilities: Floats, ages: int = 1, name: str = "motif") -> Self:
        """A motif with neutral rates, ages and placing, from [position, (context,) base]."""
        table = probabilities[:, None] if probabilities.ndim == 2 else probabilities
        motif = cls(name, table, np.ones(len(table)), np.full(ages, 1 / ages), 0.5, np.ones(1))
        return motif.placed_anywhere()

    @property
    def width(self) -> int:
        return len(self.probabilities)

    @property
    def order(self) -> int:
        return order_of(self.probabilities)

    @property
    def matrix(self) -> Floats:
        """[position, base] marginal probabilities: the motif as a logo shows it."""
        matrix: Floats = joint_probabilities(self.probabilities).sum(axis=1)
        return matrix

    @property
    def consensus(self) -> str:
        return consensus(self.matrix)

    @property
    def log_age_weights(self) -> Floats:
        """Finite even for an age that a simulation leaves out."""
        return np.log(np.maximum(self.age_weights, 1e-300))

    @property
    def is_centred(self) -> bool:
        return bool(self.positional_weights[1:].any())

    def as_known(self, sites: float | None = None, e_value: float | None = None) -> KnownMotif:
        """The motif as a database would hold it."""
        return KnownMotif(self.name, self.consensus, self.matrix, sites, e_value)

    def at_order_0(self) -> Self:
        return replace(self, probabilities=self.matrix[:, None])

    def turned(self) -> Self:
        """The reverse complement of an order-0 motif."""
        table, rates = self.probabilities[::-1, :, ::-1], self.rates[::-1]
        return replace(self, probabilities=table, rates=rates, summit_offset=-self.summit_offset)

    def placed_anywhere(self) -> Self:
        """The same motif with no preference for the summit."""
        return replace(self, positional_weights=np.eye(len(POSITIONAL_SDS))[0], summit_offset=0.0)


@dataclass(frozen=True, eq=False)
class Model:
    """Everything that scoring and scanning need."""

    name: ModelName
    background: Background
    motifs: tuple[Motif, ...]  # best first
    both_strands: bool = True
    has_summits: bool = False  # it was fitted about real summits, and not about regions' middles
