"""`phylomotif extract`."""

from typing import Any

import click

import phylomotif as pm
from phylomotif.cli import options as shared
from phylomotif.cli.input_options import control_option, input_options


@shared.subcommand("extract", "Cut peaks from a genome alignment, as FASTA.", shared.TO_FILE)
@input_options()
@click.option(
    "--tree",
    type=shared.FILE,
    help="Newick or phast .mod tree. Its leaves name the species, which may then hold dots.",
)
@control_option
@click.option(
    "--control-output", metavar="FILE", help="Write the control here, not after the regions."
)
@click.option(
    "--seed", type=click.IntRange(min=0), help="Seed for drawing the control.  [default: 1]"
)
def command(source: "pm.Source", **options: Any) -> None:
    """Cut --peaks or the promoters of --genes from a genome or MAF, and write them as FASTA.

    Every other command reads that file as its INPUT, with the same result as on the peaks, and
    without reading the genome again. Given INPUT in place of peaks, this converts and filters it.
    """
    is_drawn = source.has_genome and options.get("control") in (None, "matched")
    if "seed" in options and not is_drawn:
        raise click.UsageError("--seed applies only to a control that is drawn from a genome.")
    pm.extract(source, **options)
