"""Whether a motif only says again what another does."""

from collections.abc import Iterator

import numpy as np

from phylomotif.alphabet import reverse_complement
from phylomotif.arrays import Floats
from phylomotif.discovery.candidates import Candidate
from phylomotif.discovery.search_data import log_ratios_by_share
from phylomotif.model.matrices import information, similarity

_CONTAINED, _FURTHER_BITS = 0.8, 5.0
_OWN_EVIDENCE = 30.0
_ALIKE, _CLEAR_BASE = 0.55, 0.65  # a similarity, and a probability
_REPEAT_BITS, _WORD, _REACH, _MOST_SITES = 18.0, 14, 150, 100


def is_part(part: Candidate, whole: Candidate) -> bool:
    """Whether it is a piece, such as one half, of a wider motif that has more evidence."""
    if whole.evidence <= part.evidence or whole.width <= part.width:
        return False
    small, large = part.matrix, whole.matrix
    _, shift, _ = similarity(large, small)
    under = large[max(shift, 0) : shift + len(small)]
    further = information(large).sum() - information(under).sum()
    return bool(further >= _FURTHER_BITS and similarity(under, small)[0] >= _CONTAINED)


def explains_better(candidate: Candidate, others: list[Candidate]) -> bool:
    """Whether some regions are far likelier with it than with the best of the others in each.

    One that agrees with another wherever both are clear is only a shifted copy of it.
    """
    if any(_agree(candidate.matrix, other.matrix) for other in others):
        return False
    theirs = [np.logaddexp(np.log(o.share) + o.region_logs, np.log1p(-o.share)) for o in others]
    by_share = log_ratios_by_share(candidate.region_logs - np.max(theirs, axis=0))
    return bool(by_share.max() - candidate.shape.cost > _OWN_EVIDENCE)


def _agree(first: Floats, second: Floats) -> bool:
    likeness, shift, is_reversed = similarity(first, second)
    second = second[::-1, ::-1] if is_reversed else second
    pairs = zip(first[max(shift, 0) :], second[max(-shift, 0) :], strict=False)
    return likeness >= _ALIKE and not any(
        min(one.max(), other.max()) > _CLEAR_BASE and one.argmax() != other.argmax()
        for one, other in pairs
    )


def is_same_repeat(candidate: Candidate, other: Candidate) -> bool:
    """Whether both are long, and many of its sites lie in copies of what surrounds the other's."""
    if min(information(one.matrix).sum() for one in (candidate, other)) < _REPEAT_BITS:
        return False
    holders: dict[str, set[int]] = {}
    for region, text in _surroundings(other):
        for word in _words(text) | _words(reverse_complement(text)):
            holders.setdefault(word, set()).add(region)
    are_copies = [
        any(holders.get(word, set()) - {region} for word in _words(text))
        for region, text in _surroundings(candidate)
    ]
    return 3 * sum(are_copies) > len(are_copies)


def _surroundings(candidate: Candidate) -> Iterator[tuple[int, str]]:
    """Of its sites in the reference: the region, and the bases about the site."""
    families, alignments = candidate.shortlist.families, candidate.data.alignments
    for family in np.flatnonzero(candidate.reference_sites > 0.5)[:_MOST_SITES]:
        region = int(families.regions[family])
        begin, end = alignments.offsets[region : region + 2]
        middle = families.middles[families.firsts[family]]
        letters = alignments.letters[0, max(middle - _REACH, begin) : min(middle + _REACH, end)]
        yield region, letters.tobytes().decode().upper()


def _words(text: str) -> set[str]:
    words = (text[start : start + _WORD] for start in range(len(text) - _WORD + 1))
    return {word for word in words if set(word) == set("ACGT")}
