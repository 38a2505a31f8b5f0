"""One EM iteration over all windows, and a whole fit, on simulated data of the papers' sizes.

The baseline is the NumPy twin of the tests, which computes the likelihood alone and no counts.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does

import sys
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from time import perf_counter, process_time
from timeit import repeat

import numpy as np

from phylomotif.fitting.climbing import Landscape
from phylomotif.fitting.em import iterate, run_em
from phylomotif.fitting.flanks import fit_flank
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
REPEATS = 9  # the median is shown


def time_iterations(name, alignments, settings):
    flank = fit_flank(alignments, settings)
    columns = Columns(alignments, flank, settings.both_strands)
    matrix = np.random.default_rng(1).dirichlet(np.full(4, 20.0), settings.width)
    motif = Motif.from_matrix(raised(matrix[:, None], settings.order), len(flank.age_nodes))
    started = process_time()
    for region in range(TWIN_REGIONS):
        codes = columns.codes[:, columns.offsets[region] : columns.offsets[region + 1]]
        twin.region_ratio(flank, motif, codes, settings.both_strands)
    baseline = (process_time() - started) * len(alignments) / TWIN_REGIONS

    def report(kind, run):
        count = ITERATIONS if settings.model != "turnover" else 3
        last = run(count)  # compiles
        seconds = median(repeat(partial(run, count), timer=process_time, repeat=REPEATS, number=1))
        seconds /= count + 1  # E-steps
        print(f"{name:<38}{kind:<26}{1e3 * seconds:>8.2f}{baseline / seconds:>10,.0f}")
        return last.motif

    def iterating(windows):
        return lambda count: next(islice(iterate(windows, motif), count, None))

    fitted = report("all, as fits run", iterating(AllWindows(columns, settings.width, True)))
    report("all, double precision", iterating(AllWindows(columns, settings.width)))
    shortlist = Landscape(columns).shortlist(fitted)
    report("shortlist", partial(run_em, shortlist, fitted, tolerance=-np.inf))


def main() -> None:
    trees = simulate(Recipe(positives=200, negatives=0, length=350)).positives
    sizes = {"positives": 1000, "negatives": 0, "length": 124, "width": 20}
    data = simulate(Recipe(tree=MAMMALS, order=2, both_strands=True, missing=0.05, **sizes))
    paper = {"order": 2, "flank_order": 2, "width": 20, "shrinkage": False, "restarts": 100}
    star = Settings("tree", gamma=0.2, order=0, flank_order=0, width=15, both_strands=False)

    print(f"{'one iteration':<38}{'windows':<26}{'CPU, ms':>8}{'× twin':>10}")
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
            flank = fit_flank(data.positives, settings)
            motif = fit_motif(data.positives, flank, settings, workers=workers)
        return perf_counter() - started, similarity(motif.matrix, data.model.motifs[0].matrix)[0]

    match = whole_fit(2)[1]  # compiles
    seconds = np.array([[whole_fit(threads)[0] for threads in (1, 2)] for _ in range(REPEATS)])
    (one, two), gains = np.median(seconds, axis=0), seconds[:, 0] / seconds[:, 1]
    print(f"one thread {one:.2f} s, two {two:.2f} s; similarity to the planted motif {match:.3f}")
    print(
        f"two threads are {median(gains):.2f} times faster ({min(gains):.2f} to {max(gains):.2f})"
    )


if __name__ == "__main__":
    main()
