"""Where each gene starts, and what it is called, from GTF or GFF3."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from phylomotif import limits
from phylomotif.errors import PhylomotifError
from phylomotif.formats.text import AnyPath, open_text

_ATTRIBUTE = re.compile(r'(?:^"?|;)\s*(\w+)(?:=|\s+)("+[^"]*|[^;]*)')
_GTF_GENE = re.compile(r'\bgene_id +"*([^";\n]*)')
_GENE_ROW = re.compile(r"(\w+_|pseudo)?gene", re.IGNORECASE)
_TRANSCRIPT_ROWS = ("mrna", "transcript")
_PREFIX = re.compile(r"^gene[:-]", re.IGNORECASE)
_IDENTIFIERS = ("gene_id", "ID", "locus_tag")
_SYMBOLS = ("gene_name", "gene_symbol", "gene", "Name")
_BIOTYPES = ("gene_biotype", "gene_type", "biotype")
_REMEDY = "Give --annotation a GTF or GFF3 file, with its nine columns separated by tabs."


@dataclass(slots=True)
class Gene:
    identifiers: tuple[str, ...]
    symbols: tuple[str, ...]
    biotype: str
    chrom: str
    strand: str
    start: int  # the edge at its 5' end: before its first base on "+", after it on "-"
    has_row: bool  # or else it is known by its transcripts

    @property
    def name(self) -> str:
        return (*self.symbols, *self.identifiers)[0]


def read_annotation(path: AnyPath) -> list[Gene]:
    """A gene starts where its own row does; without one, where its outermost transcript does."""
    genes: dict[tuple[str, str, str], Gene] = {}
    kinds: dict[str, bool] = {}  # whether each type of row is a gene
    identifier = opening = ""  # in GTF a gene's rows follow each other, and all open alike
    with open_text(path) as stream:
        for number, line in enumerate(stream, 1):
            cells = line.split("\t", 8)
            if len(cells) < 9 or line[0] == "#":
                if line.startswith(("##FASTA", ">")):
                    break
                if line.lstrip(' \t"')[:1] not in ("", "\n", "#") and (genes or len(cells) > 2):
                    raise PhylomotifError(
                        "the line does not have nine columns", _REMEDY, line=number
                    )
                continue
            chrom, _, kind, first, last, _, strand, _, attributes = cells
            if (is_gene := kinds.get(kind)) is None:
                is_gene = kinds[kind] = bool(_GENE_ROW.fullmatch(kind))
            if not (opening and attributes.startswith(opening)):
                identifier = _gene_of(kind, attributes, is_gene)
                opening = f'gene_id "{identifier}"' if identifier else ""
            if not identifier:
                continue
            gene = genes.get(key := (identifier, chrom, strand))
            if gene is not None and gene.has_row and not is_gene:
                continue
            try:
                start = int(last) if strand == "-" else int(first) - 1
            except ValueError:
                problem = f"{first[:20]!r} and {last[:20]!r} are not both coordinates"
                raise PhylomotifError(problem, _REMEDY, line=number) from None
            if gene is None or is_gene > gene.has_row:
                names = _names(identifier, attributes, is_gene)
                genes[key] = Gene(*names, chrom.strip(), strand, start, is_gene)
                limits.GENES.check(len(genes))
            else:
                gene.start = max(gene.start, start) if strand == "-" else min(gene.start, start)
    if not genes:
        raise PhylomotifError("the file holds no genes", _REMEDY, path)
    return list(genes.values())


def without_prefix(name: str) -> str:
    """Ensembl writes gene:ENSG…, and NCBI gene-TP53."""
    return _PREFIX.sub("", name)


def _gene_of(kind: str, text: str, is_gene: bool) -> str:
    """The identifier of the gene that a row belongs to, if the row can tell where that starts."""
    if gtf := _GTF_GENE.search(text):
        return gtf[1]
    if is_gene:
        keys: tuple[str, ...] = ("ID", *_IDENTIFIERS, *_SYMBOLS)
    elif kind.lower() in _TRANSCRIPT_ROWS:
        keys = ("Parent", "geneID", "gene_id", "ID")
    elif "Parent=" not in text and (kind == "CDS" or kind.endswith("RNA")):  # as in bacteria
        keys = ("ID", "locus_tag")
    else:
        return ""
    attributes = _attributes(text)
    return next((attributes[key] for key in keys if key in attributes), "")


def _names(
    identifier: str, text: str, is_gene: bool
) -> tuple[tuple[str, ...], tuple[str, ...], str]:
    attributes = _attributes(text)
    if not is_gene and attributes.get("ID") != identifier:  # these are the transcript's
        attributes = {key: value for key, value in attributes.items() if key not in ("ID", "Name")}

    def values(keys: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(attributes[key] for key in keys if key in attributes)

    identifiers = dict.fromkeys(map(without_prefix, (identifier, *values(_IDENTIFIERS))))
    return tuple(identifiers), values(_SYMBOLS), "".join(values(_BIOTYPES)[:1])


def _attributes(text: str) -> dict[str, str]:
    pairs = ((key, value.strip('" \t\n')) for key, value in _ATTRIBUTE.findall(text))
    return {key: unquote(value) for key, value in pairs if value}
