"""Columns as a stream of terms that point to distinct patterns, so that each is pruned once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bools, Bytes, Floats, Ints
from phylomotif.kernels.overlap import Terms, scheduled
from phylomotif.kernels.patterns import WORDS, merge_columns, merge_rows, spell_words
from phylomotif.kernels.shortlist import Entries, sum_entries

_PHRASE = 3  # steps; longer phrases are so varied that their table leaves the processor's cache


@dataclass(frozen=True, eq=False)
class Patterns:
    """A step's log likelihood is the sum over its terms of multiplicity × that of the pattern.

    Steps run through each region and then, with two strands, through its reverse complement.
    On a tree a step has one term, its whole column. With unrelated species it has one for each
    distinct word, as the column is a product over its rows.
    """

    words: Ints  # [pattern, row]
    terms: Terms

    @classmethod
    def of(
        cls,
        codes: Bytes,
        offsets: Ints,
        order: int,
        strands: int,
        unrelated: bool,
        phrased: bool = False,
    ) -> Self:
        """If `phrased`, each term covers several steps of a row, which halves their number."""
        words = spelled(codes, offsets, order, strands)
        rows = len(codes) if unrelated else 1
        distinct, numbers = merged(words.reshape(-1, len(codes) // rows))
        numbers, is_blank = numbers.reshape(-1, rows), (distinct & 7 == MISSING).all(axis=1)
        phrases: Ints = np.arange(len(distinct))[:, None]
        if phrased:
            whole = np.zeros((-(-len(numbers) // _PHRASE), _PHRASE, rows), np.uint16)
            whole.reshape(-1, rows)[: len(numbers)] = numbers
            phrases, numbers = merged(whole.transpose(0, 2, 1).reshape(-1, _PHRASE))
            numbers, is_blank = numbers.reshape(-1, rows), is_blank[phrases].all(axis=1)
        return cls(distinct, _terms(numbers, is_blank, phrases))

    @property
    def numbers(self) -> Ints:
        """[term] its pattern; on a tree, that of each step."""
        assert len(self.terms.parts) == 1, "a phrase is not one pattern"
        return self.terms.phrases

    @property
    def counts(self) -> Floats:
        """[pattern] how often each occurs."""
        counts = np.bincount(self.numbers, self.terms.multiplicities, len(self.words))
        return counts.astype(np.float64)

    @cached_property
    def schedule(self) -> Ints:
        return scheduled(self.terms)

    def by_step(self, logs: Floats) -> Floats:
        """[age, step] log likelihoods from those of [age, pattern]."""
        terms, sums = self.terms, np.empty((len(logs), len(self.terms.firsts) - 1))
        sum_entries(Entries(terms.firsts, self.numbers, terms.multiplicities), logs, sums)
        return sums


def _terms(numbers: Ints, is_blank: Bools, phrases: Ints) -> Terms:
    """From the [group, row] numbers of [phrase, step] patterns."""
    listed, repeats = np.empty(numbers.size, np.uint32), np.empty(numbers.size, np.float32)
    firsts, stride = np.empty(len(numbers) + 1, np.uint32), phrases.shape[1]
    merge_rows(numbers, is_blank, np.full(len(is_blank), -1), listed, repeats, firsts)
    steps = np.repeat(np.arange(0, stride * len(numbers), stride, dtype=np.uint32), np.diff(firsts))
    parts = tuple(part.astype(np.uint32) for part in phrases.T)
    return Terms(firsts, steps, listed[: len(steps)], repeats[: len(steps)], parts)


def spelled(codes: Bytes, offsets: Ints, order: int, strands: int) -> Ints:
    """[step, row] words: each base with its context."""
    words = np.empty((strands * codes.shape[1], len(codes)), np.uint16)
    spell_words(codes, offsets, 5**order, strands, words)
    return words


def cut_contexts(bases: int, order: int) -> Ints:
    """[word] the same word, with all but the last few bases of its context missing."""
    every = np.arange(WORDS)
    context = (every >> 3) % 5**bases + 5**order - 5**bases
    words: Ints = (8 * context + (every & 7)).astype(np.uint16)
    return words


def merged(words: Ints) -> tuple[Ints, Ints]:
    """The distinct rows of [step, row] words, which may be overwritten, and which each step has."""
    rows = words.shape[1]
    most = min(len(words), (int(words.max(initial=0)) + 1) ** rows)
    slots, numbers = np.full(2 << most.bit_length(), -1, np.int32), np.empty(len(words), np.uint32)
    if rows % 4:  # four words are read as one number
        words = np.pad(words, ((0, 0), (0, -rows % 4)))
    return words[: merge_columns(words.view(np.uint64), slots, numbers), :rows].copy(), numbers
