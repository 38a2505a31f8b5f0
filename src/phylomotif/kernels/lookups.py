"""List the windows that reach a score under a matrix, by look-ups of a few bases at a time."""

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.compiler import kernel
from phylomotif.kernels.vectors import load, not_negative

WORD = 4  # bases that one look-up scores
_LANES = 2 * WORD


@kernel
def list_windows(
    words: Ints, starts: Ints, stops: Ints, tables: Floats, least: np.float32, found: Ints
) -> tuple[int, int]:
    """List the windows that begin in these runs of bases and score `least` or more.

    The scores of WORD windows in a row sum the look-ups of the `words` in [part, word, window,
    strand]. A row of `found` has the run, and twice the first base plus the strand. Returns how
    many runs it had room for, and its rows.
    """
    count, lanes = 0, np.uint64(_LANES)
    size = lanes * np.uint64(tables.shape[1])
    for run in range(len(starts)):
        if count + 2 * (stops[run] - starts[run] + WORD) >= len(found):
            return run, count
        for start in range(starts[run], stops[run], WORD):
            at, table = np.uint64(start), size
            scores = load(tables, lanes * words[at], _LANES)
            while table < np.uint64(tables.size):
                at += np.uint64(WORD)
                scores = scores + load(tables, table + lanes * words[at], _LANES)
                table += size
            passed = not_negative(scores - least)
            if passed:
                for lane in range(min(_LANES, 2 * (stops[run] - start))):
                    found[count, 0], found[count, 1] = run, 2 * start + lane
                    count += passed >> lane & 1
    return len(starts), count
