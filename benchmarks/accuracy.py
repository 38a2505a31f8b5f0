"""How often discovery is right: recovery with an ablation, false alarms, and classification."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does

import argparse
import runpy
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np
from processes import SHARED
from sklearn.metrics import roc_auc_score

from phylomotif.discovery.discover import discover_motifs
from phylomotif.inputs.reading import read_alignments
from phylomotif.likelihood.scoring import region_log_ratios
from phylomotif.model.settings import Settings
from phylomotif.simulation.shuffling import shuffle_columns

PLAIN_BACKGROUND = {
    "search_data.rate_logs": lambda columns: columns.background_logs.columns,
    "search_data.transition_gains": lambda columns: 0.0,
    "search_data.sequence_gains": lambda columns: 0.0,
}
ABLATION = {  # settings, and what to replace in phylomotif.discovery
    "default": ({}, {}),
    "--model reference": ({"model": "reference"}, {}),
    "--model independent": ({"model": "independent"}, {}),
    "--model tree": ({"model": "tree"}, {}),
    "--anywhere": ({"centring": False}, {}),
    "--width 20": ({"width": 20}, {}),
    "no adapting background": ({}, PLAIN_BACKGROUND),
    "ranked by evidence": ({}, {"ranking._standing": lambda candidate: candidate.evidence}),
    "--restarts 5 --motifs 1": ({"restarts": 5, "motifs": 1}, {}),
}
NULL_RUNS = 40


def ablated(variant, alignments):
    settings, replaced = ABLATION[variant]
    with ExitStack() as stack:
        for name, function in replaced.items():
            stack.enter_context(mock.patch(f"phylomotif.discovery.{name}", function))
        return [m.matrix for m in discover_motifs(alignments, Settings(**settings)).model.motifs]


def recovery(shared, pool, variants):
    """The cases and the measure are those of the shared benchmark."""
    bench = runpy.run_path(str(shared / "bench/recovery.py"))
    known = bench["read_jaspar"](shared / "data/jaspar/yeast.jaspar")
    cases = {True: [], False: []}
    with TemporaryDirectory() as folder:
        for few, factor in ((few, factor) for few in cases for factor in known):
            for text in bench["cases"](shared / "data/yeast/alignments", factor, few):
                Path(folder, "case.fa").write_text(text)
                cases[few].append((known[factor], read_alignments(Path(folder, "case.fa"))))
    print(f"{'known motif first (in the top 3)':<34}{'of 69':>10}{'of 23':>10}")
    for variant in variants:
        cells = []
        for some in cases.values():
            found = pool.map(partial(ablated, variant), [alignments for _, alignments in some])
            matches = [
                [bench["similarity"](matrix, truth) >= bench["MATCH"] for matrix in matrices]
                for matrices, (truth, _) in zip(found, some, strict=True)
            ]
            cells.append(f"{sum(m[0] for m in matches)} ({sum(map(any, matches))})")
        print(f"{variant:<34}{cells[0]:>10}{cells[1]:>10}", flush=True)


def yeast_sets(shared):
    return {p.name[:-6]: read_alignments(p) for p in sorted(shared.glob("data/yeast/alignments/*"))}


def first_p_value(alignments):
    return discover_motifs(alignments, Settings()).motifs[0].p_value


def false_alarms(shared, pool, variants):
    sets, random = yeast_sets(shared), np.random.default_rng(1)
    background, cbf1 = sets.pop("background"), sets["Cbf1"]

    def draw(alignments, count):
        return alignments.take(np.sort(random.permutation(len(alignments))[:count]))

    def shuffled(count):
        large = [alignments for alignments in sets.values() if len(alignments) >= count]
        return [
            shuffle_columns(draw(large[n % len(large)], count), random) for n in range(NULL_RUNS)
        ]

    for title, cases in {
        "20 shuffled regions": shuffled(20),
        "200 shuffled regions": shuffled(200),
        "20 real background regions": [draw(background, 20) for _ in range(NULL_RUNS)],
        "20 real Cbf1 regions": [draw(cbf1, 20) for _ in range(10)],
    }.items():
        p_values = np.array(list(pool.map(first_p_value, cases)))
        print(f"{title:<30} p < 0.05 in {(p_values < 0.05).sum()} of {len(cases)}", flush=True)


def held_out_auroc(settings, negatives, training, test):
    model = discover_motifs(training, settings).model
    placed = [model, replace(model, motifs=(model.motifs[0].placed_anywhere(),))]
    labels = [1] * len(test) + [0] * len(negatives)
    scores = [[region_log_ratios(one, data) for data in (test, negatives)] for one in placed]
    return [roc_auc_score(labels, np.concatenate(parts)) for parts in scores], model.motifs[
        0
    ].matrix


def halves(alignments):
    order = np.random.default_rng(1).permutation(len(alignments))
    return [alignments.take(np.sort(half)) for half in np.array_split(order, 2)]


def classification(shared, pool, variants):
    sets = {
        name: alignments.take(np.flatnonzero((alignments.known_bases > 0).sum(axis=1) == 4))
        for name, alignments in yeast_sets(shared).items()
    }
    background = sets.pop("background")
    first, second = zip(*map(halves, sets.values()), strict=True)
    print(f"{'mean test AUROC, both halves':<30}{'as scored':>10}{'--anywhere':>12}")
    for model in ("turnover", "independent", "reference"):
        task = partial(held_out_auroc, Settings(model, motifs=1), background)
        aurocs = np.mean(
            [pair for pair, _ in pool.map(task, first + second, second + first)], axis=0
        )
        print(f"{model:<30}{aurocs[0]:>10.4f}{aurocs[1]:>12.4f}", flush=True)


def synthetic(shared, pool, variants):
    bench = runpy.run_path(str(shared / "bench/recovery.py"))
    print(f"{'--model tree, on half':<24}{'similarity':>11}{'test AUROC':>12}")
    for name, truth in bench["read_jaspar"](shared / "data/synthetic/planted.jaspar").items():
        positives, negatives = (
            read_alignments(shared / f"data/synthetic/{name}.{kind}.fa.gz")
            for kind in ("positive", "negative")
        )
        settings = Settings("tree", width=len(truth), motifs=1)
        (auroc, _), matrix = held_out_auroc(settings, negatives, *halves(positives))
        print(f"{name:<24}{bench['similarity'](matrix, truth):>11.3f}{auroc:>12.3f}", flush=True)


PARTS = {part.__name__: part for part in (recovery, false_alarms, classification, synthetic)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--variant", action="append", choices=ABLATION, help="rows of the ablation")
    parser.add_argument("--shared", type=Path, default=SHARED)
    options = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        for part in options.parts:
            PARTS[part](options.shared, pool, options.variant or list(ABLATION))
            print()


if __name__ == "__main__":
    main()
