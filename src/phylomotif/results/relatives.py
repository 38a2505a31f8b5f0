"""What each genome of --relatives gave."""

from typing import NamedTuple

TOO_NEAR, TOO_FAR = "too near", "too far"
_NEAREST_IDENTITY = 0.95  # above it, most bases are shared whether or not they matter
_LEAST_ALIGNED = 0.1


class RelativeRow(NamedTuple):
    species: str
    regions: int  # in which it has an ortholog
    all_regions: int
    aligned: float  # the share of the reference's bases that one of its own is aligned with
    identity: float | None  # among those

    @property
    def verdict(self) -> str:
        """Why it is of little help; empty if it is of use."""
        if self.identity is None or self.aligned < _LEAST_ALIGNED:
            return TOO_FAR
        return TOO_NEAR if self.identity > _NEAREST_IDENTITY else ""
