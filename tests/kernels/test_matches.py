"""The words and matches of the search for orthologs, against their plain definitions."""

import numpy as np
import pytest
from saved import written

from phylomotif.alphabet import COMPLEMENT_CODES, MISSING, decode
from phylomotif.inputs.relatives.assembly import Assembly
from phylomotif.inputs.relatives.chains import find_chains
from phylomotif.kernels import homology, matches
from phylomotif.simulation.genomes import random_codes, substituted


@pytest.mark.parametrize("pairs", [2, 3])
def test_two_words_share_a_slot_only_if_they_are_one_on_either_strand(pairs):
    codes = random_codes(3000, np.random.default_rng(0))
    codes[[0, 700, 705]] = MISSING
    slots, span, words = np.empty(len(codes), np.int64), 3 * pairs - 1, {}
    matches.spell_slots(codes, pairs, 4 * pairs, slots)
    for end, slot in enumerate(slots.tolist()):
        bases = codes[max(end - span + 1, 0) : end + 1]
        assert (slot < 0) == (MISSING in bases)
        if slot >= 0:
            word = bases[np.arange(span) % 3 < 2]
            both = sorted([word.tobytes(), COMPLEMENT_CODES[word[::-1]].tobytes()])
            assert words.setdefault(slot // 2, both) == both
            assert slot % 2 == (word.tobytes() != both[0])
    assert len({tuple(both) for both in words.values()}) == len(words)


@pytest.mark.parametrize("is_turned", [False, True])
def test_a_chain_has_the_bits_of_its_bases_less_those_of_its_gap(tmp_path, is_turned):
    random = np.random.default_rng(1)
    ours = random_codes(400, random)
    theirs = substituted(ours, 0.1, random)
    for edge in (0, 190, 390):
        theirs[edge : edge + 20] = ours[edge : edge + 20]
    codes = np.insert(theirs, 200, [MISSING] * 7)
    letters = decode(COMPLEMENT_CODES[codes[::-1]] if is_turned else codes).tobytes()
    genome = Assembly(written(tmp_path / "g.fa", b">c\n" + letters))
    ((chain,),) = find_chains([ours], genome, 0)
    odds = np.array([homology.SAME, homology.TRANSVERSION, homology.TRANSITION])
    bits = np.log2(odds[[(0, 1, 2, 1)[x] for x in ours ^ theirs]]).sum()
    assert chain.bits == pytest.approx(bits - 2 * np.log2(8), rel=0.01)
    first, second = chain.matches
    assert (first[:2], second[:2]) == ((0, 200), (200, 400))
    locus = genome.locus(first.place, second.at(400), first.place)
    assert locus == ("c", 0, 407, "+-"[is_turned])
