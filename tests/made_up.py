"""A discovery made up around known sites, so that saving and drawing are tested without a fit."""

from dataclasses import replace

import numpy as np
from tiny import alignments_of, random_background, random_codes, random_motif

from phylomotif.alignment import Dropped, Locus, Region
from phylomotif.alphabet import COMPLEMENT_CODES
from phylomotif.discovery.tables import discovery_of
from phylomotif.model.parameters import Model
from phylomotif.results.discovery import MotifRow
from phylomotif.results.sites import Sites
from phylomotif.tree import Tree

LENGTH, WIDTH = 60, 9
AWKWARD = ("<script>alert(1)</script>", "\"a\" & 'b'", "$x^$", "../up/é", "=1+1")


def random_tree(random, species):
    parents, loose = [-1] * len(species), list(range(len(species)))
    while len(loose) > 1:
        first = random.integers(len(loose) - 1)
        for child in loose[first : first + 2]:
            parents[child] = len(parents)
        loose[first : first + 2] = [len(parents)]
        parents.append(-1)
    names = (*species, *[""] * (len(species) - 1))
    return Tree(tuple(parents), names, np.zeros(len(parents)))


def made_up_discovery(
    species=("a", "b", "c"), motifs=("m",), regions=30, sites=20, p_value=1e-9, placed=True
):
    """Odd regions lie on the genome's minus strand, and every third site on its region's."""
    random = np.random.default_rng(1)
    background = random_background(random, "turnover", 1, random_tree(random, species))
    blocks = [random_codes(random, len(species), LENGTH) for _ in range(regions)]
    fitted, rows, found = [], [], []
    for number, name in enumerate(motifs):
        motif = replace(random_motif(random, background, WIDTH, 1), name=name)
        fitted.append(motif)
        known = f"{name} (MA1) 0.97"
        rows.append(
            MotifRow(name, motif.consensus, WIDTH, 1, sites, p_value, 9, 9, 0.5, None, "", known)
        )
        indices = np.arange(sites)
        starts, is_reverse = 10 * (number % 5) + indices % 2, indices % 3 == 0
        for index, start in enumerate(starts):
            word = np.array([random.choice(4, p=row) for row in motif.matrix])
            laid = COMPLEMENT_CODES[word[::-1]] if is_reverse[index] else word
            blocks[index][: 1 + index % len(species), start : start + WIDTH] = laid
        ages = indices % len(background.age_nodes)
        clades = np.array([",".join(clade) for clade in background.age_clades], object)[ages]
        place = indices, starts, starts + WIDTH, is_reverse
        unknown = np.full(sites, "", object)
        found.append(Sites(*place, 50.0 - indices, np.full(sites, 0.75), ages, clades, unknown))
    alignments = replace(
        alignments_of(background.species, blocks),
        regions=tuple(
            Region(
                f"{species[i % len(species)]} {i}",
                Locus("chr1", 100 * i, 100 * i + LENGTH, "+-"[i % 2]) if placed else None,
                25,
            )
            for i in range(regions)
        ),
        dropped=(Dropped(f"{species[-1]} lost", "outside the alignment"),),
        dropped_species=(Dropped("yak", "not among --species"),),
    )
    model = Model("turnover", background, tuple(fitted))
    return discovery_of(model, tuple(rows), found, alignments)
