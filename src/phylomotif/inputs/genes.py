"""The genes of an annotation: found by name, or as the nearest to a place."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Ints, grouped
from phylomotif.cache import version_of
from phylomotif.formats.annotation import Annotation, Gene, read_annotation
from phylomotif.formats.coordinates import Intervals, chromosome_key
from phylomotif.formats.gene_names import without_prefix
from phylomotif.results.genes import NearestGene

_VERSION = re.compile(r"\.\d+$")
# Elsewhere .8 and .9 are two genes. pandas ends whole numbers in .0 if some are missing.
_VERSIONED = re.compile(r"(ENS[A-Z]*\d{6,}|[NX][MR]_\d+)\.\d+|\d+\.0", re.IGNORECASE)
_JOINED = re.compile(r"\||(?<=\d{11})[_:]")  # two names of one gene
_SEVERAL = re.compile(r"\s*(?:///|[,;])\s*")  # as for a probe that fits several
_SECOND_COPY = re.compile(
    r"_(alt|fix|random|hap\d+)$|^(CHR_|HSCHR|N[TW]_)|_PATCH$|^[GJKM][A-Z]\d{6}\.\d+$"
)


class Start(NamedTuple):
    """Where a gene starts, or the one of its transcripts that was named."""

    gene: int  # its number in the annotation
    position: int


class Genes:
    def __init__(self, annotation: Annotation) -> None:
        self.all, self.circles = annotation.genes, annotation.circles
        self.chromosome_names = annotation.chromosomes

    def named(self, name: str) -> list[Start]:
        """By identifier or symbol; or else by transcript or cross-reference; or else by alias."""
        if found := self._current(name) or self._copies(self._by_alias.get(name.casefold(), [])):
            return found
        if len(parts := _JOINED.split(name)) > 1:
            lists = [some for part in parts if (some := self._current(part))]
            shared = (
                [one for one in lists[0] if all(one in some for some in lists)] if lists else []
            )
            return shared or next(iter(lists), [])
        if len(parts := _SEVERAL.split(name)) > 1:
            return list(dict.fromkeys(one for part in parts for one in self._current(part)))
        return []

    def is_alias(self, name: str) -> bool:
        return name.casefold() in self._by_alias and not self._current(name)

    def nearest(self, chrom: str, position: int) -> NearestGene:
        """The gene whose first base is nearest; of two, the one earlier on the chromosome."""
        starts = self._by_chromosome.get(chromosome_key(chrom), [])
        if not starts:
            return NearestGene()
        circle = self.circles.get(self.all[starts[0].gene].chrom)
        after = bisect_left(starts, position % circle if circle else position, key=self._first_base)
        beside = starts[max(after - 1, 0) : after + 1] + [starts[0], starts[-1]] * bool(circle)
        seen = (self.seen_from(start, position) for start in beside)
        return min(seen, key=lambda one: abs(one.gene_distance or 0))

    def within(self, chrom: str, start: int, end: int) -> list[Gene]:
        """Those that reach into this stretch."""
        genes = (self.all[one.gene] for one in self._by_chromosome.get(chromosome_key(chrom), []))
        return [gene for gene in genes if any(a < end and start < b for a, b in gene.extent)]

    def seen_from(self, start: Start, position: int) -> NearestGene:
        gene, distance = self.all[start.gene], position - self._first_base(start)
        if circle := self.circles.get(gene.chrom):
            distance = (distance + circle // 2) % circle - circle // 2
        return NearestGene(gene.name, -distance if gene.strand == "-" else distance)

    def room_before(self, start: Start, most: int) -> int:
        """The bases upstream that are in no other gene, up to `most`."""
        gene, at = self.all[start.gene], start.position
        stretches, intervals = self._extents[gene.chrom]
        low, high = (at, at + most) if gene.strand == "-" else (at - most, at)
        met = stretches[intervals.overlaps(np.array([low]), np.array([high]))[1]]
        _, lows, highs = met[met[:, 0] != start.gene].T
        return max(int((lows - at if gene.strand == "-" else at - highs).min(initial=most)), 0)

    @property
    def chromosomes(self) -> set[str]:
        """Under all their names."""
        return {gene.chrom for gene in self.all} | {*self.chromosome_names.values()}

    def _current(self, name: str) -> list[Start]:
        """Identifiers go before symbols, and the exact spelling before another letter case."""
        name = without_prefix(name)
        key, stem = name.casefold(), _unversioned(name).casefold()
        if found := self._by_name.get(key) or self._by_stem.get(stem):
            by_identifier = [one for one in found if name in self.all[one.gene].names.identifiers]
            by_symbol = [one for one in found if name in self.all[one.gene].names.symbols]
            return self._copies(by_identifier or by_symbol or found)
        return self._copies(self._by_other_identifier.get(stem, []))

    def _copies(self, starts: list[Start]) -> list[Start]:
        """Assemblies list a gene again on alternative sequences, and those of X again on Y."""
        if len(starts) < 2:
            return starts
        starts = [s for s in starts if not _SECOND_COPY.search(self.all[s.gene].chrom)] or starts
        chroms = (self.all[start.gene].chrom for start in starts)
        keys = [chromosome_key(self.chromosome_names.get(chrom, chrom)) for chrom in chroms]
        on_x = [start for start, key in zip(starts, keys, strict=True) if key == "x"]
        return on_x if set(keys) == {"x", "y"} else starts

    def _first_base(self, start: Start) -> int:
        return start.position - (self.all[start.gene].strand == "-")

    def _each(self) -> Iterator[tuple[Start, Gene]]:
        return ((Start(number, gene.start), gene) for number, gene in enumerate(self.all))

    @cached_property
    def _by_name(self) -> dict[str, list[Start]]:
        return _index((s, (*g.names.identifiers, *g.names.symbols)) for s, g in self._each())

    @cached_property
    def _by_stem(self) -> dict[str, list[Start]]:
        return _index(
            (s, [_VERSION.sub("", name) for name in g.names.identifiers]) for s, g in self._each()
        )

    @cached_property
    def _by_other_identifier(self) -> dict[str, list[Start]]:
        transcripts = grouped(
            (key, Start(start.gene, position))
            for start, gene in self._each()
            for key, position in {
                _unversioned(n).casefold(): p for n, p in gene.transcripts
            }.items()
        )
        references = ((s, [*map(_unversioned, g.names.references)]) for s, g in self._each())
        return _index(references) | transcripts

    @cached_property
    def _by_alias(self) -> dict[str, list[Start]]:
        return _index((start, gene.names.aliases) for start, gene in self._each())

    @cached_property
    def _by_chromosome(self) -> dict[str, list[Start]]:
        starts = sorted((start for start, _ in self._each()), key=self._first_base)
        found = grouped((chromosome_key(self.all[start.gene].chrom), start) for start in starts)
        names = self.chromosome_names.items()
        return {chromosome_key(b): found.get(chromosome_key(a), []) for a, b in names} | found

    @cached_property
    def _extents(self) -> dict[str, tuple[Ints, Intervals]]:
        """[stretch, (gene, start, end)] by chromosome. A circle's are repeated on both sides."""
        rows = grouped(
            (gene.chrom, (start.gene, low + shift, high + shift))
            for start, gene in self._each()
            for shift in {turn * self.circles.get(gene.chrom, 0) for turn in (-1, 0, 1)}
            for low, high in gene.extent
        )
        tables = {chrom: np.array(some) for chrom, some in rows.items()}
        return {chrom: (one, Intervals(one[:, 1], one[:, 2])) for chrom, one in tables.items()}


def read_genes(path: Path) -> Genes:
    """One run asks more than once, for promoters and for nearest genes."""
    return _read(path, version_of(path) if path.is_file() else "")


@lru_cache(maxsize=1)
def _read(path: Path, version: str) -> Genes:
    return Genes(read_annotation(path))


def _unversioned(name: str) -> str:
    return name.rpartition(".")[0] if _VERSIONED.fullmatch(name) else name


def _index(named: Iterable[tuple[Start, Sequence[str]]]) -> dict[str, list[Start]]:
    return grouped((key, start) for start, names in named for key in set(map(str.casefold, names)))
