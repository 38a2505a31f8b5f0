"""Ways in which two classes differ that have nothing to do with a motif."""

import numpy as np
from scipy.special import ndtr

from phylomotif.alignment import Alignments
from phylomotif.errors import listing
from phylomotif.statistics.roc import Roc

_LEAST_GAP = 0.03  # between the shares of regions that have a species
_LEVEL = 0.01
_LENGTH_FACTOR = 1.5


def species_auroc(positives: Alignments, negatives: Alignments) -> float:
    """What naive Bayes achieves from the presence of each species alone."""
    present = [regions.known_bases > 0 for regions in (positives, negatives)]
    odds = [(marks.sum(axis=0) + 0.5) / ((~marks).sum(axis=0) + 0.5) for marks in present]
    return Roc.of(*((marks * np.log(odds[0] / odds[1])).sum(axis=1) for marks in present)).auroc


def notes(positives: Alignments, negatives: Alignments) -> str:
    """Sentences for the user, or "" if the classes are alike."""
    sizes = np.array([len(positives), len(negatives)])
    shares = np.array(
        [(regions.known_bases > 0).mean(axis=0) for regions in (positives, negatives)]
    )
    pooled, gaps = sizes @ shares / sizes.sum(), np.abs(shares[0] - shares[1])
    errors = np.sqrt(np.maximum(pooled * (1 - pooled) * (1 / sizes).sum(), 1e-12))
    differs = (gaps >= _LEAST_GAP) & (2 * ndtr(-gaps / errors) * len(gaps) < _LEVEL)
    sentences = []
    if differs.any():
        examples = (
            f"{positives.species[row]} {shares[0, row]:.0%} against {shares[1, row]:.0%}"
            for row in np.argsort(-gaps, kind="stable")
            if differs[row]
        )
        sentences.append(
            f"Positives and negatives differ in which species they have ({listing(examples, 3)}). "
            f"That alone gives an AUROC of {species_auroc(positives, negatives):.2f}; "
            "--complete keeps only regions with every species."
        )
    lengths = [float(np.median(regions.lengths)) for regions in (positives, negatives)]
    if max(lengths) > _LENGTH_FACTOR * min(lengths):
        sentences.append(
            f"Positives and negatives differ in length (medians {lengths[0]:.0f} and "
            f"{lengths[1]:.0f}), and both classifiers' scores depend on it."
        )
    return " ".join(sentences)
