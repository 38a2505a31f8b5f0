"""`phylomotif enrich`."""

from typing import Any

import click

import phylomotif as pm
from phylomotif.cli import options as shared
from phylomotif.cli.conditions import condition_lines
from phylomotif.cli.input_options import by_option, control_option, input_options
from phylomotif.cli.messages import say, where

_LISTED_MOTIFS = 10


@shared.subcommand("enrich", "Say which known motifs the regions hold.", shared.TO_FOLDER)
@click.argument("motifs", type=click.Path())
@input_options()
@by_option
@control_option
@shared.motif_option
@shared.taxon_option
@shared.tree_option
@shared.model_option
@shared.forward_only_option
@shared.running_options
@shared.no_report_option
def command(motifs: str, source: "pm.Source", **options: Any) -> None:
    """Test which of MOTIFS are enriched in INPUT, and list their regions and spacings.

    MOTIFS is what `scan` takes: a file of motifs, a result of `discover`, `jaspar`, or a part of it
    such as `jaspar:vertebrates`.
    """
    result = pm.enrich(motifs, source, **options)
    if isinstance(result, pm.ByCondition):
        say(*condition_lines(result), where(options))
        return
    leaders, count = result.leaders, sum(row.is_significant for row in result.motifs)
    say(f"Enriched: {count:,} of {len(result.motifs):,} motifs. Groups: {len(leaders):,}.")
    for row in leaders[:_LISTED_MOTIFS]:
        say(
            f"  {f'{row.motif} {row.name}'.strip()}: q = {row.q_value:.2g}, in "
            f"{row.region_share:.0%} of the regions against {row.control_share:.0%}"
            + (f", due to sites of {row.overlaps}" if row.overlaps else "")
        )
    say(where(options))
