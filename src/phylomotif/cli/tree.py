"""`phylomotif tree`."""

from typing import Any

import click

import phylomotif as pm
from phylomotif.cli import options as shared
from phylomotif.cli.input_options import input_options
from phylomotif.cli.messages import say


@shared.subcommand("tree", "Fit a tree to alignments.", shared.TO_FILE)
@input_options()
@click.option(
    "--tree",
    type=shared.FILE,
    help="Keep this tree's shape and root, and fit its lengths.  [default: neighbour joining]",
)
def command(source: "pm.Source", **options: Any) -> None:
    """Fit branch lengths under F81 with one rate, and the topology unless --tree gives it.

    The result is Newick, in substitutions per site. A fitted topology is rooted at its midpoint.
    """
    say(f"Total length: {pm.fit_tree(source, **options).lengths.sum():.4g} substitutions per site.")
