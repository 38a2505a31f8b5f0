"""Keep of a mixed collection the motifs of the input's own kind of organism."""

import re
from collections.abc import Sequence
from importlib.util import find_spec

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import MISSING, encode
from phylomotif.errors import PhylomotifError
from phylomotif.formats.jaspar import ALL_TAXA, jaspar_taxon, of_taxon
from phylomotif.inputs.motifs import Motifs, taxon_asked
from phylomotif.inputs.source import Source
from phylomotif.model.matrices import KnownMotif

_MANY_FOREIGN = 100  # with fewer, the motifs were picked one by one
# Assemblies, and common and Latin names.
_NAMES = {
    "vertebrates": r"(hg|mm|rn|grc[hmz]|galgal|danrer|xentro|pantro|rhemac|canfam|bostau|susscr)\d+"
    r"|human|mouse|rat|chicken|zebrafish|homo|mus|rattus|gallus|danio|xenopus|hsap\w*|mmus\w*",
    "fungi": r"saccer\d*|yeast|\w*saccharomyces|s?cerevisiae|scer|s288c|pombe|candida|neurospora"
    r"|aspergillus",
    "insects": r"(dm|bdgp|apimel|anogam)\d+|fly|drosophila|dmel\w*|melanogaster|apis|anopheles",
    "nematodes": r"(ce|wbcel)\d+|worm|caenorhabditis|c?elegans|cele",
    "plants": r"(tair|aratha)\d+|irgsp|arabidopsis|a?thaliana|atha|rice|oryza|maize|zea|solanum",
    "urochordates": r"ciona",
}
# Vertebrate DNA lacks CpG, except in islands that are rich in G and C.
_FEW_CPG, _RICH_IN_GC, _SAMPLE = 0.7, 0.55, 1_000_000


def for_taxon(
    known: Sequence[KnownMotif],
    given: Motifs,
    taxon: str | None,
    alignments: Alignments,
    source: Source,
) -> tuple[tuple[KnownMotif, ...], list[str]]:
    """The motifs to use, and what to tell the user of that. A motif of no known taxon is kept."""
    if taxon is not None:
        if not (kept := of_taxon(known, taxon)):
            raise PhylomotifError(f"no motif is one of {taxon}", "Give another --taxon.")
        return kept, [f"Motifs of other taxa, left out: {len(known) - len(kept):,}."]
    if taxon_asked(given) or len(known) <= _MANY_FOREIGN or find_spec("pyjaspar") is None:
        return tuple(known), []
    if len(set(map(jaspar_taxon, known)) - {None}) < 2:
        return tuple(known), []
    own, reason = _taxon_of(alignments, source)
    if own is None:
        return tuple(known), ["The motifs are of several taxa. Choose the input's with --taxon."]
    kept = of_taxon(known, own)
    if not kept or len(known) - len(kept) < _MANY_FOREIGN:
        return tuple(known), []
    return kept, [
        f"Of {len(known):,} motifs, the {len(kept):,} of {own} were used, going by {reason}. "
        f"For others give --taxon, such as --taxon {ALL_TAXA}."
    ]


def _taxon_of(alignments: Alignments, source: Source) -> tuple[str | None, str]:
    files = (file.name for file in (source.genome, source.annotation) if file is not None)
    for name in (*alignments.species, *files):
        words = re.split(r"[\W_]+", name.lower())
        for taxon, pattern in _NAMES.items():
            if any(re.fullmatch(pattern, word) for word in words):
                return taxon, f"the name {name}"
    codes = encode(alignments.letters[0, :_SAMPLE])
    codes = codes[codes != MISSING]
    shares = (np.bincount(codes, minlength=4) + 1) / (len(codes) + 4)
    cpg = np.sum((codes[:-1] == 1) & (codes[1:] == 2)) / (len(codes) * shares[1] * shares[2] + 1)
    is_vertebrate = cpg < _FEW_CPG or shares[1] + shares[2] > _RICH_IN_GC
    return "vertebrates" if is_vertebrate else None, "the regions' content of GC and CpG"
