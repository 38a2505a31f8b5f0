"""`phylomotif extract`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from phylomotif.cli.input_options import control_option, input_options
from phylomotif.cli.model_options import quiet_option
from phylomotif.cli.output_options import force_option, output_file_option
from phylomotif.cli.paths import FILE
from phylomotif.cli.progress import progress_bar

if TYPE_CHECKING:
    from phylomotif.inputs.source import Source


@click.command("extract", short_help="Cut peaks from a genome alignment, as FASTA.")
@output_file_option
@input_options()
@click.option(
    "--tree",
    type=FILE,
    help="Newick or phast .mod tree. Its leaves name the species, which may then hold dots.",
)
@control_option
@click.option("--control-output", metavar="FILE", help="The file to write the control to.")
@click.option(
    "--seed", type=click.IntRange(min=0), help="Seed for --control matched.  [default: 1]"
)
@force_option
@quiet_option
def command(
    source: "Source",
    output: str,
    tree: Path | None,
    control: str | Path | None,
    control_output: str | None,
    seed: int | None,
    force: bool,
    quiet: bool,
) -> None:
    """Cut the regions of --peaks from a genome alignment, and write them as FASTA.

    Every other command reads that file as its INPUT, with the same result as on the peaks, and
    without reading the genome again. Given INPUT in place of peaks, this converts and filters it.
    """
    from phylomotif.commands.extract import extract
    from phylomotif.inputs.summary import summary_lines

    if seed is not None and control != "matched":
        raise click.UsageError("--seed applies only to --control matched.")
    with progress_bar(quiet) as progress:
        dataset = extract(
            source,
            output,
            tree=tree,
            control=control,
            control_output=control_output,
            seed=1 if seed is None else seed,
            force=force,
            progress=progress,
        )
    lines = summary_lines(dataset.alignments)
    if dataset.control is not None:
        lines += summary_lines(dataset.control, "Control regions")
    if not quiet:
        click.echo("\n".join(lines), err=True)
