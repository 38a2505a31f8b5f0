"""`phylomotif discover`."""

from typing import Any

import click

import phylomotif as pm
from phylomotif.cli import options as shared
from phylomotif.cli.conditions import condition_lines
from phylomotif.cli.input_options import by_option, control_option, input_options
from phylomotif.cli.messages import say, where


@shared.subcommand("discover", "Find motifs. This is the main job.", shared.TO_FOLDER)
@input_options()
@by_option
@control_option
@click.option("--known", metavar="FILE", help="Name motifs after those in a file, or in `jaspar`.")
@shared.taxon_option
@click.option(
    "--motifs", type=int, help="How many to report.  [default: the significant, up to 100]"
)
@click.option("--width", type=int, help="Positions in a motif.  [default: 6 to 30, by the data]")
@click.option("--order", type=int, help="Markov order of a motif, 0 to 3.  [default: by the data]")
@click.option("--start", metavar="FILE", help="Refine the motifs in this file; seek no others.")
@click.option("--restarts", type=int, help="Start from so many random motifs, not from words.")
@click.option(
    "--anywhere", "centring", flag_value=False, default=True,
    help="Do not learn whether sites gather at the summit.",
)  # fmt: skip
@shared.background_options
@shared.flank_order_option
@shared.forward_only_option
@shared.seed_option
@shared.threads_option
@shared.no_report_option
def command(source: "pm.Source", **options: Any) -> None:
    """Find the motifs in INPUT, a file or folder of alignments, or in --peaks cut from a --maf.

    No option is needed: with no --tree one is fitted, and with one species this is an ordinary
    motif finder.
    """
    wanted = 0 if options.keys() & {"start", "by"} else options.get("motifs", 0)
    result = pm.discover(source, **options)
    conditions = condition_lines(result.by_condition) if result.by_condition else []
    say(*_motif_lines(result, wanted), *conditions, where(options))


def _motif_lines(result: "pm.DiscoveryResult", wanted: int) -> list[str]:
    from phylomotif.significance.p_values import SMALLEST_P_VALUE

    lines = []
    if not any(row.is_significant for row in result.motifs):
        lines.append("No motif is significant. These are the best guesses, and may be chance:")
    else:
        lines.append("Motifs:")
    widest = max(row.width for row in result.motifs)
    for row in result.motifs:
        p_value = f"p {'<' if row.p_value == SMALLEST_P_VALUE else '='} {row.p_value:.2g}"
        notes = [
            f"{row.sites:,} sites",
            "" if row.fold is None else f"{row.fold:,.1f} times the control",
            p_value if row.is_significant else "weak: not significant",
            *row.cautions,
            row.known and f"like {row.known.split('; ')[0]}",
        ]
        lines.append(f"  {row.motif}  {row.consensus:{widest}}  {', '.join(filter(None, notes))}")
    if len(result.motifs) < wanted:
        lines.append("  There was no further motif that differs from these.")
    return lines
