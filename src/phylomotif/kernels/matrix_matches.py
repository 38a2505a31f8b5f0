"""The windows of a sequence that reach a score under a matrix."""

import numpy as np

from phylomotif.arrays import Bools, Floats, Ints
from phylomotif.kernels.compiler import kernel
from phylomotif.kernels.families import WORD


@kernel
def find_matches(
    words: Ints, tables: Floats, runs: Ints, least: float, both_strands: bool
) -> tuple[Ints, Bools, Floats]:
    """The start, better strand and score of those that start in the [run, first and end].

    `tables` are [part, word, strand], with NaN for a word that lacks a base.
    """
    room = 0
    for run in range(len(runs)):
        room += runs[run, 1] - runs[run, 0]
    starts, is_reverse = np.empty(room, np.int64), np.empty(room, np.bool_)
    scores, count = np.empty(room, np.float32), 0
    for run in range(len(runs)):
        for start in range(runs[run, 0], runs[run, 1]):
            forward = reverse = np.float32(0)
            for part in range(len(tables)):
                word = words[np.uint64(start + WORD * part)]
                forward += tables[part, word, 0]
                reverse += tables[part, word, 1]
            is_turned = both_strands and reverse > forward
            score = reverse if is_turned else forward
            if score >= least:
                starts[count], is_reverse[count], scores[count] = start, is_turned, score
                count += 1
    return starts[:count], is_reverse[:count], scores[:count]
