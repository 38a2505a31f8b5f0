"""How much of a motif lies in the words that fall so far short of a matrix's best score."""

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.compiler import kernel


@kernel
def sum_between(shortfalls: Ints, masses: Floats, low: int, sums: Floats, found: Floats) -> None:
    """Sum the products of [position, base] `masses` over the words whose `shortfalls` add up to
    more than `low`, and to less than `sums` is long.

    `sums[2, position, shortfall]` and `found` start as zeros. `found[position, base]` gets the
    words with that base there.
    """
    width, high = len(masses), sums.shape[2]
    # Of the positions before, that they come to a shortfall; of those after, that it then counts.
    before, after = sums[0], sums[1]
    before[0, 0] = 1.0
    for reached in range(low + 1, high):
        after[width - 1, reached] = 1.0
    for position in range(width - 1):
        for base in range(4):
            step, mass = shortfalls[position, base], masses[position, base]
            for reached in range(high - step):
                before[position + 1, reached + step] += before[position, reached] * mass
    for position in range(width - 1, -1, -1):
        for base in range(4):
            step, mass, total = shortfalls[position, base], masses[position, base], 0.0
            for reached in range(high - step):
                onwards = after[position, reached + step] * mass
                total += before[position, reached] * onwards
                if position:
                    after[position - 1, reached] += onwards
            found[position, base] = total
