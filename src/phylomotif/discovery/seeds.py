"""Words to start from: those that are enriched and conserved, spaced ones included."""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from phylomotif.alphabet import BASES, reverse_complement
from phylomotif.arrays import Floats
from phylomotif.discovery.search_data import SearchData
from phylomotif.discovery.word_scores import WIDEST_WORD, Vocabulary, WordScorer, are_palindromes
from phylomotif.fitting.centring import ANYWHERE, CENTRED, PositionalPrior
from phylomotif.model.settings import Settings
from phylomotif.parallel import SERIAL, Workers

# Letters, a spacer, and letters.
_LAYOUTS = [(3, 0, 2), (3, 0, 3), (4, 0, 3), (4, 0, 4)] + [
    (block, gap, block) for block in (3, 4) for gap in range(1, WIDEST_WORD + 1 - 2 * block)
]
_SHARES = np.array([0.5, 0.1, 0.02])  # of regions that hold the word
_FINER_SHARES = np.geomspace(0.6, 0.002, 8)  # to tell it from a control
_PALINDROME_COST, _SPACER_COST = 0.65, 2.0  # a factor, and nats
_EXCESS_COST = 6.0  # nats; the same for all words, or short ones would win with no excess at all
_MANY_REGIONS, _LEAST_ENRICHMENT, _NOT_ENRICHED = 100, 1.0, 10.0
_EACH_LAYOUT = 25
_EXPLAINED = 0.6  # the mean probability of a word's letters in a motif that it would lead to


class Seed(NamedTuple):
    score: float
    word: str  # with N in the spacer
    placing: PositionalPrior

    @property
    def letters(self) -> Floats:
        """[position, base] 1 for the word's base."""
        return np.array([[letter == base for base in BASES] for letter in self.word], float)

    def is_in(self, matrices: list[Floats]) -> bool:
        """Whether the word is a likely part of one of these motifs, on either strand."""
        letters = self.letters
        for matrix in matrices:
            for strand in (matrix, matrix[::-1, ::-1]):
                matches = np.correlate(strand.ravel(), letters.ravel(), "full")[3::4]
                if matches.max() > _EXPLAINED * letters.sum():
                    return True
        return False


def best_seeds(
    data: SearchData,
    control: SearchData | None,
    count: int,
    settings: Settings,
    workers: Workers = SERIAL,
) -> list[Seed]:
    """The best words, no two of them alike. With a control, they must be rarer there."""
    placings = [ANYWHERE, CENTRED] if settings.centring else [ANYWHERE]
    shares = _SHARES if control is None else _FINER_SHARES
    in_data = WordScorer(data, placings, shares)
    common = placings if control is None or data.is_centred_like(control) else [ANYWHERE]
    in_control = None if control is None else WordScorer(control, common, shares)

    def best_of(words: Vocabulary) -> list[Seed]:
        logs = in_data.logs(words)
        best = logs.max(axis=(0, 1))
        scores = best - _costs(words.letters, words.strands) - _SPACER_COST * (words.gap > 0)
        if in_control is not None:
            excess = _excess(logs[: len(common)], in_control.logs(words)).max(axis=0)
            scores = np.minimum(scores, excess - _EXCESS_COST)
        if len(data.alignments) > _MANY_REGIONS:  # or cheap words would fill the list
            scores -= _NOT_ENRICHED * (best < _LEAST_ENRICHMENT)
        top = np.flatnonzero(scores >= np.partition(scores, -_EACH_LAYOUT)[-_EACH_LAYOUT])
        top = top[np.argsort(-scores[top], kind="stable")[:_EACH_LAYOUT]]
        top = top[logs[0, -1, top] > in_data.unseen_logs[0, -1] + 1e-9]
        best_placings = logs[:, :, top].max(axis=1).argmax(axis=0)
        return [
            Seed(float(scores[word]), words.spelt(word), placings[placing])
            for word, placing in zip(top, best_placings, strict=True)
        ]

    widest = settings.width or WIDEST_WORD
    vocabularies = [Vocabulary(*one, data.strands) for one in _LAYOUTS if sum(one) <= widest]
    seeds = [seed for some in workers.map(best_of, vocabularies) for seed in some]
    return _distinct(sorted(seeds, key=lambda seed: (-seed.score, seed.word)), count)


@cache
def _costs(letters: int, strands: int) -> Floats:
    """[word] longer ones had more chances to score by luck, and palindromes fewer."""
    factors = np.where(are_palindromes(letters, strands), _PALINDROME_COST, 1)
    costs: Floats = letters * (factors * np.log(4))
    return costs


def _excess(logs: Floats, control_logs: Floats) -> Floats:
    """[placing, word] the log ratio of a larger share than the control's against an equal one."""
    own, other = (np.pad(x, ((0, 0), (0, 1), (0, 0))) for x in (logs, control_logs))  # share 0
    smaller = np.maximum.accumulate(other[:, ::-1], axis=1)[:, ::-1]
    excess: Floats = (own + smaller).max(axis=1) - (own + other).max(axis=1)
    return excess


def _distinct(seeds: list[Seed], count: int) -> list[Seed]:
    """Skip a word if a better one has all its letters but one, at some shift and strand."""
    chosen: list[Seed] = []
    taken = dict.fromkeys(BASES, 0)  # a bit for each place of the chosen words, laid end to end
    for seed in seeds:
        if len(chosen) == count:
            break
        exact = near = -1  # the shifts with no mismatch so far, and with at most one
        for place, letter in enumerate(seed.word):
            if letter != "N":
                matches = taken[letter] >> place
                exact, near = exact & matches, near & matches | exact
        if not near:
            chosen.append(seed)
            for word, base in product((seed.word, reverse_complement(seed.word)), BASES):
                bits = sum(1 << place for place, letter in enumerate(word) if letter == base)
                taken[base] = (taken[base] << WIDEST_WORD | bits) << WIDEST_WORD
    return chosen
