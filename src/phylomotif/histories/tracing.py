"""The history of every site: regions go to the workers in batches, and come back as tables."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate

import numpy as np

from phylomotif import limits
from phylomotif.alignment import Alignments
from phylomotif.histories.branches import Tally
from phylomotif.histories.sites import Traced, trace_sites
from phylomotif.likelihood.presence import Histories
from phylomotif.model.parameters import Model
from phylomotif.parallel import Progress, Workers
from phylomotif.results.history import CALLED, Calls, Event, History, HistorySite, Turnover
from phylomotif.tree import Tree

_BATCH_BASES = 1_000_000  # columns × species
_TOGETHER = 16  # motifs in one task


def trace_history(
    model: Model, names: Sequence[str], alignments: Alignments, workers: Workers, progress: Progress
) -> tuple[History, int]:
    """Also says how many sites were left out, as an earlier region holds the same bases."""
    alignments = alignments.arranged(model.background.species)
    size = max(_BATCH_BASES // len(alignments.species), 1)
    firsts = np.flatnonzero(np.diff(alignments.offsets[:-1] // size, prepend=-1))
    bounds = alignments.offsets[[*firsts, -1]].tolist()
    every = range(len(model.motifs))
    groups = [every[first : first + _TOGETHER] for first in every[::_TOGETHER]]
    batches = map(alignments.columns, bounds, bounds[1:])
    tasks = ((group, batch) for batch in batches for group in groups)

    tree, rows = model.background.tree, 0
    trace = partial(trace_sites, model, alignments.insertions.size > 0)
    collected = [_Collected(tree) for _ in every]
    progress("Tracing the sites", 0, len(firsts) * len(groups))
    for done, results in enumerate(workers.map(trace, tasks)):
        for index, traced in zip(groups[done % len(groups)], results, strict=True):
            collected[index].add(traced)
            rows += traced.calls.states.size
        limits.PRESENCE.check(rows)
        progress("Tracing the sites", done + 1, len(firsts) * len(groups))

    named = list(zip((motif.name for motif in model.motifs), names, collected, strict=True))
    earlier = accumulate((len(one.sites) for one in collected), initial=0)
    calls = zip(*(part for one in collected for part in one.calls), strict=True)
    history = History(
        model,
        tuple(one.turnover(motif, name) for motif, name, one in named),
        tuple(site for one in collected for site in one.sites),
        Calls._make(map(np.concatenate, calls)),
        tuple(row for one, n in zip(collected, earlier, strict=False) for row in one.events(n)),
        tuple(row for motif, _, one in named for row in one.tally.branches(motif)),
    )
    return history, sum(one.repeated for one in collected)


class _Collected:
    """One motif's sites so far."""

    def __init__(self, tree: Tree) -> None:
        self.sites: list[HistorySite] = []
        self.calls: list[Calls] = []
        self.tally, self.repeated = Tally(tree), 0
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

    def events(self, earlier_sites: int) -> Iterator[Event]:
        clades = [",".join(clade) for clade in self._tree.clades]
        for chance, index, kind, node in sorted(self._events, key=lambda event: -event[0]):
            site, event = self.sites[index], ("gain", "loss")[kind]
            yield Event(*site[:4], event, clades[node], chance, earlier_sites + index + 1)

    def turnover(self, motif: str, name: str) -> Turnover:
        held = sum(site.age is not None for site in self.sites)
        gains, losses = self.tally.events.sum(axis=1).tolist()
        return Turnover(motif, name, len(self.sites), held, gains, losses, *self.tally.rates())

    def _is_new(self, site: HistorySite) -> bool:
        place = site.chrom, site.chrom_start, site.chrom_end
        return site.chrom is None or self._regions.setdefault(place, site.region) == site.region
