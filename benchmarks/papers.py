"""The studies of docs/papers.md, each run as the command that a user would type.

    python benchmarks/papers.py [STUDY ...] [--data ../shared] [--output DIR]

Results stay in the output folder. A finished study is only printed again, and one that was cut
short goes on where it stopped.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import numpy as np

from phylomotif.formats.model_file import read_model
from phylomotif.model.information import model_profile
from phylomotif.model.matrices import similarity
from phylomotif.results.evaluation import MEAN
from phylomotif.storage.evaluation_folder import read_evaluation

CTCF = "--protocol trees --width 20 --species hg18,rheMac2,canFam2,equCab1,bosTau3"


def phylomotif(output, *words):
    """Text is split into words; paths are not."""
    if not (output / "run.json").exists():
        split = [part for w in words for part in (w.split() if isinstance(w, str) else [w])]
        subprocess.run([sys.executable, "-m", "phylomotif", *split, "-o", output], check=True)
    return output


def evaluated(output, *words):
    evaluation = read_evaluation(phylomotif(output, "evaluate --no-report --threads 1", *words))
    print(
        "setting", "log likelihood", "AUROC", "±", "AUPRC", "motif AUROC", "R", "motif R", sep="\t"
    )
    for row in evaluation.overall:
        areas = (f"{x:.4f}" for x in (row.auroc, row.auroc_se, row.auprc, row.motif_auroc))
        increases = ("" if r is None else f"{r:.1%}" for r in (row.increase, row.motif_increase))
        print(row.setting, f"{row.log_likelihood:.0f}", *areas, *increases, sep="\t")
    return evaluation


def simulated(data, output):
    sets = phylomotif(output / "star", "simulate")
    options = "--protocol trees --width 15 --repeats 3 --control"
    evaluated(output / "simulated", sets / "positives.fa", options, sets / "negatives.fa")


def ctcf(data, output):
    evaluated(output / "ctcf", data / "ctcf/ctcf.aln", CTCF, "--restarts 8")


def ctcf_trees(data, output):
    options = "--model tree,turnover --gamma 0.2,1 --trees given --repeats 10 --tree"
    evaluated(output / "ctcf-trees", data / "ctcf/ctcf.aln", CTCF, options, data / "ctcf/tree.nh")


def orders(data, output):
    errors = []
    for seed in (1, 2, 3):
        recipe = f"simulate --order 2 --positives 1000 --length 100 --seed {seed}"
        sets = phylomotif(output / f"order2-{seed}", recipe)
        options = "--protocol dependencies --model tree,independent --width 15 --restarts 20"
        positives, control = sets / "positives.fa", ("--control", sets / "negatives.fa")
        evaluated(output / f"orders-{seed}", positives, options, "--repeats 2", *control)
        fit = "discover --threads 1 --motifs 1 --order 2 --width 15 --forward-only --no-report"
        found = read_model(phylomotif(output / f"fit-{seed}", fit, positives) / "model.json")
        truth, motif = read_model(sets / "true_model.json").motifs[0], found.motifs[0]
        shift = similarity(truth.matrix, motif.matrix)[1]
        for order in (1, 2):
            true, ours = model_profile(truth, order), model_profile(motif, order)
            ours = np.pad(ours, 15, constant_values=np.nan)[15 - shift : 30 - shift]
            errors += [(order, *pair) for pair in zip(true, ours, strict=True)]
    for order in (1, 2):
        true, ours = np.array([e[1:] for e in errors if e[0] == order and not np.isnan(e).any()]).T
        print(
            f"profiles of order {order}: {len(true)} positions, true mean {true.mean():.3f} bits, "
            f"fitted {ours.mean():.3f}, mean error {np.abs(true - ours).mean():.3f}, "
            f"correlation {np.corrcoef(true, ours)[0, 1]:.3f}"
        )


def yeast(data, output):
    control = data / "yeast/alignments/background.fa.gz"
    factors = sorted(set(control.parent.iterdir()) - {control})
    options = "--protocol dependencies --restarts 10 --repeats 3 --control"
    evaluation = evaluated(output / "yeast", *factors, options, control)
    pairs = [
        (f"independent order={low}", f"independent order={high}")
        for low, high in ("01", "02", "12")
    ]
    pairs += [(f"independent order={order}", f"reference order={order}") for order in "012"]
    for row in evaluation.comparisons:
        if row.dataset == MEAN and (row.first, row.second) in pairs and "auroc" in row.measure:
            print(
                f"{row.measure}: {row.second} beats {row.first} on {row.wins}, p {row.p_value:.2g}"
            )
    for order in (1, 2):
        profiles = {}
        for row in evaluation.profiles:
            if (row.setting, row.order) == ("independent order=2", order):
                profiles.setdefault(row.dataset, []).append(row.bits)
        bits = np.array(list(profiles.values()))
        print(f"order {order}: mean maximum {bits.max(axis=1).mean():.2f}, mean {bits.mean():.2f}")


def species(data, output):
    for name in ("ctcf/ctcf.aln", "yeast/alignments/Abf1.fa.gz", "yeast/alignments/Reb1.fa.gz"):
        stem = Path(name).name.split(".")[0]
        found = phylomotif(output / f"found-{stem}", "discover --motifs 1 --no-report", data / name)
        compared = phylomotif(output / f"species-{stem}", "compare", found)
        print((compared / "species_pairs.tsv").read_text())


def main():
    studies = {
        study.__name__: study for study in (simulated, ctcf, ctcf_trees, orders, yeast, species)
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("studies", nargs="*", metavar="STUDY", help=", ".join(studies))
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--output", type=Path, default=Path("out/papers"))
    options = parser.parse_args()
    for name in options.studies or studies:
        print(f"\n{name}", flush=True)
        studies[name](options.data / "data", options.output)


if __name__ == "__main__":
    main()
