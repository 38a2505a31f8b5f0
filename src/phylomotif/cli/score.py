"""`phylomotif score`."""

from typing import Any

import click

import phylomotif as pm
from phylomotif.cli import options as shared
from phylomotif.cli.input_options import input_options


@shared.subcommand("score", "Give each region a log likelihood ratio.", shared.TO_FILE)
@click.argument("model", type=click.Path())
@input_options()
@click.option("--motif", metavar="NAME", help="Which of the model's motifs.  [default: the first]")
@click.option("--anywhere", is_flag=True, help="Expect sites anywhere, whatever the summits.")
@shared.threads_option
def command(model: str, source: "pm.Source", **options: Any) -> None:
    """Score each region of INPUT with MODEL, the model.json of `discover`.

    The score is the natural log of how much likelier the region is if it may hold a site than if
    it holds none.
    """
    pm.score(model, source, **options)
