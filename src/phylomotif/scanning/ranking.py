"""One motif's hits, best first and with their q-values."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from phylomotif.alignment import Region
from phylomotif.arrays import Floats, Ints
from phylomotif.results.hits import Hit
from phylomotif.scanning.scanner import Records

_BATCH = 4096  # rows that are Python objects at one time


def q_values(ascending: Floats, tests: int) -> Floats:
    """Benjamini and Hochberg's, for the smallest p-values of so many tests.

    The larger ones, which are not known, could only lower them.
    """
    bounds = ascending * (tests / np.arange(1, len(ascending) + 1))  # never rounds to below p
    result: Floats = np.minimum(np.minimum.accumulate(bounds[::-1])[::-1], 1.0)
    return result


def ranked(records: Records, tests: int, q_value: float) -> tuple[Ints, Floats]:
    """The indices of the hits up to this q-value, and their q-values. Ties go by their place."""
    places = (records[field] for field in ("is_reverse", "start", "region"))
    order = np.lexsort((*places, -records["score"], records["p_value"]))
    rates = q_values(records["p_value"][order], tests)
    count = np.searchsorted(rates, q_value, "right")
    return order[:count], rates[:count]


def hits(
    motif: str,
    name: str,
    records: Records,
    ranking: tuple[Ints, Floats],
    regions: Sequence[Region],
    species: Sequence[str],
) -> Iterator[Hit]:
    @lru_cache(_BATCH)
    def names(bits: bytes) -> str:
        rows = np.flatnonzero(np.unpackbits(np.frombuffer(bits, np.uint8)))
        return ",".join(species[row] for row in rows.tolist())

    order, rates = ranking
    for first in range(0, len(order), _BATCH):
        batch = slice(first, first + _BATCH)
        for record, q in zip(records[order[batch]].tolist(), rates[batch].tolist(), strict=True):
            number, start, is_reverse, score, p, age, sequence, clade = record
            region, end, strand = regions[number], start + len(sequence), "+-"[is_reverse]
            place = region.locus.part(start, end, strand) if region.locus else ()
            site = (motif, region.name, start, end, strand, score, age, sequence.decode())
            yield Hit(*site, p, q, names(clade), name, *place)
