"""The ages of a scan's sites do not depend on its pieces."""

from dataclasses import replace

import numpy as np
from tiny import FIVE, random_background, random_motif

from phylomotif.commands.scan import scan
from phylomotif.insertions import Insertions
from phylomotif.model.parameters import Model
from phylomotif.scanning import scanner
from phylomotif.simulation.sampling import sample_alignments


def with_short_gaps(width, regions=60, length=100):
    random = np.random.default_rng(width)
    background = random_background(random, "turnover", 0, FIVE)
    motif = random_motif(random, background, width, 0)
    alignments = sample_alignments(background, motif, regions, length, random).alignments
    letters = alignments.letters.copy()
    letters[1:][random.random(letters[1:].shape) < 0.02] = ord("-")
    return Model("turnover", background, (motif,)), replace(alignments, letters=letters)


def test_one_insertion_makes_short_gaps_deletions_in_every_piece(monkeypatch):
    model, alignments = with_short_gaps(8)
    one = Insertions.joined([Insertions(*np.array([[0], [50], [0], [1], [ord("A")]]))])
    inserted = replace(alignments, insertions=one)
    whole = scan(model, inserted, p_value=0.05, threads=1).sites
    assert whole != scan(model, alignments, p_value=0.05).sites
    monkeypatch.setattr(scanner, "_PIECE_BASES", 5_000)
    assert scan(model, inserted, p_value=0.05, threads=1).sites == whole


def test_copies_far_along_a_long_region_are_the_same_in_every_piece(monkeypatch):
    model, alignments = with_short_gaps(8, 1, 12_000)
    letters, random = alignments.letters.copy(), np.random.default_rng(1)
    for start in range(0, 12_000, 600):
        block = letters[random.integers(1, 5), start : start + 600]
        block[:] = np.roll(block, 30)
        block[100 : random.integers(100, 600)] = ord("-")
    shifted = replace(alignments, letters=letters)
    whole = scan(model, shifted, p_value=0.02, threads=1).sites
    assert sum(bool(hit.unknown) for hit in whole) > 50
    monkeypatch.setattr(scanner, "_PIECE_BASES", 5_000)
    assert scan(model, shifted, p_value=0.02, threads=1).sites == whole
