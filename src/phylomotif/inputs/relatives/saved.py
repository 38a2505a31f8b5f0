"""What earlier runs found and aligned. A region's result does not depend on the other regions.

A file that is damaged counts as absent, and a cache that is full only costs the next run its time.
"""

import json
import zlib
from collections.abc import Iterable, Mapping
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments, Locus, Region
from phylomotif.cache import cache_folder, load, store, version_of
from phylomotif.inputs import orthologs
from phylomotif.inputs.relatives import assembly, chains, placing
from phylomotif.inputs.relatives.placing import Query
from phylomotif.insertions import Insertions
from phylomotif.kernels import homology, matches, merging

_MOST_BASES = 100_000_000  # in one file: past them, only the last run's regions are kept


class Ortholog(NamedTuple):
    locus: Locus
    letters: str


Orthologs = dict[Query, Ortholog | None]


class SavedOrthologs:
    """Those in one relative."""

    def __init__(self, reference: Path, relative: Path) -> None:
        method = assembly, chains, placing, matches, homology
        self._file = _folder(method, map(version_of, (reference, relative))) / "orthologs"

    def read(self) -> Orthologs:
        rows = json.loads(zlib.decompress(stored)) if (stored := load(self._file)) else []
        return {
            Query(Locus(*locus), *rest): found and Ortholog(Locus(*found[0]), found[1])
            for (locus, *rest), found in rows
        }

    def write(self, earlier: Orthologs, latest: Orthologs) -> None:
        both = earlier | latest
        bases = sum(locus.end - locus.start for locus, *_ in both)
        text = json.dumps(list((both if bases <= _MOST_BASES else latest).items()))
        store(self._file, zlib.compress(text.encode(), 1))


class SavedAlignments:
    """Those of some species. Each is named by the `digest` of the rows that it was made of."""

    def __init__(self, species: Iterable[str]) -> None:
        self._species = tuple(species)
        self._file = _folder((orthologs, homology, merging), self._species) / "alignments"

    def read(self) -> Alignments:
        if (stored := load(self._file)) is None:
            return Alignments.joined([], self._species[0]).arranged(self._species)
        names, offsets, letters, *inserted = np.load(BytesIO(stored)).values()
        regions = tuple(map(Region, names.tolist()))
        return Alignments(self._species, regions, offsets, letters, (), (), Insertions(*inserted))

    def write(self, both: Alignments, latest: Alignments) -> None:
        kept = both if both.letters.size <= _MOST_BASES else latest
        names, content = [region.name for region in kept.regions], BytesIO()
        np.savez(content, names, kept.offsets, kept.letters, *kept.insertions)
        store(self._file, content.getvalue())


def digest(rows: Mapping[str, bytes]) -> str:
    return sha256(repr(sorted(rows.items())).encode()).hexdigest()[:32]


def _folder(method: Iterable[ModuleType], inputs: Iterable[str]) -> Path:
    """A change to the code renews it, as one to the input does."""
    code = sha256(b"".join(Path(str(module.__file__)).read_bytes() for module in method))
    return cache_folder("orthologs", "\n".join([code.hexdigest(), *inputs]))
