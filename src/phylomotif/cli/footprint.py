"""`phylomotif footprint`."""

from typing import Any

import click

import phylomotif as pm
from phylomotif.cli import options as shared
from phylomotif.cli.input_options import input_options
from phylomotif.cli.messages import say, where

_LISTED = 8


@shared.subcommand(
    "footprint", "Show what is conserved in a region, and which sites it holds.", shared.TO_FOLDER
)
@input_options()
@click.option(
    "--known", metavar="MOTIFS", type=click.Path(),
    help="A file of motifs, or the word jaspar, by which to place and name the footprints.",
)  # fmt: skip
@shared.motif_option
@shared.taxon_option
@shared.tree_option
@shared.refit_tree_option
@shared.running_options
@shared.no_report_option
def command(source: "pm.Source", **options: Any) -> None:
    """Show what is conserved in each region of INPUT, and which sites it holds.

    INPUT is one region or many, in two or more species. Each base gets its conservation, and each
    region a short, ranked list of footprints: sites of --known motifs, and conserved blocks that
    none of them explains.
    """
    from phylomotif.report.tables import locus, within

    result = pm.footprint(source, **options)
    rows, named = result.footprints, sum(bool(row.motif) for row in result.footprints)
    say(f"Footprints: {len(rows):,}, of which {named:,} have a motif.{' The best:' * bool(rows)}")
    for row in sorted(rows, key=lambda row: -row.score)[:_LISTED]:
        place = locus(*row[-4:-1]) or f"{row.region}, {within(row.start, row.end, row.strand)}"
        say(f"  {row.name or row.motif or 'conserved block'} at {place}: score {row.score:.1f}")
    say(where(options))
