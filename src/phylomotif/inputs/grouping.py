"""Tell whether each file or dictionary holds one region, or one species with a record a region.

The readers take it for a region. Where it is a species, their entries are regrouped.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from phylomotif import limits
from phylomotif.alignment import Region
from phylomotif.errors import PhylomotifError, listing
from phylomotif.formats.entries import UNNAMED, Entry
from phylomotif.inputs.likeness import Pair, affordable, shared_words, spread
from phylomotif.inputs.source import Source

_CLEAR_LEAD = 3  # how many times as often related one way of pairing must be as the other
_LEAST_RELATED = 0.1
_SAMPLE_GROUPS = 200
_FROM_BEDTOOLS = re.compile(r"(?<=.)(::\S+:\d+-\d+)?(\([+.-]?\))?$")


def files_by_region(
    files: Sequence[Entry], source: Source, known_species: Sequence[str], are_listed: bool
) -> list[Entry]:
    """`are_listed` says that they were given one by one, and so might be unrelated inputs."""
    files = _named_alike(files, source)
    names = {name for file in files for name in file.rows}
    if len(files) > 1 and len(names) == sum(len(file.rows) for file in files):
        raise PhylomotifError(
            "no two files have a record of the same name, so nothing says what belongs together",
            "With one file a species, give orthologs one name. With one file a region, name each "
            "row by its species. A control goes to --control.",
        )
    are_species = _hold_species(files, source, known_species)
    if are_species is None and (are_listed or not _look_aligned(files, len(names))):
        raise PhylomotifError(
            "the sequences are too unlike to tell whether each file is a species or a region",
            "Give --reference: a file's name without its suffix if the files are species, or else "
            "a record's name. A control goes to --control.",
        )
    if are_species:
        return _regrouped(files, first_is_reference=are_listed)
    # Aligners reorder rows, so the first row stands for the reference only if it always agrees.
    first_rows = dict.fromkeys(species for file in files for species in list(file.rows)[:1])
    if not first_rows or (source.reference is None and len(first_rows) > 1):
        raise PhylomotifError(
            f"the files do not all start with the same species ({listing(first_rows)})",
            "Name each row by its species, and the one that was assayed with --reference.",
        )
    return list(files)


def memory_by_region(
    groups: list[Entry], source: Source, known_species: Sequence[str], keys: str | None
) -> list[Entry]:
    """A dictionary is one of regions, unless `keys` or a clear sign says that it is of species."""
    if any(UNNAMED in group.rows for group in groups):
        if keys == "species":
            raise PhylomotifError(
                "a species has no named sequences", 'Give {"species": {"gene": "ACGT"}}.'
            )
        return groups
    alike = _named_alike(groups, source)
    are_species = keys == "species" if keys else _hold_species(alike, source, known_species)
    return _regrouped(alike, first_is_reference=True) if are_species else groups


def _named_alike(groups: Sequence[Entry], source: Source) -> list[Entry]:
    """Orthologs' names differ in letter case, and in what bedtools appends. The reference's stay.

    Names that would become one within a group, as the fly's Dl and dl, stay as they are.
    """
    bare = {name: _FROM_BEDTOOLS.sub("", name) for group in groups for name in group.rows}
    spellings: dict[str, str] = {}
    doubled: set[str] = set()
    ordered = sorted(groups, key=lambda group: group.region.name != source.reference)
    for name in (*source.named_species, *(bare[name] for one in ordered for name in one.rows)):
        spellings.setdefault(name.casefold(), name)
    for group in groups:
        counts = Counter(bare[name].casefold() for name in group.rows)
        doubled.update(key for key, count in counts.items() if count > 1)

    def renamed(group: Entry) -> Entry:
        counts, rows = Counter(map(bare.get, group.rows)), {}
        for name, row in group.rows.items():
            short, key = bare[name], bare[name].casefold()
            rows[spellings[key] if key not in doubled else name if counts[short] > 1 else short] = (
                row
            )
        return replace(group, rows=rows)

    return [group if group.placed else renamed(group) for group in groups]


def _hold_species(groups: Sequence[Entry], source: Source, known: Sequence[str]) -> bool | None:
    """By the names of species in the options or the tree, or else by which rows are related."""
    named = {*source.named_species, *known}
    if any(group.placed or not named.isdisjoint(group.rows) for group in groups):
        return False
    if any(group.region.name in named for group in groups):
        return True
    if len(groups) == 1:
        return False
    across: dict[str, dict[str, bytes]] = {}
    for group in groups:
        for name, row in group.rows.items():
            across.setdefault(name, {})[group.region.name] = row
    if all(len(rows) == 1 for rows in across.values()):
        return False
    within = _related_share(_neighbours(group.rows for group in groups))
    # A region that was given twice must not pass for two species.
    between = _related_share([(a, b) for a, b in _neighbours(across.values()) if a != b])
    if within and _CLEAR_LEAD * within > between:
        return False
    return True if between >= _LEAST_RELATED else None


def _neighbours(groups: Iterable[Mapping[str, bytes]]) -> list[Pair]:
    sample = spread([rows for rows in groups if len(rows) > 1], _SAMPLE_GROUPS)
    return affordable([pair for rows in sample for pair in pairwise(rows.values())])


def _related_share(pairs: Sequence[Pair]) -> float:
    bare = [(one.replace(b"-", b""), other.replace(b"-", b"")) for one, other in pairs]
    return int(np.count_nonzero(shared_words(bare) > 1)) / max(len(pairs), 1)


def _look_aligned(files: Sequence[Entry], names: int) -> bool:
    """Rows of one length in each file, and either gaps or more files than names of records."""
    if any(len({len(row) for row in file.rows.values()}) > 1 for file in files):
        return False
    return len(files) >= names or any(b"-" in row for file in files for row in file.rows.values())


def _regrouped(species: Sequence[Entry], first_is_reference: bool) -> list[Entry]:
    """In a folder no file is first, so the species with most records leads."""
    if not first_is_reference:
        species = sorted(species, key=lambda one: -len(one.rows))
    regions: dict[str, Entry] = {}
    for one in species:
        for name, row in one.rows.items():
            if name not in regions:
                regions[name] = Entry(Region(name))
                limits.REGIONS.check(len(regions))
            regions[name].add(one.region.name, row)
    return list(regions.values())
