"""`phylomotif compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import phylomotif as pm
from phylomotif.cli import options as shared
from phylomotif.cli.messages import say, where

if TYPE_CHECKING:
    from phylomotif.analysis.comparison import MotifComparison, SpeciesComparison

_MOST_LINES = 10


@shared.subcommand("compare", "Compare motifs between species, or between runs.", shared.TO_FOLDER)
@click.argument("result", type=shared.FILE_OR_FOLDER)
@click.argument("other", type=click.Path(path_type=Path), required=False)
@click.option(
    "--all-pairs", is_flag=True, help="Test every pair, not only those with the reference."
)
@shared.seed_option
@shared.threads_option
@click.option("--no-report", "report", flag_value=False, default=True, help="Draw no figures.")
def command(result: Path, report: bool, other: Path | None = None, **options: Any) -> None:
    """Is the motif the same in every species, or in another run?

    RESULT alone, a folder from discover, gives each species' motif and mutual information
    profiles, and tests their differences. With OTHER, each motif of RESULT is set against its
    closest there; both may then also be a model.json or a file of motifs, and OTHER `jaspar`.
    """
    if other is None:
        lines = _species_lines(pm.compare_species(result, **options))
    elif options["all_pairs"] or "seed" in options:
        raise click.UsageError("--all-pairs and --seed do not apply to two runs.")
    else:
        output, force = options["output"], options["force"]
        lines = _match_lines(
            pm.compare_motifs(result, other, output=output, force=force, report=report)
        )
    say(*lines, where(options))


def _species_lines(comparison: "SpeciesComparison") -> list[str]:
    from phylomotif.errors import listing
    from phylomotif.results.discovery import SIGNIFICANCE_LEVEL

    lines = []
    for motif in dict.fromkeys(pair.motif for pair in comparison.pairs):
        pairs = [pair for pair in comparison.pairs if pair.motif == motif]
        differing = [
            f"{pair.first} and {pair.second} (p = {pair.adjusted_p_value:.2g})"
            for pair in sorted(pairs, key=lambda pair: pair.p_value)
            if pair.adjusted_p_value < SIGNIFICANCE_LEVEL
        ]
        lines.append(
            f"{motif}: differs between {listing(differing, 4)}."
            if differing
            else f"{motif}: no significant difference in {len(pairs):,} pairs of species."
        )
    return lines or ["Only one species has sites, so there are profiles and no differences."]


def _match_lines(comparison: "MotifComparison") -> list[str]:
    return [
        f"{match.first} {match.first_consensus} is closest to {match.second} "
        f"{match.second_consensus} ({match.strand} strand, similarity {match.similarity:.2f})."
        for match in comparison.matches[:_MOST_LINES]
    ]
