"""`scan`: every site of some motifs, with its p-value, q-value and age."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from phylomotif import limits
from phylomotif.alignment import Alignments
from phylomotif.cluster import open_workers
from phylomotif.errors import PhylomotifError, listing
from phylomotif.fitting.background import fit_background
from phylomotif.fitting.tree_check import with_checked_tree
from phylomotif.formats.entries import distinct_names
from phylomotif.formats.hits import WRITERS, format_of
from phylomotif.formats.text import AnyPath
from phylomotif.inputs.motifs import (
    Motifs,
    Wanted,
    for_model,
    load_motifs,
    matched,
    motif_file,
)
from phylomotif.inputs.reading import Input, read_alignments
from phylomotif.inputs.scan_input import Genome, Regions, ScanInput
from phylomotif.inputs.source import Source
from phylomotif.model.matrices import KnownMotif
from phylomotif.model.parameters import Model, Motif
from phylomotif.model.settings import Settings
from phylomotif.parallel import SERIAL, Progress, Workers, no_progress
from phylomotif.results.hits import Hit, Scan, ScannedMotif
from phylomotif.scanning.ages import with_fitted_ages
from phylomotif.scanning.ranking import hits, ranked
from phylomotif.scanning.scanner import Scanner, record_type
from phylomotif.storage.output import output_file
from phylomotif.storage.spool import Spool, open_spool

_GC_TOLERANCE = 0.02
_BACKGROUND_OPTIONS = ("model", "tree", "gamma", "gamma_lengths", "refit_tree", "flank_order")


@dataclass(frozen=True)
class ScanOptions:
    p_value: float = 1e-4  # the largest that is reported
    q_value: float = 1.0
    wanted: Wanted = ()  # by default all the motifs
    refit_flank: bool = False  # treat a fitted model's motifs as if they came from a database
    settings: Settings = field(default_factory=Settings)  # of the background, and strands and seed
    names_model: bool = False  # the model in the settings was asked for, even if it is the default

    def __post_init__(self) -> None:
        for option, value in (("--p-value", self.p_value), ("--q-value", self.q_value)):
            if not 0 < value <= 1:
                raise PhylomotifError(f"{option} is {value}", "Give a number above 0, up to 1.")


def scan(
    motifs: Motifs,
    source: Input,
    options: ScanOptions | None = None,
    *,
    workers: Workers = SERIAL,
    progress: Progress = no_progress,
) -> Scan:
    """All the sites, in memory."""
    sites: list[Hit] = []
    result = _scan(motifs, source, options or ScanOptions(), sites.extend, workers, progress)
    return replace(result, sites=tuple(sites))


def scan_to_file(
    motifs: Motifs,
    source: Source,
    output: AnyPath,
    options: ScanOptions,
    *,
    file_format: str | None = None,
    other_inputs: Sequence[AnyPath | None] = (),
    threads: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> Scan:
    """Memory holds the sites of one motif at a time."""
    write = WRITERS[file_format or format_of(Path(output))]
    with (
        output_file(output, force, [motif_file(motifs), *source.files, *other_inputs]) as staged,
        open_workers(threads, scheduler, progress) as workers,
    ):
        return _scan(motifs, source, options, lambda rows: write(staged, rows), workers, progress)


def _scan(
    motifs: Motifs,
    source: Input,
    options: ScanOptions,
    take: Callable[[Iterable[Hit]], None],
    workers: Workers,
    progress: Progress,
) -> Scan:
    given, settings = load_motifs(motifs, options.wanted), options.settings
    kept = given if isinstance(given, Model) and not options.refit_flank else None
    _refuse_idle_options(options, isinstance(given, Model))
    is_maf = isinstance(source, Source) and source.maf  # which has no default reference
    data = _open(source, given if isinstance(given, Model) and is_maf else kept, settings, progress)
    limits.SITES.check(int(options.p_value * (1 + settings.both_strands) * data.columns))
    settings, tree_notes = with_checked_tree(data.sample, settings)
    if kept is None:
        model = _fitted(given, data.sample, settings, workers, progress)
    else:
        both_strands = kept.both_strands and settings.both_strands
        model = replace(matched(kept, data.sample), both_strands=both_strands)
    used = data.sample.keep_species(model.background.species, "not in the model")
    scanner = Scanner.calibrated(model, used, options.p_value, settings.seed, workers, progress)
    names = [""] * len(model.motifs) if isinstance(given, Model) else [one.name for one in given]
    summary: list[ScannedMotif] = []

    def rows(spool: Spool, windows: list[int]) -> Iterator[Hit]:
        species = model.background.species
        for index, (motif, name) in enumerate(zip(model.motifs, names, strict=True)):
            progress("Sorting the sites", index, len(names))
            none = np.empty(0, record_type(motif.width, len(species)))
            records = np.concatenate([none, *spool.read(index)])
            ranking = ranked(records, windows[index], options.q_value)
            summary.append(ScannedMotif(motif.name, name, windows[index], len(ranking[0])))
            yield from hits(motif.name, name, records, ranking, data.regions, species)

    with open_spool() as spool:
        take(rows(spool, _harvest(scanner, data, spool, workers, progress)))
    notes = [*data.notes(used), *tree_notes, *_model_notes(model, used, is_fitted=kept is None)]
    return Scan(model, tuple(summary), (), tuple(notes))


def _model_notes(model: Model, sample: Alignments, is_fitted: bool) -> Iterator[str]:
    background = model.background
    if absent := [name for name in background.species if name not in sample.species]:
        yield f"  {len(absent)} of the model's species are absent: {listing(absent)}"
    origin = "fitted to this input" if is_fitted else "as it was saved"
    yield f"Model: {model.name}, with a background of order {background.order}, {origin}."
    if not model.both_strands:
        yield "  Only the forward strand was searched."
    ours, theirs = background.composition[1:3].sum(), sample.composition[1:3].sum()
    if not is_fitted and abs(ours - theirs) > _GC_TOLERANCE:
        yield (
            f"  P-values assume its {ours:.0%} GC, and this input has {theirs:.0%}. "
            "For p-values that hold here, add --refit-flank."
        )


def _refuse_idle_options(options: ScanOptions, is_model: bool) -> None:
    if options.refit_flank and not is_model:
        problem = "--refit-flank applies only to a model.json"
        raise PhylomotifError(problem, "Leave it out: other motifs always get a fitted background.")
    if is_model and not options.refit_flank:
        for name in _BACKGROUND_OPTIONS:
            is_changed = getattr(options.settings, name) != getattr(Settings(), name)
            if is_changed or (name == "model" and options.names_model):
                raise PhylomotifError(
                    f"--{name.replace('_', '-')} does not apply, as the model has its own",
                    "Leave it out, or add --refit-flank to fit new ones to this input.",
                )


def _open(source: Input, model: Model | None, settings: Settings, progress: Progress) -> ScanInput:
    known = settings.tree.species if settings.tree else model.background.species if model else ()
    source = for_model(source, model)
    if isinstance(source, Source) and source.is_whole_maf:
        return Genome(source, known, settings.tree, settings.seed, progress)
    return Regions(read_alignments(source, known_species=known, progress=progress), settings.seed)


def _fitted(
    given: Model | Sequence[KnownMotif],
    sample: Alignments,
    settings: Settings,
    workers: Workers,
    progress: Progress,
) -> Model:
    """The motifs with a background and site ages that are fitted to the sample."""
    progress("Fitting the background", 0, 0)
    background = fit_background(sample, settings)
    ages, both_strands = len(background.age_nodes), settings.both_strands
    if isinstance(given, Model):
        motifs = [Motif.from_matrix(one.probabilities, ages, one.name) for one in given.motifs]
        if background.has_position_rates:
            motifs = [replace(a, rates=b.rates) for a, b in zip(motifs, given.motifs, strict=True)]
        both_strands &= given.both_strands
    else:
        names = distinct_names(one.identifier for one in given)
        motifs = [
            Motif.from_matrix(a.smoothed(), ages, b) for a, b in zip(given, names, strict=True)
        ]
    model = Model(settings.model, background, tuple(motifs), both_strands)
    return with_fitted_ages(model, sample, workers, progress)


def _harvest(
    scanner: Scanner, data: ScanInput, spool: Spool, workers: Workers, progress: Progress
) -> list[int]:
    """Put each motif's hits in the spool, and say how many windows it was tested on."""
    motifs = scanner.model.motifs
    windows, sites = np.zeros((2, len(motifs)), np.int64)
    pieces = (piece for whole in data.pieces(scanner.margin) for piece in scanner.cut(whole))
    done = 0
    progress("Scanning", done, data.columns)
    for harvest in workers.map(scanner.scan, pieces):
        windows += harvest.windows
        for index, records in enumerate(harvest.records):
            if len(records):
                spool.append(index, records)
                sites[index] += len(records)
        limits.SITES.check(sites.max())
        done += harvest.columns
        progress("Scanning", done, data.columns)
    if not windows.any():
        raise PhylomotifError(
            f"no region has {min(motif.width for motif in motifs)} known reference bases in a row",
            "Give longer regions, or narrower motifs.",
        )
    return list(map(int, windows))
