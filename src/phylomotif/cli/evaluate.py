"""`phylomotif evaluate`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from phylomotif.cli import model_options as shared
from phylomotif.cli.input_options import amount, control_option, input_options
from phylomotif.cli.lists import list_option
from phylomotif.cli.output_options import (
    command_line,
    force_option,
    no_report_option,
    output_folder_option,
)
from phylomotif.cli.progress import progress_bar

if TYPE_CHECKING:
    from phylomotif.evaluation.splits import Classes
    from phylomotif.evaluation.study import Study
    from phylomotif.inputs.source import Source
    from phylomotif.results.evaluation import Evaluation


def _choice(*names: str) -> Any:
    return click.Choice(names, case_sensitive=False)


def _subsets(_: click.Context, __: click.Parameter, texts: Sequence[str]) -> object:
    subsets = tuple(tuple(filter(None, map(str.strip, text.split(",")))) for text in texts)
    if not all(subsets):
        raise click.BadParameter("no name is given.")
    return subsets


@click.command("evaluate", short_help="Compare models by repeated train/test splits.")
@output_folder_option
@input_options(several=True)
@click.option(
    "--protocol", type=_choice("trees", "dependencies"),
    help="A paper's whole recipe, preparation included. Other options override it.",
)  # fmt: skip
@list_option(
    "--model", "models", item=_choice("turnover", "tree", "independent", "reference"),
    metavar="NAME,...", help="Of turnover, tree, independent and reference.  [default: all]",
)  # fmt: skip
@list_option(
    "--gamma", "gammas", item=click.FLOAT, metavar="G,...",
    help="Try the tree model on a star with each γ.",
)  # fmt: skip
@list_option(
    "--order", "orders", item=click.INT, metavar="C,...",
    help="Markov orders of the motif, 0 to 3.  [default: chosen in each fit]",
)  # fmt: skip
@list_option(
    "--trees", item=_choice("given", "refitted", "fitted", "star"), metavar="KIND,...",
    help="Of given (--tree), refitted (its shape only), fitted, and star (with fitted lengths).  "
    "[default: given, or else fitted]",
)  # fmt: skip
@click.option(
    "--subset", "subsets", metavar="A,B,...", multiple=True, callback=_subsets,
    help="Also try the reference with only these species. Repeat it for more subsets.",
)  # fmt: skip
@shared.tree_option
@shared.gamma_lengths_option
@shared.flank_order_option
@click.option("--width", type=int, help="Of the motif.  [default: chosen in each fit]")
@click.option(
    "--restarts",
    type=int,
    help="Fit as the papers do, from so many random starts; by default at order 0 and width 20.",
)
@shared.forward_only_option
@control_option
@click.option(
    "--negatives", type=_choice("shuffled", "control", "others"),
    help="The positives with their columns shuffled, --control, or the other data sets.  "
    "[default: control if given, or else shuffled]",
)  # fmt: skip
@click.option("--complete", is_flag=True, help="Use only regions that have every species.")
@click.option("--repeats", type=int, help="How many splits.  [default: 10]")
@click.option(
    "--train", metavar="N|P%", callback=amount,
    help="Regions of each class to train on.  [default: 70%, at most 1000]",
)  # fmt: skip
@click.option(
    "--test", type=int, metavar="N", help="Test on at most N of each class.  [default: 1000]"
)
@shared.seed_option
@shared.threads_option
@shared.scheduler_option
@no_report_option
@force_option
@shared.quiet_option
def command(
    sources: Sequence["Source"],
    output: Path,
    tree: Path | None,
    control: str | Path | None,
    forward_only: bool,
    threads: int | None,
    scheduler: str | None,
    report: bool,
    force: bool,
    quiet: bool,
    **options: Any,
) -> None:
    """Do other species help? Do dependencies? Compare models on each INPUT.

    Every setting is fitted to the same training regions, and must then tell the held-out regions
    from negatives. If a run is cut short, the same command takes it up where it stopped.
    """
    from phylomotif.cluster import open_workers
    from phylomotif.commands.evaluate import evaluate_to_folder
    from phylomotif.evaluation.study import Study

    with progress_bar(quiet) as progress, open_workers(threads, scheduler, progress) as workers:
        evaluation = evaluate_to_folder(
            sources,
            Study(both_strands=not forward_only, **options),
            output,
            tree=tree,
            control=control,
            force=force,
            report=report,
            command_line=command_line(),
            workers=workers,
            progress=progress,
            announce=None if quiet else _announce,
        )
    if not quiet:
        result = output / ("report.html" if report else "summary.tsv")
        click.echo("\n".join([*_closing_lines(evaluation), f"See {result}"]), err=True)


def _announce(datasets: Sequence["Classes"], study: "Study", saved: int) -> None:
    from tqdm import tqdm

    from phylomotif.inputs.summary import summary_lines

    lines = []
    for classes in datasets:
        about = summary_lines(classes.positives, classes.name)
        if classes.negatives is not None:
            about += summary_lines(classes.negatives, "Negatives")[:1]
        lines += about if len(datasets) <= 3 else about[:1]
    if study.negatives == "shuffled":
        lines.append("Negatives are the same regions with their columns shuffled.")
    if study.tree is not None and not study.uses_given_tree:
        lines.append("None of these models has a tree, so --tree only names the species.")
    settings, repeats = len(study.settings()), study.repeats or 0
    lines.append(
        f"{len(datasets) * settings * repeats:,} fits (data sets × settings × repeats: "
        f"{len(datasets)} × {settings} × {repeats})."
        + (f" Resuming after the {saved:,} that are saved." if saved else "")
    )
    with tqdm.external_write_mode():
        click.echo("\n".join(lines), err=True)


def _closing_lines(evaluation: "Evaluation") -> list[str]:
    def estimate(mean: float, error: float | None) -> str:
        return f"{mean:.3f}" + ("" if error is None else f" ± {error:.3f}")

    count = len(evaluation.datasets)
    first = "Setting" if count == 1 else f"Mean of {count} data sets"
    table = [(first, "Log likelihood", "AUROC", "Motif alone", "Motif" * (count == 1))]
    table += [
        (
            row.setting,
            f"{row.log_likelihood:,.0f}",
            estimate(row.auroc, row.auroc_se),
            estimate(row.motif_auroc, row.motif_auroc_se),
            row.consensus,
        )
        for row in evaluation.overall
    ]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ["", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in table), ""]
    noted = [row for row in evaluation.datasets if row.note]
    if len({row.note for row in evaluation.datasets}) == 1:
        return lines + [f"Note: {row.note}" for row in noted[:1]]
    lines += [f"Note on {row.dataset}: {row.note}" for row in noted[:3]]
    if len(noted) > 3:
        lines.append(f"datasets.tsv has such notes on {len(noted) - 3} more data sets.")
    return lines
