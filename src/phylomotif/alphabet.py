"""Letters as files hold them, and the codes that the model reads: ACGT = 0..3, missing = 4."""

import numpy as np

from phylomotif.arrays import Bytes, Floats

BASES = "ACGT"
MISSING = 4
GAP = ord("-")
AMBIGUOUS = "NRYKMSWBDHV"

_CODES = np.full(256, MISSING, np.uint8)
_CODES[list(b"ACGTacgt")] = [0, 1, 2, 3] * 2
_COMPLEMENT = bytes.maketrans(b"ACGTRYKMBDHVacgtrykmbdhv", b"TGCAYRMKVHDBtgcayrmkvhdb")
COMPLEMENT_LETTERS = np.frombuffer(_COMPLEMENT, np.uint8)
COMPLEMENT_CODES = np.array([3, 2, 1, 0, MISSING], np.uint8)
IUPAC_PAIRS = {"AG": "R", "CT": "Y", "GT": "K", "AC": "M", "CG": "S", "AT": "W"}


def encode(letters: Bytes) -> Bytes:
    """Codes for ASCII letters of either case; gaps and ambiguity codes are missing."""
    codes = bytearray(letters.ravel().data).translate(_CODES.data)  # faster than indexing
    return np.frombuffer(codes, np.uint8).reshape(letters.shape)


def decode(codes: Bytes) -> Bytes:
    """Upper-case ASCII letters for codes, with a gap for a missing base."""
    return np.frombuffer(b"ACGT-", np.uint8)[codes]


def reverse_complement(sequence: str) -> str:
    return sequence.translate(_COMPLEMENT)[::-1]


def consensus(matrix: Floats) -> str:
    """An IUPAC letter for each row of base probabilities, by Cavener's rule."""
    letters = []
    for row in matrix:
        first, second = np.argsort(-row, kind="stable")[:2]
        if row[first] > 0.5 and row[first] > 2 * row[second]:
            letters.append(BASES[first])
        elif row[first] + row[second] > 0.75:
            letters.append(IUPAC_PAIRS["".join(sorted(BASES[first] + BASES[second]))])
        else:
            letters.append("N")
    return "".join(letters)
