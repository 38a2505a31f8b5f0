"""`phylomotif tree`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from phylomotif.cli.input_options import input_options
from phylomotif.cli.model_options import quiet_option
from phylomotif.cli.output_options import force_option, output_file_option
from phylomotif.cli.paths import FILE
from phylomotif.cli.progress import progress_bar

if TYPE_CHECKING:
    from phylomotif.inputs.source import Source


@click.command("tree", short_help="Fit a tree to alignments.")
@output_file_option
@input_options()
@click.option(
    "--tree",
    type=FILE,
    help="Keep this tree's shape and root, and fit its lengths.  [default: neighbour joining]",
)
@force_option
@quiet_option
def command(source: "Source", output: str, tree: Path | None, force: bool, quiet: bool) -> None:
    """Fit branch lengths under F81 with one rate, and the topology unless --tree gives it.

    The result is Newick, in substitutions per site. A fitted topology is rooted at its midpoint.
    """
    from phylomotif.commands.tree import tree_to_file
    from phylomotif.inputs.summary import summary_lines

    with progress_bar(quiet) as progress:
        fitted, used = tree_to_file(source, output, topology=tree, force=force, progress=progress)
    if not quiet:
        length = f"Total length: {fitted.lengths.sum():.4g} substitutions per site."
        click.echo("\n".join([*summary_lines(used), length]), err=True)
