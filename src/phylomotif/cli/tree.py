"""`phylomotif tree`."""

from typing import Any

import click

import phylomotif as pm
from phylomotif.cli.input_options import input_options
from phylomotif.cli.messages import quiet_option, say, with_progress
from phylomotif.cli.output_options import (
    force_option,
    output_file_option,
)
from phylomotif.cli.paths import FILE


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
@with_progress
def command(source: "pm.Source", **options: Any) -> None:
    """Fit branch lengths under F81 with one rate, and the topology unless --tree gives it.

    The result is Newick, in substitutions per site. A fitted topology is rooted at its midpoint.
    """
    say(f"Total length: {pm.fit_tree(source, **options).lengths.sum():.4g} substitutions per site.")
