from itertools import product

import numpy as np
import pytest
from small_alignments import aligned, random_text

from phylomotif.kernels.stretches import States
from phylomotif.species_chain import local_background
from phylomotif.species_chain.local_background import NovelBases
from phylomotif.species_chain.sequences import own_sequences


def predicted(*sequences):
    novel = NovelBases.of(own_sequences(aligned({"a": text} for text in sequences), 1))
    return local_background.predicted(novel, np.full(4, 0.25))


def test_the_passes_over_stretches_are_the_sum_over_paths():
    random = np.random.default_rng(1)
    emissions = random.uniform(0.1, 2, (6, 16)).astype(np.float32)
    entries, usual = random.dirichlet(np.ones(9), 2)
    stays = random.uniform(0.3, 0.9, 9)
    found = local_background._passes(
        emissions, np.array([[0, 2], [2, 6]]), States(entries, stays, usual)
    )

    transitions = np.diag(stays) + np.outer(1 - stays, entries)
    entered, stayed, left = np.zeros((3, 9))
    for start, length in ((0, 2), (2, 4)):
        paths = np.array(list(product(range(9), repeat=length)))
        steps = transitions[paths[:, :-1], paths[:, 1:]]
        emitted = emissions[start + np.arange(length), paths]
        joint = entries[paths[:, 0]] * steps.prod(axis=1) * emitted.prod(axis=1)
        joint /= joint.sum()
        entered += np.bincount(paths[:, 0], joint)
        for at, states in enumerate(paths.T):
            assert found.in_first[start + at] == pytest.approx(joint[states == 0].sum(), rel=1e-5)
            before = entries[paths[:, 0]] * (steps[:, :at] * emitted[:, :at]).prod(axis=1)
            after = usual[states] * (steps[:, at:] * emitted[:, at + 1 :]).prod(axis=1)
            sides = [np.average(emitted[:, at], weights=side) for side in (before, after)]
            assert found.predicted[start + at] == pytest.approx(np.mean(sides), rel=1e-5)
            if at:
                earlier = paths[:, at - 1]
                staying = joint * (earlier == states) * stays[states] / steps[:, at - 1]
                stayed += np.bincount(states, staying)
                left += np.bincount(earlier, joint - staying)
                entered += np.bincount(states, joint - staying)
    counts = np.array([found.entered, found.stayed, found.left])[:, :9]
    np.testing.assert_allclose(counts, [entered, stayed, left], rtol=1e-4)


def test_the_local_background_predicts_repeats_and_nothing_else():
    random = np.random.default_rng(1)
    plain = [random_text(random, 200) for _ in range(30)]
    odd = ["A" * 20, "CA" * 10, "GGATC" * 6]
    chances = predicted(*plain, *(plain[0][:50] + text for text in odd))
    assert np.mean(0.25 / chances[:6000]) == pytest.approx(1, abs=0.03)
    assert all(chances[end - 8 : end].min() > 0.5 for end in (6070, 6140, 6220))


def test_cpg_is_expected_in_islands_and_not_elsewhere():
    random = np.random.default_rng(1)
    islands = [
        "".join(random.choice(list("ACGT"), 300, p=[0.2, 0.3, 0.3, 0.2])) for _ in range(100)
    ]
    others = [text[::-1].replace("CG", "CA").replace("CAAA", "CGAA") for text in islands]
    text, chances = "".join(islands + others), predicted(*islands, *others)
    at = np.array([at for at in range(1, len(text)) if text[at - 1 : at + 1] == "CG"])
    assert chances[at[at < 30_000]].mean() > 1.5 * chances[at[at >= 30_000]].mean()


def test_many_plain_bases_leave_the_stretches_little_say(monkeypatch):
    random = np.random.default_rng(1)
    texts = [random_text(random, 200) for _ in range(2000)]
    error = np.log(4 * predicted(*texts)).var()
    monkeypatch.setattr(local_background, "_BASES_AN_ITERATION", 10**9)
    assert error < np.log(4 * predicted(*texts)).var() * 0.75
