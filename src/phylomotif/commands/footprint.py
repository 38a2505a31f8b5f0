"""`footprint`: what is conserved in each region, and which sites it holds."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from phylomotif import limits
from phylomotif.alignment import Alignments
from phylomotif.commands.arguments import AnyTree, note, tree_from, warn, with_named_tree
from phylomotif.commands.job import Output, files_of, input_record, origin, started
from phylomotif.errors import PhylomotifError, keywords
from phylomotif.fitting.tree_check import with_checked_tree
from phylomotif.footprints.finding import find_footprints
from phylomotif.footprints.tables import footprinting_of
from phylomotif.footprints.track import unconserved_rate
from phylomotif.formats.entries import distinct_names
from phylomotif.formats.text import AnyPath
from phylomotif.inputs.controls import AROUND, ENOUGH_COLUMNS
from phylomotif.inputs.genes import Genes, read_genes
from phylomotif.inputs.motifs import Motifs, Wanted, load_motifs, plain_motifs
from phylomotif.inputs.reading import NO_CONTROL, Input, options_of
from phylomotif.inputs.scan_input import Regions
from phylomotif.inputs.summary import summary_lines
from phylomotif.inputs.taxa import for_taxon
from phylomotif.model.parameters import Model
from phylomotif.model.settings import Settings
from phylomotif.parallel import Progress, no_progress
from phylomotif.report.drawing import FootprintResult
from phylomotif.results.footprints import MARGIN, Footprinting, GeneSpan
from phylomotif.scanning.models import with_fitted_background
from phylomotif.storage.footprint_folder import FOOTPRINT


@keywords(motif="wanted")
def footprint(
    alignments: Input,
    *,
    known: Motifs | None = None,
    wanted: Wanted = (),
    taxon: str | None = None,
    tree: AnyTree | None = None,
    refit_tree: bool = False,
    seed: int = 1,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
    output: AnyPath | None = None,
    force: bool = False,
    report: bool = True,
) -> FootprintResult:
    """Each base's conservation, and each region's conserved blocks and sites of `known` motifs."""
    settings = Settings(tree=tree_from(tree), refit_tree=refit_tree, seed=seed)
    for option, is_given in (("--motif", wanted != ()), ("--taxon", taxon is not None)):
        if is_given and known is None:
            raise PhylomotifError(f"{option} chooses among known motifs", "Add --known.")
    source, files = options_of(alignments), files_of(alignments, tree=tree, motifs=[known])
    target = Output(output, force, FOOTPRINT, report)
    with started(target, files, threads, scheduler, progress) as job:
        given = () if known is None else load_motifs(known, wanted)
        settings = with_named_tree(settings, alignments)
        rule = AROUND if source.has_genome else NO_CONTROL
        regions, around = job.read(alignments, rule, tree=settings.tree, seed=seed)
        if len(regions.species) < 2:
            raise PhylomotifError(
                f"the input has only {regions.reference}, and a footprint compares species",
                "Give orthologs, --relatives or a --maf. `scan` finds the sites of one species.",
            )
        regions, taxon_notes = _named_apart(regions), list[str]()
        if known is not None and not isinstance(given, Model):
            given, taxon_notes = for_taxon(given, known, taxon, regions, source)
        names = [""] * len(given.motifs) if isinstance(given, Model) else [m.name for m in given]
        limits.TRACED_BASES.check(len(names) * regions.letters.size)

        progress("Fitting the background", 0, 0)
        pooled = Alignments.joined([regions, around], regions.reference) if around else regions
        sample = Regions(pooled, seed).sample
        checked, tree_notes = with_checked_tree(sample, settings)
        warn(*tree_notes)
        model = with_fitted_background(plain_motifs(given), sample, checked)
        # The lengths of a given tree are taken to be neutral.
        is_neutral = not (
            checked.tree is None or checked.refit_tree or np.isnan(checked.tree.lengths[:-1]).any()
        )
        rate = 1.0 if is_neutral else unconserved_rate(model.background)
        found = find_footprints(model, names, rate, regions, job.workers, progress)
        result = footprinting_of(model, *found, regions)
        run = job.record(
            **input_record(alignments, regions), known=origin(known), wanted=wanted, taxon=taxon,
            tree=tree, refit_tree=refit_tree, seed=seed, motifs=len(names),
            background=_background_note(regions, pooled, is_neutral),
        )  # fmt: skip
        if source.annotation and (finder := job.finder):
            nearest = (finder.of_place(row.region, *row[-4:-1]) for row in result.footprints)
            genes = _genes_beside(result, read_genes(source.annotation))
            result = replace(result, footprint_genes=tuple(nearest), genes=tuple(genes))
        result = replace(result, run=run, region_genes=job.region_genes(regions))
        result = FootprintResult(**vars(result))
        job.keep(result, run)
    note(*summary_lines(regions), *taxon_notes, run.options["background"])
    return result


def _named_apart(regions: Alignments) -> Alignments:
    names = distinct_names(region.name for region in regions.regions)
    renamed = (one._replace(name=name) for one, name in zip(regions.regions, names, strict=True))
    return replace(regions, regions=tuple(renamed))


def _background_note(regions: Alignments, pooled: Alignments, is_neutral: bool) -> str:
    fitted = "The background was" if is_neutral else "The background and the tree's lengths were"
    if more := pooled.known_bases[len(regions) :, 0].sum():
        return f"{fitted} fitted to the input and {more:,} bases about it."
    if is_neutral or 4 * regions.column_count > ENOUGH_COLUMNS:
        return f"{fitted} fitted to the input."
    return (
        f"{fitted} fitted to these {regions.column_count:,} bases alone, so conserved means slower "
        "than the rest of them. A neutral --tree gives a better standard."
    )


def _genes_beside(result: Footprinting, genes: Genes) -> Iterator[GeneSpan]:
    for region in map(result.region, result.rows):
        if region.chrom and region.start is not None and region.end is not None:
            margin = round(MARGIN * (region.end - region.start))
            for gene in genes.within(region.chrom, region.start - margin, region.end + margin):
                yield GeneSpan(region.region, gene.name, *gene.span, gene.strand)
