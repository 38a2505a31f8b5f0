"""Sites with their histories as rows: their place in the reference, and each species' state."""

from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Bytes, Floats, Ints
from phylomotif.histories.sites import FoundSites
from phylomotif.likelihood.ages import ages_from
from phylomotif.likelihood.own_sequences import OwnSequences
from phylomotif.likelihood.presence import Histories, PresenceModel
from phylomotif.results.history import ABSENT, CALLED, MOVED, PRESENT, UNKNOWN, Calls, HistorySite
from phylomotif.results.sites import Sites


class Traced(NamedTuple):
    sites: list[HistorySite]
    calls: Calls
    histories: Histories


def as_rows(
    model: PresenceModel, batch: Alignments, own: OwnSequences, found: FoundSites
) -> Traced:
    windows, present, width = found.windows, found.present, model.motif.width
    # A site that the reference holds lies where the reference has it.
    in_reference, starts = present[0] > CALLED, windows.starts[0]
    ends = own.columns(np.where(in_reference, [starts, starts + width - 1], 0))
    firsts, lasts = np.where(in_reference, ends, found.places[:2])
    is_reverse = np.where(in_reference, windows.is_reverse[0], found.places.is_reverse)
    regions = own.regions(firsts)
    sequences = np.ascontiguousarray(found.letters).view(f"S{width}")[:, :, 0]
    states, probabilities = _states(model, found, regions)
    ages = ages_from(model, found.histories.present, windows.scores)
    ages = ages._replace(members=np.where(in_reference[:, None], ages.members, states == PRESENT))

    bounds = own.reference_columns.searchsorted([firsts, lasts + 1])
    starts, ends = bounds - batch.offsets[regions]
    sites = Sites(regions, starts, ends, is_reverse, present.max(axis=0))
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
    return Traced(rows, Calls(states, probabilities, sequences.T), found.histories)


def _states(model: PresenceModel, found: FoundSites, regions: Ints) -> tuple[Bytes, Floats]:
    """[site, species] the state and its probability.

    A site has moved if the listed events say that the species lost it, and gained another that it
    still has in the region.
    """
    present, histories = found.present.T, found.histories
    _, firsts, numbers = np.unique(regions, return_index=True, return_inverse=True)
    lost, gained = (
        np.minimum(np.where(events >= CALLED, events, 0).T @ model.below, 1)
        for events in (histories.losses, histories.gains)
    )
    elsewhere = np.maximum.reduceat(gained * (present > CALLED), firsts)[numbers]
    cases = [np.isnan(found.windows.scores).T, present > CALLED, lost * elsewhere > 0]
    states = np.select(cases, [UNKNOWN, PRESENT, MOVED], ABSENT).astype(np.uint8)
    chances = [np.ones_like(present), present, lost * elsewhere]
    return states, np.select(cases, chances, (1 - present) * (1 - found.doubts.T)).astype(
        np.float32
    )
