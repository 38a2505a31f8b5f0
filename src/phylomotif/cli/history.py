"""`phylomotif history`."""

from typing import Any

import click

import phylomotif as pm
from phylomotif.cli import options as shared
from phylomotif.cli.input_options import input_options
from phylomotif.cli.messages import say, where

_LISTED_MOTIFS = 30


@shared.subcommand(
    "history", "Say where on the tree each site was gained or lost.", shared.TO_FOLDER
)
@click.argument("motifs", type=click.Path())
@input_options()
@shared.motif_option
@shared.taxon_option
@shared.background_options
@shared.forward_only_option
@shared.running_options
@shared.no_report_option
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
            f"the reference; {row.gains:,} gains and {row.losses:,} losses"
        )
    if rest := rows[_LISTED_MOTIFS:]:
        say(f"  {len(rest):,} more motifs: {sum(row.sites for row in rest):,} sites")
    say(where(options))
