"""Read the alignments that a command works on, and their controls."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from phylomotif.alignment import Alignments, Dropped
from phylomotif.errors import PhylomotifError, in_file, listing
from phylomotif.formats.entries import UNNAMED, Entry
from phylomotif.formats.fasta import read_fasta
from phylomotif.formats.folder import read_folder
from phylomotif.formats.memory import InMemory, read_memory
from phylomotif.formats.text import AnyPath, first_line
from phylomotif.inputs.controls import without_copies
from phylomotif.inputs.selection import filtered, gather, list_species, well_covered
from phylomotif.inputs.source import Source
from phylomotif.inputs.summary import dropped_by_reason
from phylomotif.parallel import Progress, no_progress

Input = Source | AnyPath | Alignments | InMemory
Control = AnyPath | Alignments | InMemory
"""Alignments in any form, a peak file to cut from the input's MAF, "between" or "matched"."""

_DRAWN_CONTROLS = ("between", "matched")
_PEAK_SUFFIX = re.compile(r"\.(bed|narrowPeak|broadPeak)(\.gz)?$", re.IGNORECASE)


class Dataset(NamedTuple):
    alignments: Alignments
    control: Alignments | None  # with exactly the species of `alignments`


def read_alignments(
    source: Input | None = None,
    *,
    peaks: AnyPath | None = None,
    maf: AnyPath | Sequence[AnyPath] | None = None,
    reference: str | None = None,
    species: Sequence[str] | None = None,
    rename: Mapping[str, str] | None = None,
    window: int | None = None,
    top: int | float | None = None,
    best_species: int | None = None,
    min_coverage: float | None = None,
    known_species: Sequence[str] = (),
    progress: Progress = no_progress,
) -> Alignments:
    """Read a file or folder of alignments, take them from memory, or cut `peaks` from a `maf`.

    The options are those of the command line, and of `Source`. `known_species`, such as a tree's
    leaves, tell where a name that holds dots ends in a MAF, and set the order of the rows.
    Whatever is not used is listed with its reason in `dropped` and `dropped_species`.

    >>> read_alignments({"peak1": {"human": "AC-GT", "mouse": "ACTGA"}}).rows(0)
    {'human': 'ACGT', 'mouse': 'ACGA'}
    """
    options: dict[str, Any] = {
        "peaks": peaks, "maf": maf, "reference": reference, "species": species, "rename": rename,
        "window": window, "top": top, "best_species": best_species, "min_coverage": min_coverage,
    }  # fmt: skip
    given = {name: value for name, value in options.items() if value is not None}
    if isinstance(source, Source):
        source = replace(source, **given)
    elif source is None or isinstance(source, str | os.PathLike):
        source = Source(None if source is None else Path(source), **given)
    elif peaks or maf:
        raise PhylomotifError("there are two inputs", "Give alignments, or peaks with a MAF.")
    elif given or not isinstance(source, Alignments):
        settings = Source(**given)
        return _used(
            filtered(_read(source, settings, known_species), settings, known_species), None
        )
    return read_with_control(source, known_species=known_species, progress=progress).alignments


def read_with_control(
    source: Input,
    control: Control | None = None,
    *,
    known_species: Sequence[str] = (),
    seed: int = 1,
    progress: Progress = no_progress,
) -> Dataset:
    """The input and its control, from one pass over the MAF if there is one."""
    return read_datasets(
        [source], control, known_species=known_species, seed=seed, progress=progress
    )[0]


def read_datasets(
    sources: Sequence[Input],
    control: Control | None = None,
    *,
    known_species: Sequence[str] = (),
    seed: int = 1,
    progress: Progress = no_progress,
) -> list[Dataset]:
    """Several inputs, each with its control. One pass over a MAF serves all of its peak files."""
    on_maf = [source for source in sources if isinstance(source, Source) and source.maf]
    cut_control = _control_to_cut(control, every_input_has_maf=len(on_maf) == len(sources))
    cuts = {}
    if on_maf:
        from phylomotif.inputs.peak_regions import cut_peaks  # loads the compiler

        cuts = cut_peaks(on_maf, cut_control, known_species, seed, progress)
    datasets = []
    controls: dict[Source, Alignments] = {}
    for source in sources:
        settings = options_of(source)
        if settings.maf:
            alignments, negatives = cuts[settings]
        elif isinstance(source, Alignments):
            alignments, negatives = source, None
        else:
            progress("Reading the alignments", 0, 0)
            data = settings.path if isinstance(source, Source) else source
            if data is None:
                raise PhylomotifError("there is no input", "Give alignments, or peaks with a MAF.")
            alignments = filtered(_read(data, settings, known_species), settings, known_species)
            negatives = None
        _used(alignments, settings.path or settings.peaks)
        if control is not None:
            if negatives is None:
                like = Source(reference=alignments.reference, rename=settings.rename)
                if like not in controls:
                    controls[like] = _read(control, like, alignments.species, is_control=True)
                negatives = controls[like]
            negatives = negatives.keep_species(alignments.species, "not in the input")
            negatives = well_covered(negatives.arranged(alignments.species), settings.min_coverage)
            masked = negatives.known_bases[:, 0] == 0  # it would count as a region without a site
            negatives = negatives.drop(masked, "no known base in the reference")
            negatives = without_copies(negatives, alignments)
            _used(negatives, next(iter(control_files(control)), None), "control region")
        datasets.append(Dataset(alignments, negatives))
    return datasets


def control_files(control: Control | None) -> tuple[Path, ...]:
    """The files that a control adds to those of its `Source`."""
    if isinstance(control, str | os.PathLike) and control not in _DRAWN_CONTROLS:
        return Source(Path(control)).files
    return ()


def as_source(source: Input) -> Source | Alignments | InMemory:
    """The input, with a bare path as a `Source`."""
    return Source(Path(source)) if isinstance(source, str | os.PathLike) else source


def options_of(source: Input) -> Source:
    """What is in memory has the default options."""
    source = as_source(source)
    return source if isinstance(source, Source) else Source()


def _control_to_cut(control: Control | None, every_input_has_maf: bool) -> str | Path | None:
    """The control if it has to come from the MAF: as a rule for drawing it, or as peaks."""
    if not isinstance(control, str | os.PathLike):
        return None
    if isinstance(control, str) and control in _DRAWN_CONTROLS:
        if not every_input_has_maf:
            raise PhylomotifError(
                f"--control {control} is cut from a genome alignment",
                "Give the input as --peaks with --maf, or give a file of control alignments.",
            )
        return control
    path = Path(control)
    if not every_input_has_maf and _PEAK_SUFFIX.search(path.name):
        raise PhylomotifError(
            "control peaks are cut from a genome alignment, and the input has none",
            "Give the input as --peaks with --maf, or cut the control first with `extract`.",
            path,
        )
    if not every_input_has_maf or path.is_dir():
        return None
    if path.exists() and not path.is_file():  # looking into a pipe would use up its first lines
        raise PhylomotifError("with --maf, the control cannot be a pipe", "Save it first.", path)
    return None if first_line(path).startswith(">") else path


def _read(
    data: Control, source: Source, known_species: Sequence[str], is_control: bool = False
) -> Alignments:
    path = Path(data) if isinstance(data, str | os.PathLike) else None
    dropped: Sequence[Dropped] = ()
    dropped_species: Sequence[Dropped] = ()
    if isinstance(data, Alignments):
        entries, dropped, dropped_species = _entries(data), data.dropped, data.dropped_species
    elif not isinstance(data, str | os.PathLike):
        entries = read_memory(data)
    elif Path(data).is_dir():
        entries, dropped = read_folder(Path(data))
        _require_reference(entries, source)
    else:
        entries = read_fasta(data, [*known_species, *source.named_species])
    if is_control:  # it need not have every species that the input's options rename
        found = {species for entry in entries for species in entry.rows}
        source = replace(source, rename={k: v for k, v in source.rename.items() if k in found})
        names = {source.rename.get(name, name) for name in found}
        if not names & {UNNAMED, source.reference}:
            raise PhylomotifError(
                f"the control has no rows for the input's reference, {source.reference} "
                f"(it has {list_species(names)})",
                "Give regions of the same species. --reference names that of a plain FASTA.",
                path,
            )
    with in_file(path):
        alignments = gather(entries, source)
    return replace(
        alignments,
        dropped=(*dropped, *alignments.dropped),
        dropped_species=(*dropped_species, *alignments.dropped_species),
    )


def _entries(alignments: Alignments) -> list[Entry]:
    return [
        Entry(
            region._replace(locus=None, summit=None),
            {species: row.encode() for species, row in alignments.rows(index).items()},
            {alignments.reference: region},
        )
        for index, region in enumerate(_used(alignments, None).regions)
    ]


def _require_reference(entries: Sequence[Entry], source: Source) -> None:
    """Aligners reorder rows, so the first row stands for the reference only if it always agrees."""
    first_rows = dict.fromkeys(species for entry in entries for species in list(entry.rows)[:1])
    if not first_rows or (source.reference is None and len(first_rows) > 1):
        raise PhylomotifError(
            f"the files do not all start with the same species ({listing(first_rows)})",
            "Name each row by its species, and the one that was assayed with --reference.",
            source.path,
        )


def _used(alignments: Alignments, path: Path | None, what: str = "region") -> Alignments:
    if not len(alignments):
        reasons = "; ".join(dropped_by_reason(alignments)) or "there were none"
        raise PhylomotifError(f"no {what} is left ({reasons})", "Check it and the options.", path)
    return alignments
