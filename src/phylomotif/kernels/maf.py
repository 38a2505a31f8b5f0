"""The loops that touch every byte or every row of a MAF.

`index_rows` notes where the fields of each `s` line lie, without copying anything. `cut_pieces`
and `cut_insertions` then copy only what is wanted. Names are reduced to 64-bit FNV-1a
hashes, so that Python has to look at each distinct name only once.
"""

import numpy as np

from phylomotif.alphabet import GAP
from phylomotif.arrays import Bytes, Ints
from phylomotif.kernels.compiler import kernel, part
from phylomotif.kernels.vectors import byte

# The columns of a row's index. SOURCE, DOT, SOURCE_END and TEXT are offsets into the text.
# DOT ends the species, and LATER_DOTS counts those after it: -1 if the species is all the name.
(
    BLOCK, LINE, SOURCE, DOT, SOURCE_END, SPECIES_HASH, SOURCE_HASH,
    START, SIZE, REVERSED, CONTIG_SIZE, TEXT, WIDTH, BASE_COUNT, LATER_DOTS,
) = range(15)  # fmt: skip
FIELDS = 15
SHORTEST_ROW = len("s x 0 1 + 1 A")
MOST_DIGITS = 12

_FNV_OFFSET = np.uint64(0xCBF29CE484222325)
_FNV_PRIME = np.uint64(0x100000001B3)
_LF, _CR, _SPACE, _PLUS, _MINUS, _DOT, _HASH, _ZERO, _A, _S = b"\n\r +-.#0as"
_LOWER_CASE = 32


def name_hash(name: str) -> int:
    value = int(_FNV_OFFSET)
    for code in name.encode():
        value = (value ^ code) * int(_FNV_PRIME) % 2**64
    return value - 2**64 * (value >= 2**63)


@part
def _is_base(letter: int) -> bool:
    """Ensembl pads with dots where a species has no sequence."""
    return (letter != GAP) & (letter != _DOT)


@kernel
def index_rows(text: Bytes, dotted_names: Ints, rows: Ints) -> tuple[int, int, int, int, bool]:
    """Index the `s` lines of a text that ends with a line end.

    `dotted_names` are the hashes of the known species whose names hold a dot. Returns the number
    of rows; the offset and line of the last `a`; the number of lines; and whether all was well.
    If not, the line count stops at the faulty line.
    """

    # Closures, since passing arrays to another kernel costs more than reading a field.
    def skip_blanks(at: int) -> int:
        while byte(text, at) <= _SPACE and byte(text, at) != _LF and byte(text, at) != _CR:
            at += 1
        return at

    def index_source(at: int, row: int) -> int:
        """The species is the longest known name before a dot, and otherwise ends at the first."""
        rows[row, SOURCE], rows[row, DOT] = at, -1
        running = _FNV_OFFSET
        while True:
            while byte(text, at) > _SPACE and byte(text, at) != _DOT:
                running = (running ^ np.uint64(byte(text, at))) * _FNV_PRIME
                at += 1
            ends_species = rows[row, DOT] < 0
            for name in range(0 if ends_species else len(dotted_names)):
                ends_species |= dotted_names[name] == np.int64(running)
            if ends_species:
                rows[row, DOT], rows[row, SPECIES_HASH] = at, np.int64(running)
            rows[row, LATER_DOTS] = -1 if ends_species else rows[row, LATER_DOTS]
            if byte(text, at) != _DOT:
                break
            rows[row, LATER_DOTS] += 1
            running = (running ^ np.uint64(_DOT)) * _FNV_PRIME
            at += 1
        rows[row, SOURCE_END], rows[row, SOURCE_HASH] = at, np.int64(running)
        return at

    count = line = at = last_line = 0
    block = last_block = -1
    while at < len(text):
        line_start = at
        at = skip_blanks(at)
        kind = (
            byte(text, at) | _LOWER_CASE
            if byte(text, at) > _SPACE
            and (byte(text, at + 1) <= _SPACE or byte(text, at + 1) == _HASH)
            else 0
        )
        if kind == _A:
            block, last_block, last_line = block + 1, line_start, line
        elif kind == _S:
            rows[count, BLOCK], rows[count, LINE] = block, line
            at = index_source(skip_blanks(at + 1), count)
            valid = block >= 0
            for field in range(START, TEXT):
                at = first = skip_blanks(at)
                value = 0
                if field == REVERSED:
                    value = int(byte(text, at) == _MINUS)
                    at += (byte(text, at) == _MINUS) | (byte(text, at) == _PLUS)
                else:
                    while _ZERO <= byte(text, at) < _ZERO + 10:
                        value = 10 * value + byte(text, at) - _ZERO
                        at += 1
                valid &= (at > first) & (at - first <= MOST_DIGITS) & (byte(text, at) <= _SPACE)
                rows[count, field] = value
            at = first = skip_blanks(at)
            bases = 0
            while byte(text, at) > _SPACE:
                bases += _is_base(byte(text, at))
                at += 1
            rows[count, TEXT], rows[count, WIDTH] = first, at - first
            rows[count, BASE_COUNT] = bases
            if not valid or at == first or byte(text, skip_blanks(at)) > _SPACE:
                return count, last_block, last_line, line, False
            count += 1
        while byte(text, at) != _LF and byte(text, at) != _CR:
            at += 1
        at += 2 if byte(text, at) == _CR and at + 1 < len(text) and byte(text, at + 1) == _LF else 1
        line += 1
    return count, last_block, last_line, line, True


@kernel
def number_names(hashes: Ints, slots: Ints, numbers: Ints, examples: Ints) -> int:
    """Number the distinct hashes as they come, and note the first index of each.

    `slots` is an empty hash table: all -1, of a length that is a power of two, and has room.
    """
    count = 0
    for index in range(len(hashes)):
        slot = hashes[index] & (len(slots) - 1)
        while slots[slot] >= 0 and hashes[examples[slots[slot]]] != hashes[index]:
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] < 0:
            slots[slot], examples[count] = count, index
            count += 1
        numbers[index] = slots[slot]
    return count


@kernel
def cut_pieces(
    text: Bytes, rows: Ints, species: Ints, pieces: Ints, meanings: Bytes, scratch: Ints, out: Bytes
) -> int:
    """Write pieces of blocks side by side, on the reference's forward strand and without its gaps.

    A piece is the index of its reference row, and a range of that row's bases counted along the
    forward strand. `species` gives each row's place in `out`: 0 for the reference, -1 for none.
    `meanings` translates bytes for either strand. `scratch` holds one number a species and one a
    base of the longest block. Returns a row with a letter that means nothing, or else -1.
    """
    chosen, columns = scratch[: len(out)], scratch[len(out) :]
    anchor, written = -1, 0
    for piece in range(len(pieces)):
        if pieces[piece, 0] != anchor:
            anchor = pieces[piece, 0]
            _choose_rows(text, rows, species, anchor, chosen)
            _find_columns(text, rows, anchor, columns)
        first, count = pieces[piece, 1], pieces[piece, 2] - pieces[piece, 1]
        strand = rows[anchor, REVERSED]
        for place in range(len(out)):
            if chosen[place] >= 0:
                start = rows[chosen[place], TEXT]
                for base in range(count):
                    letter = meanings[strand, text[start + columns[first + base]]]
                    if letter == 0:
                        return int(chosen[place])
                    out[place, written + base] = letter
        written += count
    return -1


@kernel
def cut_insertions(
    text: Bytes, rows: Ints, species: Ints, pieces: Ints, meanings: Bytes, scratch: Ints, out: Ints
) -> int:
    """List what lies in the reference's gaps before each base of a piece, and at its block's end.

    The arguments are those of `cut_pieces`, but `scratch` holds one number more, and the species
    last. `out` gets the fields of `Insertions` as far as it has room, with pieces for regions.
    Ranks at a block's end are negative, to set them apart from the next block's. A letter that
    means nothing is 0, and comes with its row in place of its species. Returns their number.
    """
    longest = 0
    for piece in range(len(pieces)):
        longest = max(longest, rows[pieces[piece, 0], SIZE])
    columns, chosen = scratch[: longest + 1], scratch[longest + 1 :]
    anchor, count = -1, 0
    for piece in range(len(pieces)):
        size, strand = rows[pieces[piece, 0], SIZE], rows[pieces[piece, 0], REVERSED]
        width, step = rows[pieces[piece, 0], WIDTH], 1 - 2 * strand
        if size == width:
            continue
        if pieces[piece, 0] != anchor:
            anchor = pieces[piece, 0]
            _choose_rows(text, rows, species, anchor, chosen)
            _find_columns(text, rows, anchor, columns)
            columns[size] = -1 if strand else width
        first, last = pieces[piece, 1], pieces[piece, 2]
        for base in range(first, last + (last == size)):
            start = columns[base - 1] + step if base else strand * (width - 1)
            for rank in range((columns[base] - start) * step):
                for place in range(1, len(chosen)):
                    if chosen[place] < 0:
                        continue
                    letter = meanings[strand, text[rows[chosen[place], TEXT] + start + step * rank]]
                    if letter != GAP and count < out.shape[1]:
                        out[0, count], out[1, count] = piece, base - first
                        out[2, count] = rank if base < size else -1 - rank
                        out[3, count], out[4, count] = place if letter else chosen[place], letter
                    count += letter != GAP
    return count


@part
def _find_columns(text: Bytes, rows: Ints, anchor: int, columns: Ints) -> None:
    """The column of each of the anchor's bases, along the forward strand."""
    base, step = (rows[anchor, SIZE] - 1, -1) if rows[anchor, REVERSED] else (0, 1)
    for column in range(rows[anchor, WIDTH]):
        if _is_base(text[rows[anchor, TEXT] + column]):
            columns[base] = column
            base += step


@kernel
def _choose_rows(text: Bytes, rows: Ints, species: Ints, anchor: int, chosen: Ints) -> None:
    """Of a species' rows in the anchor's block, the first with most matches to the anchor."""
    for place in range(len(chosen)):
        chosen[place] = -1
    chosen[0] = row = anchor
    while row > 0 and rows[row - 1, BLOCK] == rows[anchor, BLOCK]:
        row -= 1
    while row < len(rows) and rows[row, BLOCK] == rows[anchor, BLOCK]:
        place = species[row]
        if place > 0:
            lead = 1
            if chosen[place] >= 0:
                lead = 0
                for column in range(rows[anchor, WIDTH]):
                    base = text[rows[anchor, TEXT] + column] | _LOWER_CASE
                    if _is_base(base):
                        lead += text[rows[row, TEXT] + column] | _LOWER_CASE == base
                        lead -= text[rows[chosen[place], TEXT] + column] | _LOWER_CASE == base
            if lead > 0:
                chosen[place] = row
        row += 1
