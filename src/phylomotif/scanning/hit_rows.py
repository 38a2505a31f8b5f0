"""One motif's hits, best first and with their q-values."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from phylomotif.alignment import Region
from phylomotif.arrays import Floats, Ints
from phylomotif.results.hits import Hit
from phylomotif.scanning.scanner import Records
from phylomotif.statistics.multiple import q_values

_BATCH = 4096  # rows that are Python objects at one time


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
            number, start, is_reverse, score, p, age, sequence, clade, unknown = record
            region, end, strand = regions[number], start + len(sequence), "+-"[is_reverse]
            place = region.locus.part(start, end, strand) if region.locus else ()
            site = (motif, region.name, start, end, strand, score, age, sequence.decode())
            yield Hit(*site, p, q, names(clade), name, names(unknown), *place)
