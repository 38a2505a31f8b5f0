"""How often the tests of dependencies and of species reject when there is nothing to find.

Motifs are of order 0 and the same in every species. As in real use, the tests see only the sites
that a model fitted to the same regions picks. Beside each stands the textbook test it replaces.
"""

import argparse
from dataclasses import replace

import numpy as np
from scipy.stats import chi2_contingency

from phylomotif.alphabet import COMPLEMENT_CODES, MISSING
from phylomotif.analysis.dependencies import site_profiles
from phylomotif.analysis.site_counts import base_counts
from phylomotif.analysis.species import species_difference
from phylomotif.fitting.background import fit_background
from phylomotif.fitting.restarts import fit_motif
from phylomotif.likelihood.scoring import weigh_windows, window_scores
from phylomotif.model.settings import Settings
from phylomotif.simulation.example import example_model
from phylomotif.simulation.recipe import Recipe, simulate

LEVEL = 0.05


def scenarios(seed):
    """A name, a recipe, and the settings of the fit."""
    paper = Recipe(negatives=0, seed=seed)
    example = example_model()
    matrix = np.random.default_rng(seed).dirichlet(np.full(4, 0.3), 12) * 0.96 + 0.01
    motif = replace(example.motifs[0], probabilities=matrix[:, None]).placed_anywhere()
    model = replace(example, motifs=(motif,))
    turnover = Recipe(from_model=model, negatives=0, length=150, missing=0.1, seed=seed)
    yield "trees paper, 750 regions", paper, Settings("tree", gamma=0.2, flank_order=0)
    for regions, order in ((100, 0), (1000, 0), (300, 2)):
        name = f"turnover, {regions} regions, fitted at order {order}"
        settings = Settings(tree=example.background.tree, order=order, flank_order=1)
        yield name, replace(turnover, positives=regions), settings


def picked_sites(recipe, settings):
    """[site, species, position] the windows of posterior 0.5 or more, in a fit from the truth."""
    data, _, truth, _ = simulate(recipe)
    background = fit_background(data, settings)
    motif = fit_motif(data, background, settings, truth.motifs[0].matrix)
    scores = window_scores(background, [motif], data)[0]
    posteriors = weigh_windows(background, motif, data, scores).posteriors
    strands, starts = np.nonzero(posteriors >= 0.5)
    sites = data.codes()[:, starts[:, None] + np.arange(motif.width)].transpose(1, 0, 2)
    return np.where(strands[:, None, None], COMPLEMENT_CODES[sites[:, :, ::-1]], sites)


def chi_square(table):
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    return chi2_contingency(table, correction=False).pvalue if table.size else np.nan


def p_values(sites):
    """Of each test, at each position."""
    bases, others = sites[:, 0], range(1, sites.shape[1])
    assert (bases != MISSING).all()
    first, second = site_profiles(sites)
    neighbours = (4 * bases[:, :-1] + bases[:, 1:]).T
    counts = [base_counts(sites[:, row]) for row in range(sites.shape[1])]
    return {
        "order 1": first.p_values,
        "order 2": second.p_values,
        "plain χ²": [chi_square(np.bincount(n, minlength=16).reshape(4, 4)) for n in neighbours],
        "species": np.concatenate([species_difference(sites, row).p_values for row in others]),
        "unpaired χ²": [
            chi_square(table) for row in others for table in np.stack([counts[0], counts[row]], 1)
        ],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=30, help="data sets a scenario")
    found = {}
    for seed in range(parser.parse_args().sets):
        for name, recipe, settings in scenarios(seed):
            for test, values in p_values(picked_sites(recipe, settings)).items():
                found.setdefault(name, {}).setdefault(test, []).extend(values)
    for level in (LEVEL, LEVEL / 10):
        print(f"Share of positions with p ≤ {level}", *next(iter(found.values())), sep="\t")
        for name, tests in found.items():
            made = [np.array(values)[~np.isnan(values)] for values in tests.values()]
            print(name, *(f"{np.mean(values <= level):.3f}" for values in made), sep="\t")


if __name__ == "__main__":
    main()
