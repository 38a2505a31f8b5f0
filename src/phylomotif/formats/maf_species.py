"""Which species a MAF holds, and which row of the result each of them gets."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from phylomotif import limits
from phylomotif.alignment import Dropped
from phylomotif.arrays import Ints
from phylomotif.errors import PhylomotifError, listing
from phylomotif.formats.entries import NOT_CHOSEN
from phylomotif.formats.maf_names import is_dotted_species, may_end_species
from phylomotif.formats.newick import parse_labels
from phylomotif.kernels.maf import name_hash

_HAL_TREE = re.compile(rb"^#[ \t]*hal[ \t]+(\([^\r\n]*)", re.MULTILINE)
# As Cactus and Ensembl name them.
_ANCESTOR = re.compile(r"\w*Anc\d+|ancestral_sequences?|[\w-]+\[\d+\]")


class MafSpecies:
    """Grows as species are met. Every name but `reference` and `found` is as renamed."""

    def __init__(
        self,
        reference: str,
        chosen: Iterable[str],
        rename: Mapping[str, str],
        known: Iterable[str],
    ) -> None:
        self._chosen, self._rename = set(chosen), rename
        self._known: set[str] = set()
        self._ancestors: set[str] = set()
        self._dotted: set[str] = set()
        self._stems: set[str] = set()  # the dotted names without their last part
        self._rows = {reference: 0}
        self.reference = next((old for old in rename if rename[old] == reference), reference)
        self._learn([reference, *self._chosen, *rename, *known])
        self.found: dict[str, int] = {}  # by the file's own name: its row, or -1
        self.dropped: list[Dropped] = []

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._rows)

    def read_header(self, text: bytes) -> None:
        """Cactus writes its tree in a comment, which tells species from ancestors."""
        if match := _HAL_TREE.search(text):
            leaves, ancestors = parse_labels(match[1].decode())
            self._ancestors |= set(ancestors)
            self._learn(leaves, ancestors)

    def learn_dotted(self, names: Sequence[tuple[str, str]], which: Ints, blocks: Ints) -> bool:
        """Whether any species turns out to go on past the dot that was taken for its end.

        `names` are the distinct (species, rest) whose rest holds a dot. `which` and `blocks` give
        the name and the block of each row that has one.
        """
        new: set[str] = set()
        doubtful: dict[str, dict[int, str]] = {}
        for number, (stem, after) in enumerate(names):
            part, _, rest = after.partition(".")
            longer, is_known = f"{stem}.{part}", stem in self._known or stem in self._ancestors
            is_species = is_dotted_species(longer)
            if not is_known and (is_species or stem in self._stems):
                new.add(longer)
            elif is_species or (not is_known and may_end_species(part, rest)):
                doubtful.setdefault(stem, {})[number] = longer
        for stem, longer_names in doubtful.items():
            if _share_a_block(longer_names, which, blocks):
                if stem in self._known or stem in self.found:
                    raise PhylomotifError(
                        f"{listing(sorted(set(longer_names.values())))} would all be called {stem}",
                        "Give their full names in --species, or as the leaves of --tree.",
                    )
                new.update(longer_names.values())
        if new:
            self._learn((), new)
        return bool(new)

    def row(self, name: str) -> int:
        if name not in self.found:
            self.found[name] = self._place(name)
        return self.found[name]

    def _learn(self, species: Iterable[str], others: Iterable[str] = ()) -> None:
        self._known |= set(species)
        self._dotted |= {name for name in (*self._known, *others) if "." in name}
        self._stems = {name.rpartition(".")[0] for name in self._dotted} - self._dotted
        self.dotted_hashes: Ints = np.array(list(map(name_hash, self._dotted)), np.int64)

    def _place(self, original: str) -> int:
        name = self._rename.get(original, original)
        if name in self._rows:
            return self._rows[name]
        ancestral = original in self._ancestors or _ANCESTOR.fullmatch(original)
        if ancestral and original not in self._known:
            self.dropped.append(Dropped(name, "a reconstructed ancestor"))
        elif self._chosen and name not in self._chosen:
            self.dropped.append(Dropped(name, NOT_CHOSEN))
        else:
            limits.SPECIES.check(len(self._rows) + 1)
            return self._rows.setdefault(name, len(self._rows))
        return -1


def _share_a_block(names: Mapping[int, str], which: Ints, blocks: Ints) -> bool:
    """Whether two rows of one block have different ones of these numbered names."""
    if len(set(names.values())) < 2:
        return False
    ours = np.isin(which, list(names))
    pairs = set(zip(blocks[ours].tolist(), map(names.get, which[ours].tolist()), strict=True))
    return len(pairs) > len(np.unique(blocks[ours]))
