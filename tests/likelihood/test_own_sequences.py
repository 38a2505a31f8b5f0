import re

import numpy as np
import pytest

from phylomotif.alignment import Alignments, Region
from phylomotif.alphabet import reverse_complement
from phylomotif.likelihood.own_sequences import LONGEST_DELETION, OwnSequences


def naive_sequence(row, reference):
    """A species' own sequence, from the text of the alignment."""
    projected = "".join(a for a, b in zip(row, reference, strict=True) if b != "-")
    closed = re.sub(
        rf"(?<=\w)-{{1,{LONGEST_DELETION}}}(?=\w)", lambda m: "." * len(m[0]), projected
    )
    letters = iter(closed.replace("-", "N"))
    whole = (a if b == "-" else next(letters) for a, b in zip(row, reference, strict=True))
    return re.sub("[-.]", "", "".join(whole))


@pytest.mark.parametrize("width", [1, 4, 7])
def test_every_window_of_every_species_is_scored_once(width):
    random = np.random.default_rng(width)
    weights = random.normal(size=(width, 4))

    def row():
        runs = zip(random.random(40) < 0.25, random.geometric(0.4, 40), strict=True)
        pieces = ("-" * n if gap else "".join(random.choice(list("ACGt"), n)) for gap, n in runs)
        return "".join(pieces)[:40]

    def score(text):
        return sum(weights[i, "ACGT".index(base)] for i, base in enumerate(text.upper()))

    regions = [{name: row() for name in "abc"} for _ in range(30)]
    expected = [
        (number, max(score(window), score(reverse_complement(window))))
        for name in "abc"
        for number, rows in enumerate(regions)
        for window in re.findall(f"(?=([^N]{{{width}}}))", naive_sequence(rows[name], rows["a"]))
    ]
    encoded = ((Region(""), {k: v.encode() for k, v in rows.items()}) for rows in regions)
    own = OwnSequences(Alignments.from_rows(encoded, "a"), has_indels=True)
    matches = own.matches(own.scores(weights), width, -np.inf, both_strands=True)
    found = np.column_stack([own.regions(own.columns(matches.starts)), matches.scores])
    np.testing.assert_allclose(found, expected, atol=1e-5)
