"""What the name of a MAF row, `species.chromosome`, shows by its form alone."""

import re
from collections.abc import Collection

from phylomotif.errors import PhylomotifError, listing

_DOTTED_SPECIES = re.compile(r"GC[AF]_\d+\.\d+|[A-Z]\.(?!chr$|scaf|contig)[a-z]{3,}(_\w+)?")
_GENOME = re.compile(r"[a-z]{2}\d\d?|(HL)?[a-z]{3}[A-Z][a-z]{2,}\d+|[A-Z][a-z]+(_[a-z]+)+")
_CHROMOSOME = re.compile(
    r"(chr)?(\d+[a-z]?|[IVX]+|[YZWM]|MT)|chr(\d+|[XY]|Un)_.*|(scaffold|contig)[_-]?\d.*", re.I
)
_SEQUENCE_ACCESSION = re.compile(r"(?!GC[AF]_)[A-Z_]+\d{5,}\.\d+")
_SEQUENCE_WORD = re.compile(r"^(chr|scaf|super|contig|ctg|tig|node|un)|\d{5}", re.I)
_VERSION = re.compile(r"\d+(_.*)?")


def is_dotted_species(name: str) -> bool:
    """An assembly's accession with its version, or a name such as D.simulans."""
    return bool(_DOTTED_SPECIES.fullmatch(name))


def looks_like_genome(name: str) -> bool:
    """Such as hg38, panTro6 or Homo_sapiens, or a dotted species."""
    return bool(_GENOME.fullmatch(name)) or is_dotted_species(name)


def may_end_species(part: str, rest: str) -> bool:
    """In `HG002.part.rest`. It does not in dog.KB7121.1, where both name the sequence."""
    is_haplotype = part.isdigit() and len(part) < 3
    return is_haplotype or not (_SEQUENCE_WORD.search(part) or _VERSION.fullmatch(rest))


def refuse_bare_sequences(sources: Collection[str], reference: str) -> None:
    """Rows named by their sequence alone would pass for one species a chromosome."""
    bare = [name for name in sources if "." not in name or _SEQUENCE_ACCESSION.fullmatch(name)]
    named = [name for name in bare if _CHROMOSOME.fullmatch(name)]
    if named or (reference and len(bare) == len(sources) and reference not in bare):
        raise PhylomotifError(
            f"rows are named without a species ({listing(named or bare)})",
            "Names must have the form species.chromosome, such as hg38.chr1. Put that prefix on "
            "the rows, or on the sequences before you align them.",
        )
