"""`phylomotif history`."""

from typing import Any

import click

import phylomotif as pm
from phylomotif.cli import model_options as shared
from phylomotif.cli.input_options import input_options
from phylomotif.cli.messages import quiet_option, say, with_progress
from phylomotif.cli.output_options import force_option, no_report_option, output_folder_option
from phylomotif.cli.scan import motif_option

_LISTED_MOTIFS = 30


@click.command("history", short_help="Say where on the tree each site was gained or lost.")
@click.argument("motifs", type=click.Path())
@output_folder_option
@input_options()
@motif_option
@shared.tree_option
@shared.gamma_lengths_option
@shared.refit_tree_option
@shared.model_option
@shared.gamma_option
@shared.forward_only_option
@shared.seed_option
@shared.threads_option
@shared.scheduler_option
@no_report_option
@force_option
@quiet_option
@with_progress
def command(motifs: str, source: "pm.Source", **options: Any) -> None:
    """Say which species hold each site of MOTIFS in INPUT, and where it was gained or lost.

    MOTIFS is what `scan` takes. Sites are sought in every species' own sequence, so those that the
    reference has lost count too. Give a rooted --tree: the root decides what is a gain.
    """
    result = pm.history(motifs, source, **options)
    rows = sorted(result.motifs, key=lambda row: -row.sites)
    say(f"Sites: {len(result.sites):,}, with {len(result.events):,} probable gains and losses.")
    for row in rows[:_LISTED_MOTIFS]:
        say(
            f"  {f'{row.motif} {row.name}'.strip()}: {row.sites:,} sites, {row.in_reference:,} in "
            f"the reference; about {row.gains:,.0f} gains and {row.losses:,.0f} losses"
        )
    if rest := rows[_LISTED_MOTIFS:]:
        say(f"  {len(rest):,} more motifs: {sum(row.sites for row in rest):,} sites")
    folder = options["output"]
    say(f"Open {folder / 'report.html'}" if options["report"] else f"Wrote {folder}.")
