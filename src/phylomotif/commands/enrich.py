"""`enrich`: which known motifs a set of regions holds, in which regions, and with which others."""

from dataclasses import replace

from phylomotif import limits
from phylomotif.commands.arguments import AnyTree, note, tree_from, with_named_tree
from phylomotif.commands.job import Output, files_of, input_record, origin, started
from phylomotif.conditions.motif_tests import ConditionTests
from phylomotif.duplicates import usable_regions
from phylomotif.enrichment.enrich import enriched_motifs
from phylomotif.errors import keywords
from phylomotif.formats.entries import distinct_names
from phylomotif.formats.text import AnyPath
from phylomotif.inputs.conditions import By, Inputs, columns_asked, named_inputs
from phylomotif.inputs.motifs import Motifs, Wanted, known_motifs, load_motifs
from phylomotif.inputs.reading import Control, options_of
from phylomotif.inputs.summary import summary_lines
from phylomotif.inputs.taxa import for_taxon
from phylomotif.model.parameters import Model
from phylomotif.model.settings import ModelName, Settings
from phylomotif.parallel import Progress, no_progress
from phylomotif.report.drawing import EnrichmentResult
from phylomotif.results.conditions import ByCondition
from phylomotif.results.enrichment import Enrichment
from phylomotif.results.wording import WITHOUT_CONTROL
from phylomotif.storage.condition_folder import ENRICHMENT_BY_CONDITION
from phylomotif.storage.enrichment_folder import ENRICHMENT


@keywords(motif="wanted")
def enrich(
    motifs: Motifs,
    alignments: Inputs,
    *,
    by: By | None = None,
    control: Control | None = None,
    wanted: Wanted = (),
    taxon: str | None = None,
    tree: AnyTree | None = None,
    model: ModelName = "turnover",
    both_strands: bool = True,
    seed: int = 1,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
    output: AnyPath | None = None,
    force: bool = False,
    report: bool = True,
) -> EnrichmentResult | ByCondition:
    """Test each motif of a collection, or those that are `wanted`, against the control.

    Without a control they are tested against a background that is fitted to the regions. With `by`
    they are tested in each condition: of columns of the table, of "all" its columns of numbers, or
    of each "file" in a list or dictionary of inputs.
    """
    settings = Settings(model, tree=tree_from(tree), both_strands=both_strands, seed=seed)
    columns = () if by is None else columns_asked(by)
    inputs = named_inputs(alignments, columns)
    source = next(iter(inputs.values()))
    files = files_of(*inputs.values(), control=control, tree=tree, motifs=[motifs])
    target = Output(output, force, ENRICHMENT_BY_CONDITION if columns else ENRICHMENT, report)
    with started(target, files, threads, scheduler, progress) as job:
        given = load_motifs(motifs, wanted)
        if isinstance(given, Model):
            settings = replace(settings, both_strands=both_strands and given.both_strands)
        known = known_motifs(given)
        limits.TESTED_MOTIFS.check(len(known))
        settings = with_named_tree(settings, source)
        if columns:
            rows, conditions, negatives = job.read_conditions(inputs, columns, control, settings)
        else:
            rows, negatives = job.read(source, control, tree=settings.tree, seed=seed)
        regions = rows
        for some in filter(None, (regions, negatives)):
            limits.TESTED_LENGTH.check(int(some.lengths.max()))
            limits.TESTED_BASES.check(some.column_count)
        if model == "reference":
            regions = regions.keep_species((), "the reference model does not read them")
        regions = usable_regions(regions, settings)
        negatives = None if negatives is None else usable_regions(negatives, settings)
        known, taxon_notes = for_taxon(known, motifs, taxon, regions, options_of(source))
        names = distinct_names(one.identifier for one in known)
        known = tuple(replace(one, identifier=name) for one, name in zip(known, names, strict=True))

        result: Enrichment | ByCondition
        if columns:
            settings = replace(settings, centring=not options_of(source).genes)
            result = ConditionTests(
                rows, conditions, regions, negatives, settings, job.workers, progress
            ).of(known)
        else:
            result = enriched_motifs(known, regions, settings, negatives, job.workers, progress)
        run = job.record(
            **input_record(source, regions, negatives), motif_notes=taxon_notes,
            motifs=origin(motifs), control=origin(control), by=columns or None,
            wanted=wanted, taxon=taxon, tree=tree, model=model, both_strands=settings.both_strands,
            seed=seed, species_used=regions.species, control_regions=negatives and len(negatives),
        )  # fmt: skip
        result = replace(result, run=run, region_genes=job.region_genes(regions))
        job.keep(result, run)
    note(*summary_lines(regions), *taxon_notes)
    if negatives is not None:
        note(*summary_lines(negatives, "Control regions"))
    elif not columns:
        note(WITHOUT_CONTROL)
    if tree is not None:
        note("How the species are related is read from the regions; the tree only named them.")
    return result if isinstance(result, ByCondition) else EnrichmentResult(**vars(result))
