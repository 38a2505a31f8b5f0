"""Where the alignments come from, and which regions and species of them are wanted."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from phylomotif import limits
from phylomotif.errors import PhylomotifError
from phylomotif.formats.folder import visible_files

DEFAULT_WINDOW = 150
MAF_SUFFIX = re.compile(r"\.(maf(\.(gz|bgz|bz2|xz|zst))?|bb|bigmaf|bigbed)$", re.IGNORECASE)
_SUFFIXES = re.compile(r"(\.[A-Za-z]+)?(\.(gz|bgz|bz2|xz|zst))?$")


@dataclass(frozen=True)
class Source:
    """A file or folder of alignments, or peaks to cut from a MAF, or a whole MAF to scan."""

    path: Path | None = None
    peaks: Path | None = None
    maf: Sequence[Path] = ()  # files, or folders of them
    reference: str | None = None  # by default the first species; a MAF has no default
    species: Sequence[str] = ()  # by default all; the reference is always kept
    rename: Mapping[str, str] = field(default_factory=dict, hash=False)  # old name to new
    window: int | None = None  # bases about each summit or midpoint; 0 keeps intervals whole
    top: int | float | None = None  # an int counts the strongest regions; a float is their share
    best_species: int | None = None  # how many of the best covered, the reference included
    min_coverage: float | None = None  # the share of a region's bases, in all rows, that is known

    def __post_init__(self) -> None:
        maf = [self.maf] if isinstance(self.maf, str | os.PathLike) else self.maf
        species = self.species.split(",") if isinstance(self.species, str) else self.species
        for name, value in {
            "path": None if self.path is None else Path(self.path),
            "peaks": None if self.peaks is None else Path(self.peaks),
            "maf": tuple(Path(path) for path in maf),
            "reference": self.reference and self._current(self.reference),
            "species": tuple(self._current(name.strip()) for name in species if name.strip()),
            "rename": dict(self.rename),
        }.items():
            object.__setattr__(self, name, value)
        self._check_combination()
        self._check_numbers()

    @property
    def maf_files(self) -> tuple[Path, ...]:
        files: list[Path] = []
        for path in self.maf:
            found = [path]
            if path.is_dir():
                found = [file for file in visible_files(path) if MAF_SUFFIX.search(file.name)]
            if not found:
                remedy = "Their names must end in .maf, .maf.gz or .bb."
                raise PhylomotifError("the folder holds no MAF files", remedy, path)
            files += found
        return tuple(files)

    @property
    def files(self) -> tuple[Path, ...]:
        """Every file that is read."""
        if self.path is not None:
            return tuple(visible_files(self.path)) if self.path.is_dir() else (self.path,)
        return (*([self.peaks] if self.peaks else []), *self.maf_files)

    @property
    def name(self) -> str:
        """What to call this data set: its file's name without the suffix."""
        path = self.path or self.peaks or next(iter(self.maf), Path("alignments"))
        name = Path(os.path.abspath(path)).name  # noqa: PTH100 (a link keeps its own name)
        return name if path.is_dir() else _SUFFIXES.sub("", name, count=1) or name

    @property
    def named_species(self) -> tuple[str, ...]:
        """Every name of a species in the options."""
        return (*([self.reference] if self.reference else []), *self.species, *self.rename)

    @property
    def is_whole_maf(self) -> bool:
        return bool(self.maf) and self.peaks is None

    def _current(self, name: str) -> str:
        """Options may call a renamed species by either name."""
        return name if name in self.rename.values() else self.rename.get(name, name)

    def _check_combination(self) -> None:
        if self.path is not None and (self.peaks or self.maf):
            raise PhylomotifError(
                f"there are two inputs: {self.path}, and --{'peaks' if self.peaks else 'maf'}",
                "Give either alignments, or --peaks with --maf.",
            )
        if self.peaks and not self.maf:
            raise PhylomotifError("--peaks needs a genome alignment", "Add --maf and --reference.")
        if self.window is not None and not self.peaks:
            raise PhylomotifError("--window applies only to --peaks", "Leave it out.")
        for option in ("top", "best_species", "min_coverage"):
            if self.is_whole_maf and getattr(self, option) is not None:
                problem = f"--{option.replace('_', '-')} does not apply to a whole MAF"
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
        if self.best_species is not None and self.best_species < 1:
            raise PhylomotifError("--best-species leaves no species", "Give 1 or more.")
        if self.min_coverage is not None and not 0 <= self.min_coverage <= 1:
            raise PhylomotifError("--min-coverage is not a share", "Give a number from 0 to 1.")
