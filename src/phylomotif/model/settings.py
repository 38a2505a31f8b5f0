"""What the user asks of a fit. Arguments are checked here, once, before any engine runs."""

from dataclasses import dataclass
from typing import Literal, get_args

from phylomotif import limits
from phylomotif.errors import PhylomotifError
from phylomotif.tree import Tree

ModelName = Literal["turnover", "tree", "independent", "reference"]
MODEL_NAMES: tuple[ModelName, ...] = get_args(ModelName)
HIGHEST_ORDER = 3
MOST_SIGNIFICANT = 20


@dataclass(frozen=True)
class Settings:
    """None leaves a choice to the data."""

    model: ModelName = "turnover"
    tree: Tree | None = None
    gamma_lengths: bool = False  # the tree's branches hold γ, not substitutions per site
    refit_tree: bool = False  # keep the tree's shape, and fit all its lengths
    gamma: float | None = None  # a star with this γ on every branch
    order: int | None = None
    flank_order: int | None = None
    width: int | None = None
    motifs: int | None = None  # all that are significant, up to MOST_SIGNIFICANT, and at least one
    restarts: int | None = None  # so many random starts, in place of seed words
    both_strands: bool = True
    centring: bool = True  # learn whether sites gather about the summit
    shrinkage: bool = True  # shrink each order towards the one below
    seed: int = 1

    def __post_init__(self) -> None:
        if self.model not in MODEL_NAMES:
            raise PhylomotifError(
                f"there is no model {self.model!r}", f"Choose from {', '.join(MODEL_NAMES)}."
            )
        for option, order in (("--order", self.order), ("--flank-order", self.flank_order)):
            if order is not None and not 0 <= order <= HIGHEST_ORDER:
                raise PhylomotifError(f"{option} is {order}", f"Give 0 to {HIGHEST_ORDER}.")
        for option, count, limit in (
            ("--width", self.width, limits.MOTIF_WIDTH),
            ("--motifs", self.motifs, limits.MOTIFS),
            ("--restarts", self.restarts, limits.RESTARTS),
        ):
            if count is not None and count < 1:
                raise PhylomotifError(f"{option} is {count}", "Give 1 or more.")
            limit.check(count or 0)
        if self.seed < 0:
            raise PhylomotifError(f"--seed is {self.seed}", "Give 0 or more.")
        if self.gamma is not None:
            self._check_star(self.gamma)
        if self.gamma_lengths and self.tree is not None and (self.tree.lengths > 1).any():
            raise PhylomotifError(
                "the tree has a branch longer than 1, which cannot be a probability",
                "Leave out --gamma-lengths if its lengths are substitutions per site.",
            )
        if self.tree is None and (self.gamma_lengths or self.refit_tree):
            option = "--gamma-lengths" if self.gamma_lengths else "--refit-tree"
            raise PhylomotifError(f"{option} needs a tree", "Add --tree, or leave it out.")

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
