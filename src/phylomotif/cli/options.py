"""What makes a subcommand, and the options that mean the same in several."""

from collections import Counter
from collections.abc import Callable
from functools import partial, reduce, wraps
from pathlib import Path
from typing import Any

import click

from phylomotif.cli.messages import quiet_option, run_with_progress

Decorator = Callable[[Any], Any]

# Paths to read; `-` is standard input.
FILE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
FILE_OR_FOLDER = click.Path(exists=True, allow_dash=True, path_type=Path)


class _Subcommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """click would keep only the last value of a repeated option."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            is_single = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
            if is_single and count > 1:
                problem = f"{option.opts[-1]} takes one value, and is given {count} times."
                raise click.UsageError(problem, ctx)
        return super().parse_args(ctx, args)


def subcommand(
    name: str, summary: str, output: Decorator | None, *, progress: bool = True
) -> Callable[[Callable[..., None]], click.Command]:
    """Adds -o, --force and --quiet. An option that is not given keeps its keyword's default."""

    def decorate(function: Callable[..., None]) -> click.Command:
        @wraps(function)
        def run(**options: Any) -> None:
            given = {key: value for key, value in options.items() if value is not None}
            return run_with_progress(function, **given) if progress else function(**given)

        command = click.command(name, _Subcommand, short_help=summary)
        return quiet_option(command(run) if output is None else _force_option(command(output(run))))

    return decorate


def together(*options: Decorator) -> Decorator:
    """Several options as one decorator."""
    return lambda function: reduce(lambda inner, option: option(inner), options[::-1], function)


def choice(*names: str) -> Any:
    return click.Choice(names, case_sensitive=False)


def list_option(*names: str, item: Any, **attributes: Any) -> Decorator:
    """An option whose value is a tuple of the click type `item`, or None if it is not given."""

    def split(context: click.Context, option: click.Parameter, texts: list[str]) -> object:
        words = [word.strip() for text in texts for word in text.split(",") if word.strip()]
        if texts and not words:
            raise click.BadParameter("no value is given.")
        return tuple(item.convert(word, option, context) for word in words) or None

    return click.option(*names, multiple=True, callback=split, **attributes)


MODELS = choice("turnover", "tree", "independent", "reference")
output_option = partial(click.option, "-o", "--output", required=True, type=click.Path())
TO_FILE = output_option(metavar="FILE", help="The file to write; - is standard output.")
TO_FOLDER = output_option(metavar="DIR", help="The folder for the results.")
_force_option = click.option("--force", is_flag=True, help="Overwrite an earlier result.")
no_report_option = click.option(
    "--no-report",
    "report",
    flag_value=False,
    default=True,
    help="Draw no page or figures. `phylomotif report DIR` can add them later.",
)
motif_option = list_option(
    "--motif",
    "wanted",
    item=click.STRING,
    metavar="A,B,...",
    help="Use only the motifs with these identifiers or names.",
)
model_option = click.option(
    "--model",
    type=MODELS,
    help="turnover lets sites be of any age; tree takes all as ancestral; independent takes the "
    "species as unrelated; reference uses that species alone.  [default: turnover]",
)
gamma_option = click.option(
    "--gamma", metavar="G", type=float, help="With --model tree: a star with γ = G on every branch."
)
tree_option = click.option(
    "--tree",
    type=FILE,
    help="Newick or phast .mod tree. Missing lengths are fitted.  [default: fitted to the data]",
)
gamma_lengths_option = click.option(
    "--gamma-lengths",
    is_flag=True,
    help="The tree's branches hold substitution probabilities (γ), as PhyFoo's do.",
)
refit_tree_option = click.option(
    "--refit-tree", is_flag=True, help="Keep the tree's shape, and fit all its lengths."
)
flank_order_option = click.option(
    "--flank-order", type=int, help="Markov order of the sequence around sites, 0 to 3."
)
forward_only_option = click.option(
    "--forward-only", "both_strands", flag_value=False, default=True,
    help="Look for sites on the forward strand only.",
)  # fmt: skip
seed_option = click.option("--seed", type=click.IntRange(min=0), help="Random seed.  [default: 1]")
threads_option = click.option(
    "--threads",
    type=click.IntRange(min=1),
    help="Results do not depend on it.  [default: the cores available]",
)
scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Run on the workers of this Dask scheduler, such as tcp://node1:8786.",
)
taxon_option = click.option(
    "--taxon",
    metavar="NAME",
    help="Of JASPAR's motifs use those of vertebrates, insects, nematodes, fungi, plants, "
    "urochordates, or all.  [default: the input's]",
)

background_options = together(
    tree_option, gamma_lengths_option, refit_tree_option, model_option, gamma_option
)
running_options = together(seed_option, threads_option, scheduler_option)
