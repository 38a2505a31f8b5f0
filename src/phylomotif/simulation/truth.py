"""What is true of a simulation beyond its model: departures from that, and the planted sites."""

from collections.abc import Sequence
from typing import NamedTuple


class Departures(NamedTuple):
    """Ways for data to differ from what the model assumes."""

    kappa: float = 1.0  # HKY's ratio of transition to transversion rates; 1 is F81
    beta: Sequence[float] | None = None  # each region draws each branch's γ from this Beta
    missing: float = 0.0  # the share of the other species' bases that is lost
    gains: float = 0.0  # the share of sites that arose on a branch, chosen by its length
    losses: float = 0.0  # of a site, on a branch of one substitution a base
    moved: float = 0.0  # the share of losses after which the site lies elsewhere in the region


class TrueSite(NamedTuple):
    region: str
    start: int
    end: int
    strand: str
    age: int | None  # the clade in which it arose, as in Background.age_nodes; None for another
    sequence: str  # the reference's bases, read along the site's strand
    clade: str  # its species, comma-separated
    lost: str = ""  # the clades within it that lost the site, separated by semicolons
    moved_to: str = ""  # for each of those, the start of its new site if it has one
