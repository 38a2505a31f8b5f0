"""`phylomotif simulate`."""

from pathlib import Path
from typing import Any

import click

import phylomotif as pm
from phylomotif.cli import options as shared
from phylomotif.cli.messages import say, where


@shared.subcommand(
    "simulate", "Simulate alignments with known sites.", shared.TO_FOLDER, progress=False
)
@click.option(
    "--example",
    is_flag=True,
    help="The tutorial's small example, also as peaks, genes, genomes and a MAF.",
)
@click.option(
    "--from-model",
    type=shared.FILE_OR_FOLDER,
    help="A result of discover, or its model.json: its tree, backgrounds and first motif.",
)
@click.option("--positives", type=int, help="Regions that may hold a site.  [default: 750]")
@click.option("--negatives", type=int, help="Regions without one.  [default: 1000]")
@click.option("--length", type=int, help="Bases in each region.  [default: 300]")
@click.option("--tree", type=shared.FILE, help="Newick or phast .mod tree.  [default: a star]")
@shared.gamma_lengths_option
@click.option("--reference", metavar="NAME", help="A leaf of --tree.  [default: the first]")
@click.option("--leaves", type=int, help="Species in the star.  [default: 5]")
@click.option("--gamma", type=float, help="γ on every branch.  [default: 0.2 on the star]")
@shared.list_option(
    "--beta", item=click.FLOAT, metavar="A,B", help="Draw each γ in each region from Beta(A, B)."
)
@click.option(
    "--kappa",
    type=float,
    help="Evolve by HKY, with this transition/transversion rate ratio.  [default: 1, which is F81]",
)
@click.option(
    "--motif",
    type=click.Path(path_type=Path),
    help="A motif file, as scan takes.  [default: a random motif]",
)
@click.option("--motif-name", metavar="NAME", help="Which motif of --motif or --from-model.")
@click.option("--width", type=int, help="Of the random motif.  [default: 15]")
@click.option("--order", type=int, help="Markov order of the random motif.  [default: 0]")
@click.option("--flank-order", type=int, help="Markov order of random backgrounds.  [default: 0]")
@click.option("--gc", type=float, help="The share of G and C in backgrounds.  [default: 0.5]")
@shared.list_option(
    "--flank-rates",
    item=click.FLOAT,
    metavar="R,...",
    help="Each background column evolves at one of these.",
)
@click.option("--site-rate", type=float, help="The rate at which sites evolve.  [default: 1]")
@shared.list_option(
    "--ages",
    item=click.FLOAT,
    metavar="W,...",
    help="Site turnover: a weight for each clade from the reference alone up to the whole tree.",
)
@click.option(
    "--gains",
    type=float,
    metavar="SHARE",
    help="The share of sites that substitutions made on a branch of the tree.  [default: 0]",
)
@click.option(
    "--losses",
    type=float,
    metavar="RATE",
    help="How often a site is lost on a branch of one substitution a base.  [default: 0]",
)
@click.option(
    "--moved",
    type=float,
    metavar="SHARE",
    help="The share of losses that leave the site elsewhere in the region.  [default: 0]",
)
@click.option(
    "--site-probability", type=float, help="The share of positives with a site.  [default: 1]"
)
@click.option(
    "--both-strands/--forward-only", default=None, help="Where sites lie.  [default: forward]"
)
@click.option("--missing", type=float, help="The share of gaps in other species.  [default: 0]")
@shared.seed_option
def command(**options: Any) -> None:
    """Simulate alignments with and without sites, and write the truth beside them.

    The defaults are the trees paper's recipe (Nettling et al. 2017). --example and --from-model
    bring their own.
    """
    positives, negatives, model, sites = pm.simulate(**options)
    say(
        f"Planted {model.motifs[0].consensus} in {len(sites):,} of {len(positives):,} positives, "
        f"beside {len(negatives):,} negatives, in {len(positives.species)} species.",
        where(options),
    )
