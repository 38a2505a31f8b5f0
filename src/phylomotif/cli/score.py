"""`phylomotif score`."""

from typing import Any

import click

import phylomotif as pm
from phylomotif.cli.input_options import input_options
from phylomotif.cli.messages import quiet_option, with_progress
from phylomotif.cli.model_options import threads_option
from phylomotif.cli.output_options import (
    force_option,
    output_file_option,
)


@click.command("score", short_help="Give each region a log likelihood ratio.")
@click.argument("model", type=click.Path())
@output_file_option
@input_options()
@click.option("--motif", metavar="NAME", help="Which of the model's motifs.  [default: the first]")
@click.option("--anywhere", is_flag=True, help="Expect sites anywhere, whatever the summits.")
@threads_option
@force_option
@quiet_option
@with_progress
def command(model: str, source: "pm.Source", **options: Any) -> None:
    """Score each region of INPUT with MODEL, the model.json of `discover`.

    The score is the natural log of how much likelier the region is if it may hold a site than if
    it holds none.
    """
    pm.score(model, source, **options)
