"""`enrich`: which known motifs a set of regions holds, in which regions, and with which others."""

from dataclasses import replace

from phylomotif import limits
from phylomotif.commands.arguments import AnyTree, note, tree_from, with_named_tree
from phylomotif.commands.job import Output, files_of, input_record, origin, started
from phylomotif.duplicates import usable_regions
from phylomotif.enrichment.enrich import enriched_motifs
from phylomotif.errors import keywords
from phylomotif.formats.entries import distinct_names
from phylomotif.formats.text import AnyPath
from phylomotif.inputs.motifs import Motifs, Wanted, known_motifs, load_motifs
from phylomotif.inputs.reading import Control, Input, options_of
from phylomotif.inputs.summary import summary_lines
from phylomotif.inputs.taxa import for_taxon
from phylomotif.model.parameters import Model
from phylomotif.model.settings import ModelName, Settings
from phylomotif.parallel import Progress, no_progress
from phylomotif.report.drawing import EnrichmentResult
from phylomotif.results.wording import WITHOUT_CONTROL
from phylomotif.storage.enrichment_folder import ENRICHMENT


@keywords(motif="wanted")
def enrich(
    motifs: Motifs,
    alignments: Input,
    *,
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
) -> EnrichmentResult:
    """Test each motif of a collection, or those that are `wanted`, against the control.

    Without a control they are tested against a background that is fitted to the regions.
    """
    settings = Settings(model, tree=tree_from(tree), both_strands=both_strands, seed=seed)
    files = files_of(alignments, control=control, tree=tree, motifs=[motifs])
    target = Output(output, force, ENRICHMENT, report)
    with started(target, files, threads, scheduler, progress) as job:
        given = load_motifs(motifs, wanted)
        if isinstance(given, Model):
            settings = replace(settings, both_strands=both_strands and given.both_strands)
        known = known_motifs(given)
        limits.TESTED_MOTIFS.check(len(known))
        settings = with_named_tree(settings, alignments)
        regions, negatives = job.read(alignments, control, tree=settings.tree, seed=seed)
        for some in filter(None, (regions, negatives)):
            limits.TESTED_LENGTH.check(int(some.lengths.max()))
            limits.TESTED_BASES.check(some.column_count)
        if model == "reference":
            regions = regions.keep_species((), "the reference model does not read them")
        regions = usable_regions(regions, settings)
        negatives = None if negatives is None else usable_regions(negatives, settings)
        known, taxon_notes = for_taxon(known, motifs, taxon, regions, options_of(alignments))
        names = distinct_names(one.identifier for one in known)
        known = tuple(replace(one, identifier=name) for one, name in zip(known, names, strict=True))

        result = enriched_motifs(known, regions, settings, negatives, job.workers, progress)
        run = job.record(
            **input_record(alignments, regions, negatives), motif_notes=taxon_notes,
            motifs=origin(motifs), control=origin(control),
            wanted=wanted, taxon=taxon, tree=tree, model=model, both_strands=settings.both_strands,
            seed=seed, species_used=regions.species, control_regions=negatives and len(negatives),
        )  # fmt: skip
        result = replace(result, run=run, region_genes=job.region_genes(regions))
        job.keep(result, run)
    note(*summary_lines(regions), *taxon_notes)
    if negatives is None:
        note(WITHOUT_CONTROL)
    else:
        note(*summary_lines(negatives, "Control regions"))
    if tree is not None:
        note("How the species are related is read from the regions; the tree only named them.")
    return EnrichmentResult(**vars(result))
