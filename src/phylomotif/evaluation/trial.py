"""One setting on one split: fit to the training regions, and score the test regions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.discovery.search import search_motifs
from phylomotif.evaluation.splits import Classes, Split
from phylomotif.evaluation.study import Study
from phylomotif.fitting.background import fit_background
from phylomotif.fitting.restarts import fit_motif
from phylomotif.likelihood.scoring import background_log_likelihoods, region_log_ratios
from phylomotif.model.information import profile_points
from phylomotif.model.parameters import Model
from phylomotif.model.settings import Settings
from phylomotif.results.evaluation import RepeatRow
from phylomotif.statistics.roc import Roc

CURVES = (("papers", "roc"), ("papers", "pr"), ("motif", "roc"), ("motif", "pr"))


class Trial(NamedTuple):
    dataset: int
    repeat: int
    setting: int


class Outcome(NamedTuple):
    """Plain numbers and text, which come back from JSON exactly."""

    row: RepeatRow
    curves: list[list[float]]  # in the order of CURVES
    profile: list[tuple[int, int, float]]


def run_trial(datasets: Sequence[Classes], study: Study, trial: Trial) -> Outcome:
    setting = study.settings()[trial.setting]
    split = datasets[trial.dataset].split(study, trial.repeat)
    if setting.species is not None:
        split = Split(*(part.keep_species(setting.species, "not in the subset") for part in split))
    seed = int(np.random.SeedSequence([study.seed, trial.repeat]).generate_state(1)[0])
    settings = study.fit_settings(setting, split.train_positives.species, seed)
    if setting.tree == "given" and datasets[trial.dataset].refits_tree:
        settings = replace(settings, refit_tree=True)

    model = _fit(split.train_positives, settings)
    of_negatives = fit_background(
        split.train_negatives, replace(settings, flank_order=model.background.order)
    )

    tests = split.test_positives, split.test_negatives
    ratios = [region_log_ratios(model, regions) for regions in tests]
    backgrounds = [
        background_log_likelihoods(model.background, regions)
        - background_log_likelihoods(of_negatives, regions)
        for regions in tests
    ]
    papers, alone = (
        Roc.of(ratios[0] + backgrounds[0], ratios[1] + backgrounds[1]),
        Roc.of(*ratios),
    )
    curves = [
        papers.true_positive_rates,
        papers.precision_recall,
        alone.true_positive_rates,
        alone.precision_recall,
    ]
    gain, motif = float(region_log_ratios(model, split.train_positives).sum()), model.motifs[0]
    total = float(background_log_likelihoods(model.background, split.train_positives).sum()) + gain
    which = datasets[trial.dataset].name, study.labels()[trial.setting], trial.repeat + 1
    areas = papers.auroc, papers.auprc, alone.auroc, alone.auprc
    row = RepeatRow(*which, total, gain, *areas, motif.consensus, motif.order)
    return Outcome(row, np.round(curves, 4).tolist(), profile_points(motif))


def _fit(positives: Alignments, settings: Settings) -> Model:
    if settings.restarts is None:
        return search_motifs(positives, settings)
    background = fit_background(positives, settings)
    motif = fit_motif(positives, background, settings)
    return Model(settings.model, background, (motif,), settings.both_strands)
