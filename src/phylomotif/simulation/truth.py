"""What a simulation planted."""

from typing import NamedTuple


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
