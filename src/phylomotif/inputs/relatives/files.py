"""Which genome files --relatives means, and what their species are called."""

import re
from collections.abc import Sequence
from pathlib import Path

from phylomotif import limits
from phylomotif.errors import PhylomotifError
from phylomotif.formats.folder import visible_files
from phylomotif.formats.text import COMPRESSED, first_line

_GENOME = re.compile(rf"\.(fa|fas|fasta|fna|fsa|2bit)({COMPRESSED})?$", re.IGNORECASE)
_GENES = re.compile(
    r"(\.(faa|ffn|frn)|(^|[._])(pep|cds|cdna|(nc)?rna|protein)(_from_genomic|\.all|\.abinitio)?\.\w+)"
    rf"({COMPRESSED})?$",
    re.IGNORECASE,
)
_SUFFIXES = re.compile(rf"(\.([a-z]+|2bit))?({COMPRESSED})?$", re.IGNORECASE)
_DEEPEST = 3  # NCBI's downloads have each genome in ncbi_dataset/data/ACCESSION/


def species_name(path: Path) -> str:
    """Dots within a name stay, as in S.paradoxus.fa.gz and GCF_000005845.2.fna."""
    return _SUFFIXES.sub("", path.name, count=1) or path.name


def relative_files(paths: Sequence[Path], reference: Path) -> dict[str, Path]:
    """By species. The reference's own file is no relative, though it may lie in their folder."""
    files: dict[str, Path] = {}
    for path in (file for given in paths for file in _genomes(given)):
        if reference.exists() and path.samefile(reference):
            continue
        if not (first := files.setdefault(species_name(path), path)).samefile(path):
            problem = f"{first} and {path} would both be the species {species_name(path)}"
            raise PhylomotifError(problem, "Keep one file a species, and name it after that.")
    if not files:
        raise PhylomotifError("--relatives has only the reference", "Give other species' genomes.")
    limits.SPECIES.check(len(files) + 1)
    return files


def _genomes(path: Path) -> list[Path]:
    if not path.exists():
        raise PhylomotifError("there is no such genome or folder", "Check --relatives.", path)
    if not path.is_dir():
        return [path]
    if found := _within(path, _DEEPEST):
        return found
    remedy = "Put one FASTA or 2bit file a species in it."
    raise PhylomotifError("the folder holds no genomes", remedy, path)


def _within(folder: Path, depth: int) -> list[Path]:
    """Its own genomes; or, if it has none, those of its folders."""
    if (found := list(filter(_is_genome, visible_files(folder)))) or not depth:
        return found
    inner = sorted(one for one in folder.iterdir() if one.is_dir() and one.name[0] != ".")
    return [file for one in inner for file in _within(one, depth - 1)]


def _is_genome(path: Path) -> bool:
    """Downloads come with their indices, annotations and proteins."""
    if _GENES.search(path.name):
        return False
    return bool(_GENOME.search(path.name)) or first_line(path).startswith(">")
