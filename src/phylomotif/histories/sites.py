"""The sites that any species has in some regions, each with its history."""

from typing import NamedTuple

import numpy as np

from phylomotif.alphabet import encode
from phylomotif.arrays import Bools, Bytes, Floats, Ints
from phylomotif.likelihood.aligned_windows import Places
from phylomotif.likelihood.homologs import Homologs, find_homologs
from phylomotif.likelihood.own_sequences import Matcher, OwnSequences, OwnWindows
from phylomotif.likelihood.presence import Histories, PresenceModel
from phylomotif.results.history import CALLED


class FoundSites(NamedTuple):
    """From left to right. The arrays are [species, site] unless they say otherwise."""

    places: Places
    windows: OwnWindows
    letters: Bytes  # [species, site, position]
    present: Floats  # 0 where unknown
    doubts: Floats  # that a window which is no match is the site's homolog
    histories: Histories


def find_sites(
    model: PresenceModel, own: OwnSequences, both_strands: bool, directions: Floats
) -> FoundSites:
    """`directions` has the probability, for each branch, that the root lies above its events."""
    matcher = Matcher(own, model.weights, model.least_match, both_strands)
    places = _places(own, matcher.everywhere(), matcher.width)
    homologs = find_homologs(model, matcher, places)
    windows = _each_window_once(homologs, matcher)
    letters = own.spelt(windows, matcher.width)
    histories = model.histories(encode(letters), windows.scores, least=CALLED)
    present = np.where(np.isnan(windows.scores), 0, histories.present[model.leaves])

    kept = _listed(present, windows.starts[0])
    present, doubts, windows = present[:, kept], homologs.doubts[:, kept], windows.at(kept)
    histories = Histories._make(part[:, kept] for part in histories)
    lacks = (present <= CALLED) & ~np.isnan(windows.scores)
    inside, outside = _surest(model, np.where(lacks, 1 - doubts, 0))
    apart, _ = _surest(model, np.where(present > CALLED, 1 - _claims(homologs, windows.starts), 0))
    histories = histories._replace(
        gains=histories.gains * np.minimum(outside, apart) * directions[:, None],
        losses=histories.losses * inside * directions[:, None],
    )
    return FoundSites(places.at(kept), windows, letters[:, kept], present, doubts, histories)


def _places(own: OwnSequences, matches: OwnWindows, width: int) -> Places:
    """From left to right. The best match makes a place, and claims all whose middle lies in it."""
    bases = matches.starts[:, None] + np.array([0, (width - 1) // 2, width // 2, width - 1])
    order = np.argsort(-matches.scores, kind="stable")
    columns = own.columns(bases)[order]
    _, distinct = np.unique(columns[:, 1] * own.offsets[-1] + columns[:, 2], return_index=True)
    distinct.sort()
    is_claimed, chosen = bytearray(int(own.offsets[-1])), []
    for index, (first, left, right, last) in zip(distinct, columns[distinct].tolist(), strict=True):
        if not (is_claimed[left] and is_claimed[right]):
            is_claimed[first : last + 1] = b"\1" * (last + 1 - first)
            chosen.append(index)
    chosen.sort(key=columns[:, 0].__getitem__)
    return Places(columns[chosen, 0], columns[chosen, 3], matches.is_reverse[order[chosen]])


def _each_window_once(homologs: Homologs, matcher: Matcher) -> OwnWindows:
    """A shifted copy has a place of its own too, and belongs to only one of the two.

    That is the place of the reference, or else the more widely held. The other is left with what
    remains, or with nothing if it loses all its own matches.
    """
    (starts, _, scores), is_shifted = homologs.windows, homologs.is_shifted
    is_match, half = scores >= matcher.least, matcher.width // 2
    is_own = is_match & ~is_shifted
    copies = np.sort(starts[is_shifted])
    lows, highs = copies.searchsorted([starts[is_match] - half, starts[is_match] + half + 1])
    is_disputed = np.zeros_like(is_match)
    is_disputed[is_match] = lows < highs
    sites = np.flatnonzero(is_disputed.any(axis=0))
    best = np.where(is_own, scores, 0)[:, sites].max(axis=0)
    order = np.lexsort((-best, -is_own[:, sites].sum(axis=0), ~is_own[0, sites]))
    is_taken, scores = np.zeros(len(matcher.own.letters), bool), scores.copy()
    is_undone = np.zeros_like(is_shifted)
    for site in sites[order]:
        is_lost = is_disputed[:, site] & is_taken.take(starts[:, site], mode="clip")
        if not (is_own[:, site] & ~is_lost).any():
            is_lost[:] = True
        else:
            is_undone[:, site] = is_lost & is_shifted[:, site]
        scores[is_lost, site] = np.nan
        held = starts[is_disputed[:, site] & ~is_lost, site]
        is_taken.put(held[:, None] + np.arange(-half, half + 1), True, mode="clip")
    both = zip(homologs.aligned, homologs.windows._replace(scores=scores), strict=True)
    return OwnWindows._make(np.where(is_undone, *parts) for parts in both)


def _claims(homologs: Homologs, starts: Ints) -> Floats:
    """The probability that each of these windows is, after all, another site's copy."""
    is_spurned = ~homologs.is_shifted & (homologs.chances > 0)
    copies, chances = homologs.copies[is_spurned], homologs.chances[is_spurned]
    order = np.lexsort((chances, copies))
    copies, chances = np.append(-1, copies[order]), np.append(0, chances[order])
    likeliest = copies.searchsorted(starts, "right") - 1
    return np.where(copies[likeliest] == starts, chances[likeliest], 0)


def _listed(present: Floats, reference_starts: Ints) -> Bools:
    """Sites that some species holds. An indel can bring two places to one window of the reference,
    and then the more widely held stands for both."""
    is_listed: Bools = present.max(axis=0) > CALLED
    held = np.flatnonzero(present[0] > CALLED)
    held = held[np.lexsort((-present[:, held].sum(axis=0), reference_starts[held]))]
    is_listed[held[np.diff(reference_starts[held], prepend=-1) == 0]] = False
    return is_listed


def _surest(model: PresenceModel, sureness: Floats) -> tuple[Floats, Floats]:
    """[node, site] the highest [species, site] value in the node's clade, and outside it.

    An event takes a species that lacks the site, and is no surer than the surest of them. Where
    none is called so, the event is improbable as it is.
    """
    tree = model.background.topology
    inside, outside = np.zeros((2, len(tree), sureness.shape[1]))
    inside[model.leaves] = sureness
    for node, parent in enumerate(tree.parents[:-1]):
        outside[node] = inside[parent]  # the sisters so far
        np.maximum(inside[parent], inside[node], out=inside[parent])
    later = np.zeros_like(outside)  # all outside a node, and its children so far
    for node, parent in reversed(list(enumerate(tree.parents[:-1]))):
        later[node] = outside[node] = np.maximum(outside[node], later[parent])
        np.maximum(later[parent], inside[node], out=later[parent])
    return np.where(inside > 0, inside, 1), np.where(outside > 0, outside, 1)
