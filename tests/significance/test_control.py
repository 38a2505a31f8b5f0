"""Sets that differ in something other than the motif."""

import numpy as np
import pytest
from planted import FIRST, motif, regions

from phylomotif.model.settings import Settings
from phylomotif.parallel import SERIAL
from phylomotif.significance.control import Comparison
from phylomotif.significance.p_values import SIGNIFICANT

SHORT = "TGACGC"


def evidence(alignments, control, word=SHORT):
    return Comparison(alignments, control, Settings(), SERIAL).evidence(
        0.88 * motif(word).matrix + 0.03
    )


def anywhere(share, word=SHORT):
    return lambda number, random: [(random.integers(140), word)] * (random.random() < share)


@pytest.mark.parametrize("length", [50, 1_500])
def test_the_length_of_the_control_neither_makes_nor_hides_a_motif(length):
    control = regions(60_000 // length, length=length, seed=2)
    assert (
        evidence(regions(400), control)
        < SIGNIFICANT
        < 10
        < evidence(regions(400, anywhere(0.4)), control)
    )


@pytest.mark.parametrize("species", ["a", "ab"])
def test_a_control_with_fewer_species_holds_the_motif_as_often(species):
    control = regions(300, anywhere(0.7), species=species, seed=2)
    assert evidence(regions(300, anywhere(0.7), species="abcd"), control) < SIGNIFICANT


def test_species_that_both_sets_have_add_evidence():
    alignments, control = (
        regions(100, anywhere(0.3), species="abcd"),
        regions(300, species="abcd", seed=2),
    )
    assert evidence(alignments, control) > evidence(alignments, control.arranged(["a"])) + 2


def test_sites_at_the_summit_count_for_more():
    control = regions(300, seed=2)
    centred, off = (regions(100, lambda n, r, at=at: [(at, SHORT)] * (n < 25)) for at in (72, 5))
    assert evidence(centred, control) > evidence(off, control) + 2


def test_a_region_that_is_given_many_times_counts_once():
    once = regions(40, lambda n, r: [(9, FIRST)] * (n == 0))
    copies = once.take(np.append(np.zeros(30, int), range(40)))
    assert evidence(copies, regions(300, seed=2), FIRST) < SIGNIFICANT
