"""Headers as Galaxy's MAF tools write them: `hg38.chr7(+):20-100`, or a bare species."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from phylomotif.alignment import Locus
from phylomotif.formats.maf_names import is_dotted_species

_INTERVAL = re.compile(r"([^\s|.]+\.[^\s|]+)\(([+-])\):(\d+)-(\d+)(?:\|\S*)?")
_BLOCK = re.compile(r"\|[^|]*?_(\d+)(?:_\d+)?$")


class GalaxyHeader(NamedTuple):
    species: str
    locus: Locus
    block: str | None  # "MAF to FASTA" numbers its alignments; "Stitch MAF blocks" does not


def galaxy_header(header: str, known_species: Iterable[str] = ()) -> GalaxyHeader | None:
    """None unless the header has an interval."""
    match = _INTERVAL.fullmatch(header)
    if not match:
        return None
    source, strand, start, end = match.groups()
    parts = source.split(".")
    usual = (
        ".".join(parts[:2]) if parts[2:] and is_dotted_species(".".join(parts[:2])) else parts[0]
    )
    fitting = (name for name in known_species if source.startswith(f"{name}."))
    species = max(fitting, key=len, default=usual)
    block = _BLOCK.search(header.replace(f"|{species}_", "|_"))
    locus = Locus(source[len(species) + 1 :], int(start), int(end), strand)
    return GalaxyHeader(species, locus, block[1] if block else None)
