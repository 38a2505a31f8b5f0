"""Whether a given tree's lengths are substitutions per site, to judge by the alignments.

Those of a dated tree are not. Its proportions are of little use either, since lineages evolve at
different rates, so a tree that does not fit keeps only its shape.
"""

from dataclasses import replace

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Floats
from phylomotif.fitting.sampling import sample
from phylomotif.fitting.topology import mismatches
from phylomotif.model.parameters import gammas_of, lengths_of
from phylomotif.model.settings import Settings
from phylomotif.tree import Tree

# Regulatory regions evolve more slowly than the neutral sites that trees are built on.
_TOO_LONG, _TOO_SHORT = 3.0, 2.0  # by these factors
_STANDARD_ERRORS = 2.0
_SAMPLE_BASES = 2_000_000


def with_checked_tree(alignments: Alignments, settings: Settings) -> tuple[Settings, list[str]]:
    """Settings that refit the tree if it does not fit, and what to tell the user about that.

    Lengths that were declared to be γ are kept even then: studies give wrong ones on purpose.
    """
    if settings.tree is None or settings.refit_tree or settings.model not in ("turnover", "tree"):
        return settings, []
    data, _ = sample(
        alignments, max(_SAMPLE_BASES // len(alignments.species), 5_000), settings.seed
    )
    tree = settings.tree
    if settings.gamma_lengths:
        tree = tree.with_lengths(lengths_of(np.minimum(tree.lengths, 1 - 1e-9), data.composition))
    if not (misfit := _misfit(tree.pruned(data.species), data)):
        return settings, []
    if settings.gamma_lengths:
        return settings, [f"The tree does not fit the data: {misfit}. It was used as given."]
    return replace(settings, refit_tree=True), [
        f"The tree's lengths are not substitutions per site in this data (years, or another "
        f"scale?): {misfit}. Its shape was kept, and its lengths were fitted."
    ]


def _misfit(tree: Tree, data: Alignments) -> str:
    """How the tree disagrees with the data by more than chance and the tolerance; or ""."""
    different, compared = map(np.triu, mismatches(data), (1, 1))
    if not compared.any():
        return ""
    weights, composition = compared / compared.sum(), data.composition
    paths = _path_lengths(tree, data.species)

    def expected(scale: float) -> float:
        gammas = gammas_of(scale * paths, composition)
        return float((weights * gammas).sum() * (1 - composition @ composition))

    # Pairs of species share branches, so all together count as the best covered pair alone.
    seen, columns = different.sum() / compared.sum(), compared.max()
    margin = _STANDARD_ERRORS * np.sqrt((seen * (1 - seen) + 1 / columns) / columns)
    is_long = expected(1 / _TOO_LONG) > seen + margin
    is_short = expected(_TOO_SHORT) < seen - margin and not np.isnan(tree.lengths).any()
    if not (is_long or is_short):
        return ""
    return (
        f"by the tree, two species would differ in {100 * expected(1):.2g}% of their bases, and "
        f"they differ in {100 * seen:.2g}%"
    )


def _path_lengths(tree: Tree, species: tuple[str, ...]) -> Floats:
    """[species, species] along the tree. A branch without a length adds nothing."""
    below = np.array([np.isin(species, clade) for clade in tree.clades], float)
    one_way = (below.T * np.nan_to_num(tree.lengths)) @ (1 - below)
    paths: Floats = one_way + one_way.T
    return paths
