"""What the user asks for. Arguments are checked here, once, before any engine runs."""

from dataclasses import KW_ONLY, dataclass
from math import inf
from typing import Literal, get_args

import numpy as np

from phylomotif import limits
from phylomotif.errors import PhylomotifError, listing
from phylomotif.tree import Tree

ModelName = Literal["turnover", "tree", "independent", "reference"]
MODEL_NAMES: tuple[ModelName, ...] = get_args(ModelName)
DEFAULT_MODEL: ModelName = "turnover"
HIGHEST_ORDER = 3
NARROWEST, WIDEST = 6, 30
"""The widths among which the search chooses."""


def flag(field: str) -> str:
    """The option that sets a field."""
    return "--motifs" if field == "motif_count" else "--" + field.replace("_", "-")


@dataclass(frozen=True, kw_only=True)
class Options:
    """What a fit, a study and a simulation share. Each adds its own; None leaves a choice open."""

    tree: Tree | None = None
    gamma_lengths: bool = False  # the tree's branches hold γ, not substitutions per site
    flank_order: int | None = None
    width: int | None = None
    seed: int = 1

    def __post_init__(self) -> None:
        self._check_range(0, HIGHEST_ORDER, "flank_order")
        self._check_range(1, inf, "width")
        self._check_range(0, inf, "seed")
        limits.MOTIF_WIDTH.check(self.width or 0)
        if self.gamma_lengths and self.tree is not None and (self.tree.lengths > 1).any():
            raise PhylomotifError(
                "the tree has a branch longer than 1, which cannot be a probability",
                "Leave out --gamma-lengths if its lengths are substitutions per site.",
            )

    def _has(self, field: str) -> bool:
        return getattr(self, field) is not None and getattr(self, field) is not False

    def _check_range(self, least: float, most: float, *fields: str) -> None:
        remedy = f"Give {least:,} {'or more' if most == inf else f'to {most:,}'}."
        for field in filter(self._has, fields):
            for value in np.ravel(getattr(self, field)):
                if not least <= value <= most:
                    raise PhylomotifError(f"{flag(field)} is {value}", remedy)

    def _check_choice(self, noun: str, choices: object, *values: str) -> None:
        for value in values:
            if value not in get_args(choices):
                remedy = f"Choose from {listing(get_args(choices))}."
                raise PhylomotifError(f"there is no {noun} {value!r}", remedy)

    def _check_has_tree(self, *fields: str) -> None:
        if self.tree is None and (field := next(filter(self._has, fields), None)):
            raise PhylomotifError(f"{flag(field)} needs a tree", "Add --tree, or leave it out.")


@dataclass(frozen=True)
class Settings(Options):
    """The options of one fit."""

    model: ModelName = DEFAULT_MODEL
    _: KW_ONLY
    refit_tree: bool = False  # keep the tree's shape, and fit all its lengths
    gamma: float | None = None  # a star with this γ on every branch
    order: int | None = None
    motif_count: int | None = None  # all that are significant, up to the limit, and at least one
    restarts: int | None = None  # so many random starts, in place of seed words
    both_strands: bool = True
    centring: bool = True  # learn whether sites gather about the summit
    shrinkage: bool = True  # shrink each order towards the one below

    def __post_init__(self) -> None:
        self._check_choice("model", ModelName, self.model)
        super().__post_init__()
        self._check_range(0, HIGHEST_ORDER, "order")
        self._check_range(1, inf, "motif_count", "restarts")
        limits.MOTIFS.check(self.motif_count or 0)
        limits.RESTARTS.check(self.restarts or 0)
        if self.gamma is not None:
            self._check_star(self.gamma)
        self._check_has_tree("gamma_lengths", "refit_tree")

    @property
    def has_ages(self) -> bool:
        """Whether a site may be younger than the root, and so be shared by one clade only."""
        return self.model == "turnover"

    @property
    def has_position_rates(self) -> bool:
        """Whether each position of a motif evolves at a rate of its own."""
        return self.model == "turnover"

    @property
    def has_rate_categories(self) -> bool:
        """Whether the background is a mixture of slow and fast columns."""
        return self.model == "turnover"

    @property
    def has_several_sites(self) -> bool:
        """Whether a region may hold more than one site, in the reference or in another species."""
        return self.model in ("turnover", "reference")

    def _check_star(self, gamma: float) -> None:
        if not 0 < gamma <= 1:
            raise PhylomotifError(f"--gamma is {gamma}", "Give a probability above 0, up to 1.")
        if self.model != "tree":
            raise PhylomotifError(
                f"--gamma does not apply to the {self.model} model", "Add --model tree."
            )
        if self.tree is not None:
            raise PhylomotifError(
                "--gamma makes the tree a star, so --tree would be ignored", "Give one of the two."
            )
