"""How often discovery is right: recovery with an ablation, false alarms, and classification.

It exits with an error if a count falls below its floor.
"""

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
from processes import SHARED, Floors
from scipy.optimize import brentq
from sklearn.metrics import roc_auc_score

from phylomotif.arrays import normalised
from phylomotif.discovery.discover import discover_motifs
from phylomotif.inputs.reading import read_alignments
from phylomotif.insertions import Insertions
from phylomotif.likelihood.scoring import region_log_ratios
from phylomotif.model.matrices import KnownMotif, information
from phylomotif.model.settings import Settings
from phylomotif.simulation.recipe import Recipe, simulate
from phylomotif.simulation.shuffling import shuffle_columns
from phylomotif.species_chain.sequences import own_sequences


def without_insertions(alignments, species):
    return own_sequences(replace(alignments, insertions=Insertions.none()), species)


def composition_alone(novel, composition, *_):
    return composition[novel.bases & 3]


ABLATION = {  # settings, and what to replace in phylomotif
    "default": ({}, {}),
    "--model reference": ({"model": "reference"}, {}),
    "only the reference's columns": ({}, {"species_chain.chain.own_sequences": without_insertions}),
    "no stretched branches": ({}, {"discovery.search._STRETCH": 0.0}),
    "no local background": ({}, {"species_chain.chain.predicted": composition_alone}),
    "no palindromes": ({}, {"discovery.motif_prior._PALINDROMES": 1e-200}),
    "ranked by evidence": (
        {},
        {"discovery.standing._COVERAGE": 0.0, "discovery.standing._oddness": lambda _: 0.0},
    ),
}
# The known motif is first, with default settings, in at least so many cases.
LEAST = {"yeast-20": 46, "yeast-all": 18, "chipseq-20": 37, "chipseq-all": 12}
LEAST_OF_ORTHOLOGS, LEAST_CALLED = 76, 0.85
FLOORS = Floors()
WITHOUT_SUMMITS = ("enterobacteria", "fly", "yeast-promoters", "yeast-wide")
CENTRED = ("yeast-20", "yeast-all", "chipseq-20", "chipseq-all")
SUBSETS = {"enterobacteria": (9, 6), "fly": (7, 5), "yeast-promoters": (19, 12)}  # least, drawn
DRAWS, NULL_RUNS = 3, 40


def first_motif(variant, alignments):
    settings, replaced = ABLATION[variant]
    with ExitStack() as stack:
        for name, value in replaced.items():
            stack.enter_context(mock.patch(f"phylomotif.{name}", value))
        found = discover_motifs(alignments, Settings(**settings))
    return found.model.motifs[0].matrix, found.motifs[0].p_value


def suites(shared, names):
    """The cases and the measure are those of the shared benchmark."""
    bench = runpy.run_path(str(shared / "bench/recovery.py"))
    with TemporaryDirectory() as folder:
        path = Path(folder, "case.fa")

        def read(case):
            path.write_text(case.fasta)
            return case.known, read_alignments(path)

        return {
            name: list(map(read, bench["suite_cases"](name, shared / "data"))) for name in names
        }


def count(shared, pool, variants, cases):
    bench = runpy.run_path(str(shared / "bench/recovery.py"))
    titles = [f"{name}, {len(some)}" for name, some in cases.items()]
    print(f"{'known motif first (and significant)':<36}", *(f"{t:>20}" for t in titles), "   all")
    found_by = {}
    for variant in variants:
        counts = found_by[variant] = []
        for some in cases.values():
            found = pool.map(partial(first_motif, variant), [regions for _, regions in some])
            right = [
                p_value
                for (matrix, p_value), (truth, _) in zip(found, some, strict=True)
                if bench["similarity"](matrix, truth) >= bench["MATCH"]
            ]
            counts.append((len(right), sum(p_value < 0.05 for p_value in right)))
        cells = (f"{f'{first} ({called})':>20}" for first, called in counts)
        print(f"{variant:<36}", *cells, f"{sum(first for first, _ in counts):>6}", flush=True)
    return dict(zip(cases, found_by.get("default", ()), strict=False))


def recovery(shared, pool, variants):
    if counts := count(shared, pool, variants, suites(shared, WITHOUT_SUMMITS)):
        first, called = np.sum(list(counts.values()), axis=0)
        FLOORS.check("promoters and orthologs", first, LEAST_OF_ORTHOLOGS)
        FLOORS.check("of those, significant", called, LEAST_CALLED * first)


def peaks(shared, pool, variants):
    for name, (first, _) in count(shared, pool, variants[:2], suites(shared, CENTRED)).items():
        FLOORS.check(name, first, LEAST[name])


def subsets(shared, pool, variants):
    """Random subsets of the larger cases, on which nothing was tuned."""
    random = np.random.default_rng(2027)
    cases = {
        name: [
            (truth, regions.take(np.sort(random.permutation(len(regions))[: SUBSETS[name][1]])))
            for truth, regions in some
            if len(regions) >= SUBSETS[name][0]
            for _ in range(DRAWS)
        ]
        for name, some in suites(shared, SUBSETS).items()
    }
    count(shared, pool, variants[:2], cases)


def shortfall(seed):
    """Of the fit to a motif of 3 bits, against one that starts from the truth, in nats."""
    sharp = np.random.default_rng(seed).dirichlet(np.ones(4), 10)
    power = brentq(lambda power: information(normalised(sharp**power)).sum() - 3, 0.1, 5)
    matrix = normalised(sharp**power)
    recipe = Recipe(
        motif=matrix, leaves=5, gamma=0.2, positives=750, negatives=1, length=300,
        both_strands=True, seed=seed,
    )  # fmt: skip
    regions = simulate(recipe).positives
    found, true = (
        discover_motifs(regions, Settings(), starts=starts).motifs[0].log_likelihood_ratio
        for starts in ([], [KnownMotif("truth", "", matrix)])
    )
    return true - found


def diffuse(shared, pool, variants):
    shortfalls = np.array(list(pool.map(shortfall, range(101, 111))))
    print(f"3 bits: within 2 nats in {(shortfalls < 2).sum()} of 10; short by", shortfalls.round(1))
    FLOORS.check("diffuse motifs", (shortfalls < 2).sum(), 6)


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
        right = p_values < 0.05 if "Cbf1" in title else p_values >= 0.05
        FLOORS.check(title, right.sum(), 0.9 * len(cases))


def held_out_auroc(settings, negatives, training, test):
    model = discover_motifs(training, settings).model
    placed = [model, replace(model, motifs=(model.motifs[0].placed_anywhere(),))]
    labels = [1] * len(test) + [0] * len(negatives)
    scores = [[region_log_ratios(one, data) for data in (test, negatives)] for one in placed]
    aurocs = [roc_auc_score(labels, np.concatenate(parts)) for parts in scores]
    return aurocs, model.motifs[0].matrix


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
        task = partial(held_out_auroc, Settings(model, motif_count=1), background)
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
        settings = Settings("tree", width=len(truth), motif_count=1)
        (auroc, _), matrix = held_out_auroc(settings, negatives, *halves(positives))
        print(f"{name:<24}{bench['similarity'](matrix, truth):>11.3f}{auroc:>12.3f}", flush=True)


PARTS = {
    part.__name__: part
    for part in (recovery, peaks, subsets, diffuse, false_alarms, classification, synthetic)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--variant", action="append", choices=ABLATION, help="rows of the ablation")
    parser.add_argument("--shared", type=Path, default=SHARED)
    parser.add_argument("--jobs", type=int, help="cases at a time; by default one a core")
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs) as pool:
        for part in options.parts:
            PARTS[part](options.shared, pool, options.variant or list(ABLATION))
            print()
    FLOORS.exit()


if __name__ == "__main__":
    main()
