"""Where the alignments come from, and which regions and species of them are wanted."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from phylomotif import limits
from phylomotif.errors import PhylomotifError
from phylomotif.formats.folder import visible_files
from phylomotif.formats.sheets import AnyTable, as_table, file_of
from phylomotif.formats.text import COMPRESSED, STANDARD_INPUT
from phylomotif.inputs.genomes.names import NamedMaf, as_maf, find_named, is_url, no_such_maf
from phylomotif.inputs.relatives.files import relative_files
from phylomotif.model.settings import flag

DEFAULT_WINDOW = 150
_UPSTREAM = 500
_PATHS = ("path", "genome", "annotation")
_COLUMNS = ("gene_column", "summit_column", "rank_by", "padj_column")
PROMOTER_OPTIONS = ("upstream", "downstream", "stop_at_genes")
_LIST_OPTIONS = ("gene_column", "padj", "padj_column", "direction")
GENE_OPTIONS = (*PROMOTER_OPTIONS, *_LIST_OPTIONS)
PEAK_OPTIONS = ("window", "summit_column")
MAF_SUFFIX = re.compile(rf"\.(maf({COMPRESSED})?|bb|bigmaf|bigbed)$", re.IGNORECASE)
_SUFFIXES = re.compile(rf"(\.[A-Za-z]+)?({COMPRESSED})?$")


@dataclass(frozen=True)
class Source:
    """A file or folder of alignments, peaks or genes to cut from a genome, or a whole genome."""

    path: Path | None = None
    peaks: AnyTable | None = None  # a file, or a data frame
    maf: Sequence[Path | str] = ()  # files, folders of them or addresses; or one name
    reference: str | None = None  # by default the first species; a MAF has no default
    species: Sequence[str] = ()  # by default all; the reference is always kept
    rename: Mapping[str, str] = field(default_factory=dict, hash=False)  # old name to new
    window: int | None = None  # bases about each summit or midpoint; 0 keeps intervals whole
    top: int | float | None = None  # an int counts the strongest regions; a float is their share
    best_species: int | None = None  # how many of the best covered, the reference included
    min_coverage: float | None = None  # the share of a region's bases, in all rows, that is known
    genome: Path | None = None  # of one species, in place of a MAF
    genes: AnyTable | None = None  # a list or table, whose promoters take the place of peaks
    annotation: Path | None = None
    upstream: int | None = None  # bases of each promoter before its gene's start
    downstream: int | None = None  # and after it
    more_paths: Sequence[Path] = ()  # files that form one input with `path`, as a folder's do
    stop_at_genes: bool = False  # whether a promoter ends where another gene lies
    gene_column: str | None = None  # each column by its title, or its number from 1
    summit_column: str | None = None  # or "none"
    rank_by: str | None = None  # the column that `top` goes by
    padj: float | None = None  # genes must have an adjusted p-value under it; 1 takes every row
    padj_column: str | None = None
    direction: str | None = None  # "up" or "down"
    relatives: Sequence[Path] = ()  # genomes, or folders of them, to search for orthologs
    most_controls: int | None = None  # regions of the default control

    def __post_init__(self) -> None:
        maf = [self.maf] if isinstance(self.maf, str | os.PathLike) else self.maf
        is_one = isinstance(self.relatives, str | os.PathLike)
        relatives: Sequence[Any] = [self.relatives] if is_one else self.relatives
        species = self.species.split(",") if isinstance(self.species, str) else self.species
        object.__setattr__(self, "maf", tuple(map(as_maf, maf)))
        named = self.named_maf
        if named and len(self.maf) > 1:
            raise PhylomotifError(
                f"{named.name} is a whole alignment", "Give it as the only --maf."
            )
        reference = self.reference or (named.reference if named else None) or None
        paths = {name: getattr(self, name) for name in _PATHS}
        tables = {name: getattr(self, name) for name in ("peaks", "genes")}
        columns = {name: getattr(self, name) for name in _COLUMNS}
        for name, value in {
            **{name: None if one is None else as_table(one) for name, one in tables.items()},
            **{name: None if one is None else str(one) for name, one in columns.items()},
            **{name: None if path is None else Path(path) for name, path in paths.items()},
            "reference": reference and self._current(reference),
            "species": tuple(self._current(name.strip()) for name in species if name.strip()),
            "rename": dict(self.rename),
            "relatives": tuple(map(Path, relatives)),
            "more_paths": tuple(map(Path, self.more_paths)),
        }.items():
            object.__setattr__(self, name, value)
        self._check_combination()
        self._check_numbers()

    @property
    def named_maf(self) -> NamedMaf | None:
        names = (one for one in self.maf if isinstance(one, str) and not is_url(one))
        return next(map(find_named, names), None)

    @property
    def maf_urls(self) -> tuple[str, ...]:
        return tuple(str(place) for place in self._maf_places if is_url(place))

    @property
    def maf_files(self) -> tuple[Path, ...]:
        files: list[Path] = []
        for path in (Path(place) for place in self._maf_places if not is_url(place)):
            found = [path]
            if path.is_dir():
                found = [file for file in visible_files(path) if MAF_SUFFIX.search(file.name)]
            elif not path.exists() and str(path) != STANDARD_INPUT:
                raise no_such_maf(path)
            if not found:
                remedy = "Their names must end in .maf, .maf.gz or .bb."
                raise PhylomotifError("the folder holds no MAF files", remedy, path)
            files += found
        return tuple(files)

    @property
    def _maf_places(self) -> Sequence[Path | str]:
        return [named.maf] if (named := self.named_maf) else self.maf

    @property
    def relative_files(self) -> dict[str, Path]:
        """By their species, before any is renamed."""
        return relative_files(self.relatives, self.genome) if self.relatives and self.genome else {}

    @property
    def files(self) -> tuple[Path, ...]:
        """Every file that is read."""
        is_folder = self.path is not None and self.path.is_dir()
        alignments = visible_files(self.path) if self.path and is_folder else [self.path]
        genomes = (self.genome, *self.maf_files, *self.relative_files.values())
        others = (self.regions_file, self.annotation, *genomes)
        return tuple(path for path in (*alignments, *self.more_paths, *others) if path is not None)

    @property
    def regions_file(self) -> Path | None:
        """What says which regions to cut from the genome, unless that is in memory."""
        return file_of(self.peaks or self.genes)

    @property
    def name(self) -> str:
        """What to call this data set: its file's name without the suffix."""
        if (self.peaks or self.genes) and not self.regions_file:
            return "peaks" if self.peaks else "genes"
        genome = self.genome or next(iter(self.maf), "alignments")
        path = Path(self.path or self.regions_file or genome)
        name = Path(os.path.abspath(path)).name  # noqa: PTH100 (a link keeps its own name)
        return name if path.is_dir() else _SUFFIXES.sub("", name, count=1) or name

    @property
    def named_species(self) -> tuple[str, ...]:
        """Every name of a species in the options."""
        return (*([self.reference] if self.reference else []), *self.species, *self.rename)

    @property
    def promoter_sides(self) -> tuple[int, int]:
        """Its bases before a gene's start, and after."""
        return _UPSTREAM if self.upstream is None else self.upstream, self.downstream or 0

    @property
    def has_genome(self) -> bool:
        return bool(self.maf or self.genome)

    @property
    def is_whole_genome(self) -> bool:
        return self.has_genome and not (self.peaks or self.genes)

    def given(self, *names: str) -> list[str]:
        """Those of these options that are set, as the command line spells them."""
        values = {name: getattr(self, name) for name in names}
        return [flag(k) for k, v in values.items() if v not in (None, ()) and v is not False]

    def _current(self, name: str) -> str:
        """Options may call a renamed species by either name."""
        return name if name in self.rename.values() else self.rename.get(name, name)

    def _check_combination(self) -> None:
        regions, genomes = self.given("peaks", "genes"), self.given("maf", "genome")
        if self.path is not None and (regions or genomes):
            raise PhylomotifError(
                f"there are two inputs: {self.path}, and {(regions + genomes)[0]}",
                "Give either alignments, or --peaks or --genes with --genome or --maf.",
            )
        for rivals in (regions, genomes):
            if len(rivals) > 1:
                raise PhylomotifError(f"{' and '.join(rivals)} exclude each other", "Give one.")
        if regions and not genomes:
            raise PhylomotifError(
                f"{regions[0]} needs a genome or a genome alignment",
                "Add --genome, or --maf and --reference.",
            )
        if self.relatives and not self.genome:
            raise PhylomotifError(
                "--relatives needs the reference's own genome",
                "Give it with --genome, in place of any alignments or --maf.",
            )
        if self.genes and not self.annotation:
            raise PhylomotifError("--genes needs to know where they are", "Add --annotation.")
        if (idle := self.given(*PEAK_OPTIONS)) and not self.peaks:
            raise PhylomotifError(f"{idle[0]} applies only to --peaks", "Leave it out.")
        if self.rank_by is not None and not regions:
            raise PhylomotifError("--rank-by applies only to --peaks and --genes", "Leave it out.")
        # A whole genome may yet be scanned gene by gene.
        for_genes = _LIST_OPTIONS if self.is_whole_genome and self.annotation else GENE_OPTIONS
        if (idle := self.given(*for_genes)) and not self.genes:
            raise PhylomotifError(f"{idle[0]} applies only to --genes", "Leave it out.")
        if (idle := self.given("top", "best_species", "min_coverage")) and self.is_whole_genome:
            problem = f"{idle[0]} does not apply to a whole {'MAF' if self.maf else 'genome'}"
            raise PhylomotifError(problem, "Leave it out, or add --peaks.")

    def _check_numbers(self) -> None:
        top = self.top
        if isinstance(top, str):
            raise PhylomotifError(
                f"top is the text {top!r}", "Give a count, or a share such as 0.2."
            )
        if top is not None and not (0 < top <= 1 if isinstance(top, float) else top >= 1):
            remedy = "Give a number of regions, such as 500, or a share, such as 20% or 0.2."
            raise PhylomotifError(f"--top cannot be {top}", remedy)
        if self.window is not None and self.window < 0:
            raise PhylomotifError("--window is negative", "Give a size, or 0 for whole peaks.")
        limits.WINDOW.check(self.window or 0)
        if self.padj is not None and not 0 < self.padj <= 1:
            raise PhylomotifError(f"--padj is {self.padj}", "Give a number above 0, up to 1.")
        if self.direction not in (None, "up", "down"):
            raise PhylomotifError(f"--direction is {self.direction!r}", "Give up or down.")
        sides = self.promoter_sides
        if min(sides) < 0 or not sum(sides):
            raise PhylomotifError(
                "--upstream and --downstream leave no promoter",
                "Both count bases from the gene's start: give 0 or more, and not 0 for both.",
            )
        limits.PROMOTER.check(sum(sides))
        if self.best_species is not None and self.best_species < 1:
            raise PhylomotifError("--best-species leaves no species", "Give 1 or more.")
        if self.min_coverage is not None and not 0 <= self.min_coverage <= 1:
            raise PhylomotifError("--min-coverage is not a share", "Give a number from 0 to 1.")
