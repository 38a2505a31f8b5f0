"""A site that the alignment has shifted, or left unaligned, is still one site."""

from dataclasses import replace

import numpy as np
import pytest
from planted_histories import BROKEN, MOTIF, RECIPE, SITE, TREE

import phylomotif as pm
from phylomotif.alignment import Alignments, Region
from phylomotif.alphabet import reverse_complement


@pytest.fixture(scope="module")
def neutral():
    regions = pm.simulate(**RECIPE | {"length": 150}, positives=30, site_probability=0).positives
    return [regions.rows(index) for index in range(len(regions))]


def dna(length, seed):
    return "".join(np.random.default_rng(seed).choice(list("ACGT"), length))


def traced(neutral, change, turn):
    """A site at 60 in all species, and then `change`d in c. Insertions go after the site."""
    rows = {name: row[:60] + SITE + row[72:] for name, row in neutral[0].items()}
    changed = change(rows["c"])
    rows = {name: row[:72] + "-" * (len(changed) - 150) + row[72:] for name, row in rows.items()}
    rows = {
        name: reverse_complement(r) if turn else r for name, r in (rows | {"c": changed}).items()
    }
    regions = [
        (Region(f"r{number}"), {name: row.encode() for name, row in some.items()})
        for number, some in enumerate([rows, *neutral[1:]])
    ]
    alignments = Alignments.from_rows(regions, "a")
    result = pm.history(MOTIF, alignments, tree=TREE, threads=1)
    hit = pm.scan(MOTIF, alignments, tree=TREE, threads=1).sites[0]
    states = [row.state for row in result.presence if (row.region, row.species) == ("r0", "c")]
    events = sorted(event[4:6] for event in result.events if event.region == "r0")
    return sorted(states), events, "c" in hit.clade, hit.unknown


CHANGES = {
    "row shifted": lambda row: row[25:] + row[:25],
    "stretch shifted": lambda row: row[:52] + row[80:110] + row[52:80] + row[110:],
    "unaligned": lambda row: (
        row[:55] + "-" * 17 + dna(9, 1) + SITE + dna(7, 2) + "-" * 9 + row[81:]
    ),
    "beyond an insertion": lambda row: row[:40] + dna(150, 3) + row[40:85] + row[135:],
}


@pytest.mark.parametrize("turn", [False, True])
@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_misplaced_site_is_the_same_site(neutral, change, turn):
    assert traced(neutral, change, turn) == (["present"], [], True, "")


def test_a_site_that_decayed_beside_a_new_one_has_moved(neutral):
    def moved(row):
        return row[:60] + BROKEN + row[72:100] + SITE + row[112:]

    events = [("gain", "c"), ("loss", "c")]
    assert traced(neutral, moved, False) == (["moved", "present"], events, False, "")


def test_absent_is_told_from_not_known(neutral):
    lost = traced(neutral, lambda row: row.replace(SITE, BROKEN), False)
    assert lost == (["absent"], [("loss", "c")], False, "")
    unaligned = traced(neutral, lambda row: row[:50] + "-" * 30 + row[80:], False)
    assert unaligned == (["unknown"], [], False, "c")


def test_a_loss_beside_an_old_site_is_no_move():
    planted = pm.simulate(**RECIPE, positives=150, site_rate=0.3, losses=1.0).positives
    letters = planted.letters.reshape(6, 150, 80)
    old = np.broadcast_to(np.frombuffer(f"ATTA{SITE}".encode(), np.uint8), (6, 150, 16))
    letters = np.dstack([letters, old]).reshape(6, -1)
    both = replace(planted, letters=letters, offsets=96 * np.arange(151))
    states = [row.state for row in pm.history(MOTIF, both, tree=TREE, threads=1).presence]
    assert states.count("absent") > 100
    assert states.count("moved") <= 2
