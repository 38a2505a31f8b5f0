"""What to simulate. Whatever is not given follows the trees paper."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from phylomotif import limits
from phylomotif.alignment import Alignments
from phylomotif.arrays import Floats, normalised
from phylomotif.errors import PhylomotifError, listing
from phylomotif.model.parameters import Background, Model, Motif, gammas_of
from phylomotif.model.settings import HIGHEST_ORDER, Options, flag
from phylomotif.simulation import example
from phylomotif.simulation.models import background_of, random_chain, random_motif
from phylomotif.simulation.sampling import sample_alignments
from phylomotif.simulation.truth import Departures, TrueSite
from phylomotif.tree import Tree

_SPECIES, _GAMMA, _WIDTH, _LENGTH, _POSITIVES, _NEGATIVES = 5, 0.2, 15, 300, 750, 1_000
_PARTS_OF_A_MODEL = (
    "tree", "gamma_lengths", "reference", "leaves", "gamma", "motif", "width", "order",
    "flank_order", "gc", "flank_rates", "site_rate", "ages",
)  # fmt: skip
_SETTLES = {
    "example": ("from_model", *_PARTS_OF_A_MODEL),
    "from_model": _PARTS_OF_A_MODEL,
    "tree": ("leaves",),
    "motif": ("width", "order"),
    "beta": ("gamma", "gamma_lengths"),
    "gains": ("ages", "example", "from_model"),
    "gamma": ("gamma_lengths",),
}
_LONGEST_BRANCH = 2.0  # with no data to compare them with, longer ones are taken for years


class Simulation(NamedTuple):
    positives: Alignments
    negatives: Alignments
    model: Model  # the truth; with Beta branches, its γ is their mean
    sites: tuple[TrueSite, ...]


@dataclass(frozen=True)
class Recipe(Options):
    """The fields are the options of `phylomotif simulate`."""

    example: bool = False
    from_model: Model | None = None  # its first motif is planted
    reference: str | None = None
    leaves: int | None = None  # of the star that stands in for a tree
    gamma: float | None = None  # on every branch
    motif: Floats | None = None  # [position, base] or [position, context, base]
    order: int | None = None
    gc: float | None = None
    flank_rates: Sequence[float] | None = None  # equally likely
    site_rate: float | None = None
    ages: Sequence[float] | None = None  # weights, youngest first
    site_probability: float | None = None
    both_strands: bool | None = None
    kappa: float = 1.0
    beta: Sequence[float] | None = None
    missing: float | None = None
    gains: float | None = None
    losses: float | None = None
    moved: float | None = None
    positives: int | None = None
    negatives: int | None = None
    length: int | None = None

    def __post_init__(self) -> None:
        for option, settled in _SETTLES.items():
            if self._has(option) and (idle := [name for name in settled if self._has(name)]):
                raise PhylomotifError(
                    f"{flag(option)} settles {listing(map(flag, idle))}", "Give one or the other."
                )
        self._check_has_tree("gamma_lengths", "reference")
        if self.moved and not self.losses:
            raise PhylomotifError("--moved is a share of the losses", "Add --losses.")
        super().__post_init__()
        self._check_range(0, HIGHEST_ORDER, "order")
        self._check_range(0, 1, "gamma", "site_probability", "gains", "moved")
        self._check_range(0.01, 0.99, "gc")
        self._check_range(0, 0.99, "missing")
        self._check_range(0.001, 1_000, "kappa")
        self._check_range(0, 1_000, "flank_rates", "site_rate", "ages", "losses")
        self._check_range(0.001, 1_000_000, "beta")
        self._check_range(1, limits.SPECIES.most, "leaves")
        self._check_range(1, limits.REGIONS.most, "positives")
        self._check_range(0, limits.REGIONS.most, "negatives")
        self._check_range(1, limits.SIMULATED_LENGTH.most, "length")
        limits.RATE_CATEGORIES.check(len(self.flank_rates or ()))
        if self.beta is not None and len(self.beta) != 2:
            raise PhylomotifError("--beta takes two numbers", "The trees paper has 3,7.")


def simulate(recipe: Recipe) -> Simulation:
    generators = np.random.default_rng(recipe.seed).spawn(4)
    for_model, for_positives, for_negatives, for_genome = generators
    model = _model(recipe, for_model)
    positives = recipe.positives or (example.REGIONS if recipe.example else _POSITIVES)
    negatives = example.REGIONS if recipe.example else _NEGATIVES
    negatives = negatives if recipe.negatives is None else recipe.negatives
    length = recipe.length or (example.LENGTH if recipe.example else _LENGTH)
    missing = example.MISSING_SHARE * recipe.example if recipe.missing is None else recipe.missing
    limits.ALIGNED_BASES.check((positives + negatives) * length * len(model.background.species))
    turnover = recipe.gains or 0, recipe.losses or 0, recipe.moved or 0
    departures = Departures(recipe.kappa, recipe.beta, missing, *turnover)
    sample = partial(
        sample_alignments, model.background, both_strands=model.both_strands, departures=departures
    )
    prefix = "peak" if recipe.example else "positive"
    with_sites = sample(model.motifs[0], positives, length, for_positives, prefix=prefix)
    without = sample(None, negatives, length, for_negatives, prefix="negative")
    sets = with_sites.alignments, without.alignments
    if recipe.example:
        sets = example.on_genome(*sets, for_genome)
    return Simulation(*sets, model, with_sites.sites)


def _model(recipe: Recipe, random: np.random.Generator) -> Model:
    model = example.example_model() if recipe.example else recipe.from_model
    if model is None:
        for_background, for_motif = random.spawn(2)
        background = _background(recipe, for_background)
        motifs = (_motif(recipe, background, for_motif),)
        model = Model(
            "turnover" if background.has_ages else "tree", background, motifs, both_strands=False
        )
    background, motif = model.background, model.motifs[0]
    if recipe.beta is not None:
        mean = np.full(len(background.gammas) - 1, recipe.beta[0] / sum(recipe.beta))
        background = replace(background, gammas=np.append(mean, 0.0))
    if recipe.site_probability is not None:
        motif = replace(motif, site_probability=recipe.site_probability)
    both_strands = model.both_strands if recipe.both_strands is None else recipe.both_strands
    return Model(model.name, background, (motif,), both_strands)


def _background(recipe: Recipe, random: np.random.Generator) -> Background:
    gc = recipe.gc or 0.5
    composition = np.array([1 - gc, gc, gc, 1 - gc]) / 2
    tree = recipe.tree or Tree.star([f"species{n + 1}" for n in range(recipe.leaves or _SPECIES)])
    if recipe.tree is None or recipe.gamma is not None or recipe.beta is not None:
        gammas = np.full(len(tree), _GAMMA if recipe.gamma is None else recipe.gamma)
    elif np.isnan(tree.lengths).any():
        raise PhylomotifError(
            "the tree has branches without a length", "Give their lengths, or --gamma, or --beta."
        )
    elif tree.lengths.max() > _LONGEST_BRANCH:
        raise PhylomotifError(
            f"the tree has a branch of {tree.lengths.max():g} substitutions per site, which would "
            "leave hardly any likeness; are its lengths years?",
            "Give lengths in substitutions per site, as `tree` fits them, or use --gamma.",
        )
    else:
        gammas = tree.lengths if recipe.gamma_lengths else gammas_of(tree.lengths, composition)
    if recipe.reference is not None and recipe.reference not in tree.species:
        raise PhylomotifError(
            f"the tree has no leaf {recipe.reference} (it has {listing(tree.species)})",
            "Give one of them as --reference.",
        )
    return background_of(
        tree,
        gammas,
        random_chain(recipe.flank_order or 0, composition, random),
        reference=recipe.reference,
        composition=composition,
        rates=recipe.flank_rates or (1.0,),
        has_ages=recipe.ages is not None or bool(recipe.gains or recipe.losses),
    )


def _motif(recipe: Recipe, background: Background, random: np.random.Generator) -> Motif:
    if recipe.motif is None:
        motif = random_motif(recipe.width or _WIDTH, recipe.order or 0, random)
    else:
        motif = Motif.from_matrix(normalised(np.maximum(recipe.motif, 1e-9)))
    at_the_root = np.eye(len(background.age_nodes))[-1]
    ages = np.array(at_the_root if recipe.ages is None else recipe.ages, float)
    if len(ages) != len(background.age_nodes) or not ages.any():
        sizes = listing((str(len(clade)) for clade in background.age_clades), 30)
        raise PhylomotifError(
            f"--ages needs {len(background.age_nodes)} weights, not all 0, on this tree",
            f"Give one for each clade about the reference; they hold {sizes} species.",
        )
    rates = np.full(motif.width, 1.0 if recipe.site_rate is None else recipe.site_rate)
    return replace(
        motif, name="planted", rates=rates, age_weights=normalised(ages), site_probability=1.0
    )
