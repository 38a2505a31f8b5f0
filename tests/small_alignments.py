"""Regions small enough to enumerate."""

from phylomotif.alignment import Alignments, Region

ROWS = [
    {"a": "ACGTTGCA------ATG", "b": "ACGATGCATTGACCATG", "c": "ACGATG--TTGTCC-TG"},
    {"a": "GGATCAC-----", "b": "GGATTAC-----", "c": "G-------CGTA"},
]


def aligned(regions):
    pairs = [(Region(""), {s: row.encode() for s, row in rows.items()}) for rows in regions]
    return Alignments.from_rows(pairs, "a")


def random_text(random, length):
    return "".join(random.choice(list("ACGT"), length))
