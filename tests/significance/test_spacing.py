from collections import Counter

import numpy as np
import pytest
from planted import FIRST, SECOND, motif, regions

from phylomotif.results.sites import MotifSites, Sites
from phylomotif.significance.spacing import spacings

COUNT, PALINDROME = 200, "TTGACGTCAA"


@pytest.fixture(scope="module")
def alignments():
    return regions(COUNT, length=200)


def located(word, starts, is_reverse, name=None):
    owners = np.arange(len(starts)) % COUNT
    sites = Sites(owners, starts, starts + len(word), is_reverse, 0.0 * starts)
    return MotifSites(name or word, motif(word).matrix, sites)


def pair(side, is_opposite):
    random = np.random.default_rng(1)
    starts, is_reverse = random.integers(30, 160, COUNT), random.random(COUNT) < 0.5
    others = starts + 14 * np.where(is_reverse, -side, side)
    return (starts, is_reverse), (others, is_reverse ^ is_opposite)


@pytest.mark.parametrize(
    ("side", "is_opposite", "name"),
    [
        (1, False, "downstream-same"), (1, True, "downstream-opposite"),
        (-1, False, "upstream-same"), (-1, True, "upstream-opposite"),
    ],
)  # fmt: skip
def test_each_orientation(alignments, side, is_opposite, name):
    first, second = pair(side, is_opposite)
    (row,) = spacings([located(FIRST, *first), located(SECOND, *second)], alignments)
    assert row[:5] == (FIRST, SECOND, 4, name, COUNT)
    (row,) = spacings([located(FIRST, *map(np.append, first, second))], alignments)
    assert row[2:5] == (4, name if is_opposite else "downstream-same", COUNT)


def test_the_strand_of_a_palindrome_does_not_split_a_spacing(alignments):
    first, (starts, _) = pair(-1, False)
    both = [located(FIRST, *first), located(PALINDROME, starts, np.arange(COUNT) % 2 == 0)]
    for motifs in (both, both[::-1]):
        assert [row[2:5:2] for row in spacings(motifs, alignments)] == [(4, COUNT)]


@pytest.mark.parametrize("spread", [3, 10, 40])
def test_independent_sites_that_gather_at_the_summit_give_no_pair(alignments, spread):
    random, found = np.random.default_rng(spread), Counter()
    for _ in range(40):
        starts = random.normal([[90], [100], [95]], spread, (3, COUNT)).clip(0, 190).astype(int)
        motifs = [
            located(FIRST, own, random.random(COUNT) < 0.5, str(number))
            for number, own in enumerate(starts)
        ]
        found[bool(spacings(motifs, alignments))] += 1
    assert found[True] <= 2
