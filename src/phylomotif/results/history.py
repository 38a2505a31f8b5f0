"""What `history` returns. Tables are tuples of named rows, which pandas takes as they are."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phylomotif.arrays import Bytes, Floats
from phylomotif.errors import listing
from phylomotif.model.parameters import Model
from phylomotif.results.genes import NearestGene
from phylomotif.results.run import NOT_RECORDED, Run

STATES = ("present", "moved", "absent", "unknown")
PRESENT, MOVED, ABSENT, UNKNOWN = range(len(STATES))
CALLED = 0.5  # the probability from which a site or an event is listed

# Where the root came from, by the word that run.json has for it.
KNOWN_ROOTS = {
    "given": "The root is that of the given tree.",
    "model": "The root is that of the model's tree, which was given.",
    "star": "The tree is a star, with the root at its centre.",
}
_UNKNOWN_ROOTS = {
    "fitted": "the tree was fitted",
    "unrooted": "the given tree is unrooted",
    "model, unknown": "the model's tree is not on record as a given, rooted one",
}


class HistorySite(NamedTuple):
    motif: str
    region: str
    start: int
    end: int  # not a motif's width from the start if the reference has an indel here
    strand: str
    probability: float  # that it is a site in some species
    age: int | None  # as in `scan`; None if the reference does not hold the site
    clade: str  # the species that share the reference's site or, without one, that hold it
    chrom: str | None = None
    chrom_start: int | None = None
    chrom_end: int | None = None
    chrom_strand: str | None = None


class Presence(NamedTuple):
    motif: str
    region: str
    start: int
    end: int
    strand: str
    species: str
    state: str
    probability: float
    sequence: str


class Event(NamedTuple):
    motif: str
    region: str
    start: int
    end: int
    event: str  # gain or loss
    clade: str  # the species below the branch
    probability: float
    site: int  # its row among the sites, from 1


class Branch(NamedTuple):
    motif: str
    clade: str
    length: float
    gains: int  # its rows among the events
    losses: int
    expected_gains: float  # its share, by chance, of the motif's
    expected_losses: float
    gain_p_value: float | None  # None if the root, which is not known, may well lie below
    loss_p_value: float | None
    p_value: float | None  # for more of either
    adjusted_p_value: float | None  # Holm's, over the motif's branches that are tested
    summed_gains: float  # what is tested: their probabilities, those of unlisted events too
    summed_losses: float


class Turnover(NamedTuple):
    motif: str
    name: str  # of a database motif, beside its identifier
    sites: int
    in_reference: int
    gains: int  # its rows among the events
    losses: int
    gain_rate: float | None  # for each site, on a branch of one substitution a base
    loss_rate: float | None


class Calls(NamedTuple):
    """The table of presence as [site, species] arrays."""

    states: Bytes  # indices of STATES
    probabilities: Floats
    sequences: NDArray[np.bytes_]


@dataclass(frozen=True, eq=False, repr=False)
class History:
    model: Model  # as it was used
    motifs: tuple[Turnover, ...]
    sites: tuple[HistorySite, ...]  # by motif, region and start
    calls: Calls  # the species are those of the model
    events: tuple[Event, ...]  # by motif, the most probable first
    branches: tuple[Branch, ...]  # by motif, in the order of the tree's nodes
    site_genes: tuple[NearestGene, ...] | None = None  # one for each site, with an annotation
    run: Run = NOT_RECORDED

    def __repr__(self) -> str:
        motifs = listing(row.motif for row in self.motifs)
        return f"<history of {len(self.sites):,} sites of {motifs}: {len(self.events):,} events>"

    @property
    def root_note(self) -> str:
        """Where the root came from, and what follows from that."""
        root = str(self.run.options.get("root"))
        if root not in _UNKNOWN_ROOTS:
            return KNOWN_ROOTS.get(root, "Where the root came from was not recorded.")
        return (
            f"The root is not known: {_UNKNOWN_ROOTS[root]}. The one shown is a guess, so events "
            "are weighed over all its places, and long or deep branches are not tested. "
            "Give a rooted --tree to have them."
        )

    @cached_property
    def presence(self) -> tuple[Presence, ...]:
        """A row for each site and species. `calls` holds the same in far less memory."""
        return tuple(self.presence_rows())

    def presence_rows(self) -> Iterator[Presence]:
        species = self.model.background.species
        for site, *calls in zip(self.sites, *self.calls, strict=True):
            place = site[:5]
            for name, state, p, bases in zip(species, *(c.tolist() for c in calls), strict=True):
                yield Presence(*place, name, STATES[state], p, bases.decode())
