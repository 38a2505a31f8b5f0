"""A region's footprints: the best sites that do not overlap, and the conserved blocks left over."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Bools, Floats, Ints
from phylomotif.footprints.track import LENGTH, Track
from phylomotif.model.parameters import Motif

_BASES_EACH, _FEWEST = 50, 5  # a region lists a site and a block for so many bases, or this many
_LEAST_ODDS, _FEW_MOTIFS = 2.0, 30  # in nats, beyond the log of their number or of this
_ALIKE = 3.0  # nats below a site's score, down to which other motifs are named beside it
_NARROWEST_BLOCK, _LEAST_BLOCK_ODDS = 6, 3.0


class Windows(NamedTuple):
    """Of several motifs. Each array is [window]."""

    motifs: Ints
    starts: Ints
    ends: Ints
    is_reverse: Bools
    scores: Floats

    def at(self, chosen: Ints | slice) -> "Windows":
        return Windows._make(part[chosen] for part in self)


class Place(NamedTuple):
    start: int
    end: int
    score: float
    is_reverse: bool = False
    motifs: Sequence[int] = ()  # the best first; none for a block


def log_priors(motifs: Sequence[Motif], composition: Floats) -> Floats:
    """[motif] its share of all sites against an equal one, by the square of its information.

    A short motif owes its score mostly to conservation, which any other cause explains as well.
    """
    matrices = (np.maximum(motif.matrix, 1e-9) for motif in motifs)
    squares = np.array([(one * np.log(one / composition)).sum() for one in matrices]) ** 2 + 1e-6
    logs: Floats = np.log(squares / squares.mean())
    return logs


def least_score(motifs: int) -> float:
    """The more motifs there are, the better some fit by chance."""
    return float(np.log(max(motifs, _FEW_MOTIFS))) + _LEAST_ODDS


def places_in(windows: Windows, track: Track) -> list[Place]:
    """Best first. The windows and the track are those of one region."""
    most, is_taken = max(len(track.chances) // _BASES_EACH, _FEWEST), bytearray(len(track.chances))
    sites = list(_sites(windows, is_taken, most))
    blocks = sorted(_blocks(track, np.frombuffer(is_taken, bool)), key=lambda one: -one.score)
    return sorted(sites + blocks[:most], key=lambda one: -one.score)


def _sites(windows: Windows, is_taken: bytearray, most: int) -> Iterator[Place]:
    """The windows come in the order of their starts."""
    order = np.argsort(-windows.scores, kind="stable")
    widest = (windows.ends - windows.starts).max(initial=0)
    for motif, start, end, is_reverse, score in zip(
        *(part.tolist() for part in windows.at(order)), strict=True
    ):
        if any(is_taken[start:end]):
            continue
        near = windows.at(slice(*windows.starts.searchsorted([start - widest, end])))
        shared = np.minimum(near.ends, end) - np.maximum(near.starts, start)
        wider = np.maximum(near.ends - near.starts, end - start)
        alike = np.flatnonzero((2 * shared > wider) & (near.scores >= score - _ALIKE))
        others = near.motifs[alike[np.argsort(-near.scores[alike], kind="stable")]].tolist()
        yield Place(start, end, score, is_reverse, list(dict.fromkeys([motif, *others])))
        is_taken[start:end] = b"\1" * (end - start)
        if not (most := most - 1):
            return


def _blocks(track: Track, is_taken: Bools) -> Iterator[Place]:
    """A block scores as its best stretch of a site's length, or a long one would outrank all."""
    is_open = (track.chances > 0.5) & ~is_taken
    edges = np.flatnonzero(np.diff(is_open, prepend=False, append=False)).reshape(-1, 2)
    for start, end in edges.tolist():
        if end - start >= _NARROWEST_BLOCK and track.log_odds[start:end].sum() >= _LEAST_BLOCK_ODDS:
            sums = np.convolve(track.scores[start:end], np.ones(min(LENGTH, end - start)), "valid")
            yield Place(start, end, float(sums.max()))
