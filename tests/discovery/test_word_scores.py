import numpy as np
import pytest
from small_alignments import ROWS, aligned, random_text

from phylomotif.alphabet import reverse_complement
from phylomotif.discovery import word_scores
from phylomotif.discovery.seeds import best_seeds
from phylomotif.discovery.word_scores import GUESSES, Vocabulary, WordScorer
from phylomotif.kernels.families import MARGIN
from phylomotif.model.settings import Settings
from phylomotif.parallel import SERIAL
from phylomotif.species_chain.chain import SpeciesChain
from phylomotif.species_chain.sequences import own_sequences


@pytest.mark.parametrize("word", ["TTGCAA", "GATNACA", "ACGNNGCA", "GGATCA"])
def test_a_word_scores_as_the_sum_over_its_matches(word, monkeypatch):
    monkeypatch.setattr(word_scores, "_CHANCE_BASES", 1e12)
    alignments = aligned([*ROWS, dict.fromkeys("abc", "CTTGCAAGATCACA")])
    chain, sequences = SpeciesChain(alignments, Settings()), own_sequences(alignments, 3)
    logs = WordScorer(chain, centring=False).logs(Vocabulary(3, word.count("N"), 3, 2))[0]

    by_class, text = (
        word_scores._consensus_logs(chain.composition),
        "".join("ACGT"[b] for b in sequences.bases),
    )
    gains = by_class[chain.bases.classes[MARGIN:][: len(text)], sequences.bases[sequences.origins]]
    letters = np.array([place for place, letter in enumerate(word) if letter != "N"])
    spellings, sums = (own := word.replace("N", ""), reverse_complement(own)), np.zeros(3)
    for run, (start, stop) in enumerate(zip(*chain.runs[:2], strict=True)):
        for at in (first + letters for first in range(start, stop - len(word) + 1)):
            if "".join(text[place] for place in at) in spellings:
                lost, kept = gains[at].sum(), gains[np.isin(sequences.origins, at)].sum()
                ratio = np.exp([lost, kept]) @ [0.25, 0.75]
                sums[chain.runs.regions[run]] += ratio * chain.room(len(word)).flat[run]
    number = min(int(one.translate(str.maketrans("ACGT", "0123")), 4) for one in spellings)
    assert sums.any()
    share = GUESSES[0][1]
    expected = np.log1p(share / (1 - share) * sums).sum()
    assert logs[word_scores._words(6, 2)[1][number], 0] == pytest.approx(expected, rel=1e-4)


def test_a_word_has_to_beat_its_halves(monkeypatch):
    def best_score():
        seeds = best_seeds(chain, Settings(), SERIAL)
        return next(seed.score for seed in seeds if "GGTANN" in seed.word)

    random = np.random.default_rng(1)
    texts = ["GGTA".join(random_text(random, 45) for _ in range(5)) for _ in range(5000)]
    chain = SpeciesChain(aligned({"a": text} for text in texts), Settings())
    score = best_score()
    monkeypatch.setattr(word_scores, "_CHANCE_BASES", 1e12)
    assert score < best_score() / 3
