"""Sites as every command but `scan` holds them while it works. The tables are made from these."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from phylomotif.alignment import Alignments, Locus
from phylomotif.arrays import Bools, Floats, Ints


class Sites(NamedTuple):
    """One motif's sites in the reference. Each array has an entry a site."""

    regions: Ints  # indices, since names may repeat
    starts: Ints  # within the region
    ends: Ints
    is_reverse: Bools
    scores: Floats
    # `enrich` leaves these four empty.
    posteriors: Floats = np.empty(0)
    ages: Ints = np.empty(0, int)
    clades: NDArray[np.object_] = np.empty(0, object)
    unknown: NDArray[np.object_] = np.empty(0, object)

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    def take(self, chosen: Ints) -> "Sites":
        return Sites._make(array[chosen] if len(array) else array for array in self)

    def columns(self, alignments: Alignments, positions: Ints) -> Ints:
        """[site, position] the column at each position of the motif, along the site's strand."""
        firsts, lasts = alignments.offsets[self.regions] + [self.starts, self.ends - 1]
        along = positions[:, None]
        return np.transpose(np.where(self.is_reverse, lasts - along, firsts + along))

    def places(self, alignments: Alignments) -> Iterator[tuple[Locus, Locus | tuple[()]]]:
        """Where each site lies: in its region, and in the genome if the region has coordinates."""
        for index, start, end, is_reverse in zip(*(a.tolist() for a in self[:4]), strict=True):
            place = Locus(alignments.regions[index].name, start, end, "+-"[is_reverse])
            yield place, alignments.locate(index, *place[1:]) or ()


class MotifSites(NamedTuple):
    """A motif with its sites."""

    name: str
    matrix: Floats
    sites: Sites
