"""`phylomotif export`."""

from typing import Any

import click

import phylomotif as pm
from phylomotif.cli.messages import quiet_option, say
from phylomotif.cli.output_options import (
    force_option,
)
from phylomotif.cli.scan import motif_option

_FORMATS = click.Choice(["jaspar", "homer", "transfac", "meme", "bamm"], case_sensitive=False)


@click.command("export", short_help="Write motifs as JASPAR, HOMER, TRANSFAC, MEME or BaMM.")
@click.argument("motifs", type=click.Path())
@click.option(
    "-o", "--output", required=True, type=click.Path(), metavar="PATH",
    help="The file to write; - is standard output. For bamm, a folder.",
)  # fmt: skip
@click.option("--format", "file_format", type=_FORMATS, help="[default: by the suffix of -o]")
@motif_option
@force_option
@quiet_option
def command(wanted: tuple[str, ...] | None, **options: Any) -> None:
    """Write MOTIFS in the format of another program.

    MOTIFS is the model.json of `discover`, or its folder, or anything else that `scan` takes.
    Only bamm keeps the dependencies of a motif of order 1 or more.
    """
    say(*pm.export(wanted=wanted or (), **options))
