"""`phylomotif scan`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from phylomotif.cli import model_options as shared
from phylomotif.cli.input_options import input_options
from phylomotif.cli.lists import list_option
from phylomotif.cli.output_options import force_option, output_file_option
from phylomotif.cli.progress import progress_bar

if TYPE_CHECKING:
    from phylomotif.inputs.source import Source
    from phylomotif.results.hits import Scan

_LISTED_MOTIFS = 30

motif_option = list_option(
    "--motif",
    "wanted",
    item=click.STRING,
    metavar="A,B,...",
    help="Use only the motifs with these identifiers or names.",
)


@click.command("scan", short_help="Find every site of fitted or database motifs.")
@click.argument("motifs", type=click.Path())
@output_file_option
@input_options(whole_maf=True)
@motif_option
@click.option(
    "--p-value", metavar="P", type=float, default=1e-4, show_default=True,
    help="Report sites up to this p-value.",
)  # fmt: skip
@click.option("--q-value", metavar="Q", type=float, default=1.0, help="And up to this q-value.")
@click.option(
    "--format", "file_format", type=click.Choice(["tsv", "bed", "fimo"], case_sensitive=False),
    help="fimo has the columns of FIMO's table.  [default: bed for a .bed file, otherwise tsv]",
)  # fmt: skip
@click.option(
    "--refit-flank", is_flag=True,
    help="Keep only the motifs of a model.json, and fit the rest to INPUT.",
)  # fmt: skip
@shared.model_option
@shared.gamma_option
@shared.tree_option
@shared.gamma_lengths_option
@shared.refit_tree_option
@shared.flank_order_option
@shared.forward_only_option
@shared.seed_option
@shared.threads_option
@shared.scheduler_option
@force_option
@shared.quiet_option
def command(
    motifs: str,
    source: "Source",
    output: str,
    wanted: tuple[str, ...] | None,
    p_value: float,
    q_value: float,
    file_format: str | None,
    refit_flank: bool,
    tree: Path | None,
    forward_only: bool,
    threads: int | None,
    scheduler: str | None,
    force: bool,
    quiet: bool,
    **fit: Any,
) -> None:
    """Find every site of MOTIFS in INPUT, in --peaks, or in a whole --maf.

    MOTIFS is the model.json of `discover`; a MEME, JASPAR, TRANSFAC, MotEvo or HOMER file; or the
    word jaspar, for all of JASPAR CORE. Each site gets a score, a p-value given the species that
    are present, a q-value, and an age: the clade that shares it.
    """
    from phylomotif.commands.scan import ScanOptions, scan_to_file
    from phylomotif.formats.newick import read_tree
    from phylomotif.model.settings import Settings

    given = read_tree(tree) if tree else None
    settings = Settings(tree=given, both_strands=not forward_only, **fit)
    options = ScanOptions(
        p_value, q_value, wanted or (), refit_flank, settings, shared.is_given("model")
    )
    with progress_bar(quiet) as progress:
        result = scan_to_file(
            motifs, source, output, options, file_format=file_format, other_inputs=[tree],
            threads=threads, scheduler=scheduler, force=force, progress=progress,
        )  # fmt: skip
    if not quiet:
        click.echo("\n".join([*result.notes, *_site_lines(result, p_value, q_value)]), err=True)


def _site_lines(result: "Scan", p_value: float, q_value: float) -> list[str]:
    total = sum(row.sites for row in result.motifs)
    threshold = f"p ≤ {p_value:g}" + (f" and q ≤ {q_value:g}" if q_value < 1 else "")
    lines = [f"Sites: {total:,} at {threshold}."]
    for row in result.motifs[:_LISTED_MOTIFS]:
        chance = f"; {row.windows * p_value:,.1f} expected by chance" * (q_value == 1)
        label = f"{row.motif} {row.name}".strip()
        lines.append(f"  {label}: {row.sites:,} in {row.windows:,} windows{chance}")
    if rest := result.motifs[_LISTED_MOTIFS:]:
        lines.append(f"  {len(rest):,} more motifs: {sum(row.sites for row in rest):,}")
    if bare := sum(not row.sites for row in result.motifs):
        lines.append(f"Motifs with no site: {bare:,}. A short motif may need a larger --p-value.")
    return lines
