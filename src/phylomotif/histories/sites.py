"""The sites that any species has in a batch of regions, each with its history."""

from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import encode
from phylomotif.arrays import Bools, Bytes, Floats, Ints
from phylomotif.likelihood.ages import SiteAges, ages_from
from phylomotif.likelihood.own_sequences import Matches, OwnSequences, OwnWindows, Places
from phylomotif.likelihood.presence import Histories, PresenceModel
from phylomotif.model.parameters import Model
from phylomotif.results.history import ABSENT, CALLED, MOVED, PRESENT, UNKNOWN, Calls, HistorySite
from phylomotif.results.sites import Sites


class Traced(NamedTuple):
    sites: list[HistorySite]
    calls: Calls
    histories: Histories


def trace_sites(model: Model, has_indels: bool, task: tuple[range, Alignments]) -> list[Traced]:
    """For some of the model's motifs."""
    motifs, batch = task
    own = OwnSequences(batch, has_indels)
    return [
        _trace(PresenceModel(model.background, model.motifs[index]), batch, own, model.both_strands)
        for index in motifs
    ]


def _trace(
    model: PresenceModel, batch: Alignments, own: OwnSequences, both_strands: bool
) -> Traced:
    width, scores = model.motif.width, own.scores(model.weights)
    matches = own.matches(scores, width, model.least_match, both_strands)
    places = _places(own, matches, width)
    windows = own.windows(places, width, scores, matches)
    letters = own.letters(windows, width)
    histories = model.histories(encode(letters), windows.scores, least=CALLED)
    present = np.where(np.isnan(windows.scores), 0, histories.present[model.leaves])

    kept = _listed(present, windows.starts[0])
    present, windows = present[:, kept], OwnWindows._make(part[:, kept] for part in windows)
    histories = Histories._make(part[:, kept] for part in histories)
    # A site that the reference holds lies where the reference has it.
    in_reference, starts = present[0] > CALLED, windows.starts[0]
    ends = own.columns(np.where(in_reference, [starts, starts + width - 1], 0))
    places = Places._make(
        np.where(in_reference, ours, theirs[kept])
        for ours, theirs in zip((*ends, windows.is_reverse[0]), places, strict=True)
    )
    regions = own.regions(places.firsts)
    sequences = np.ascontiguousarray(letters[:, kept]).view(f"S{width}")[:, :, 0]
    states, probabilities = _states(present.T, np.isnan(windows.scores).T, regions)
    ages = ages_from(model, histories.present, windows.scores)
    ages = SiteAges(ages.ages, np.where(in_reference[:, None], ages.members, states == PRESENT))

    bounds = own.reference_columns.searchsorted([places.firsts, places.lasts + 1])
    starts, ends = bounds - batch.offsets[regions]
    sites = Sites(regions, starts, ends, places.is_reverse, present.max(axis=0))
    rows = [
        HistorySite(model.motif.name, *place, probability, age if is_held else None, clade, *locus)
        for (place, locus), probability, age, is_held, clade in zip(
            sites.places(batch),
            sites.scores.tolist(),
            ages.ages.tolist(),
            in_reference,
            ages.clades(batch.species),
            strict=True,
        )
    ]
    return Traced(rows, Calls(states, probabilities, sequences.T), histories)


def _places(own: OwnSequences, matches: Matches, width: int) -> Places:
    """From left to right. The best match makes a place, and claims all whose middle lies in it."""
    bases = matches.starts[:, None] + np.array([0, (width - 1) // 2, width // 2, width - 1])
    order = np.argsort(-matches.scores, kind="stable")
    columns = own.columns(bases[order])
    _, distinct = np.unique(columns[:, 1] * own.offsets[-1] + columns[:, 2], return_index=True)
    distinct.sort()
    is_claimed, chosen = bytearray(int(own.offsets[-1])), []
    for index, (first, left, right, last) in zip(distinct, columns[distinct].tolist(), strict=True):
        if not (is_claimed[left] and is_claimed[right]):
            is_claimed[first : last + 1] = b"\1" * (last + 1 - first)
            chosen.append(index)
    chosen.sort(key=columns[:, 0].__getitem__)
    return Places(columns[chosen, 0], columns[chosen, 3], matches.is_reverse[order[chosen]])


def _listed(present: Floats, reference_starts: Ints) -> Bools:
    """Sites that some species holds. An indel can bring two places to one window of the reference,
    and then the more widely held stands for both."""
    is_listed: Bools = present.max(axis=0) > CALLED
    held = np.flatnonzero(present[0] > CALLED)
    held = held[np.lexsort((-present[:, held].sum(axis=0), reference_starts[held]))]
    is_listed[held[np.diff(reference_starts[held], prepend=-1) == 0]] = False
    return is_listed


def _states(present: Floats, is_unknown: Bools, regions: Ints) -> tuple[Bytes, Floats]:
    """[site, species] the state and its probability. A site that is not here has moved if the
    species has another in the region."""
    lacks = np.log(np.maximum(1 - present, 1e-12))
    _, firsts, numbers = np.unique(regions, return_index=True, return_inverse=True)
    no_other = np.exp(np.add.reduceat(lacks, firsts)[numbers] - lacks).clip(max=1)
    cases = [is_unknown, present > CALLED, no_other < 0.5]
    states = np.select(cases, [UNKNOWN, PRESENT, MOVED], ABSENT).astype(np.uint8)
    chances = [np.ones_like(present), present, (1 - present) * (1 - no_other)]
    return states, np.select(cases, chances, (1 - present) * no_other).astype(np.float32)
