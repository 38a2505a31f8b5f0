"""Write JASPAR's format, a row of counts for each base, and read its CORE collection."""

from collections.abc import Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from sqlite3 import Connection

import numpy as np

from phylomotif.alphabet import BASES
from phylomotif.arrays import grouped
from phylomotif.errors import PhylomotifError, listing
from phylomotif.formats.matrix_text import counts_of, motif_of, spaced, word
from phylomotif.formats.text import create_text
from phylomotif.model.matrices import KnownMotif

# pyjaspar's own fetch_motifs asks for each cell apart, and takes 7 s.
_NEWEST_CORE_CELLS = """
    SELECT BASE_ID || '.' || VERSION, NAME, val FROM MATRIX_DATA JOIN (
        SELECT ID, BASE_ID, NAME, COLLECTION, MAX(VERSION) AS VERSION FROM MATRIX GROUP BY BASE_ID
    ) USING (ID) WHERE COLLECTION = 'CORE' ORDER BY BASE_ID, row, col
"""
_TAXA = """
    SELECT BASE_ID, LOWER(VAL) FROM MATRIX JOIN MATRIX_ANNOTATION USING (ID) WHERE TAG = 'tax_group'
"""
ALL_TAXA = "all"


def write_jaspar(path: Path, motifs: Sequence[KnownMotif]) -> None:
    with create_text(path) as file:
        for motif in motifs:
            file.write(f">{word(motif.identifier)}\t{word(motif.name or motif.identifier)}\n")
            for base, row in zip(BASES, counts_of(motif).T, strict=True):
                file.write(f"{base}  [ {spaced(row, '9.3f')} ]\n")


@cache
def jaspar_core() -> tuple[KnownMotif, ...]:
    """The newest version of every motif of JASPAR CORE, in the newest release that pyjaspar has."""
    with closing(_database()) as database:
        counts = grouped((row[:2], row[2]) for row in database.execute(_NEWEST_CORE_CELLS))
    matrices = {names: np.reshape(by_base, (4, -1)).T for names, by_base in counts.items()}
    return tuple(motif_of(names[0], names[1], rows, 0) for names, rows in matrices.items())


def jaspar_taxon(motif: KnownMotif) -> str | None:
    """By its identifier, whichever file it came from."""
    return _taxa().get(motif.identifier.partition(".")[0])


def of_taxon(motifs: Sequence[KnownMotif], taxon: str) -> tuple[KnownMotif, ...]:
    """Without those that JASPAR has from another."""
    if (taxon := taxon.strip().lower()) == ALL_TAXA:
        return tuple(motifs)
    if taxon not in (taxa := sorted(set(_taxa().values()))):
        remedy = f"Choose from {listing([ALL_TAXA, *taxa], 20)}."
        raise PhylomotifError(f"JASPAR has no taxon {taxon!r}", remedy)
    return tuple(motif for motif in motifs if jaspar_taxon(motif) in (taxon, None))


@cache
def _taxa() -> dict[str, str]:
    with closing(_database()) as database:
        return dict(database.execute(_TAXA))


def _database() -> Connection:
    try:
        from pyjaspar import jaspardb
    except ImportError:
        raise PhylomotifError(
            "the JASPAR database is not installed",
            "Install it with `pip install pyjaspar`, or give a file of motifs.",
        ) from None
    connection: Connection = jaspardb().conn
    return connection
