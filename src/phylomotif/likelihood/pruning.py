"""The likelihood of column patterns on a tree: the bridge from parameters to kernels."""

from collections.abc import Sequence

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.evolution import Events, Process, count_events, update_model
from phylomotif.kernels.pruning import RUN, Cells, Evolution, Gradient, clade_logs, find_gradient
from phylomotif.kernels.scan import merge_subtrees
from phylomotif.model.chain import missing_context_weights, order_of
from phylomotif.model.parameters import Background

# On a branch of length zero, one mismatch would make an alignment impossible under any model.
LEAST_GAMMA = 1e-9
_LEAST_PARAMETER = 1e-30  # a rate or probability of 0 would do the same to a window
_GRAPH_BASES = 64_000  # patterns × rows, so that a graph's work stays in the cache


def every_cell(words: Ints, positions: int) -> Cells:
    """Each pattern at each position; results reshape to [pattern, position]."""
    count = len(words)
    return Cells(words, np.arange(count, dtype=np.uint32), np.zeros(count, np.uint32), positions)


class Pruner:
    def __init__(
        self, background: Background, root_only: bool = False, whole_columns: bool = False
    ) -> None:
        """With `root_only`, results have one age: the whole tree.

        Unrelated species are taken one row at a time, unless `whole_columns` are asked for.
        """
        tree = background.topology
        leaves = [tree.names.index(name) for name in background.species]
        is_star = bool((background.gammas[leaves] == 1).all())
        self.unrelated = is_star and not background.has_ages and not whole_columns
        with np.errstate(divide="ignore"):
            times = -np.log1p(-np.maximum(background.gammas, LEAST_GAMMA))
        times[-1] = 0.0

        number = dict.fromkeys(range(len(tree)), 0)
        nodes = [(0, 0, 0)]
        if not self.unrelated:
            number = {leaf: row for row, leaf in enumerate(leaves)}
            nodes = [(0, 0, row) for row in range(len(leaves))]
            # Small clades come first, so that a node seldom waits for the one just before it.
            for node in sorted(range(len(tree)), key=lambda node: len(tree.clades[node])):
                children = tree.children[node]
                for child in children[1:]:  # a polytomy is a ladder whose inner branches are 0
                    left = number.get(node, number[children[0]])
                    nodes.append((left, number[child], background.context_rows[node]))
                    number[node] = len(nodes) - 1
        self.nodes = np.array([(*node, n) for n, node in enumerate(nodes)], np.uint32)
        # [node of the background's tree] its number in the kernels' tree, and so in events
        self.numbers: Ints = np.array([number[node] for node in range(len(tree))])
        ages = background.age_nodes[-1:] if root_only else background.age_nodes
        self.clades = self.numbers[list(ages)].astype(np.uint32)
        self.times: Floats = np.zeros(len(nodes))
        self.times[self.numbers] = times

    def process(self, probabilities: Floats, rates: Floats) -> Process:
        mixing = missing_context_weights(order_of(probabilities))
        model = Evolution.blank(len(rates), 8 * len(mixing), self.nodes, self.clades)
        probabilities, rates = (
            np.maximum(x, _LEAST_PARAMETER, order="C") for x in (probabilities, rates)
        )
        process = Process(probabilities, rates, mixing, self.times, model)
        update_model(process)
        return process


class Subtrees:
    """Patterns as one graph, in which equal subtrees are one node and so are pruned once.

    The columns of 100 species all differ, but each adds only about a dozen such nodes.
    """

    def __init__(self, pruner: Pruner, words: Ints) -> None:
        self._graphs: list[tuple[Ints, Ints, Ints]] = []
        for some in np.array_split(words, min(words.size // _GRAPH_BASES + 1, len(words))):
            numbers = np.empty((len(pruner.nodes), len(some)), np.uint32)
            nodes = np.empty((numbers.size, 4), np.uint32)
            slots = np.full(4 << len(some).bit_length(), -1)
            nodes = nodes[: merge_subtrees(some, pruner.nodes, slots, numbers, nodes)].copy()
            leaves = nodes[None, nodes[:, 3] < words.shape[1], 0].astype(np.uint16)
            self._graphs.append((leaves, nodes, numbers[pruner.clades].ravel()))
        self._largest = Evolution.blank(0, 0, *max(self._graphs, key=lambda one: len(one[1]))[1:])

    def log_likelihoods(self, model: Evolution, positions: int) -> Floats:
        """As `log_likelihoods` gives them for `every_cell`."""
        parts, ages = [], len(model.clades)
        for leaves, nodes, clades in self._graphs:
            graph = Evolution(model.tables, model.gammas, nodes, clades, *self._largest[-2:])
            parts.append(log_likelihoods(every_cell(leaves, positions), graph).reshape(ages, -1))
        return np.hstack(parts)


def log_likelihoods(cells: Cells, model: Evolution) -> Floats:
    """[age, cell] the log likelihood of the species in each age's clade."""
    logs = np.empty((len(model.clades), len(cells.patterns) * cells.length))
    clade_logs(cells, model, logs, True)
    return logs


def mixture_logs(cells: Cells, model: Evolution, mixtures: Sequence[Floats]) -> Floats:
    """[mixture, age, run] log likelihoods. Each mixture has weights for the next few positions."""
    ages, runs = len(model.clades), len(cells.patterns)
    plain = np.empty((ages * runs, cells.length))
    clade_logs(cells, model, plain.reshape(ages, -1), False)
    weights = np.repeat(np.eye(len(mixtures)), list(map(len, mixtures)), 1) * np.hstack(mixtures)
    logs: Floats = np.log(weights @ plain.T).reshape(len(mixtures), ages, runs)
    if len(tiny := np.flatnonzero(np.isnan(logs[:, -1]).any(axis=0))):
        cells = cells._replace(patterns=cells.patterns[tiny], positions=cells.positions[tiny])
        each = log_likelihoods(cells, model).reshape(ages, len(tiny), -1)
        each += np.log(np.hstack(mixtures))
        firsts = np.cumsum([0, *map(len, mixtures[:-1])])
        logs[..., tiny] = np.moveaxis(np.logaddexp.reduceat(each, firsts, axis=2), 2, 0)
    return logs


def expected_events(cells: Cells, process: Process, weights: Floats, timed: bool) -> Events:
    """Of cells that evolved at each age with weight [age, cell]. Hits are counted if `timed`."""
    gradient, events = Gradient.blank(process.model, timed), Events.blank(process)
    find_gradient(cells, process.model, np.append(weights, np.zeros(RUN))[None], gradient)
    count_events(process, gradient, events)
    return events
