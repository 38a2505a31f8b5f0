"""Options that mean the same in every command that fits a model."""

import click

from phylomotif.cli.paths import FILE

model_option = click.option(
    "--model",
    type=click.Choice(["turnover", "tree", "independent", "reference"], case_sensitive=False),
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
