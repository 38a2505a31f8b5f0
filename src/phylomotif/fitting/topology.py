"""The shape of a tree from the data: neighbour joining on F81 distances, rooted at the midpoint."""

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import MISSING
from phylomotif.arrays import Floats
from phylomotif.model.parameters import lengths_of
from phylomotif.tree import Tree

_SATURATED = 0.95  # the largest γ between two species that a distance may imply
_CHUNK_BASES = 2_000_000


def mismatches(alignments: Alignments) -> tuple[Floats, Floats]:
    """[species, species] the columns in which two differ, and those in which both have a base."""
    count = len(alignments.species)
    same, both = np.zeros((2, count, count))
    codes = alignments.codes()
    for chunk in np.array_split(codes, 1 + codes.size // _CHUNK_BASES, axis=1):
        for total, marks in [(both, chunk != MISSING)] + [(same, chunk == b) for b in range(4)]:
            flags = marks.astype(np.float32)
            total += flags @ flags.T
    return both - same, both


def distances(alignments: Alignments) -> Floats:
    """[species, species] substitutions per site; the most, for pairs that never align."""
    different, both = mismatches(alignments)
    composition = alignments.composition
    gammas = different / np.maximum(both, 1) / (1 - composition @ composition)
    result = lengths_of(np.minimum(gammas, _SATURATED), composition)
    result[both == 0] = result.max()
    np.fill_diagonal(result, 0.0)
    return result


def neighbour_joining(species: tuple[str, ...], distance: Floats) -> Tree:
    parents, lengths = [-1] * len(species), [0.0] * len(species)
    active = list(range(len(species)))
    while (count := len(active)) > 1:
        reach = distance.sum(axis=1) / max(count - 2, 1)
        criterion = distance - reach[:, None] - reach
        np.fill_diagonal(criterion, np.inf)
        one, two = sorted(divmod(int(criterion.argmin()), count))
        between = distance[one, two]
        first_length = float(np.clip((between + reach[one] - reach[two]) / 2, 0, between))
        for index, length in ((one, first_length), (two, between - first_length)):
            parents[active[index]], lengths[active[index]] = len(parents), length
        joined = np.maximum(distance[one] + distance[two] - between, 0) / 2
        distance = distance.copy()
        distance[one], distance[:, one], distance[one, one] = joined, joined, 0.0
        distance = np.delete(np.delete(distance, two, axis=0), two, axis=1)
        active[one] = len(parents)
        del active[two]
        parents.append(-1)
        lengths.append(0.0)
    return Tree(tuple(parents), species + ("",) * (len(species) - 1), np.array(lengths))


def midpoint_rooted(tree: Tree) -> Tree:
    """The same unrooted tree, with its root halfway between the two most distant leaves."""
    if len(tree) == 1:
        return tree
    edges: list[dict[int, float]] = [{} for _ in range(len(tree) + 1)]
    for node, parent in enumerate(tree.parents[:-1]):
        edges[node][parent] = edges[parent][node] = float(tree.lengths[node])

    def walk(start: int) -> dict[int, tuple[int, float]]:
        """Each node's predecessor and distance from the start, predecessors first."""
        reached, waiting = {start: (-1, 0.0)}, [start]
        while waiting:
            node = waiting.pop()
            for other, length in edges[node].items():
                if other not in reached:
                    reached[other] = (node, reached[node][1] + length)
                    waiting.append(other)
        return reached

    def farthest_leaf(start: int) -> int:
        reached = walk(start)
        return max((n for n in leaves if n != start), key=lambda leaf: reached[leaf][1])

    leaves = [node for node, below in enumerate(tree.children) if not below]
    end = farthest_leaf(leaves[0])
    path, far = walk(end), farthest_leaf(end)
    half = path[far][1] / 2
    while path[near := path[far][0]][1] > half:
        far = near
    root = len(tree)
    del edges[near][far], edges[far][near]
    edges[root] = {far: path[far][1] - half, near: half - path[near][1]}

    rooted = walk(root)
    number = {node: index for index, node in enumerate(reversed(rooted))}
    parents = tuple(number.get(rooted[node][0], -1) for node in number)
    names = tuple((*tree.names, "")[node] for node in number)
    lengths = [edges[rooted[node][0]][node] if node != root else 0.0 for node in number]
    return Tree(parents, names, np.array(lengths)).pruned(tree.species)
