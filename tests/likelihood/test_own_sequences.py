import re

import numpy as np
import pytest

from phylomotif.alignment import Alignments, Region
from phylomotif.alphabet import reverse_complement
from phylomotif.likelihood.own_sequences import LONGEST_DELETION, Matcher, OwnSequences


def naive_sequence(row, reference):
    """A species' own sequence, from the text of the alignment."""
    projected = "".join(a for a, b in zip(row, reference, strict=True) if b != "-")
    closed = re.sub(
        rf"(?<=\w)-{{1,{LONGEST_DELETION}}}(?=\w)", lambda m: "." * len(m[0]), projected
    )
    letters = iter(closed.replace("-", "N"))
    whole = (a if b == "-" else next(letters) for a, b in zip(row, reference, strict=True))
    return re.sub("[-.]", "", "".join(whole))


def gapped_regions(random):
    def row():
        runs = zip(random.random(40) < 0.25, random.geometric(0.4, 40), strict=True)
        pieces = ("-" * n if gap else "".join(random.choice(list("ACGt"), n)) for gap, n in runs)
        return "".join(pieces)[:40]

    regions = [{name: row() for name in "abc"} for _ in range(30)]
    encoded = ((Region(""), {k: v.encode() for k, v in rows.items()}) for rows in regions)
    return regions, OwnSequences(Alignments.from_rows(encoded, "a"), has_indels=True)


@pytest.mark.parametrize("width", [1, 4, 7])
def test_every_window_of_every_species_is_scored_once(width):
    random = np.random.default_rng(width)
    weights = random.normal(size=(width, 4))

    def score(text):
        return sum(weights[i, "ACGT".index(base)] for i, base in enumerate(text.upper()))

    regions, own = gapped_regions(random)
    expected = [
        (number, max(score(window), score(reverse_complement(window))))
        for name in "abc"
        for number, rows in enumerate(regions)
        for window in re.findall(f"(?=([^N]{{{width}}}))", naive_sequence(rows[name], rows["a"]))
    ]
    matches = Matcher(own, weights, -np.inf, both_strands=True).everywhere()
    found = np.column_stack([own.regions(own.columns(matches.starts)), matches.scores])
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_bases_and_columns_are_those_of_the_text():
    regions, own = gapped_regions(np.random.default_rng(1))
    text = np.array([list("".join(rows[name] for rows in regions)) for name in "abc"])
    has_base = text[:, (text != "-").any(axis=0)] != "-"
    assert own.letters.tobytes().decode() == "".join(text[text != "-"])
    assert own.columns(np.arange(has_base.sum())).tolist() == np.nonzero(has_base)[1].tolist()
    before = (np.cumsum(has_base) - has_base.ravel()).reshape(has_base.shape)
    np.testing.assert_array_equal(own.bases(own.rows, np.arange(has_base.shape[1])), before)

    for row, aligned in enumerate(has_base & has_base[0]):
        columns = np.arange(len(aligned))
        lefts, ends = own.unaligned_stretch(np.full(len(columns), row), columns)
        assert lefts.tolist() == [max(columns[:at][aligned[:at]], default=-1) + 1 for at in columns]
        assert ends.tolist() == [
            min(columns[at:][aligned[at:]], default=len(aligned)) for at in columns
        ]


def test_matches_in_ranges_are_the_same_whether_sought_or_looked_up():
    random = np.random.default_rng(2)
    matcher = Matcher(gapped_regions(random)[1], random.normal(size=(6, 4)), 2.0, True)
    firsts = random.integers(-20, len(matcher.own.letters) + 20, 200)
    ends = firsts + random.integers(-5, 60, 200)
    of, sought = matcher.within(firsts, ends)
    matcher.everywhere()
    looked_up = matcher.within(firsts, ends)
    np.testing.assert_array_equal([of, *sought], [looked_up[0], *looked_up[1]])
    assert len(of) > 200
    assert ((firsts[of] <= sought.starts) & (sought.starts < ends[of])).all()
    np.testing.assert_allclose(matcher.scores(*sought[:2]), sought.scores, atol=1e-5)
