"""`phylomotif export`."""

from typing import Any

import click

import phylomotif as pm
from phylomotif.cli import options as shared
from phylomotif.cli.messages import say

_FORMATS = shared.choice("jaspar", "homer", "transfac", "meme", "bamm")
_TO_PATH = shared.output_option(
    metavar="PATH", help="The file to write; - is standard output. For bamm, a folder."
)


@shared.subcommand(
    "export", "Write motifs as JASPAR, HOMER, TRANSFAC, MEME or BaMM.", _TO_PATH, progress=False
)
@click.argument("motifs", type=click.Path())
@click.option("--format", "file_format", type=_FORMATS, help="[default: by the suffix of -o]")
@shared.motif_option
def command(**options: Any) -> None:
    """Write MOTIFS in the format of another program.

    MOTIFS is the model.json of `discover`, or its folder, or anything else that `scan` takes.
    Only bamm keeps the dependencies of a motif of order 1 or more.
    """
    say(*pm.export(**options))
