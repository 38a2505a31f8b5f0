"""What a study compares, and how. A protocol fills in whatever the user leaves open."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import inf
from typing import Any, Literal, NamedTuple, Self

from phylomotif import limits
from phylomotif.errors import PhylomotifError
from phylomotif.fitting.restarts import DEFAULT_WIDTH
from phylomotif.model.settings import MODEL_NAMES, ModelName, Options, Settings
from phylomotif.tree import Tree

Protocol = Literal["trees", "dependencies"]
TreeKind = Literal["given", "refitted", "fitted", "star"]
NegativeKind = Literal["shuffled", "control", "others"]

_ON_A_TREE = ("turnover", "tree")
_GAMMA_GRID = tuple(step / 20 for step in range(1, 21))
_PAPERS_TREES: tuple[TreeKind, ...] = ("given", "refitted", "star")
_USUAL: dict[str, Any] = {"models": MODEL_NAMES, "repeats": 10, "train": 0.7, "test": 1_000}
_RECIPES: dict[Protocol | None, dict[str, Any]] = {
    None: _USUAL,
    "trees": {
        "models": ("tree",), "orders": (0,), "width": 20, "restarts": 20, "repeats": 100,
        "train": 200,
    },
    "dependencies": {
        **_USUAL, "models": ("independent", "reference"), "orders": (0, 1, 2), "width": 20,
        "restarts": 100, "repeats": 25,
    },
}  # fmt: skip
_MOST_TO_TRAIN = 1_000  # unless the user gives a size


class Setting(NamedTuple):
    """One of the things compared."""

    model: ModelName
    gamma: float | None
    order: int | None
    tree: TreeKind | None
    species: tuple[str, ...] | None  # beside the reference; None is all


@dataclass(frozen=True)
class Study(Options):
    """The fields are the options of `phylomotif evaluate`. None is left to the protocol."""

    protocol: Protocol | None = None
    models: Sequence[ModelName] | None = None
    gammas: Sequence[float] | None = None
    orders: Sequence[int] | None = None
    trees: Sequence[TreeKind] | None = None
    subsets: Sequence[Sequence[str]] = ()  # of species, each compared with all
    restarts: int | None = None
    both_strands: bool = True
    negatives: NegativeKind | None = None
    complete: bool = False  # use only regions that have every species
    repeats: int | None = None
    train: int | float | None = None  # an int counts the regions of a class; a float is their share
    most_to_train: int | None = None
    test: int | None = None  # at most so many of a class

    def resolved(self) -> Self:
        """The study with the protocol's choices filled in, and checked."""
        self._check_choice("protocol", Protocol, *filter(None, [self.protocol]))
        self._check_choice("kind of negatives", NegativeKind, *filter(None, [self.negatives]))
        self._check_choice("kind of tree", TreeKind, *self.trees or ())
        recipe = dict(_RECIPES[self.protocol])
        if self.gammas:
            recipe["models"] = ("tree",)
        if self.restarts is not None:  # random starts choose neither
            recipe = {"orders": (0,), "width": DEFAULT_WIDTH, **recipe}
        if self.train is None:
            recipe["most_to_train"] = _MOST_TO_TRAIN
        study = replace(self, **{k: v for k, v in recipe.items() if getattr(self, k) is None})
        is_open = not self.gammas and not self.trees
        if self.protocol == "trees" and "tree" in (study.models or ()) and is_open:
            study = replace(study, gammas=_GAMMA_GRID, trees=_PAPERS_TREES if self.tree else None)
        study._check_combination()
        study._check_numbers()
        for setting in study.settings():
            study.fit_settings(setting, ("any",), study.seed)
        return study

    def settings(self) -> tuple[Setting, ...]:
        orders: Sequence[int | None] = self.orders or (None,)
        return tuple(
            dict.fromkeys(
                Setting(model, gamma, order, kind, species)
                for model in self.models or ()
                for gamma, kind in self._trees_of(model)
                for species, order in product(self._species_of(model), orders)
            )
        )

    def labels(self) -> tuple[str, ...]:
        """For each setting, its model and whatever else tells it from the others."""
        settings = self.settings()
        kinds = {s.tree for s in settings if s.tree and s.gamma is None}
        names = []
        for model, gamma, order, kind, species in settings:
            words: list[str] = [model]
            if gamma is not None:
                words.append(f"γ={gamma:.12g}")
            elif kind and (len(kinds) > 1 or (model == "tree" and self.gammas)):
                words.append(f"({kind})")
            if len(set(self.orders or ())) > 1:
                words.append(f"order={order}")
            if species is not None:
                words.append(f"species={','.join(species)}")
            names.append(" ".join(words))
        return tuple(names)

    def fit_settings(self, setting: Setting, species: Sequence[str], seed: int) -> Settings:
        tree = self.tree if setting.tree in ("given", "refitted") else None
        if setting.tree == "star" and setting.gamma is None:
            tree = Tree.star(species)
        as_published = self.protocol is not None
        flank_order = self.flank_order
        if flank_order is None and as_published:
            flank_order = setting.order
        return Settings(
            model=setting.model,
            tree=tree,
            gamma_lengths=self.gamma_lengths and setting.tree in ("given", "refitted"),
            refit_tree=setting.tree == "refitted",
            gamma=setting.gamma,
            order=setting.order,
            flank_order=flank_order,
            width=self.width,
            motif_count=1,
            restarts=self.restarts,
            both_strands=self.both_strands,
            centring=not as_published,
            shrinkage=not as_published,
            seed=seed,
        )

    @property
    def uses_given_tree(self) -> bool:
        return any(setting.tree in ("given", "refitted") for setting in self.settings())

    def _trees_of(self, model: ModelName) -> Iterator[tuple[float | None, TreeKind | None]]:
        if model not in _ON_A_TREE:
            yield None, None
            return
        gammas = self.gammas if model == "tree" and self.gammas else ()
        yield from ((gamma, "star") for gamma in gammas)
        if self.trees:
            yield from ((None, kind) for kind in self.trees)
        elif self.tree is not None or not gammas:
            yield None, "fitted" if self.tree is None else "given"

    def _species_of(self, model: ModelName) -> list[tuple[str, ...] | None]:
        return [None] if model == "reference" else [None, *map(tuple, self.subsets)]

    def _check_combination(self) -> None:
        models, kinds = set(self.models or ()), set(self.trees or ())
        needs_tree = kinds & {"given", "refitted"}
        for is_wrong, problem, remedy in (
            (not models, "there is no model to evaluate", "Give --model."),
            (self.gammas and "tree" not in models, "--gamma applies only to the tree model",
             "Add tree to --model."),
            (kinds and models.isdisjoint(_ON_A_TREE), "--trees needs a model with a tree",
             "Add turnover or tree to --model."),
            (needs_tree and self.tree is None, "a given or refitted tree needs a file",
             "Add --tree."),
            (kinds and not needs_tree and self.tree is not None, "--tree would be ignored",
             "Add given or refitted to --trees."),
            (self.gamma_lengths and not self.uses_given_tree, "--gamma-lengths would be ignored",
             "It needs --tree, and turnover or tree in --model."),
            (self.subsets and models == {"reference"}, "--subset would be ignored",
             "Add a model that reads other species to --model."),
        ):  # fmt: skip
            if is_wrong:
                raise PhylomotifError(problem, remedy)

    def _check_numbers(self) -> None:
        train = self.train
        if train is not None and not (0 < train < 1 if isinstance(train, float) else train >= 1):
            remedy = "Give a number of regions, such as 200, or a share below 100%."
            raise PhylomotifError(f"--train cannot be {train}", remedy)
        self._check_range(1, inf, "repeats", "test")
        limits.REPEATS.check(self.repeats or 0)
        limits.SETTINGS.check(len(self.settings()))
