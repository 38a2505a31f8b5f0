"""The history of every site: regions go to the workers in batches, and come back as tables."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import TypeVar

import numpy as np

from phylomotif import limits
from phylomotif.alignment import Alignments
from phylomotif.arrays import Floats
from phylomotif.histories.branches import Tally, summed_events
from phylomotif.histories.roots import root_is_above
from phylomotif.histories.rows import Traced, as_rows
from phylomotif.histories.sites import find_sites
from phylomotif.likelihood.own_sequences import OwnSequences
from phylomotif.likelihood.presence import Histories, PresenceModel
from phylomotif.model.parameters import Model
from phylomotif.parallel import Progress, Workers
from phylomotif.results.history import CALLED, Calls, Event, History, HistorySite, Turnover
from phylomotif.tree import Tree

_BATCH_BASES = 1_000_000  # columns × species
_TOGETHER = 16  # motifs in one task
# Shuffled motifs are traced in a sample of the regions: so many bases, but no less than this share.
_SHUFFLED_BASES, _LEAST_SHUFFLED = 1_000_000, 1 / 5

_Task = tuple[int, range, Alignments]  # a batch's number, some of the motifs, and the batch
_Result = TypeVar("_Result")


def trace_history(
    model: Model,
    names: Sequence[str],
    alignments: Alignments,
    is_rooted: bool,
    seed: int,
    workers: Workers,
    progress: Progress,
) -> tuple[History, int]:
    """Also says how many sites were left out, as an earlier region holds the same bases."""
    alignments, tree = alignments.arranged(model.background.species), model.background.tree
    directions = np.ones(len(tree)) if is_rooted else root_is_above(tree)
    tracer = _Tracer(model, alignments.insertions.size > 0, directions, seed)

    def each(
        trace: Callable[[_Task], list[_Result]], regions: Alignments, stage: str
    ) -> Iterator[tuple[int, _Result]]:
        """Each motif's index, with its result in one batch."""
        size = max(_BATCH_BASES // len(regions.species), 1)
        firsts = np.flatnonzero(np.diff(regions.offsets[:-1] // size, prepend=-1))
        bounds = regions.offsets[[*firsts, -1]].tolist()
        every = range(len(model.motifs))
        groups = [every[first : first + _TOGETHER] for first in every[::_TOGETHER]]
        batches = enumerate(map(regions.columns, bounds, bounds[1:]))
        tasks = ((number, group, batch) for number, batch in batches for group in groups)
        progress(stage, 0, len(firsts) * len(groups))
        for done, results in enumerate(workers.map(trace, tasks)):
            yield from zip(groups[done % len(groups)], results, strict=True)
            progress(stage, done + 1, len(firsts) * len(groups))

    collected, rows = [_Collected(tree, directions) for _ in model.motifs], 0
    for index, traced in each(tracer.traced, alignments, "Tracing the sites"):
        collected[index].add(traced)
        rows += traced.calls.states.size
        limits.PRESENCE.check(rows)
    sample, shuffled = _sample(alignments, seed), np.zeros((len(collected), 2, len(tree)))
    for index, sums in each(tracer.shuffled, sample, "Tracing shuffled motifs"):
        shuffled[index] += sums
    weight = alignments.column_count / sample.column_count

    named = list(zip((motif.name for motif in model.motifs), names, collected, strict=True))
    earlier = accumulate((len(one.sites) for one in collected), initial=0)
    calls = zip(*(part for one in collected for part in one.calls), strict=True)
    history = History(
        model,
        tuple(one.turnover(motif, name) for motif, name, one in named),
        tuple(site for one in collected for site in one.sites),
        Calls._make(map(np.concatenate, calls)),
        tuple(row for one, n in zip(collected, earlier, strict=False) for row in one.events(n)),
        tuple(
            row
            for (motif, _, one), sums in zip(named, shuffled, strict=True)
            for row in one.tally.branches(motif, sums, weight * one.new_share)
        ),
    )
    return history, sum(one.repeated for one in collected)


def _sample(alignments: Alignments, seed: int) -> Alignments:
    share = max(_SHUFFLED_BASES / alignments.letters.size, _LEAST_SHUFFLED)
    order = np.random.default_rng(seed).permutation(len(alignments))
    return alignments.take(np.sort(order[: int(np.ceil(share * len(order)))]))


@dataclass(frozen=True, eq=False)
class _Tracer:
    model: Model
    has_indels: bool
    directions: Floats
    seed: int

    def traced(self, task: _Task) -> list[Traced]:
        _, motifs, batch = task
        own, results = OwnSequences(batch, self.has_indels), []
        for index in motifs:
            model = PresenceModel(self.model.background, self.model.motifs[index])
            found = find_sites(model, own, self.model.both_strands, self.directions)
            results.append(as_rows(model, batch, own, found))
        return results

    def shuffled(self, task: _Task) -> list[Floats]:
        """The summed events of the motifs with their positions in another order for each batch."""
        number, motifs, batch = task
        own, results = OwnSequences(batch, self.has_indels), []
        for index in motifs:
            motif = self.model.motifs[index].at_order_0()
            order = np.random.default_rng([self.seed, number]).permutation(motif.width)
            motif = replace(
                motif, probabilities=motif.probabilities[order], rates=motif.rates[order]
            )
            model = PresenceModel(self.model.background, motif)
            found = find_sites(model, own, self.model.both_strands, self.directions)
            results.append(summed_events(found.histories))
        return results


class _Collected:
    """One motif's sites so far."""

    def __init__(self, tree: Tree, directions: Floats) -> None:
        self.sites: list[HistorySite] = []
        self.calls: list[Calls] = []
        self.tally, self.repeated = Tally(tree, directions), 0
        self._tree = tree
        self._events: list[tuple[float, int, int, int]] = []  # probability, site, kind, node
        self._regions: dict[object, str] = {}  # the first that holds each place in the genome

    def add(self, traced: Traced) -> None:
        kept = [index for index, site in enumerate(traced.sites) if self._is_new(site)]
        self.repeated += len(traced.sites) - len(kept)
        histories = Histories._make(part[:, kept] for part in traced.histories)
        self.tally.add(histories)
        for kind, chances in enumerate((histories.gains, histories.losses)):
            for node, site in np.argwhere(chances >= CALLED).tolist():
                self._events.append(
                    (float(chances[node, site]), len(self.sites) + site, kind, node)
                )
        self.sites += [traced.sites[index] for index in kept]
        self.calls.append(Calls._make(part[kept] for part in traced.calls))

    @property
    def new_share(self) -> float:
        """Of the sites, those that no earlier region holds."""
        return 1 - self.repeated / max(self.repeated + len(self.sites), 1)

    def events(self, earlier_sites: int) -> Iterator[Event]:
        clades = [",".join(clade) for clade in self._tree.clades]
        for chance, index, kind, node in sorted(self._events, key=lambda event: -event[0]):
            site, event = self.sites[index], ("gain", "loss")[kind]
            yield Event(*site[:4], event, clades[node], chance, earlier_sites + index + 1)

    def turnover(self, motif: str, name: str) -> Turnover:
        held = sum(site.age is not None for site in self.sites)
        gains, losses = self.tally.counts.sum(axis=1).tolist()
        return Turnover(motif, name, len(self.sites), held, gains, losses, *self.tally.rates())

    def _is_new(self, site: HistorySite) -> bool:
        place = site.chrom, site.chrom_start, site.chrom_end
        return site.chrom is None or self._regions.setdefault(place, site.region) == site.region
