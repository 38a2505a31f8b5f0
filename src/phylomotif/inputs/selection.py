"""Choose the reference, the regions and the species, in the same way for every kind of input."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from phylomotif import limits
from phylomotif.alignment import Alignments, Dropped, Region
from phylomotif.alphabet import MISSING, encode
from phylomotif.errors import PhylomotifError, listing
from phylomotif.formats.entries import DEFAULT_REFERENCE, NOT_CHOSEN, UNNAMED, Entry, distinct_names
from phylomotif.inputs.layout import Layout, needs_aligning
from phylomotif.inputs.source import Source
from phylomotif.parallel import Progress


def gather(
    entries: Sequence[Entry], source: Source, layout: Layout, progress: Progress
) -> Alignments:
    """One set from what a reader found, with the species renamed and selected, and aligned."""
    found = list(dict.fromkeys(species for entry in entries for species in entry.rows))
    names = {old: source.rename.get(old or DEFAULT_REFERENCE, old) for old in found}
    reference = source.reference or names[found[0]] or DEFAULT_REFERENCE
    names = {old: new or reference for old, new in names.items()}
    check_names(replace(source, reference=reference), found)
    original = next(old for old, new in names.items() if new == reference)
    wanted = {new for new in names.values() if not source.species or new in source.species}
    wanted.add(reference)
    regions = [
        Region(name, *entry.placed.get(original, entry.region)[1:])
        for entry, name in zip(entries, distinct_names(e.region.name for e in entries), strict=True)
    ]
    strong, weak = strongest(regions, source.top)
    chosen = [
        {names[old]: row for old, row in entries[index].rows.items() if names[old] in wanted}
        for index in strong
    ]
    limits.SPECIES.check(len(wanted))
    pairs = zip((regions[index] for index in strong), chosen, strict=True)
    if needs_aligning(chosen, reference, layout):
        from phylomotif.inputs.orthologs import align_all  # loads the compiler

        alignments = align_all(list(pairs), reference, progress)
    else:
        for index, rows in zip(strong, chosen, strict=True):
            _refuse_ragged(entries[index], rows)
        alignments = Alignments.from_rows(pairs, reference)
    unwanted = sorted({*names.values()} - wanted)
    return replace(
        alignments,
        dropped=(*weak, *alignments.dropped),
        dropped_species=tuple(Dropped(name, NOT_CHOSEN) for name in unwanted),
        given_unaligned=alignments.given_unaligned or any(e.was_unaligned for e in entries),
    )


def _refuse_ragged(entry: Entry, rows: Mapping[str, bytes]) -> None:
    if len({len(row) for row in rows.values() if row}) > 1:
        name, sizes = entry.region.name, listing(f"{s} has {len(row)}" for s, row in rows.items())
        raise PhylomotifError(
            f"the rows of {name} differ in length ({sizes}), though the input is aligned",
            "Mend these rows; or remove all gaps, and the input will be aligned anew.",
            entry.path,
            entry.line,
        )


def check_names(source: Source, found: Collection[str]) -> None:
    """Refuse an option that names a species which the input lacks."""
    before = [name or DEFAULT_REFERENCE for name in found]
    after = [source.rename.get(name, name) for name in before]
    if UNNAMED in found and source.reference:
        after.append(source.reference)
    became: dict[str, str] = {}
    for old, new in sorted(zip(before, after, strict=False)):
        if became.setdefault(new, old) != old:
            problem = f"{became[new]} and {old} would both be called {new}"
            raise PhylomotifError(problem, "Give each its own name with --rename.")
    for option, asked, present in (
        ("--rename", source.rename, before),
        ("--reference", [source.reference] if source.reference else [], after),
        ("--species", source.species, after),
    ):
        if absent := [name for name in asked if name not in present]:
            raise PhylomotifError(
                f"the input has no species {listing(absent)} "
                f"(it has {list_species(present, absent)})",
                f"Give {option} the name as the input spells it."
                + " If the name is a model's, match it with --rename." * (option == "--reference"),
            )


def list_species(names: Iterable[str], like: Sequence[str] = ()) -> str:
    """Of hundreds, those are shown that are most `like` some others."""
    every = sorted(names)
    near = [one for name in like[:5] for one in get_close_matches(name, every, 4, 0.4)]
    return listing(dict.fromkeys([*near, *every] if len(every) > 30 else every), 30)


def strongest(
    regions: Sequence[Region], top: float | None, ranked_by: str = ""
) -> tuple[list[int], list[Dropped]]:
    """The indices of the top regions, in input order, and the other regions."""
    order = list(range(len(regions)))
    if top is None:
        return order, []
    count = math.ceil(round(top * len(regions), 6)) if isinstance(top, float) else top
    reason = f"not among the first {count:,} (there are no scores to rank by)"
    if len({region.strength for region in regions}) > 1:
        reason = f"not among the {count:,} strongest" + (f" by {ranked_by}" if ranked_by else "")
        order.sort(key=lambda index: _rank(regions[index]))
    return sorted(order[:count]), [Dropped(regions[i].name, reason) for i in sorted(order[count:])]


def _rank(region: Region) -> tuple[float, tuple[object, ...], str]:
    weakness = math.inf if region.strength is None else -region.strength
    return weakness, region.locus or (), region.name


def filtered(alignments: Alignments, source: Source, known_species: Sequence[str]) -> Alignments:
    """Apply the filters on coverage, and put the species in an order that no file decides."""
    alignments = alignments.arranged(species_order(alignments.species, known_species))
    if source.best_species is not None:
        ranks = np.argsort(-alignments.known_bases.sum(axis=0)[1:], kind="stable") + 1
        best = [alignments.species[row] for row in ranks[: source.best_species - 1]]
        reason = f"not among the {source.best_species} best covered"
        alignments = alignments.keep_species(best, reason)
    alignments = well_covered(alignments, source.min_coverage)
    counts, inserted = alignments.known_bases.sum(axis=0), alignments.insertions
    for row in np.flatnonzero(counts == 0):
        counts[row] = np.count_nonzero(encode(inserted.letters[inserted.rows == row]) != MISSING)
    known = zip(alignments.species, counts, strict=True)
    return alignments.keep_species([name for name, n in known if n], "no bases in these regions")


def well_covered(alignments: Alignments, least: float | None) -> Alignments:
    if not least or not len(alignments):
        return alignments
    coverage = alignments.known_bases.mean(axis=1) / alignments.lengths
    return alignments.drop(coverage < least - 1e-9, f"coverage below {least:g}")


def species_order(species: Sequence[str], known_species: Iterable[str]) -> list[str]:
    """The reference, then the known species in their order, then the rest by name."""
    others = set(species[1:])
    known = [name for name in known_species if name in others]
    return list(dict.fromkeys([species[0], *known, *sorted(others)]))
