"""`score`: one log likelihood ratio a region."""

from dataclasses import replace
from typing import NamedTuple

from phylomotif.alignment import Alignments
from phylomotif.errors import PhylomotifError
from phylomotif.formats.table import write_table
from phylomotif.formats.text import AnyPath
from phylomotif.inputs.motifs import for_model, load_motifs, matched, motif_file
from phylomotif.inputs.reading import Input, read_alignments
from phylomotif.inputs.source import Source
from phylomotif.likelihood.scoring import region_log_ratios
from phylomotif.model.parameters import Model
from phylomotif.parallel import SERIAL, Progress, Workers, local_workers, no_progress
from phylomotif.results.findings import Findings
from phylomotif.storage.output import output_file


class RegionScore(NamedTuple):
    region: str
    score: float  # the natural log of P(region | it may hold a site) / P(region | it holds none)


class Scores(NamedTuple):
    rows: tuple[RegionScore, ...]
    alignments: Alignments  # those scored; it records the regions and species dropped


def score(
    model: Findings | Model | AnyPath,
    source: Input,
    *,
    motif: str | int | None = None,
    anywhere: bool = False,
    workers: Workers = SERIAL,
    progress: Progress = no_progress,
) -> Scores:
    """For the model's first motif, or the one named. `anywhere` ignores where the summits are."""
    loaded = load_motifs(model, () if motif is None else motif)
    if not isinstance(loaded, Model):
        remedy = (
            "Give the model.json of `discover`; `discover --start` makes one from these motifs."
        )
        raise PhylomotifError("this is not a fitted model", remedy, motif_file(model))
    species = loaded.background.species
    alignments = read_alignments(
        for_model(source, loaded), known_species=species, progress=progress
    )
    loaded = matched(loaded, alignments)
    alignments = alignments.keep_species(loaded.background.species, "not in the model")
    if anywhere:
        loaded = replace(loaded, motifs=(loaded.motifs[0].placed_anywhere(),))
    progress("Scoring the regions", 0, 0)
    ratios = region_log_ratios(loaded, alignments, workers=workers).tolist()
    rows = map(RegionScore, (region.name for region in alignments.regions), ratios)
    return Scores(tuple(rows), alignments)


def score_to_file(
    model: AnyPath,
    source: Source,
    output: AnyPath,
    *,
    motif: str | None = None,
    anywhere: bool = False,
    threads: int | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> Scores:
    with (
        output_file(output, force, [motif_file(model), *source.files]) as staged,
        local_workers(threads) as workers,
    ):
        scores = score(
            model, source, motif=motif, anywhere=anywhere, workers=workers, progress=progress
        )
        write_table(staged, RegionScore._fields, scores.rows)
    return scores
