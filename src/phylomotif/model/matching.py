"""Motifs against a collection: which are alike, and how unlikely a likeness is by chance."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from phylomotif.arrays import Floats
from phylomotif.model.matrices import KnownMotif, similarity

LEAST_SIMILARITY, _MOST_MATCHES = 0.7, 3
NEARLY_IDENTICAL, _BLOCK = 0.8, 256
_STEPS = 100  # of a column's score, to the unit of distance
# Columns as motifs have them at large, so that a small collection has a null too.
_USUAL_COLUMNS = np.random.default_rng(1).dirichlet(np.full(4, 0.3), 200)


class KnownMatch(NamedTuple):
    motif: str
    known: str
    name: str
    similarity: float  # a correlation; 1 is the same motif
    p_value: float
    e_value: float  # how many of the collection chance would match as well
    offset: int  # where the known motif starts within ours
    strand: str  # "-" if it matches as its reverse complement
    family: str = ""  # the collection's other factors with nearly the same motif, joined by "; "


def similarities(
    queries: Sequence[Floats], targets: Sequence[Floats], both_strands: bool = True
) -> Floats:
    """[query, target] the correlation of `similarity`, for all pairs at once."""
    scores, widths = np.empty((len(queries), len(targets)), np.float32), list(map(len, queries))
    units, lengths = list(map(_unit, targets)), np.array(list(map(len, targets)))
    columns, owners = np.vstack(units), np.repeat(np.arange(len(units)), lengths)
    for width in set(widths):
        # The targets in a row, with flat columns between them for a query to overhang.
        row = np.zeros((len(columns) + (len(units) + 1) * (width - 1), 4), np.float32)
        row[np.arange(len(columns)) + (owners + 1) * (width - 1)] = columns
        windows = sliding_window_view(row.ravel(), 4 * width)[::4].copy().T
        chosen = np.flatnonzero(np.equal(widths, width))
        own = np.array([_unit(queries[index]).ravel() for index in chosen.tolist()])
        products = own @ windows
        if both_strands:
            np.maximum(products, own[:, ::-1].copy() @ windows, out=products)
        firsts = np.append(0, np.cumsum(lengths[:-1] + width - 1))
        scores[chosen] = np.maximum.reduceat(products, firsts, axis=1)
    return scores


def groups(matrices: Sequence[Floats], both_strands: bool = True) -> list[int]:
    """Of matrices with the best first: for each, the best leader of a group that it is like."""
    leaders: list[int] = []
    chosen = []
    for start in range(0, len(matrices), _BLOCK):
        block = range(start, min(start + _BLOCK, len(matrices)))
        indices = np.array([*leaders, *block])
        scores = similarities(
            matrices[start : block.stop], [matrices[at] for at in indices], both_strands
        )
        leads = indices < start
        for index, row in zip(block, scores, strict=True):
            alike = indices[leads & (row >= NEARLY_IDENTICAL)]
            chosen.append(int(alike[0]) if len(alike) else index)
            leads[index - block.stop] = not len(alike)
        leaders = indices[leads].tolist()
    return chosen


def known_matches(
    name: str, matrix: Floats, known: Sequence[KnownMotif]
) -> Iterator[tuple[KnownMatch, KnownMotif]]:
    """The closest few, best first."""
    if not known:
        return
    matrices = [one.matrix for one in known]
    scores, null = similarities([matrix], matrices)[0], ColumnNull(matrices)
    closest = np.argsort(-scores, kind="stable")[:_MOST_MATCHES]
    kin = similarities([matrices[index] for index in closest], matrices)
    for index, likeness in zip(closest, kin, strict=True):
        other = known[index]
        score, offset, is_reversed = similarity(matrix, other.matrix)
        if score >= LEAST_SIMILARITY:
            p = null.p_value(matrix, other.matrix, offset, is_reversed)
            names, place = (name, other.identifier, other.name), (offset, "+-"[is_reversed])
            family = _family(other, known, likeness)
            yield KnownMatch(*names, score, p, p * len(known), *place, family), other


def _family(motif: KnownMotif, known: Sequence[KnownMotif], likeness: Floats) -> str:
    """The likest first. A factor with several motifs is named once."""
    order = np.argsort(-likeness, kind="stable")[: np.count_nonzero(likeness >= NEARLY_IDENTICAL)]
    names = dict.fromkeys(known[index].name or known[index].identifier for index in order)
    return "; ".join(name for name in names if name != (motif.name or motif.identifier))


def described(matches: Iterable[KnownMatch]) -> str:
    return "; ".join(
        f"{one.name} ({one.known}) {one.similarity:.2f}"
        if one.name
        else f"{one.known} {one.similarity:.2f}"
        for one in matches
    )


def laid_out(ours: Floats, theirs: Floats, offset: int, is_reversed: bool) -> Floats:
    """[motif, position, base] two over the same positions. Past its own ends a motif is flat."""
    left = min(offset, 0)
    laid = np.full((2, max(len(ours), offset + len(theirs)) - left, 4), 0.25)
    laid[0, -left : len(ours) - left] = ours
    laid[1, offset - left :][: len(theirs)] = theirs[::-1, ::-1] if is_reversed else theirs
    return laid


class ColumnNull:
    """Tomtom's null (Gupta et al. 2007): a motif of columns drawn at random from the collection."""

    def __init__(self, collection: Sequence[Floats]) -> None:
        columns = np.vstack([*collection, _USUAL_COLUMNS])
        self._columns = np.vstack([columns, columns[:, ::-1]])

    def p_value(self, query: Floats, target: Floats, offset: int, is_reversed: bool) -> float:
        """That such a motif is as near, column by column, at any one shift and strand."""
        turned = target[::-1, ::-1] if is_reversed else target
        shared = range(max(offset, 0), min(len(query), offset + len(target)))
        chances, observed = np.ones(1), 0
        for position in shared:
            own = _distances(query[position], turned[None, position - offset])
            counts = np.bincount(np.append(_distances(query[position], self._columns), own))
            chances, observed = np.convolve(chances, counts / counts.sum()), observed + own[0]
        once = min(chances[: observed + 1].sum(), 1 - 1e-16)
        return float(-np.expm1(2 * (len(query) + len(target) - 1) * np.log1p(-once)))


def _distances(column: Floats, others: Floats) -> Floats:
    steps: Floats = np.rint(_STEPS * np.linalg.norm(others - column, axis=1)).astype(int)
    return steps


def _unit(matrix: Floats) -> Floats:
    centred = (matrix - 0.25).astype(np.float32)
    return centred / max(float(np.vdot(centred, centred)) ** 0.5, 1e-9)
