"""`discover`: find the motifs of a set of regions."""

from dataclasses import replace
from operator import add

from phylomotif import limits
from phylomotif.commands.arguments import AnyTree, note, tree_from, warn, with_named_tree
from phylomotif.commands.job import Output, files_of, input_record, origin, started
from phylomotif.conditions.discovering import discover_by_condition
from phylomotif.conditions.motif_tests import ConditionTests
from phylomotif.discovery.discover import discover_motifs
from phylomotif.duplicates import usable_regions
from phylomotif.errors import PhylomotifError, listing
from phylomotif.fitting.tree_check import with_checked_tree
from phylomotif.formats.entries import distinct_names
from phylomotif.formats.text import AnyPath
from phylomotif.inputs.conditions import By, Inputs, columns_asked, named_inputs
from phylomotif.inputs.motifs import Motifs, known_motifs
from phylomotif.inputs.reading import NO_CONTROL, Control, options_of
from phylomotif.inputs.summary import summary_lines
from phylomotif.inputs.taxa import for_taxon
from phylomotif.model.matrices import KnownMotif
from phylomotif.model.settings import ModelName, Settings
from phylomotif.parallel import Progress, no_progress
from phylomotif.report.drawing import DiscoveryResult
from phylomotif.results.discovery_hints import hints
from phylomotif.results.wording import WITHOUT_CONTROL
from phylomotif.storage.discovery_folder import DISCOVERY

_FEWER_STARTS = "To refine fewer, save them to a file with `export --motif`."


def discover(
    alignments: Inputs,
    *,
    by: By | None = None,
    control: Control | None = None,
    tree: AnyTree | None = None,
    known: Motifs | None = None,
    taxon: str | None = None,
    motifs: int | None = None,
    width: int | None = None,
    order: int | None = None,
    start: Motifs | None = None,
    restarts: int | None = None,
    centring: bool = True,
    model: ModelName = "turnover",
    gamma: float | None = None,
    gamma_lengths: bool = False,
    refit_tree: bool = False,
    flank_order: int | None = None,
    both_strands: bool = True,
    seed: int = 1,
    threads: int | None = None,
    progress: Progress = no_progress,
    output: AnyPath | None = None,
    force: bool = False,
    report: bool = True,
) -> DiscoveryResult:
    """Find motifs, or refine those of `start`. `known` only names them.

    `motifs` is how many to report: by default those that are significant, or every start.
    With `by`, as in `enrich`, they are those that set conditions apart; see `by_condition`.
    """
    motif_count = limits.MOTIFS.most if motifs is None and start is not None else motifs
    settings = Settings(
        model, tree=tree_from(tree), gamma=gamma, gamma_lengths=gamma_lengths,
        refit_tree=refit_tree, flank_order=flank_order, motif_count=motif_count, width=width,
        order=order, restarts=restarts, centring=centring, both_strands=both_strands, seed=seed,
    )  # fmt: skip
    if taxon is not None and known is None:
        raise PhylomotifError("--taxon needs known motifs", "Add --known, or leave it out.")
    columns = () if by is None else columns_asked(by)
    if columns and (control is not None or start is not None):
        remedy = "Leave it out, or test the motifs with `enrich --by`."
        raise PhylomotifError(
            f"--by does not go with {'--start' if start else '--control'}", remedy
        )
    inputs = named_inputs(alignments, columns)
    source = next(iter(inputs.values()))
    files = files_of(*inputs.values(), control=control, tree=tree, motifs=(start, known))
    with started(Output(output, force, DISCOVERY, report), files, threads, None, progress) as job:
        starts = [] if start is None else _starts(start, settings)
        names = () if known is None else known_motifs(known)
        settings = with_named_tree(settings, source)
        if columns:
            regions, conditions, negatives = job.read_conditions(
                inputs, columns, NO_CONTROL, settings
            )
        else:
            regions, negatives = job.read(source, control, tree=settings.tree, seed=seed)
        checked, tree_notes = with_checked_tree(regions, settings)
        taxon_notes: list[str] = []
        if known is not None:
            names, taxon_notes = for_taxon(names, known, taxon, regions, options_of(source))
        if columns:
            usable = usable_regions(regions, checked)
            centred = replace(checked, centring=centring and not options_of(source).genes)
            tests = ConditionTests(
                regions, conditions, usable, None, centred, job.workers, progress
            )
            found = discover_by_condition(tests, usable, checked, names, job.workers, progress)
        else:
            found = discover_motifs(
                regions, checked, control=negatives, starts=starts, known=names,
                workers=job.workers, progress=progress,
            )  # fmt: skip
        assert found.alignments is not None
        background = found.model.background
        run = job.record(
            **input_record(source, regions, negatives), control=origin(control), tree=tree,
            known=origin(known), taxon=taxon, motifs=motif_count, width=width, order=order,
            start=origin(start), restarts=restarts, centring=centring, model=model, gamma=gamma,
            gamma_lengths=gamma_lengths, refit_tree=refit_tree, flank_order=background.order,
            both_strands=both_strands, seed=seed, shrinkage=settings.shrinkage,
            control_regions=negatives and len(negatives), by=columns or None,
        )  # fmt: skip
        at_sites = job.site_genes(map(add, found.sites, found.placements))
        at_regions = job.region_genes(found.alignments)
        found = replace(found, run=run, region_genes=at_regions, site_genes=at_sites)
        job.keep(found, run)
    unread = f"the {settings.model} model does not read them"
    for title, used in (("Regions", found.alignments), ("Control regions", negatives)):
        if used is not None:
            note(*summary_lines(used.keep_species(background.species, unread), title))
    if tree is not None and settings.model in ("independent", "reference"):
        note(f"The {settings.model} model has no tree; the given one only named species.")
    note(*taxon_notes)
    if negatives is None and not columns:
        if control is None and options_of(source).has_genome:
            note("The genome offers too few regions for a control, so none was used.")
        note(WITHOUT_CONTROL)
    if lost := [one.name for one in starts if one.name not in {row.motif for row in found.motifs}]:
        note(f"Not reported under their own names, as they drifted or rank low: {listing(lost)}.")
    note(*hints(found))
    warn(*tree_notes)
    return DiscoveryResult(**vars(found))


def _starts(start: Motifs, settings: Settings) -> list[KnownMotif]:
    starts = known_motifs(start)
    limits.MOTIFS._replace(remedy=_FEWER_STARTS).check(len(starts))
    if settings.restarts:
        raise PhylomotifError("--start leaves nothing to restart", "Leave out --restarts.")
    names = distinct_names(one.name or one.identifier for one in starts)
    return [replace(one, name=name) for one, name in zip(starts, names, strict=True)]
