"""`phylomotif evaluate`."""

from collections.abc import Sequence
from typing import Any

import click

import phylomotif as pm
from phylomotif.cli import options as shared
from phylomotif.cli.input_options import amount, control_option, input_options
from phylomotif.cli.messages import say, where


def _subsets(_: click.Context, __: click.Parameter, texts: Sequence[str]) -> object:
    subsets = tuple(tuple(filter(None, map(str.strip, text.split(",")))) for text in texts)
    if not all(subsets):
        raise click.BadParameter("no name is given.")
    return subsets


@shared.subcommand("evaluate", "Compare models by repeated train/test splits.", shared.TO_FOLDER)
@input_options(several=True)
@click.option(
    "--protocol", type=shared.choice("trees", "dependencies"),
    help="A paper's whole recipe, preparation included. Other options override it.",
)  # fmt: skip
@shared.list_option(
    "--model", "models", item=shared.MODELS,
    metavar="NAME,...", help="Of turnover, tree, independent and reference.  [default: all]",
)  # fmt: skip
@shared.list_option(
    "--gamma", "gammas", item=click.FLOAT, metavar="G,...",
    help="Try the tree model on a star with each γ.",
)  # fmt: skip
@shared.list_option(
    "--order", "orders", item=click.INT, metavar="C,...",
    help="Markov orders of the motif, 0 to 3.  [default: chosen in each fit]",
)  # fmt: skip
@shared.list_option(
    "--trees", item=shared.choice("given", "refitted", "fitted", "star"), metavar="KIND,...",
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
    "--negatives", type=shared.choice("shuffled", "control", "others"),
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
@shared.running_options
@shared.no_report_option
def command(sources: Sequence["pm.Source"], **options: Any) -> None:
    """Do other species help? Do dependencies? Compare models on each INPUT.

    Every setting is fitted to the same training regions, and must then tell the held-out regions
    from negatives. If a run is cut short, the same command takes it up where it stopped.
    """
    say(*_closing_lines(pm.evaluate(*sources, **options)), where(options))


def _closing_lines(evaluation: "pm.EvaluationResult") -> list[str]:
    from phylomotif.results.verdict import judge_of, species_verdict

    def estimate(row: object, measure: str) -> str:
        mean, error = getattr(row, measure), getattr(row, f"{measure}_se")
        return f"{mean:.3f}" + ("" if error is None else f" ± {error:.3f}")

    count = len(evaluation.datasets)
    first = "Setting" if count == 1 else f"Mean of {count} data sets"
    judge = judge_of(evaluation)
    other, title = ("", "Papers' classifier") if judge else ("motif_", "Motif alone")
    table = [(first, "AUROC", title, "Log likelihood", "Motif" * (count == 1))]
    table += [
        (
            row.setting,
            estimate(row, f"{judge}auroc"),
            estimate(row, f"{other}auroc"),
            f"{row.log_likelihood:,.0f}",
            row.consensus,
        )
        for row in evaluation.overall
    ]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    verdict = "{}. {}".format(*species_verdict(evaluation))
    lines = [
        "",
        verdict,
        "",
        *("  ".join(map(str.ljust, row, widths)).rstrip() for row in table),
        "",
    ]
    noted = [row for row in evaluation.datasets if row.note]
    if len({row.note for row in evaluation.datasets}) == 1:
        return lines + [f"Note: {row.note}" for row in noted[:1]]
    lines += [f"Note on {row.dataset}: {row.note}" for row in noted[:3]]
    if len(noted) > 3:
        lines.append(f"datasets.tsv has such notes on {len(noted) - 3} more data sets.")
    return lines
