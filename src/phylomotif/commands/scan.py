"""`scan`: every site of some motifs, with its p-value, q-value and age."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from phylomotif import limits
from phylomotif.alignment import Alignments
from phylomotif.commands.arguments import AnyTree, note, tree_from, with_named_tree
from phylomotif.commands.job import Output, files_of, started
from phylomotif.commands.per_gene import for_genes, gene_table
from phylomotif.errors import PhylomotifError, keywords, listing
from phylomotif.fitting.tree_check import with_checked_tree
from phylomotif.formats.hits import HIT_FORMATS, write_hits
from phylomotif.formats.table import write_table
from phylomotif.formats.text import AnyPath
from phylomotif.inputs.motifs import Motifs, Wanted, for_model, load_motifs, matched, plain_motifs
from phylomotif.inputs.nearest import GeneFinder, gene_finder
from phylomotif.inputs.reading import Input, options_of, read_alignments
from phylomotif.inputs.relatives.whole_genome import GenomeWithRelatives
from phylomotif.inputs.scan_input import Regions, ScanInput, WholeGenome
from phylomotif.inputs.source import Source
from phylomotif.inputs.taxa import for_taxon
from phylomotif.model.matrices import KnownMotif
from phylomotif.model.parameters import Model
from phylomotif.model.settings import DEFAULT_MODEL, ModelName, Settings
from phylomotif.parallel import Progress, Workers, no_progress
from phylomotif.results.gene_hits import GeneHit
from phylomotif.results.genes import NearestGene
from phylomotif.results.hits import USUAL_P_VALUE, Hit, Scan, ScannedMotif
from phylomotif.scanning.hit_rows import hits, ranked
from phylomotif.scanning.models import fitted_around, suited
from phylomotif.scanning.scanner import Scanner, record_type
from phylomotif.storage.spool import Spool, open_spool


@keywords(motif="wanted")
def scan(
    motifs: Motifs,
    alignments: Input,
    *,
    p_value: float | None = None,
    q_value: float = 1.0,
    per_gene: bool = False,
    wanted: Wanted = (),
    taxon: str | None = None,
    refit_flank: bool | None = None,
    tree: AnyTree | None = None,
    model: ModelName | None = None,
    gamma: float | None = None,
    gamma_lengths: bool = False,
    refit_tree: bool = False,
    flank_order: int | None = None,
    both_strands: bool = True,
    seed: int = 1,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
    output: AnyPath | None = None,
    force: bool = False,
    file_format: str | None = None,
) -> Scan:
    """Every site of fitted or database motifs, or of those among them that are `wanted`.

    With no `p_value`, these are the sites up to 1e-4 and every exact consensus of a short motif.
    With an `output` they go there and not into the result, so memory holds one motif's at a time.
    `per_gene` gives a row for each gene in their place, and `q_value` is then the gene's.
    """
    settings = Settings(
        model or DEFAULT_MODEL, tree=tree_from(tree), gamma=gamma, gamma_lengths=gamma_lengths,
        refit_tree=refit_tree, flank_order=flank_order, both_strands=both_strands, seed=seed,
    )  # fmt: skip
    for option, value in (("--p-value", p_value), ("--q-value", q_value)):
        if value is not None and not 0 < value <= 1:
            raise PhylomotifError(f"{option} is {value}", "Give a number above 0, up to 1.")
    if file_format not in (None, *HIT_FORMATS):
        raise PhylomotifError(f"--format is {file_format!r}", f"Give {listing(HIT_FORMATS)}.")
    alignments = for_genes(alignments, per_gene, file_format, output)
    files = files_of(alignments, tree=tree, motifs=[motifs])
    with (
        started(Output(output, force), files, threads, scheduler, progress) as job,
        open_spool() as spool,
    ):
        staged, workers = job.staged, job.workers
        given = load_motifs(motifs, wanted)
        saved = given if isinstance(given, Model) else None
        _refuse_idle_options(settings, model, bool(refit_flank), saved is not None)
        if saved is None or refit_flank:
            settings = with_named_tree(settings, alignments)
        knows_reference = not refit_flank or options_of(alignments).maf  # a MAF has no default
        data = _open(alignments, saved if knows_reference else None, settings, progress)
        finder = gene_finder(options_of(alignments), data.regions)
        taxon_notes: list[str] = []
        if not isinstance(given, Model):
            source = options_of(alignments)
            given, taxon_notes = for_taxon(given, motifs, taxon, data.sample, source)
        limits.SITES.check(int((p_value or USUAL_P_VALUE) * (1 + both_strands) * data.columns))
        settings, tree_notes = with_checked_tree(data.sample, settings)
        fitted, origin = _model(given, data.sample, refit_flank, settings, workers, progress)
        used = data.sample.keep_species(fitted.background.species, "not in the model")
        scanner = Scanner.calibrated(fitted, used, p_value, seed, workers, progress)
        windows = _harvest(scanner, data, spool, workers, progress)
        names = [""] * len(given.motifs) if isinstance(given, Model) else [m.name for m in given]
        summary: list[ScannedMotif] = []

        def rows() -> Iterator[Hit]:
            species = fitted.background.species
            for index, (motif, name) in enumerate(zip(fitted.motifs, names, strict=True)):
                progress("Sorting the sites", index, len(names))
                none = np.empty(0, record_type(motif.width, len(species)))
                records = np.concatenate([none, *spool.read(index)])
                ranking = ranked(records, windows[index], 1.0 if per_gene else q_value)
                counts = windows[index], len(ranking[0]), windows[index] * scanner.chance(index)
                summary.append(ScannedMotif(motif.name, name, *counts))
                yield from hits(motif.name, name, records, ranking, data.regions, species)

        gene_of = None if finder is None else partial(_gene_of, finder)
        sites = () if staged or per_gene else tuple(rows())
        gene_rows: tuple[GeneHit, ...] = ()
        if per_gene and finder:
            gene_rows = gene_table(rows(), fitted, data.regions, finder, q_value)
            if staged:
                write_table(staged, GeneHit._fields, gene_rows)
        elif staged:
            write_hits(staged, rows(), file_format, gene_of)
    notes = (*data.notes(used), *taxon_notes, *tree_notes, *_model_notes(fitted, used, origin))
    note(*notes)
    genes = None if gene_of is None else tuple(map(gene_of, sites))
    return Scan(fitted, tuple(summary), sites, notes, genes, gene_rows)


def _gene_of(finder: GeneFinder, hit: Hit) -> NearestGene:
    return finder.of_place(hit.region, hit.chrom, hit.chrom_start, hit.chrom_end)


def _refuse_idle_options(
    settings: Settings, model: ModelName | None, refit_flank: bool, is_model: bool
) -> None:
    if refit_flank and not is_model:
        problem = "--refit-flank applies only to a model.json"
        raise PhylomotifError(problem, "Leave it out: other motifs always get a fitted background.")
    of_background = {
        "--model": model, "--tree": settings.tree, "--gamma": settings.gamma,
        "--gamma-lengths": settings.gamma_lengths or None,
        "--refit-tree": settings.refit_tree or None, "--flank-order": settings.flank_order,
    }  # fmt: skip
    for option, value in of_background.items():
        if value is not None and is_model and not refit_flank:
            raise PhylomotifError(
                f"{option} does not apply, as the model has its own",
                "Leave it out, or add --refit-flank to keep only the model's motifs.",
            )


def _open(source: Input, model: Model | None, settings: Settings, progress: Progress) -> ScanInput:
    known = settings.tree.species if settings.tree else model.background.species if model else ()
    source = for_model(source, model)
    if isinstance(source, Source) and source.is_whole_genome:
        if source.relatives:
            return GenomeWithRelatives(source, known, settings.seed, progress)
        return WholeGenome(source, known, settings.tree, settings.seed, progress)
    return Regions(read_alignments(source, known_species=known, progress=progress), settings.seed)


def _model(
    given: Model | Sequence[KnownMotif],
    sample: Alignments,
    refit: bool | None,
    settings: Settings,
    workers: Workers,
    progress: Progress,
) -> tuple[Model, str]:
    """The model to scan with, and where its background comes from."""
    progress("Fitting the background", 0, 0)
    if not isinstance(given, Model):
        motifs = plain_motifs(given)
        return fitted_around(motifs, sample, settings, workers, progress), "fitted to this input"
    settings = replace(settings, both_strands=given.both_strands and settings.both_strands)
    if refit:
        model = fitted_around(given.motifs, sample, settings, workers, progress)
        return model, "fitted to this input"
    saved = replace(matched(given, sample), both_strands=settings.both_strands)
    model = saved if refit is False else suited(saved, sample, settings.seed)
    return model, "as it was saved" if model is saved else "fitted anew, as this input differs"


def _model_notes(model: Model, sample: Alignments, origin: str) -> Iterator[str]:
    if absent := [name for name in model.background.species if name not in sample.species]:
        yield f"  {len(absent)} of the model's species are absent: {listing(absent)}"
    yield f"Model: {model.name}, with a background of order {model.background.order}, {origin}."
    if not model.both_strands:
        yield "  Only the forward strand was searched."


def _harvest(
    scanner: Scanner, data: ScanInput, spool: Spool, workers: Workers, progress: Progress
) -> list[int]:
    """Put each motif's hits in the spool, and say how many windows it was tested on."""
    motifs = scanner.model.motifs
    windows, sites = np.zeros((2, len(motifs)), np.int64)
    size = scanner.piece_size(data.columns, workers.count)
    pieces = scanner.cut(data.pieces(scanner.margin, size), size)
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
