"""The ages of a scan's sites depend on neither its pieces nor how far it looks about a site."""

from dataclasses import replace

import numpy as np
import pytest
from tiny import FIVE, random_background, random_motif

from phylomotif.commands.scan import scan
from phylomotif.insertions import Insertions
from phylomotif.likelihood import ages
from phylomotif.model.parameters import Model
from phylomotif.scanning import scanner
from phylomotif.simulation.sampling import sample_alignments


def with_short_gaps(width):
    random = np.random.default_rng(width)
    background = random_background(random, "turnover", 0, FIVE)
    motif = random_motif(random, background, width, 0)
    alignments = sample_alignments(background, motif, 60, 100, random).alignments
    letters = alignments.letters.copy()
    letters[1:][random.random(letters[1:].shape) < 0.02] = ord("-")
    return Model("turnover", background, (motif,)), replace(alignments, letters=letters)


@pytest.mark.parametrize("width", [5, 8])
def test_without_indels_half_a_width_is_as_good_as_the_whole_reach(width, monkeypatch):
    model, alignments = with_short_gaps(width)
    near = scan(model, alignments, p_value=0.2).sites
    around = ages._around
    monkeypatch.setattr(ages, "_around", lambda *given: around(*given[:-1], ages.REACH))
    assert len(near) > 1000
    assert scan(model, alignments, p_value=0.2).sites == near


def test_one_insertion_makes_short_gaps_deletions_in_every_piece(monkeypatch):
    model, alignments = with_short_gaps(8)
    one = Insertions.joined([Insertions(*np.array([[0], [50], [0], [1], [ord("A")]]))])
    inserted = replace(alignments, insertions=one)
    whole = scan(model, inserted, p_value=0.05, threads=1).sites
    assert whole != scan(model, alignments, p_value=0.05).sites
    monkeypatch.setattr(scanner, "_PIECE_BASES", 5_000)
    assert scan(model, inserted, p_value=0.05, threads=1).sites == whole
