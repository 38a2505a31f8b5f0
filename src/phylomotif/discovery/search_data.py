"""The data as the search sees it: a sample of the regions, and as many species as it can afford."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.discovery.duplicates import repeated_columns
from phylomotif.discovery.local_background import rate_logs, sequence_gains, transition_gains
from phylomotif.fitting.background import background_on_tree, fit_background
from phylomotif.fitting.motifs import MotifFitter
from phylomotif.fitting.sampling import sample
from phylomotif.likelihood.columns import Columns
from phylomotif.model.parameters import Background, gammas_of
from phylomotif.model.settings import Settings

_USUAL_COLUMNS, _MOST_COLUMNS, _LEAST_COLUMNS = 240_000, 720_000, 20_000
_FINAL_BASES = 8_000_000  # columns × species
_SEARCH_BASES, _LEAST_SPECIES, _MOST_SPECIES = 100_000, 4, 12


class SearchData(NamedTuple):
    search: MotifFitter
    final: MotifFitter  # the same columns, with every species


def sample_sizes(everything: Alignments, background: Background) -> list[int]:
    """The columns to search and, if there are more to be had, those for a second try."""
    most = int(np.clip(_FINAL_BASES // len(background.species), _LEAST_COLUMNS, _MOST_COLUMNS))
    usual = min(most, _USUAL_COLUMNS)
    return [usual, most] if min(most, everything.column_count) > usual else [usual]


def search_data_of(
    everything: Alignments, background: Background, settings: Settings, size: int
) -> SearchData:
    alignments = sample(everything, size, settings.seed)[0].arranged(background.species)
    repeated, count = repeated_columns(alignments), alignments.column_count

    def columns_of(species: int) -> Columns:
        fewer = narrowed(background, alignments, species)
        return Columns(alignments, fewer, settings.both_strands).without(repeated)

    whole = columns_of(len(background.species))
    gains = sequence_gains(whole)

    def against_local(columns: Columns) -> Columns:
        # Unrelated species each repeat the reference's stretch, and each would be fooled by it.
        copies = (columns.codes == columns.codes[0]).sum(axis=0) if columns.pruner.unrelated else 1
        return columns.against(rate_logs(columns) + transition_gains(columns) + gains * copies)

    species = int(np.clip(_SEARCH_BASES // count, _LEAST_SPECIES, _MOST_SPECIES))
    if whole.pruner.unrelated or species >= len(background.species):  # unrelated ones cost little
        return SearchData(*[MotifFitter(against_local(whole))] * 2)
    search = against_local(columns_of(species))
    return SearchData(MotifFitter(search), MotifFitter(against_local(whole), search))


def reference_fitter(columns: Columns, settings: Settings) -> MotifFitter:
    """The same usable columns, with the reference alone."""
    background = fit_background(
        columns.alignments, Settings("reference", flank_order=columns.background.order)
    )
    alone = Columns(columns.alignments, background, settings.both_strands).without(~columns.usable)
    return MotifFitter(alone.against(alone.null_logs + sequence_gains(alone)))


def narrowed(background: Background, alignments: Alignments, count: int) -> Background:
    """For the reference and the species that add most branch length where they are aligned."""
    if count >= len(background.species):
        return background
    tree, coverage = background.topology, alignments.known_bases.sum(axis=0)
    lineages = np.zeros((len(background.species), len(tree)), bool)
    for row, name in enumerate(background.species):
        lineages[row, list(tree.lineage(name))] = True
    branches = lineages ^ lineages[0]  # on the path between each species and the reference
    unspanned, chosen = background.gammas + 1e-6, [0]
    while len(chosen) < count:
        # The root keeps a very distant species, which shares few sites, from always winning.
        worth = np.sqrt(branches @ unspanned) * coverage
        worth[chosen] = -1
        chosen.append(int(worth.argmax()))
        unspanned = np.where(branches[chosen[-1]], 0.0, unspanned)
    species = [background.species[row] for row in sorted(chosen)]
    smaller = background.tree.pruned(species)
    gammas = gammas_of(smaller.lengths, background.composition)
    bare = background_on_tree(alignments.arranged(species), smaller, gammas)
    return replace(
        background, species=bare.species, topology=bare.topology, gammas=bare.gammas,
        context_rows=bare.context_rows, composition=bare.composition,
    )  # fmt: skip
