"""Where each gene starts, and what it is called, from GTF or GFF3."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from phylomotif import limits
from phylomotif.arrays import grouped
from phylomotif.errors import PhylomotifError
from phylomotif.formats.gene_names import Names, attributes_of, names_of, without_prefix
from phylomotif.formats.text import AnyPath, open_text

_GTF_GENE = re.compile(r'gene_id(?<!\wgene_id) +"*([^";\n]*)')
_GTF_TRANSCRIPT = re.compile(r'transcript_id(?<!\wtranscript_id) +"*([^";\n]*)')
_GFF_ID, _GFF_PARENT, _GFF_NAME = (
    re.compile(rf'{key}=(?<!\w{key}=)([^;"\n]*)') for key in ("ID", "Parent", "Name")
)
_GTF_NAME = re.compile(r'transcript_name +"*([^";\n]*)')
_GENE_ROW = re.compile(r"(\w+_|pseudo)?gene", re.IGNORECASE)
_TRANSCRIPT_ROW = re.compile(r"\w*(rna|transcript|gene_segment)", re.IGNORECASE)
_SEQUENCE_ROWS = ("region", "chromosome", "contig", "supercontig", "scaffold", "plasmid")
# Tags, the best first.
_CANONICAL = (
    "MANE_Select", "MANE Select", "Ensembl_canonical", "RefSeq Select", "canonical_transcript=1",
)  # fmt: skip
_COPIES_APART = 10_000  # bases between transcripts of one identifier, from which they are two genes
_REMEDY = "Give --annotation a GTF or GFF3 file, with its nine columns separated by tabs."


class Gene(NamedTuple):
    names: Names
    chrom: str
    strand: str
    start: int  # the edge at its 5' end: before its first base on "+", after it on "-"
    extent: tuple[tuple[int, int], ...]  # the stretches that it covers
    transcripts: tuple[tuple[str, int], ...] = ()  # their names and starts

    @property
    def name(self) -> str:
        return (*self.names.symbols, *self.names.identifiers)[0]

    @property
    def span(self) -> tuple[int, int]:
        return min(low for low, _ in self.extent), max(high for _, high in self.extent)


@dataclass
class Annotation:
    genes: list[Gene] = field(default_factory=list)
    circles: dict[str, int] = field(default_factory=dict)  # the lengths of circular sequences
    chromosomes: dict[str, str] = field(default_factory=dict)  # which one an accession is


@dataclass(slots=True)
class _Feature:
    """A gene's row; or a transcript, by its row or else by its exons."""

    name: str
    chrom: str
    strand: str
    low: int
    high: int
    text: str  # its attributes, if names may be needed from them
    rank: int = len(_CANONICAL)
    is_whole: bool = True
    other_name: str = ""

    @property
    def start(self) -> int:
        return self.high if self.strand == "-" else self.low


@dataclass(slots=True)
class _Locus:
    """All that has one gene's identifier on one chromosome."""

    rows: list[_Feature] = field(default_factory=list)
    transcripts: dict[tuple[str, str], _Feature] = field(default_factory=dict)
    is_gene: bool = False  # or else it may be the transcript that a miRNA has for its parent


def read_annotation(path: AnyPath) -> Annotation:
    annotation, loci = Annotation(), dict[tuple[str, str], _Locus]()
    orphans: list[_Feature] = []
    kinds: dict[str, tuple[bool, bool]] = {}  # whether each type of row is a gene, or a transcript
    opening, owners, name = "", [""], ""  # in GTF a transcript's rows all open alike
    known: _Feature | None = None  # the transcript of the row before
    gtf: re.Match[str] | None = None
    with open_text(path, errors="replace") as stream:  # notes hold bytes of any encoding
        for number, line in enumerate(stream, 1):
            cells = line.split("\t", 8)
            if len(cells) < 9 or line[0] == "#":
                if line.startswith(("##FASTA", ">")):
                    break
                if line.lstrip(' \t"')[:1] not in ("", "\n", "#") and (loci or len(cells) > 2):
                    raise PhylomotifError(
                        "the line does not have nine columns", _REMEDY, line=number
                    )
                continue
            chrom, _, kind, first, last, _, strand, _, text = cells
            if kind not in kinds:
                kinds[kind] = bool(_GENE_ROW.fullmatch(kind)), bool(_TRANSCRIPT_ROW.fullmatch(kind))
            is_gene, is_transcript = kinds[kind]
            is_whole = is_gene or is_transcript
            if opening and text.startswith(opening):
                if not is_whole and known and known.is_whole and known.chrom == chrom:
                    continue
            elif gtf := _GTF_GENE.search(text):
                own = _GTF_TRANSCRIPT.search(text)
                owners, name = [gtf[1]], own[1] if own else ""
                opening = text[: max(gtf.end(), own.end()) + 1] if own else ""
            elif is_whole or kind in _SEQUENCE_ROWS or (kind == "CDS" and "Parent=" not in text):
                opening, name, is_whole = "", _found(_GFF_ID, text), True
                owners = [name] if is_gene else _found(_GFF_PARENT, text).split(",")
            else:
                continue
            try:
                one = _Feature(name, chrom.strip(), strand, int(first) - 1, int(last), text)
            except ValueError:
                problem = f"{first[:20]!r} and {last[:20]!r} are not both coordinates"
                raise PhylomotifError(problem, _REMEDY, line=number) from None
            one.is_whole, known = is_whole, None
            if kind in _SEQUENCE_ROWS:
                _add_sequence(annotation, one)
            elif is_gene or owners[0]:
                for owner in owners:
                    key = owner or _first_name(text), one.chrom
                    if (locus := loci.get(key)) is None:
                        locus = loci[key] = _Locus()
                        limits.GENES.check(len(loci))
                    locus.is_gene |= is_gene or bool(gtf) or kind.lower() in ("mrna", "transcript")
                    if is_gene:
                        locus.rows.append(one)
                    else:
                        known = _add_transcript(locus, one)
            elif not gtf:
                orphans.append(one)
    _adopt(orphans, loci)
    for (identifier, _), locus in loci.items():
        if identifier and locus.is_gene:
            annotation.genes += _genes(identifier, locus)
    if not annotation.genes:
        raise PhylomotifError("the file holds no genes", _REMEDY, path)
    return annotation


def _found(pattern: re.Pattern[str], text: str) -> str:
    return match[1].strip() if (match := pattern.search(text)) else ""


def _first_name(text: str) -> str:
    names = names_of("", text, is_gene=True)
    return next(iter((*names.identifiers, *names.symbols)), "")


def _add_sequence(annotation: Annotation, row: _Feature) -> None:
    attributes = {key: values[0] for key, values in attributes_of(row.text).items()}
    if row.low > 0:
        return
    if attributes.get("Is_circular", "").lower() == "true":
        annotation.circles[row.chrom] = row.high
    # Unplaced scaffolds and patches also say which chromosome they belong to.
    kind = attributes.get("genome", "chromosome" if row.chrom.startswith("NC_") else "")
    name = {"chromosome": attributes.get("chromosome"), "mitochondrion": "MT"}.get(kind)
    if name and name not in annotation.chromosomes.values():
        annotation.chromosomes[row.chrom] = name


def _add_transcript(locus: _Locus, one: _Feature) -> _Feature:
    known = locus.transcripts.get(key := (one.name, one.strand))
    if known is None or one.is_whole > known.is_whole:
        locus.transcripts[key] = known = one
        one.rank = next((n for n, tag in enumerate(_CANONICAL) if tag in one.text), one.rank)
        one.other_name = _found(_GFF_NAME, one.text) or _found(_GTF_NAME, one.text)
        if locus.rows and "gene_name" in locus.rows[0].text:
            one.text = ""  # a large annotation's would take most of the memory
    elif one.is_whole == known.is_whole:
        known.low, known.high = min(known.low, one.low), max(known.high, one.high)
    return known


def _adopt(orphans: Sequence[_Feature], loci: dict[tuple[str, str], _Locus]) -> None:
    """A row without a parent goes with the gene of its locus tag, or else is a gene itself."""
    tagged = {
        (tag, chrom): locus
        for (_, chrom), locus in (loci.items() if orphans else ())
        for row in locus.rows
        for tag in attributes_of(row.text).get("locus_tag", ())
    }
    for one in orphans:
        attributes = attributes_of(one.text)
        keys = ("geneID", "gene_id", "locus_tag", "ID")
        key = next((attributes[key][0] for key in keys if key in attributes), ""), one.chrom
        locus = tagged.get(key) or loci.setdefault(key, _Locus())
        locus.is_gene = True
        _add_transcript(locus, one)


def _genes(identifier: str, locus: _Locus) -> Iterator[Gene]:
    """One identifier may stand for copies far apart, and StringTie's for merged neighbours."""
    transcripts = list(locus.transcripts.values())
    if not locus.rows:
        for copy in _copies(transcripts):
            named = grouped((names_of(identifier, one.text).symbols[:1], one) for one in copy)
            named.pop((), None)
            for some in named.values() if len(named) > 1 else [copy]:
                yield _gene(identifier, [], some)
    elif len(locus.rows) == 1:
        yield _gene(identifier, locus.rows, transcripts)
    elif any("part" in (a := attributes_of(row.text)) or "exception" in a for row in locus.rows):
        yield _gene(identifier, sorted(locus.rows, key=_part), [])
    else:
        for rows in _copies(locus.rows):
            low, high = min(row.low for row in rows), max(row.high for row in rows)
            inside = [one for one in transcripts if low <= one.low < high]
            yield _gene(identifier, sorted(rows, key=_outermost), inside)


def _gene(identifier: str, rows: Sequence[_Feature], transcripts: Sequence[_Feature]) -> Gene:
    """It starts at its canonical transcript; or else its own row, or its outermost transcript."""
    names = names_of(identifier, rows[0].text, is_gene=True) if rows else Names()
    for one in () if names.symbols else transcripts:
        if one.text and not (names.symbols and "ref_gene_id" not in one.text):
            names = names.joined(names_of(identifier, one.text, one.name == identifier))
    leader = rows[0] if rows else min(transcripts, key=_outermost)
    along = [one for one in transcripts if one.strand == leader.strand]
    best = min(along, key=lambda one: one.rank, default=leader)
    extent = [(row.low, row.high) for row in rows]
    extent = extent or [(min(one.low for one in along), max(one.high for one in along))]
    starts = {
        without_prefix(name): one.start
        for one in along
        for name in (one.name, one.other_name)
        if name and one.name != identifier
    }
    start = best.start if best.rank < len(_CANONICAL) else leader.start
    return Gene(names, leader.chrom, leader.strand, start, tuple(extent), tuple(starts.items()))


def _copies(features: Sequence[_Feature]) -> list[list[_Feature]]:
    stranded = [one for one in features if one.strand in ("+", "-")] or features
    copies: list[list[_Feature]] = []
    reach = 0
    for one in sorted(stranded, key=lambda one: (one.strand, one.low)):
        if not copies or one.strand != copies[-1][0].strand or one.low > reach + _COPIES_APART:
            copies.append([])
            reach = 0
        copies[-1].append(one)
        reach = max(reach, one.high)
    return copies


def _outermost(one: _Feature) -> int:
    return -one.high if one.strand == "-" else one.low


def _part(row: _Feature) -> int:
    """A trans-spliced gene has a row for each part, numbered from its 5' end."""
    number = re.match(r"\d{1,9}", "".join(attributes_of(row.text).get("part", ())))
    return int(number[0]) if number else 0
