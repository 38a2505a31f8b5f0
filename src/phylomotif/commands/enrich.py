"""`enrich`: which known motifs a set of regions holds, in which regions, and with which others."""

from dataclasses import replace

from phylomotif import limits
from phylomotif.cluster import open_workers
from phylomotif.commands.arguments import (
    AnyTree,
    files_read,
    note,
    options_from,
    recorded,
    with_named_tree,
)
from phylomotif.commands.saving import ENRICHMENT, saving
from phylomotif.discovery.duplicates import usable_regions
from phylomotif.enrichment.enrich import enriched_motifs
from phylomotif.errors import keywords
from phylomotif.formats.entries import distinct_names
from phylomotif.formats.text import AnyPath
from phylomotif.inputs.motifs import Motifs, Wanted, known_motifs, load_motifs
from phylomotif.inputs.nearest import gene_finder
from phylomotif.inputs.reading import Control, Input, options_of, read_with_control
from phylomotif.inputs.summary import summary_lines
from phylomotif.inputs.taxa import for_taxon
from phylomotif.model.parameters import Model
from phylomotif.model.settings import ModelName, Settings
from phylomotif.parallel import Progress, no_progress
from phylomotif.results.enrichment import Enrichment
from phylomotif.results.genes import NearestGene
from phylomotif.storage.run_file import record_run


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
) -> Enrichment:
    """Test each motif of a collection, or those that are `wanted`, against the control.

    Without a control they are tested against a background that is fitted to the regions.
    """
    settings = options_from(Settings, locals() | {"motifs": None})
    files = files_read(alignments, control=control, tree=tree, motifs=[motifs])
    with (
        saving(ENRICHMENT, output, force, files, report, progress) as keep,
        open_workers(threads, scheduler, progress) as workers,
    ):
        given = load_motifs(motifs, wanted)
        if isinstance(given, Model):
            settings = replace(settings, both_strands=both_strands and given.both_strands)
        known, source = known_motifs(given), options_of(alignments)
        limits.TESTED_MOTIFS.check(len(known))
        settings = with_named_tree(settings, alignments)
        leaves = settings.tree.species if settings.tree else ()
        regions, negatives = read_with_control(
            alignments, control, known_species=leaves, seed=seed, progress=progress
        )
        for some in filter(None, (regions, negatives)):
            limits.TESTED_LENGTH.check(int(some.lengths.max()))
            limits.TESTED_BASES.check(some.column_count)
        if model == "reference":
            regions = regions.keep_species((), "the reference model does not read them")
        regions = usable_regions(regions, settings)
        negatives = None if negatives is None else usable_regions(negatives, settings)
        finder = gene_finder(source, regions.regions)
        known, taxon_notes = for_taxon(known, motifs, taxon, regions, source)
        names = distinct_names(one.identifier for one in known)
        known = tuple(replace(one, identifier=name) for one, name in zip(known, names, strict=True))

        result = enriched_motifs(known, regions, settings, negatives, workers, progress)
        if finder is not None:
            dropped = [NearestGene()] * len(regions.dropped)
            genes = (*map(finder.of_region, regions.regions), *dropped)
            result = replace(result, region_genes=genes)
        options = {
            **vars(replace(source, reference=regions.reference)),
            **recorded(motifs=motifs, tree=tree, control=control),
            "motif": wanted, "taxon": taxon, "model": model, "both_strands": settings.both_strands,
            "seed": seed, "species_used": regions.species,
            "control_regions": None if negatives is None else len(negatives),
        }  # fmt: skip
        result = replace(result, run=record_run("enrich", options, files))
        keep(result, result.run)
    note(*summary_lines(regions), *taxon_notes)
    if negatives is None:
        note("There is no control, so the motifs were tested against the fitted background.")
    else:
        note(*summary_lines(negatives, "Control regions"))
    if tree is not None:
        note("How the species are related is read from the regions; the tree only named them.")
    return result
