"""Peaks in three clusters: a has FIRST, b has SECOND, c has neither, and all have EVERYWHERE."""

import numpy as np
import pandas as pd
from planted import FIRST, SECOND, decoys, motif

EVERYWHERE = "CATTGTGGAC"
MOTIFS = [
    motif(FIRST, "first"), motif(FIRST[1:], "like first"), motif(SECOND, "second"),
    motif(EVERYWHERE, "everywhere"), motif("GCGGCCGC"), motif("ATTAATAT"), *decoys(10),
]  # fmt: skip


def write_genome(folder, count=600):
    """Returns the table of peaks, which differ widely in their GC content."""
    random, texts = np.random.default_rng(1), []
    for number in range(count):
        gc = random.uniform(0.25, 0.75)
        text = random.choice(list("ACGT"), 400, p=np.array([1 - gc, gc, gc, 1 - gc]) / 2)
        if number % 2 == 0 and number % 3 < 2:
            text[(at := random.integers(100, 135)) : at + 10] = list((FIRST, SECOND)[number % 3])
        if number % 5 < 2:
            text[(at := random.integers(150, 180)) : at + 10] = list(EVERYWHERE)
        texts.append("".join(text))
    (folder / "genome.fa").write_text(f">chr1\n{''.join(texts)}\n")
    rows = [("chr1", 400 * n + 100, 400 * n + 200, f"p{n}", "abc"[n % 3]) for n in range(count)]
    return pd.DataFrame(rows, columns=["chrom", "start", "end", "name", "cluster"])
