"""Words to start from: those that are enriched and conserved, spaced ones included."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from phylomotif.alphabet import BASES, reverse_complement
from phylomotif.arrays import Floats
from phylomotif.discovery.motif_prior import CONSENSUS_TYPES
from phylomotif.discovery.word_scores import (
    BLOCKS,
    GUESSES,
    WIDEST_WORD,
    Vocabulary,
    WordScorer,
    are_palindromes,
)
from phylomotif.fitting.centring import PositionalPrior
from phylomotif.model.settings import Settings
from phylomotif.parallel import Stage, Workers
from phylomotif.species_chain.chain import SpeciesChain

# Letters, a spacer, and letters.
_LAYOUTS = [(max(BLOCKS), 0, min(BLOCKS))] + [
    (block, gap, block) for block in BLOCKS for gap in range(WIDEST_WORD + 1 - 2 * block)
]
_PALINDROME_COST, _SPACER_COST = 0.65, 2.0  # a factor, and nats
_EACH_LAYOUT = 50
_EXPLAINED = 0.6  # the mean probability of a word's letters in a motif that it would lead to


class Seed(NamedTuple):
    score: float
    word: str  # with N in the spacer
    placing: PositionalPrior
    share: float  # of the regions that hold it

    @property
    def matrix(self) -> Floats:
        return np.vstack([CONSENSUS_TYPES, np.full(4, 0.25)])[
            list(map(f"{BASES}N".index, self.word))
        ]

    def is_in(self, motifs: Floats) -> bool:
        """Whether it is a likely part of these [position, base] motifs, laid end to end."""
        letters = np.array([[letter == base for base in BASES] for letter in self.word], float)
        matches = np.correlate(motifs.ravel(), letters.ravel(), "full")[3::4]
        return bool(matches.max() > _EXPLAINED * letters.sum())


def best_seeds(chain: SpeciesChain, settings: Settings, workers: Workers | Stage) -> Iterator[Seed]:
    """The best words first, no two of them alike."""
    scorer, width = WordScorer(chain, settings.centring), settings.width

    def best_of(words: Vocabulary) -> list[Seed]:
        logs, offsets = scorer.logs(words)
        best = (logs.T.copy() - offsets[:, None]).max(axis=0)
        scores = best - _costs(words.letters, words.strands) - _SPACER_COST * (words.gap > 0)
        top = np.argpartition(-scores, _EACH_LAYOUT)[:_EACH_LAYOUT]
        top = top[logs[top, 0] > 0]
        return [
            Seed(float(scores[word]), words.spelt(word), *GUESSES[guess])
            for word, guess in zip(top, (logs[top] - offsets).argmax(axis=1), strict=True)
        ]

    layouts = [one for one in _LAYOUTS if sum(one) <= max(width or WIDEST_WORD, 2 * min(BLOCKS))]
    found = workers.map(best_of, (Vocabulary(*one, chain.strands) for one in layouts))
    seeds = sorted(
        (seed for some in found for seed in some), key=lambda one: (-one.score, one.word)
    )
    return _distinct(seeds, chain.strands)


@cache
def _costs(letters: int, strands: int) -> Floats:
    """[word] longer ones had more chances to score by luck, and palindromes fewer."""
    factors = np.where(are_palindromes(letters, strands), _PALINDROME_COST, 1)
    costs: Floats = letters * (factors * np.log(4))
    return costs


def _distinct(seeds: Iterable[Seed], strands: int) -> Iterator[Seed]:
    """Skip a word if a better one has all its letters but one, at some shift and strand."""
    taken = dict.fromkeys(BASES, 0)  # a bit for each place of the chosen words, laid end to end
    for seed in seeds:
        exact = near = -1  # the shifts with no mismatch so far, and with at most one
        for place, letter in enumerate(seed.word):
            if letter != "N":
                matches = taken[letter] >> place
                exact, near = exact & matches, near & matches | exact
        if not near:
            yield seed
            for word, base in product((seed.word, reverse_complement(seed.word))[:strands], BASES):
                bits = sum(1 << place for place, letter in enumerate(word) if letter == base)
                taken[base] = (taken[base] << WIDEST_WORD | bits) << WIDEST_WORD
