"""`phylomotif score`."""

from typing import TYPE_CHECKING, Any

import click

from phylomotif.cli.input_options import input_options
from phylomotif.cli.model_options import quiet_option, threads_option
from phylomotif.cli.output_options import force_option, output_file_option
from phylomotif.cli.progress import progress_bar

if TYPE_CHECKING:
    from phylomotif.inputs.source import Source


@click.command("score", short_help="Give each region a log likelihood ratio.")
@click.argument("model", type=click.Path())
@output_file_option
@input_options()
@click.option("--motif", metavar="NAME", help="Which of the model's motifs.  [default: the first]")
@click.option("--anywhere", is_flag=True, help="Expect sites anywhere, not about the summit.")
@threads_option
@force_option
@quiet_option
def command(model: str, source: "Source", output: str, quiet: bool, **options: Any) -> None:
    """Score each region of INPUT with MODEL, the model.json of `discover`.

    The score is the natural log of how much likelier the region is if it may hold a site than if
    it holds none.
    """
    from phylomotif.commands.score import score_to_file
    from phylomotif.inputs.summary import summary_lines

    with progress_bar(quiet) as progress:
        scores = score_to_file(model, source, output, progress=progress, **options)
    if not quiet:
        click.echo("\n".join(summary_lines(scores.alignments)), err=True)
