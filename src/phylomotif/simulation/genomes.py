"""Genomes that descend from one ancestor, with the true origin of every base."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from phylomotif.alphabet import COMPLEMENT_CODES
from phylomotif.arrays import Bytes, Floats, Ints

_LEAST_EVENT, _MOST_EVENT = 100, 20_000  # bases, drawn evenly on a log scale
_MEAN_INDEL = 3
_INDELS_A_SUBSTITUTION = 0.08
_RATES, _RATE_STRETCH = (0.3, 0.7, 1.2, 1.8), 100  # they average 1


class Dna(NamedTuple):
    codes: Bytes
    origins: Ints  # in the ancestor, from 1; negative if turned round, and 0 for a base that is new

    @classmethod
    def ancestral(cls, codes: Bytes) -> Self:
        return cls(codes, np.arange(1, len(codes) + 1, dtype=np.int32))

    @classmethod
    def new(cls, codes: Bytes) -> Self:
        return cls(codes, np.zeros(len(codes), np.int32))

    @classmethod
    def joined(cls, parts: Sequence["Dna"]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def part(self, start: int, end: int | None = None) -> Self:
        return type(self)(self.codes[start:end], self.origins[start:end])

    def turned(self) -> Self:
        return type(self)(COMPLEMENT_CODES[self.codes[::-1]], -self.origins[::-1])


def random_codes(size: int, random: np.random.Generator) -> Bytes:
    return random.integers(4, size=size, dtype=np.uint8)


def substituted(codes: Bytes, distance: float | Floats, random: np.random.Generator) -> Bytes:
    """After so many substitutions a base, under Jukes and Cantor's model."""
    is_redrawn = random.random(len(codes), np.float32) < -np.expm1(-4 / 3 * distance)
    return np.where(is_redrawn, random_codes(len(codes), random), codes)


def diverged(dna: Dna, distance: float, random: np.random.Generator) -> Dna:
    """With substitutions at rates that change along it, and short insertions and deletions."""
    size = len(dna.codes)
    rates = random.choice(np.array(_RATES, np.float32), size // _RATE_STRETCH + 1)
    codes = substituted(dna.codes, distance * rates.repeat(_RATE_STRETCH)[:size], random)
    count = round(size * distance * _INDELS_A_SUBSTITUTION / 2)
    cuts, gains = random.integers(size, size=(2, count))
    cut_sizes, gain_sizes = random.geometric(1 / _MEAN_INDEL, (2, count))
    is_kept = np.ones(size, bool)
    for step in range(cut_sizes.max(initial=0)):
        is_kept[np.minimum(cuts[cut_sizes > step] + step, size - 1)] = False
    places = (gains % is_kept.sum()).repeat(gain_sizes)
    return Dna(
        np.insert(codes[is_kept], places, random_codes(len(places), random)),
        np.insert(dna.origins[is_kept], places, 0),
    )


def rearranged(dna: Dna, events: int, random: np.random.Generator) -> Dna:
    """After so many each of deletions, inversions, moves, and tandem and distant duplications.

    A distant duplicate counts as new. Of two in tandem, neither is more the original.
    """
    kinds = random.permutation(np.repeat(["delete", "invert", "move", "double", "copy"], events))
    starts = np.sort(random.integers(len(dna.codes), size=len(kinds))).tolist()
    sizes = (
        (_LEAST_EVENT * (_MOST_EVENT / _LEAST_EVENT) ** random.random(len(kinds)))
        .astype(int)
        .tolist()
    )
    parts, loose, done = [], [], 0
    for kind, start, size, limit in zip(kinds, starts, sizes, [*starts[1:], None], strict=False):
        stretch = dna.part(start, limit).part(0, size)
        copy = Dna.new(stretch.codes)
        stays = {"invert": [stretch.turned()], "double": [stretch] * 2, "copy": [stretch]}
        parts += [dna.part(done, start), *stays.get(kind, [])]
        loose += {"move": [stretch], "copy": [copy]}.get(kind, [])
        done = start + len(stretch.codes)
    return _scattered(loose, Dna.joined([*parts, dna.part(done)]), random)


def with_repeats(
    dna: Dna, families: Sequence[Bytes], share: float, age: float, random: np.random.Generator
) -> Dna:
    """Longer by that share, through copies that are up to `age` substitutions from their family."""
    count = round(share * len(dna.codes) / np.mean([len(one) for one in families]))
    drawn = zip(random.integers(len(families), size=count), random.random(count), strict=True)
    copies = [Dna.new(substituted(families[n], age * part, random)) for n, part in drawn]
    return _scattered(copies, dna, random)


def in_contigs(dna: Dna, count: int, random: np.random.Generator) -> list[Dna]:
    """As a draft assembly has it: in pieces, in any order and on either strand."""
    breaks = np.sort(random.choice(len(dna.codes) - 1, count - 1, replace=False) + 1).tolist()
    contigs = list(map(dna.part, [0, *breaks], [*breaks, None]))
    return [_either_way(contigs[index], random) for index in random.permutation(count)]


def _scattered(pieces: Sequence[Dna], dna: Dna, random: np.random.Generator) -> Dna:
    places = np.sort(random.integers(len(dna.codes), size=len(pieces))).tolist()
    first, *others = map(dna.part, [0, *places], [*places, None])
    new = (_either_way(pieces[index], random) for index in random.permutation(len(pieces)))
    return Dna.joined([first, *(part for pair in zip(new, others, strict=True) for part in pair)])


def _either_way(dna: Dna, random: np.random.Generator) -> Dna:
    return dna.turned() if random.integers(2) else dna


def related_pair(
    size: int, distance: float, families: Sequence[Bytes], random: np.random.Generator
) -> tuple[Dna, Dna]:
    """Two genomes of about this size, so many substitutions a base apart.

    Their ancestor has paralogs and old repeats. Each then has an event of every kind in 100,000
    bases, half of them long ago and half just now, and repeats of its own.
    """
    ancestor = Dna.new(random_codes(round(size / 1.25), random))
    ancestor = diverged(rearranged(ancestor, size // 50_000, random), 0.03, random)
    ancestor = Dna.ancestral(with_repeats(ancestor, families, 0.15, 0.2, random).codes)

    def descendant() -> Dna:
        dna = diverged(rearranged(ancestor, size // 200_000, random), distance / 2, random)
        return with_repeats(rearranged(dna, size // 200_000, random), families, 0.05, 0.05, random)

    return descendant(), descendant()


def repeat_families(count: int, random: np.random.Generator) -> list[Bytes]:
    return [random_codes(size, random) for size in np.geomspace(150, 5_000, count).astype(int)]
