from itertools import pairwise

import numpy as np
from small_alignments import ROWS, aligned, random_text

from phylomotif.species_chain.sequences import own_sequences


def test_each_base_is_tied_to_its_nearest_earlier_relative():
    sequences = own_sequences(aligned(ROWS), 3)
    text = "".join("ACGT"[base] for base in sequences.bases)
    own = [text[start:stop] for start, stop in pairwise(sequences.bounds)]
    assert own == [rows[name].replace("-", "") for name in "abc" for rows in ROWS]
    species = np.where(sequences.relatives < 0, -1, sequences.sequences[sequences.relatives] // 2)
    marks = "".join("ab."[number] for number in species)
    assert [marks[start:stop] for start, stop in pairwise(sequences.bounds[2:])] == [
        "aaaaaaaa......aaa", "aaaaaaa", "bbbbbbbbbbbbbb", "b....",
    ]  # fmt: skip
    third = slice(*sequences.bounds[4:6])
    assert "".join(text[base] for base in sequences.origins[third]) == "ACGTTGTTGACCTG"


def test_a_near_copy_is_the_first_species_to_go():
    random = np.random.default_rng(1)
    first = random_text(random, 60)
    far = first[:30] + random_text(random, 30)
    sequences = own_sequences(aligned([{"a": first, "copy": first, "far": far}]), 2)
    assert "".join("ACGT"[base] for base in sequences.bases[60:]) == far
