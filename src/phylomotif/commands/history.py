"""`history`: each site in each species, and the branches on which it was gained or lost."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from phylomotif import limits
from phylomotif.alignment import Alignments
from phylomotif.commands.arguments import AnyTree, note, tree_from, warn, with_named_tree
from phylomotif.commands.job import Output, files_of, input_record, origin, started
from phylomotif.errors import PhylomotifError, keywords
from phylomotif.fitting.tree_check import with_checked_tree
from phylomotif.formats.text import AnyPath
from phylomotif.histories.roots import has_root, rooted_at_midpoint
from phylomotif.histories.tracing import trace_history
from phylomotif.inputs.motifs import Motifs, Wanted, load_motifs, motif_file, plain_motifs
from phylomotif.inputs.reading import Input, options_of
from phylomotif.inputs.scan_input import Regions
from phylomotif.inputs.summary import summary_lines
from phylomotif.inputs.taxa import for_taxon
from phylomotif.model.matrices import KnownMotif
from phylomotif.model.parameters import Model
from phylomotif.model.settings import DEFAULT_MODEL, ModelName, Settings
from phylomotif.parallel import Progress, no_progress
from phylomotif.report.drawing import HistoryResult
from phylomotif.results.history import KNOWN_ROOTS
from phylomotif.results.run import NOT_RECORDED
from phylomotif.scanning.models import suited, with_fitted_background
from phylomotif.storage.history_folder import HISTORY
from phylomotif.storage.result_folder import RECORD
from phylomotif.storage.run_file import read_run


@keywords(motif="wanted")
def history(
    motifs: Motifs,
    alignments: Input,
    *,
    wanted: Wanted = (),
    taxon: str | None = None,
    tree: AnyTree | None = None,
    model: ModelName | None = None,
    gamma: float | None = None,
    gamma_lengths: bool = False,
    refit_tree: bool = False,
    both_strands: bool = True,
    seed: int = 1,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
    output: AnyPath | None = None,
    force: bool = False,
    report: bool = True,
) -> HistoryResult:
    """The sites that any species has of fitted or database motifs, or of those that are `wanted`.

    A fitted model brings its tree, unless `tree` or `model` is given or the input has more species.
    """
    settings = Settings(
        model or DEFAULT_MODEL, tree=tree_from(tree), gamma=gamma, gamma_lengths=gamma_lengths,
        refit_tree=refit_tree, both_strands=both_strands, seed=seed,
    )  # fmt: skip
    if settings.model == "reference":
        raise PhylomotifError("the reference model reads only one species", "Leave out --model.")
    files = files_of(alignments, tree=tree, motifs=[motifs])
    target = Output(output, force, HISTORY, report)
    with started(target, files, threads, scheduler, progress) as job:
        given = load_motifs(motifs, wanted)
        saved = given if isinstance(given, Model) and tree is None and model is None else None
        settings = with_named_tree(settings, alignments)
        regions, _ = job.read(alignments, tree=settings.tree, model=saved, seed=seed)
        if len(regions.species) < 2:
            raise PhylomotifError(
                f"the input has only {regions.reference}, and a history compares species",
                "Give orthologs or a --maf. `scan` finds the sites of one species.",
            )
        taxon_notes: list[str] = []
        if not isinstance(given, Model):
            given, taxon_notes = for_taxon(given, motifs, taxon, regions, options_of(alignments))
        names = [""] * len(given.motifs) if isinstance(given, Model) else [m.name for m in given]
        limits.TRACED_BASES.check(len(names) * regions.letters.size)

        progress("Fitting the background", 0, 0)
        sample = Regions(regions, seed).sample
        if saved is not None and _serves(saved, regions):
            fitted, root = suited(saved, sample, seed), _root_of_model(motifs, saved)
        else:
            fitted, root = _fitted(given, sample, settings)
        if root == "unrooted" or (
            root == "model, unknown" and not has_root(fitted.background.tree)
        ):
            fitted = rooted_at_midpoint(fitted, sample)
        fitted = replace(fitted, both_strands=fitted.both_strands and both_strands)
        result, repeated = trace_history(
            fitted, names, regions, root in KNOWN_ROOTS, seed, job.workers, progress
        )
        run = job.record(
            **input_record(alignments, regions), motifs=origin(motifs), wanted=wanted, tree=tree,
            model=fitted.name, gamma=gamma, gamma_lengths=gamma_lengths, refit_tree=refit_tree,
            both_strands=fitted.both_strands, seed=seed, taxon=taxon, root=root,
        )  # fmt: skip
        result = replace(result, run=run, site_genes=job.site_genes(result.sites))
        job.keep(result, run)
    note(*summary_lines(regions), *taxon_notes, result.root_note)
    if repeated:
        note(f"{repeated:,} sites lie in several regions, and are listed with the first.")
    return HistoryResult(**vars(result))


def _serves(saved: Model, regions: Alignments) -> bool:
    """Whether the model relates all these species on a tree."""
    species = saved.background.species
    has_all = species[0] == regions.reference and set(regions.species) <= set(species)
    return has_all and saved.name != "independent"


def _root_of_model(motifs: Motifs, saved: Model) -> str:
    """A model does not say whether its tree was given or fitted; the record of its run does."""
    run, file = getattr(motifs, "run", NOT_RECORDED), motif_file(motifs)
    if file and file.name in ("model.json", "true_model.json"):
        with suppress(PhylomotifError):  # a model may be kept without its record
            run = read_run(file.with_name(RECORD))
    if "root" in run.options:
        is_known = run.options["root"] in KNOWN_ROOTS
    else:
        is_given = run.options.get("tree") is not None and has_root(saved.background.tree)
        is_known = is_given or run.command == "simulate"
    return "model" if is_known else "model, unknown"


def _fitted(
    given: Model | Sequence[KnownMotif], sample: Alignments, settings: Settings
) -> tuple[Model, str]:
    """The motifs on a background that is fitted to the sample, and where the root comes from."""
    checked, tree_notes = with_checked_tree(sample, settings)
    warn(*tree_notes)
    if checked.tree is not None and checked.refit_tree and not settings.refit_tree:
        # A leaf at length 0 is an ancestor on any scale, and no fit could tell that.
        lengths = np.where(checked.tree.lengths == 0, 0.0, np.nan)
        checked = replace(checked, tree=checked.tree.with_lengths(lengths), refit_tree=False)
    if isinstance(given, Model):
        checked = replace(checked, both_strands=given.both_strands)
    if settings.model == "independent" or settings.gamma is not None:
        root = "star"
    elif settings.tree is None:
        root = "fitted"
    else:
        root = "given" if has_root(settings.tree) else "unrooted"
    return with_fitted_background(plain_motifs(given), sample, checked), root
