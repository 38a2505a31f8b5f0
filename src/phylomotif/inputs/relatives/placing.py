"""Each region's ortholog in one relative, or none where its place is unsure.

A region is sought with its surroundings. The best chain that reaches it must be well ahead of any
other, and the stretch that it gives must lead back to the region when it is sought in the reference
in the same way. The first rules out the relative's paralogs and repeats, and the second the
reference's.
"""

from bisect import bisect_right
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from phylomotif.alignment import Locus
from phylomotif.inputs.relatives.assembly import Assembly
from phylomotif.inputs.relatives.chains import Chain, Match, find_chains

FLANK = 1_500  # bases of surroundings on either side
_GENE_START = 500  # a promoter goes with a chain that reaches these first bases of its gene
_RIVAL = 2 / 3  # of the best chain's bits: with so many, another may be the ortholog
_SLACK = 100  # bases by which small gaps may move a place
_OVERRUN = 20  # bases by which chance may carry a match past the end of homology


class Query(NamedTuple):
    locus: Locus
    is_promoter: bool  # then its gene follows it, along its strand
    circle: int = 0  # the length of its sequence, if that is circular


def place(queries: Sequence[Query], reference: Assembly, relative: Assembly) -> list[Locus | None]:
    """The strand of an ortholog is the one on which it reads as its region does."""
    found = {n: one for n, one in enumerate(_search(queries, reference, relative)) if one}
    loci: list[Locus | None] = [None] * len(queries)
    for number, back in zip(found, _search([*found.values()], relative, reference), strict=True):
        if back and reference.overlap(back.locus, queries[number].locus, queries[number].circle):
            loci[number] = found[number].locus
    return loci


def _search(queries: Sequence[Query], home: Assembly, other: Assembly) -> list[Query | None]:
    """What is found is a promoter if it was found by its gene."""
    sequences = (home.cut(query.locus, FLANK, query.circle) for query in queries)
    of_genes = _GENE_START * any(query.is_promoter for query in queries)
    chains = find_chains(sequences, other, FLANK - _SLACK, (FLANK, FLANK - of_genes))
    return [_choose(query, some, other) for query, some in zip(queries, chains, strict=True)]


def _choose(query: Query, chains: Sequence[Chain], genome: Assembly) -> Query | None:
    start, end = FLANK, FLANK + query.locus.end - query.locus.start
    edge = min(_OVERRUN, (end - start) // 4)
    core, gene = (start + edge, end - edge), (end + _OVERRUN, end + _GENE_START)
    of_gene = [chain for chain in chains if query.is_promoter and _within(chain, *gene)]
    rivals = of_gene or [
        c for c in chains if c.matches[0].start < core[1] and c.matches[-1].end > core[0]
    ]
    if not rivals:
        return None
    best = rivals[0]
    if not of_gene and not _within(best, *core):
        best = next((one for one in rivals[1:] if _is_inverted_in(one, best)), best)
    if not all(_outdoes(rivals[0], rival) for rival in rivals[1:] if rival is not best):
        return None
    anchors = _within(best, *core) or (_within(best, *gene)[:1] if of_gene else [])
    if anchors:
        first, last = _anchored(best.matches, anchors, start, end, bool(of_gene))
    elif (middle := _between(best.matches, (start + end) // 2)) is not None:
        first, last = middle - (end - start) // 2, middle + (end - start + 1) // 2
    else:
        return None
    locus = genome.locus(first, last, best.matches[0].place)
    return Query(locus, bool(of_gene)) if locus.end - locus.start > edge else None


def _within(chain: Chain, start: int, end: int) -> list[Match]:
    return [match for match in chain.matches if match.start < end and match.end > start]


def _is_inverted_in(inner: Chain, outer: Chain) -> bool:
    first, last = outer.matches[0], outer.matches[-1]
    return first.place < -inner.matches[0].place < last.at(last.end)


def _outdoes(best: Chain, rival: Chain) -> bool:
    """By far more bits, or by surroundings that the rival lacks. Else they may be two copies."""
    if rival.bits < _RIVAL * best.bits:
        return True
    ours, theirs = _beyond(best, rival), _beyond(rival, best)
    are_two_sides = theirs > _matched(rival) - _SLACK  # of a break, or of a contig's end
    return ours > 2 * _SLACK and (ours > 2 * theirs or are_two_sides)


def _matched(chain: Chain) -> int:
    return sum(match.end - match.start for match in chain.matches)


def _beyond(chain: Chain, other: Chain) -> int:
    """How many bases it matches outside the other's reach."""
    start, end = other.matches[0].start, other.matches[-1].end
    within = (min(m.end, end) - max(m.start, start) for m in _within(chain, start, end))
    return _matched(chain) - sum(within)


def _anchored(
    matches: Sequence[Match], anchors: Sequence[Match], start: int, end: int, by_gene: bool
) -> tuple[int, int]:
    """The places of a region's ends, given the matches in it or in its gene.

    Where the chain breaks off, a promoter keeps its length, and any other region soon ends.
    """
    first, last = _between(matches, start), _between(matches, end)
    head, tail = anchors[0], anchors[-1]
    if first is None:
        first = head.at(start if by_gene else max(start, head.start - _SLACK))
        first = max([first, *(m.at(m.end) for m in matches if m.end <= start)])
    if last is None:
        last = tail.at(end if by_gene else min(end, tail.end + _SLACK))
        last = min([last, *(m.place for m in matches if m.start >= end)])
    # A long insertion, and what lies beyond it, is left out.
    longest = max(anchors, key=lambda match: min(match.end, end) - max(match.start, start))
    held, pivot = (tail, end) if by_gene else (longest, max(longest.start, start))
    first = max(first, held.at(start) - (pivot - start) - _SLACK)
    return first, min(last, held.at(end) + (end - pivot) + _SLACK)


def _between(matches: Sequence[Match], position: int) -> int | None:
    """The place of a position in a match, or between two that are about as far apart in both."""
    after = bisect_right(matches, position, key=attrgetter("start"))
    if after and position <= matches[after - 1].end:
        return matches[after - 1].at(position)
    if not 0 < after < len(matches):
        return None
    left, right = matches[after - 1], matches[after]
    ours, theirs = right.start - left.end, right.place - left.at(left.end)
    if abs(ours - theirs) > _SLACK // 4 + ours // 4:
        return None
    return left.at(left.end) + (position - left.end) * theirs // ours
