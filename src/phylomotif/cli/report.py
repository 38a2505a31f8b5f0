"""`phylomotif report`."""

from pathlib import Path
from typing import Any

import click

import phylomotif as pm
from phylomotif.cli import options as shared
from phylomotif.cli.messages import say


@shared.subcommand("report", "Draw a result's page and figures again.", None)
@click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option(
    "--figures",
    type=int,
    metavar="N",
    help="Draw all figures, and longer tables, for the first N motifs, regions or data sets.  "
    "[default: 5]",
)
def command(**options: Any) -> None:
    """Draw a result's page and figures again.

    DIR is a folder that discover, enrich, footprint, history or evaluate wrote. Its page and
    figures are drawn anew from the saved tables, which are not changed; the input is not needed.
    """
    say(f"Open {pm.redraw(**options)}")
