"""`phylomotif discover`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from phylomotif.cli import model_options as shared
from phylomotif.cli.input_options import control_option, input_options
from phylomotif.cli.output_options import (
    command_line,
    force_option,
    no_report_option,
    output_folder_option,
)
from phylomotif.cli.progress import progress_bar

if TYPE_CHECKING:
    from phylomotif.inputs.source import Source
    from phylomotif.results.discovery import Discovery


@click.command("discover", short_help="Find motifs. This is the main job.")
@output_folder_option
@input_options()
@control_option
@shared.tree_option
@click.option("--known", metavar="FILE", help="Name motifs after those in a file, or in `jaspar`.")
@click.option("--motifs", type=int, help="How many to report.  [default: 3]")
@click.option("--width", type=int, help="Positions in a motif.  [default: 6 to 30, by the data]")
@click.option("--order", type=int, help="Markov order of a motif, 0 to 3.  [default: by the data]")
@click.option("--start", metavar="FILE", help="Refine the motifs in this file; seek no others.")
@click.option("--restarts", type=int, help="Start from so many random motifs, not from words.")
@click.option("--anywhere", is_flag=True, help="Do not learn whether sites gather at the summit.")
@shared.model_option
@shared.gamma_option
@shared.gamma_lengths_option
@shared.refit_tree_option
@shared.flank_order_option
@shared.forward_only_option
@shared.seed_option
@shared.threads_option
@no_report_option
@force_option
@shared.quiet_option
def command(
    source: "Source",
    output: Path,
    control: str | Path | None,
    tree: Path | None,
    known: str | None,
    motifs: int | None,
    start: str | None,
    anywhere: bool,
    forward_only: bool,
    threads: int | None,
    report: bool,
    force: bool,
    quiet: bool,
    **fit: Any,
) -> None:
    """Find the motifs in INPUT, a file or folder of alignments, or in --peaks cut from a --maf.

    No option is needed: with no --tree one is fitted, and with one species this is an ordinary
    motif finder.
    """
    from phylomotif.commands.discover import discover_to_folder, motif_count
    from phylomotif.formats.newick import read_tree
    from phylomotif.model.settings import Settings

    given = read_tree(tree) if tree else None
    fit["motifs"] = motif_count(motifs, start)
    settings = Settings(tree=given, both_strands=not forward_only, centring=not anywhere, **fit)
    with progress_bar(quiet) as progress:
        result = discover_to_folder(
            source, output, settings, tree_file=tree, control=control, start=start, known=known,
            threads=threads, force=force, report=report, command_line=command_line(),
            progress=progress,
        )  # fmt: skip
    if not quiet:
        where = f"Open {output / 'report.html'}" if report else f"The results are in {output}"
        wanted = 0 if start else settings.motifs
        lines = [*_input_lines(result, bool(tree)), *_motif_lines(result, wanted), where]
        click.echo("\n".join(lines), err=True)


def _input_lines(result: "Discovery", has_tree: bool) -> list[str]:
    from phylomotif.inputs.summary import summary_lines

    reason = f"the {result.model.name} model does not read them"
    lines = summary_lines(result.alignments.keep_species(result.model.background.species, reason))
    if has_tree and result.model.name in ("independent", "reference"):
        lines.append(
            f"The {result.model.name} model has no tree; the given one only named species."
        )
    if result.control is not None:
        control = result.control.keep_species(result.model.background.species, reason)
        lines += summary_lines(control, "Control regions")
    return [*lines, *result.notes]


def _motif_lines(result: "Discovery", wanted: int) -> list[str]:
    from phylomotif.discovery.evidence import SMALLEST_P_VALUE
    from phylomotif.results.discovery import SIGNIFICANCE_LEVEL

    lines, regions = [], len(result.alignments)
    if result.fitted_regions < regions:
        sample = f"{result.fitted_regions:,} random regions"
        lines.append(f"Motifs were fitted to {sample}, and sites sought in all {regions:,}.")
    if all(row.p_value >= SIGNIFICANCE_LEVEL for row in result.motifs):
        lines.append("No motif is significant. These are the best guesses, and may be chance:")
    else:
        lines.append("Motifs:")
    widest = max(row.width for row in result.motifs)
    for row in result.motifs:
        p_value = f"p {'<' if row.p_value == SMALLEST_P_VALUE else '='} {row.p_value:.2g}"
        notes = [
            f"{row.sites:,} sites",
            p_value if row.p_value < SIGNIFICANCE_LEVEL else "not significant",
            row.flags.replace(",", ", "),
            row.known and f"like {row.known.split('; ')[0]}",
        ]
        lines.append(f"  {row.motif}  {row.consensus:{widest}}  {', '.join(filter(None, notes))}")
    if len(result.motifs) < wanted:
        lines.append("  There was no further motif that differs from these.")
    return lines
