"""One alignment as any reader finds it, before a reference is chosen, and the checks on it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from phylomotif.alignment import Region
from phylomotif.alphabet import AMBIGUOUS, BASES
from phylomotif.errors import PhylomotifError
from phylomotif.formats.text import AnyPath

NOT_CHOSEN = "not in --species"
UNNAMED = ""
"""The species of a sequence that comes without one."""
DEFAULT_REFERENCE = "reference"  # what that species is called, unless the user names it

_ACCEPTED = (BASES + AMBIGUOUS + "UX").encode()
_MEANINGS = dict(zip(b"UuXx?*", b"TtNnNN", strict=True))
LETTERS = bytes(
    _MEANINGS.get(byte, byte) if bytes([byte]).upper() in _ACCEPTED + b"-?*" else 0
    for byte in range(256)
)
"""What each byte of a sequence is read as; 0 for one that has no place in DNA."""


@dataclass(slots=True)
class Entry:
    region: Region
    rows: dict[str, bytes] = field(default_factory=dict)
    placed: dict[str, Region] = field(default_factory=dict)  # the region in a species' own genome
    path: AnyPath | None = None
    line: int | None = None
    was_unaligned: bool = False  # until phylomotif aligned and saved it
    is_control: bool = False  # saved with the regions, and not one of them

    def add(self, species: str, row: bytes, line: int | None = None) -> None:
        if species in self.rows:
            raise PhylomotifError(
                f"{self.region.name} has two rows for {species}",
                "Keep one row for each species and region, and give each region its own name.",
                self.path,
                line,
            )
        self.rows[species] = row


def dna(text: str, path: AnyPath | None = None, line: int | None = None) -> bytes:
    """The letters of a sequence, without white space. U is read as T, and X, ? and * as N."""
    letters = text.encode().translate(LETTERS, b" \t\r\n")
    if 0 in letters:
        stray = next(c for c in text if c not in " \t\r\n" and not LETTERS[min(ord(c), 255)])
        raise not_dna(stray, path, line)
    return letters


def not_dna(stray: str, path: AnyPath | None, line: int | None) -> PhylomotifError:
    if stray == ".":
        problem = "a sequence holds '.', which some programs write for a gap and others for a match"
        return PhylomotifError(problem, "Write gaps as '-', and every base in full.", path, line)
    kind = "looks like protein" if stray.isascii() and stray.isalpha() else "is not DNA"
    return PhylomotifError(
        f"a sequence holds {stray!r}, so it {kind}",
        "Give DNA: A, C, G, T, IUPAC codes such as N, and '-' for a gap.",
        path,
        line,
    )


def refuse_loose_rows(entries: Sequence[Entry], remedy: str, gapped: Entry | None = None) -> None:
    """The rows of one alignment, given bare, would pass for so many regions of one species.

    `gapped` is an entry that was written with another mark than `-`.
    """
    gapped = next((entry for entry in entries if b"-" in entry.rows.get(UNNAMED, b"")), gapped)
    if gapped and len(entries) > 1:
        raise PhylomotifError(
            "the sequences have gaps, but nothing says which are aligned with which",
            f"{remedy} If they are separate regions of one species, remove the gaps.",
            gapped.path,
            gapped.line,
        )


def distinct_names(names: Iterable[str]) -> list[str]:
    """Results are listed by region, so a name's later uses become name#2, name#3 and so on."""
    result = list(names)
    taken = set(result)
    uses: dict[str, int] = {}
    for index, name in enumerate(result):
        uses[name] = uses.get(name, 0) + 1
        if uses[name] > 1:
            while f"{name}#{uses[name]}" in taken:
                uses[name] += 1
            result[index] = f"{name}#{uses[name]}"
    return result
