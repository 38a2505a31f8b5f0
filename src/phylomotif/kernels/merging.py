"""Grow a multiple alignment row by row. A base's column is a number, or -1 while it has none."""

from phylomotif.arrays import Ints
from phylomotif.kernels.compiler import kernel


@kernel
def count_shared(keys: Ints, shared: Ints) -> None:
    """Count the words that each row shares with each earlier one.

    `keys` are distinct and sorted: a word, and below it 16 bits for the row that has it.
    """
    first = 0
    for at in range(len(keys)):
        if keys[at] >> 16 != keys[first] >> 16:
            first = at
        for earlier in range(first, at):
            shared[keys[at] & 0xFFFF, keys[earlier] & 0xFFFF] += 1


@kernel
def adopt_columns(links: Ints, theirs: Ints, ours: Ints) -> None:
    """Give each free base the column of its partner, where that keeps our columns in order."""
    last, following = -1, 0
    for i in range(len(ours)):
        while following < len(ours) and (following < i or ours[following] < 0):
            following += 1
        if ours[i] < 0 and links[i] >= 0:
            column = theirs[links[i]]
            if column > last and (following == len(ours) or column < ours[following]):
                ours[i] = column
        if ours[i] >= 0:
            last = ours[i]


@kernel
def has_room(theirs: Ints, ours: Ints) -> bool:
    """Whether any of their columns lies where we have free bases."""
    j, is_free = 0, False
    for column in ours:
        if column < 0:
            is_free = True
            continue
        if is_free and j < len(theirs) and theirs[j] < column:
            return True
        while j < len(theirs) and theirs[j] <= column:
            j += 1
        is_free = False
    return is_free and j < len(theirs)


@kernel
def open_columns(ours: Ints, earlier: Ints, moved: Ints) -> int:
    """Give each free base a new column beside its neighbours', and renumber the `earlier` bases'.

    `moved` has room for one number an old column. Returns the new number of columns.
    """
    old = new = 0
    for i in range(len(ours)):
        if i == 0 or ours[i] >= 0:
            ahead = i  # bases that lead the row stand just before its first old column
            while ahead < len(ours) and ours[ahead] < 0:
                ahead += 1
            while ahead < len(ours) and old < ours[ahead] + (ahead == i):
                moved[old] = new
                old, new = old + 1, new + 1
        new += ours[i] < 0
        ours[i] = new - 1
    for column in range(old, len(moved)):
        moved[column] = new + column - old
    if new > old:
        for at in range(len(earlier)):
            earlier[at] = moved[earlier[at]]
    return new + len(moved) - old
