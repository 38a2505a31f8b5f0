"""`score`: one log likelihood ratio a region."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from phylomotif.commands.arguments import note
from phylomotif.commands.job import Output, files_of, started
from phylomotif.errors import PhylomotifError
from phylomotif.formats.table import write_table
from phylomotif.formats.text import AnyPath
from phylomotif.inputs.motifs import load_motifs, matched, motif_file
from phylomotif.inputs.reading import Input
from phylomotif.inputs.summary import summary_lines
from phylomotif.likelihood.scoring import region_log_ratios
from phylomotif.model.parameters import Model
from phylomotif.parallel import Progress, no_progress
from phylomotif.results.discovery import Discovery


class RegionScore(NamedTuple):
    region: str
    score: float  # the natural log of P(region | it may hold a site) / P(region | it holds none)


def score(
    model: Discovery | Model | AnyPath,
    alignments: Input,
    *,
    motif: str | int | None = None,
    anywhere: bool = False,
    threads: int | None = None,
    progress: Progress = no_progress,
    output: AnyPath | None = None,
    force: bool = False,
) -> tuple[RegionScore, ...]:
    """One log likelihood ratio a region, for the first motif or that of this name or index.

    A model that was fitted about real summits expects its site anywhere in a region without one.
    """
    files = files_of(alignments, motifs=[model])
    with started(Output(output, force), files, threads, None, progress) as job:
        loaded = load_motifs(model, () if motif is None else motif)
        if not isinstance(loaded, Model):
            remedy = "Give the model.json of `discover`; `discover --start` makes one from these."
            raise PhylomotifError("this is not a fitted model", remedy, motif_file(model))
        regions, _ = job.read(alignments, model=loaded)
        loaded = matched(loaded, regions)
        regions = regions.keep_species(loaded.background.species, "not in the model")
        progress("Scoring the regions", 0, 0)
        has_none = np.array([region.summit is None for region in regions.regions])
        is_flat = anywhere | (has_none & loaded.has_summits)
        flat = replace(loaded, motifs=(loaded.motifs[0].placed_anywhere(),))
        ratios = np.empty(len(regions))
        for scorer, chosen in ((loaded, ~is_flat), (flat, is_flat)):
            some = regions if chosen.all() else regions.take(np.flatnonzero(chosen))
            ratios[chosen] = region_log_ratios(scorer, some, workers=job.workers)
        rows = tuple(map(RegionScore, (one.name for one in regions.regions), ratios.tolist()))
        if job.staged:
            genes = map(job.finder.of_region, regions.regions) if job.finder else None
            write_table(job.staged, RegionScore._fields, rows, genes)
    note(*summary_lines(regions))
    return rows
