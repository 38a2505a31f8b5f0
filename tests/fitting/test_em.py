from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from tiny import FIVE, SETTINGS, alignments_of, random_background, random_codes, random_motif

from phylomotif.fitting import em
from phylomotif.fitting.background import fit_background
from phylomotif.fitting.centring import CENTRED
from phylomotif.fitting.em import iterate, run_compiled_em, run_em
from phylomotif.fitting.motifs import MotifFitter, resized
from phylomotif.fitting.restarts import fit_motif
from phylomotif.fitting.shrinkage import motif_pseudocounts
from phylomotif.likelihood.columns import Columns
from phylomotif.likelihood.windows import AllWindows, Shortlist
from phylomotif.model.matrices import similarity
from phylomotif.model.parameters import Motif
from phylomotif.model.settings import Settings
from phylomotif.simulation.recipe import Recipe, simulate


def centred(motif):
    return replace(motif, positional_weights=CENTRED.weights, summit_offset=0.0)


@pytest.fixture(scope="module")
def example():
    return simulate(Recipe(example=True, negatives=1))


@pytest.mark.parametrize("variant", ["plain", "shrunk and centred", "shortlist"])
@pytest.mark.parametrize("order", [0, 1, 2, 3])
@pytest.mark.parametrize("setting", SETTINGS)
def test_the_objective_never_falls(setting, order, variant):
    random = np.random.default_rng(order)
    background = random_background(random, setting, order, FIVE)
    motif, pseudocounts = random_motif(random, background, 5, order), None
    blocks = [
        random_codes(random, len(background.species), length) for length in (30, 4, 25, 40, 33)
    ]
    windows = AllWindows(Columns(alignments_of(background.species, blocks), background), 5)
    if variant == "shortlist":
        windows = Shortlist(windows, np.arange(0, windows.count, 3))
    if variant == "shrunk and centred":
        motif = centred(motif)
        draws = windows.expectation(motif).events.draws
        pseudocounts = motif_pseudocounts(draws, background.composition)
    objectives = [fit.objective for fit in islice(iterate(windows, motif, pseudocounts), 40)]
    assert np.diff(objectives).min() > -1e-8
    assert objectives[-1] > objectives[0] + 1


@pytest.mark.parametrize("uninterrupted", [0, 3_000, 10**9])
@pytest.mark.parametrize("is_centred", [False, True])
@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("run", [run_em, run_compiled_em])
def test_a_run_of_em_takes_the_same_steps(run, setting, is_centred, uninterrupted, monkeypatch):
    monkeypatch.setattr(em, "_UNINTERRUPTED", uninterrupted)
    random = np.random.default_rng(1)
    background = random_background(random, setting, 1, FIVE)
    motif = random_motif(random, background, 9, 2)
    motif = centred(motif) if is_centred else motif
    blocks = [random_codes(random, len(background.species), length) for length in (30, 4, 25, 40)]
    every = AllWindows(Columns(alignments_of(background.species, blocks), background), 9)
    shortlist = Shortlist(every, np.arange(every.count))
    steps = list(islice(iterate(every, motif), 200))
    gains = np.diff([fit.objective for fit in steps])
    for iterations, tolerance, taken in ((0, 0.0, 0), (3, -1.0, 3), (199, 0.1, None)):
        expected = steps[np.argmax(gains < tolerance) + 1 if taken is None else taken]
        fit = run(shortlist, motif, iterations, tolerance)
        assert fit.objective == pytest.approx(expected.objective, abs=1e-7)
        for name in (
            "probabilities",
            "rates",
            "age_weights",
            "site_probability",
            "positional_weights",
        ):
            np.testing.assert_allclose(
                getattr(fit.motif, name), getattr(expected.motif, name), 1e-6
            )
        np.testing.assert_allclose(
            fit.expectation.events.draws, expected.expectation.events.draws, atol=1e-7
        )


def test_early_positions_never_depend_on_bases_before_the_motif():
    random = np.random.default_rng(0)
    background = random_background(random, "tree", 0)
    blocks = [random_codes(random, 3, 30) for _ in range(5)]
    windows = AllWindows(Columns(alignments_of(background.species, blocks), background), 4)
    fitted = next(islice(iterate(windows, random_motif(random, background, 4, 2)), 5, None)).motif
    for motif in (fitted, resized(fitted, -1, 2, background.composition)):
        assert np.ptp(motif.probabilities[0], axis=0).max() == 0
        assert np.ptp(motif.probabilities[1].reshape(4, 4, 4), axis=0).max() == 0
        assert np.ptp(motif.probabilities[2], axis=0).max() > 0


def test_restarts_recover_the_motif_its_ages_and_its_share(example):
    truth = example.model.motifs[0]
    settings = Settings(tree=example.model.background.tree, width=truth.width, restarts=8, order=1)
    motif = fit_motif(example.positives, fit_background(example.positives, settings), settings)
    assert similarity(motif.matrix, truth.matrix)[0] > 0.98
    assert motif.site_probability == pytest.approx(truth.site_probability, abs=0.1)
    np.testing.assert_allclose(motif.age_weights, truth.age_weights, atol=0.15)


def test_shift_moves_free_a_motif_that_converged_off_centre(example):
    truth = example.model.motifs[0].matrix
    background = fit_background(example.positives, Settings())
    fitter = MotifFitter(Columns(example.positives, background))
    start = resized(
        Motif.from_matrix(truth, len(background.age_nodes)), 3, -3, background.composition
    )
    stuck = fitter.converged(start)
    freed = fitter.shifted(stuck)
    assert similarity(stuck.motif.matrix, truth)[1] == 3
    assert similarity(freed.motif.matrix, truth)[1] == 0


def test_a_shortlist_loses_almost_none_of_the_likelihood(example):
    background, truth = example.model.background, example.model.motifs[0]
    columns = Columns(example.positives, background)
    for motif in (truth, replace(truth.at_order_0(), site_probability=0.3)):
        exact = AllWindows(columns, motif.width).posterior(motif).log_ratio
        shortlist = MotifFitter(columns).shortlist(motif)
        assert exact - 1 < shortlist.posterior(motif).log_ratio <= exact
        assert len(shortlist.steps) < len(columns.widest) / 20
