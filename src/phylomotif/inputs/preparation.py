"""Make the two classes of each data set, prepared as a protocol asks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import MISSING, encode
from phylomotif.arrays import Bools
from phylomotif.errors import PhylomotifError, listing
from phylomotif.evaluation.redundancy import redundant_groups
from phylomotif.evaluation.splits import Classes
from phylomotif.evaluation.study import Study
from phylomotif.inputs.reading import Dataset
from phylomotif.inputs.selection import filtered, strongest
from phylomotif.inputs.source import Source
from phylomotif.inputs.summary import dropped_by_reason
from phylomotif.insertions import Insertions

_SHORTEST = {"trees": 21, "dependencies": 20}
_TOP_PEAKS, _BEST_SPECIES, _MOST_ABSENT = 0.2, 10, 0.2  # the dependencies paper's


def prepare(
    names: Sequence[str], datasets: Sequence[Dataset], sources: Sequence[Source], study: Study
) -> list[Classes]:
    """`sources` hold the options that each was read with, which override the protocol's steps."""
    chosen = [_chosen(d.alignments, s, study) for d, s in zip(datasets, sources, strict=True)]
    prepared = []
    for index, (name, positives) in enumerate(zip(names, chosen, strict=True)):
        negatives = datasets[index].control
        if study.negatives == "others":
            negatives = _pooled(chosen[:index] + chosen[index + 1 :], positives)
        if negatives is not None:
            negatives = _apart(negatives.arranged(positives.species), datasets[index].alignments)
            negatives = _cleaned(negatives, sources[index], study, f"negative of {name}")
        positives = _cleaned(positives, sources[index], study, f"region of {name}")
        for subset in study.subsets:
            if absent := [species for species in subset if species not in positives.species]:
                raise PhylomotifError(
                    f"{name} has no species {listing(absent)} to use "
                    f"(it has {listing(positives.species, 30)})",
                    "Give --subset some of these.",
                )
        prepared.append(Classes(name, positives, negatives))
    return prepared


def _chosen(alignments: Alignments, source: Source, study: Study) -> Alignments:
    """The peaks and species that the protocol keeps."""
    has_scores = len({region.strength for region in alignments.regions}) > 1
    if study.protocol == "dependencies" and source.top is None and has_scores:
        strong, weak = strongest(alignments.regions, _TOP_PEAKS)
        alignments = replace(alignments.take(strong), dropped=(*alignments.dropped, *weak))
    if source.species or source.best_species:
        return alignments
    if study.protocol == "dependencies":
        return filtered(alignments, Source(best_species=_BEST_SPECIES), alignments.species)
    gaps = alignments.column_count - alignments.known_bases.sum(axis=0)[1:]
    if study.protocol == "trees" and len(gaps) > 1 and gaps.any():
        worst = alignments.species[1 + gaps.argmax()]
        others = [name for name in alignments.species if name != worst]
        return alignments.keep_species(others, "the species with most gaps")
    return alignments


def _cleaned(alignments: Alignments, source: Source, study: Study, what: str) -> Alignments:
    """The regions and columns that the protocol keeps."""
    if study.complete:
        lacking = (alignments.known_bases == 0).any(axis=1)
        alignments = alignments.drop(lacking, "a species is absent")
    if study.protocol == "dependencies" and source.min_coverage is None:
        lacking = (alignments.known_bases == 0).mean(axis=1) >= _MOST_ABSENT - 1e-9
        alignments = alignments.drop(lacking, f"{_MOST_ABSENT:.0%} or more of the species absent")
    if study.protocol is not None:
        rows = alignments.letters if study.protocol == "trees" else alignments.letters[:1]
        alignments = _only_columns(alignments, (encode(rows) != MISSING).all(axis=0))
        least = _SHORTEST[study.protocol]
        reason = f"under {least} columns once those with gaps are cut"
        alignments = alignments.drop(alignments.lengths < least, reason)
    if not len(alignments):
        raise PhylomotifError(
            f"no {what} is left ({'; '.join(dropped_by_reason(alignments))})",
            "Leave out poorly aligned species with --species.",
        )
    return alignments


def _only_columns(alignments: Alignments, kept: Bools) -> Alignments:
    """Loci stay, to tell which regions overlap; positions within a region no longer match them."""
    offsets = np.concatenate([[0], np.cumsum(kept)])[alignments.offsets]
    regions = tuple(region._replace(summit=None) for region in alignments.regions)
    return replace(
        alignments,
        regions=regions,
        offsets=offsets,
        letters=alignments.letters[:, kept],
        insertions=Insertions.none(),
    )


def _pooled(others: Sequence[Alignments], like: Alignments) -> Alignments:
    if strangers := {other.reference for other in others} - {like.reference}:
        raise PhylomotifError(
            f"the data sets have different references ({like.reference}, {listing(strangers)})",
            "Give one --reference, or other negatives.",
        )
    pooled = Alignments.joined((other.arranged(like.species) for other in others), like.reference)
    return replace(pooled, dropped=(), given_unaligned=any(one.given_unaligned for one in others))


def _apart(negatives: Alignments, positives: Alignments) -> Alignments:
    bound, free = np.split(redundant_groups(positives, negatives), [len(positives)])
    if np.isin(free, bound).all():
        raise PhylomotifError(
            "every negative repeats or overlaps a positive", "Give other regions as negatives."
        )
    return negatives.drop(np.isin(free, bound), "repeats or overlaps a positive")
