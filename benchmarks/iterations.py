"""One EM iteration over all windows, and a whole fit, on simulated data of the papers' sizes.

The baseline is the NumPy twin of the tests, which computes the likelihood alone and no counts.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does

import sys
from functools import partial
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from time import perf_counter, process_time
from timeit import repeat

import numpy as np

from phylomotif.fitting.background import fit_background
from phylomotif.fitting.em import iterate, run_compiled_em
from phylomotif.fitting.motifs import MotifFitter
from phylomotif.fitting.restarts import fit_motif
from phylomotif.formats.newick import parse_tree
from phylomotif.likelihood.columns import Columns
from phylomotif.likelihood.windows import AllWindows
from phylomotif.model.chain import raised
from phylomotif.model.matrices import similarity
from phylomotif.model.parameters import Motif
from phylomotif.model.settings import Settings
from phylomotif.parallel import local_workers
from phylomotif.simulation.recipe import Recipe, simulate

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
import twin

# Seven primates and three other mammals, at about the distances of the dependencies paper's.
MAMMALS = parse_tree(
    "((((((a:.007,b:.007):.002,c:.009):.01,d:.018):.014,(e:.008,f:.008):.03):.022,g:.066):.08,"
    "(h:.19,(i:.11,j:.15):.01):.03);"
)
ITERATIONS = 30
TWIN_REGIONS = 10
REPEATS, FITS = 41, 21


def time_iterations(name, alignments, settings):
    background = fit_background(alignments, settings)
    columns = Columns(alignments, background, settings.both_strands)
    matrix = np.random.default_rng(1).dirichlet(np.full(4, 20.0), settings.width)
    motif = Motif.from_matrix(raised(matrix[:, None], settings.order), len(background.age_nodes))
    started = process_time()
    for region in range(TWIN_REGIONS):
        codes = columns.codes[:, columns.offsets[region] : columns.offsets[region + 1]]
        twin.region_ratio(background, motif, codes, settings.both_strands)
    baseline = (process_time() - started) * len(alignments) / TWIN_REGIONS

    def report(kind, run):
        count, repeats = (2, 5) if settings.model == "turnover" else (ITERATIONS, REPEATS)
        last = run(count)  # compiles
        totals = repeat(partial(run, count), timer=process_time, repeat=repeats, number=1)
        best, usual = (1e3 * seconds / (count + 1) for seconds in (min(totals), median(totals)))
        print(f"{name:<34}{kind:<24}{usual:>10.2f}{best:>10.2f}{1e3 * baseline / usual:>10,.0f}")
        return last.motif

    def iterating(windows):
        return lambda count: next(islice(iterate(windows, motif), count, None))

    fitted = report("all, as fits run", iterating(AllWindows(columns, settings.width, True)))
    report("all, double precision", iterating(AllWindows(columns, settings.width)))
    shortlist = MotifFitter(columns).shortlist(fitted)
    report("shortlist", partial(run_compiled_em, shortlist, fitted, tolerance=-np.inf))


def main() -> None:
    trees = simulate(Recipe(positives=200, negatives=0, length=350)).positives
    sizes = {"positives": 1000, "negatives": 0, "length": 124, "width": 20}
    data = simulate(Recipe(tree=MAMMALS, order=2, both_strands=True, missing=0.05, **sizes))
    paper = {"order": 2, "flank_order": 2, "width": 20, "shrinkage": False, "restarts": 100}
    star = Settings("tree", gamma=0.2, order=0, flank_order=0, width=15, both_strands=False)

    print(f"{'CPU, ms an iteration':<34}{'windows':<24}{'median':>10}{'best':>10}{'× twin':>10}")
    time_iterations("trees paper, tree", trees, star)
    time_iterations(
        "dependencies paper, independent", data.positives, Settings("independent", **paper)
    )
    time_iterations("dependencies paper, turnover", data.positives, Settings(tree=MAMMALS, **paper))

    print("\nThe dependencies paper's whole fit: 100 restarts, each to convergence")
    settings = Settings("independent", **paper)

    def whole_fit(threads):
        started = perf_counter()
        with local_workers(threads) as workers:
            background = fit_background(data.positives, settings)
            motif = fit_motif(data.positives, background, settings, workers=workers)
        return perf_counter() - started, similarity(motif.matrix, data.model.motifs[0].matrix)[0]

    def two_processes():
        """What two cores of this machine can give at most."""
        started = perf_counter()
        both = [get_context("fork").Process(target=whole_fit, args=(1,)) for _ in range(2)]
        for process in both:
            process.start()
        for process in both:
            process.join()
        return (perf_counter() - started) / 2

    match = whole_fit(1)[1]  # compiles
    seconds = np.array([[whole_fit(1)[0], whole_fit(2)[0], two_processes()] for _ in range(FITS)])
    print(f"similarity to the planted motif: {match:.3f}")
    print(f"one thread: {median(seconds[:, 0]):.2f} s")
    for name, times in zip(("two threads", "two processes"), seconds.T[1:], strict=True):
        low, middle, high = np.quantile(seconds[:, 0] / times, [0.25, 0.5, 0.75])
        gain = f"{middle:.2f} times faster (quartiles {low:.2f}, {high:.2f})"
        print(f"{name}: {median(times):.2f} s a fit, {gain}")


if __name__ == "__main__":
    main()
