"""Read the alignments that a command works on, and their controls."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from phylomotif.alignment import Alignments, Dropped
from phylomotif.errors import PhylomotifError, in_file
from phylomotif.formats.entries import UNNAMED, Entry
from phylomotif.formats.fasta import read_fasta
from phylomotif.formats.folder import read_files
from phylomotif.formats.memory import InMemory, read_memory
from phylomotif.formats.sheets import AnyTable, as_table, is_frame
from phylomotif.formats.text import COMPRESSED, AnyPath, first_line
from phylomotif.inputs.controls import AROUND, without_copies
from phylomotif.inputs.grouping import files_by_region, memory_by_region
from phylomotif.inputs.layout import Layout
from phylomotif.inputs.selection import filtered, gather, list_species, well_covered
from phylomotif.inputs.source import Source
from phylomotif.inputs.summary import dropped_by_reason
from phylomotif.parallel import Progress, no_progress

Input = Source | AnyPath | Alignments | InMemory
Control = AnyPath | Alignments | InMemory
"""Alignments in any form, peaks or genes of the input's genome, "between", "matched" or "none"."""

NO_CONTROL = "none"
_CONTROL_WORDS = ("between", "matched", AROUND, NO_CONTROL)
_OPTIONS = {option.name for option in fields(Source)}
_EITHER = "Give alignments, or peaks or genes with a genome or a MAF."
_PATH_MARK = re.compile(r"/|\.(?![ACGTNacgtn.-]*$)")
_PEAK_SUFFIX = re.compile(rf"\.(bed|narrowPeak|broadPeak)({COMPRESSED})?$", re.IGNORECASE)


class Dataset(NamedTuple):
    alignments: Alignments
    control: Alignments | None  # with exactly the species of `alignments`


class _Found(NamedTuple):
    entries: Sequence[Entry]
    path: Path | None = None
    layout: Layout = Layout.UNKNOWN
    dropped: Sequence[Dropped] = ()
    dropped_species: Sequence[Dropped] = ()
    saved_control: Sequence[Entry] = ()


def read_alignments(
    source: Input | None = None,
    *,
    peaks: AnyPath | Iterable[Any] | None = None,
    genes: AnyPath | Iterable[Any] | None = None,
    annotation: AnyPath | None = None,
    genome: AnyPath | None = None,
    maf: AnyPath | Sequence[AnyPath] | None = None,
    relatives: AnyPath | Sequence[AnyPath] | None = None,
    reference: str | None = None,
    species: Sequence[str] | None = None,
    rename: Mapping[str, str] | None = None,
    window: int | None = None,
    upstream: int | None = None,
    downstream: int | None = None,
    stop_at_genes: bool | None = None,
    gene_column: str | int | None = None,
    padj: float | None = None,
    padj_column: str | int | None = None,
    direction: Literal["up", "down"] | None = None,
    summit_column: str | int | None = None,
    rank_by: str | int | None = None,
    top: int | float | None = None,
    best_species: int | None = None,
    min_coverage: float | None = None,
    keys: Literal["regions", "species"] | None = None,
    known_species: Sequence[str] = (),
    progress: Progress = no_progress,
) -> Alignments:
    """Read alignments from a file, a folder or memory; or cut them from a `genome` or a `maf`.

    The options are those of the command line, and of `Source`. `known_species`, such as a tree's
    leaves, tell where a name that holds dots ends in a MAF, and set the order of the rows.
    Whatever is not used is listed with its reason in `dropped` and `dropped_species`. `keys`
    says what the outer keys of a dictionary of dictionaries are.

    >>> read_alignments({"peak1": {"human": "AC-GT", "mouse": "ACTGA"}}).rows(0)
    {'human': 'ACGT', 'mouse': 'ACGA'}
    """
    given = {
        name: value for name, value in locals().items() if name in _OPTIONS and value is not None
    }
    source = Source(**given) if source is None else as_source(source)
    if keys is not None and (keys not in ("regions", "species") or not isinstance(source, Mapping)):
        raise PhylomotifError(
            f"keys is {keys!r}", 'Give "regions" or "species", with a dictionary.'
        )
    if isinstance(source, Source):
        source = replace(source, **given)
    elif given.keys() & {"peaks", "genes", "maf", "genome", "relatives"}:
        raise PhylomotifError("there are two inputs", _EITHER)
    elif given or not isinstance(source, Alignments):
        settings = Source(**given)
        regions = _gathered(_read(source, settings, known_species, keys=keys), settings, progress)
        return _used(filtered(regions, settings, known_species), None)
    dataset = read_with_control(source, NO_CONTROL, known_species=known_species, progress=progress)
    return dataset.alignments


def read_with_control(
    source: Input,
    control: Control | None = None,
    *,
    known_species: Sequence[str] = (),
    seed: int = 1,
    progress: Progress = no_progress,
) -> Dataset:
    """The input and its control, from one pass over the genome if there is one.

    Unless another is given, the control of peaks is matched regions of their genome, that of genes
    the other genes' promoters, and that of a file from `extract` the one saved in it. There is
    none if the input offers none, or too few.
    """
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
    """Several inputs, each with its control. One pass over a genome serves all that lie on it."""
    sources = list(map(as_source, sources))
    on_genome = [source for source in sources if isinstance(source, Source) and source.has_genome]
    cut_control = _control_to_cut(control, has_genome=len(on_genome) == len(sources))
    cuts = {}
    rule = NO_CONTROL if control is not None and cut_control is None else cut_control
    if on_genome:
        from phylomotif.inputs.cutting import cut_regions

        cuts = cut_regions(on_genome, rule, known_species, seed, progress)
    datasets, controls = [], dict[tuple[Source, Layout], Alignments]()
    for source in sources:
        settings, saved = options_of(source), list[Entry]()
        if settings.has_genome:
            alignments, negatives = cuts[settings]
        else:
            (alignments, saved), negatives = _uncut(source, known_species, progress), None
        _used(alignments, settings.path or settings.regions_file)
        like = Source(reference=alignments.reference, rename=settings.rename)
        if control is None and saved:
            found = _Found(saved, settings.path, Layout.ALIGNED)
            negatives = _gathered_control(found, like, progress)
        if control is not None and cut_control is None:
            layout = Layout.UNALIGNED if alignments.given_unaligned else Layout.UNKNOWN
            if (like, layout) not in controls:
                found = _read(control, like, alignments.species, layout)
                controls[like, layout] = _gathered_control(found, like, progress)
            negatives = controls[like, layout]
        if negatives is not None:
            negatives = _comparable(negatives, alignments, settings.min_coverage)
            if control is not None and rule != AROUND:
                _used(negatives, next(iter(control_files(control)), None), "control region")
        datasets.append(Dataset(alignments, negatives or None))
    return datasets


def _uncut(
    source: Input, known_species: Sequence[str], progress: Progress
) -> tuple[Alignments, list[Entry]]:
    """Alignments that need no genome, and the control that was saved with them."""
    if isinstance(source, Alignments):
        return source, []
    progress("Reading the alignments", 0, 0)
    if isinstance(source, Source) and source.path is None:
        raise PhylomotifError("there is no input", _EITHER)
    settings = options_of(source)
    found = _read(source, settings, known_species)
    alignments = filtered(_gathered(found, settings, progress), settings, known_species)
    return alignments, list(found.saved_control)


def _comparable(control: Alignments, alignments: Alignments, coverage: float | None) -> Alignments:
    """With the input's species and its filter, and without its regions."""
    control = control.keep_species(alignments.species, "not in the input")
    control = well_covered(control.arranged(alignments.species), coverage)
    masked = control.known_bases[:, 0] == 0  # it would count as a region without a site
    if control.given_unaligned:  # as in the input, another species may stand in
        masked &= ~control.known_bases.any(axis=1)
    return without_copies(control.drop(masked, "no known base in the reference"), alignments)


def control_files(control: Control | None) -> tuple[Path, ...]:
    """The files that a control adds to those of its `Source`."""
    if control is None or (isinstance(control, str) and control in _CONTROL_WORDS):
        return ()
    return options_of(control).files


def as_source(source: Input) -> Source | Alignments | InMemory:
    """The input, with a bare path or a list of them as a `Source`."""
    if isinstance(source, list | tuple) and source and all(map(_is_path, source)):
        return Source(source[0], more_paths=source[1:])
    return Source(Path(source)) if isinstance(source, str | os.PathLike) else source


def _is_path(value: object) -> bool:
    """Text counts as a path if it has a slash or a suffix, which DNA has not."""
    if isinstance(value, str):
        return bool(_PATH_MARK.search(value))
    return isinstance(value, os.PathLike)


def options_of(source: Input) -> Source:
    """What is in memory has the default options."""
    source = as_source(source)
    return source if isinstance(source, Source) else Source()


def _control_to_cut(control: Control | None, has_genome: bool) -> str | AnyTable | None:
    """The control if it has to come from the genome: as a rule for drawing it, or as a table."""
    if has_genome and is_frame(control):
        return as_table(control)
    if not isinstance(control, str | os.PathLike):
        return None
    if isinstance(control, str) and control in _CONTROL_WORDS:
        if not has_genome and control != NO_CONTROL:
            raise PhylomotifError(
                f"--control {control} is cut from a genome",
                "Give --peaks with --maf or --genome, or give a file of control alignments.",
            )
        return control
    path = Path(control)
    if not has_genome and _PEAK_SUFFIX.search(path.name):
        raise PhylomotifError(
            "control peaks are cut from a genome, and the input has none",
            "Give --peaks with --maf or --genome, or cut the control first with `extract`.",
            path,
        )
    if not has_genome or path.is_dir():
        return None
    if path.exists() and not path.is_file():  # looking into a pipe would use up its first lines
        raise PhylomotifError("this control cannot be a pipe", "Save it first.", path)
    return None if first_line(path).startswith(">") else path


def _read(
    data: Input,
    source: Source,
    known_species: Sequence[str],
    layout: Layout = Layout.UNKNOWN,
    keys: str | None = None,
) -> _Found:
    data = as_source(data)
    if isinstance(data, Alignments):
        return _Found(_entries(data), None, Layout.ALIGNED, data.dropped, data.dropped_species)
    if not isinstance(data, Source):
        return _Found(
            memory_by_region(read_memory(data), source, known_species, keys), None, layout
        )
    path = data.path
    if data.more_paths or (path and path.is_dir()):
        with in_file(path):
            entries, dropped = read_files(data.files)
            entries = files_by_region(entries, source, known_species, bool(data.more_paths))
        return _Found(entries, path, layout, dropped)
    entries = read_fasta(data.files[0], [*known_species, *source.named_species])
    regions = [entry for entry in entries if not entry.is_control]
    if not regions:  # the control was cut out of its file, to be used by itself
        return _Found(entries, path, layout)
    return _Found(regions, path, layout, saved_control=[e for e in entries if e.is_control])


def _gathered(found: _Found, source: Source, progress: Progress) -> Alignments:
    with in_file(found.path):
        alignments = gather(found.entries, source, found.layout, progress)
    return replace(
        alignments,
        dropped=(*found.dropped, *alignments.dropped),
        dropped_species=(*found.dropped_species, *alignments.dropped_species),
    )


def _gathered_control(found: _Found, source: Source, progress: Progress) -> Alignments:
    """A control need not have every species that the input's options rename."""
    present = {species for entry in found.entries for species in entry.rows}
    source = replace(source, rename={k: v for k, v in source.rename.items() if k in present})
    names = {source.rename.get(name, name) for name in present}
    if not names & {UNNAMED, source.reference}:
        raise PhylomotifError(
            f"the control has no rows for the input's reference, {source.reference} "
            f"(it has {list_species(names)})",
            "Give regions of the same species. --reference names that of a plain FASTA.",
            found.path,
        )
    return _gathered(found, source, progress)


def _entries(alignments: Alignments) -> list[Entry]:
    return [
        Entry(
            region._replace(locus=None, summit=None),
            {species: row.encode() for species, row in alignments.whole_rows(index).items()},
            {alignments.reference: region},
            was_unaligned=alignments.given_unaligned,
        )
        for index, region in enumerate(_used(alignments, None).regions)
    ]


def _used(alignments: Alignments, path: Path | None, what: str = "region") -> Alignments:
    if not len(alignments):
        reasons = "; ".join(dropped_by_reason(alignments)) or "there were none"
        raise PhylomotifError(f"no {what} is left ({reasons})", "Check it and the options.", path)
    return alignments
