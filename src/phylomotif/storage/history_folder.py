"""The files of `history`; docs/history.md describes them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from phylomotif.errors import PhylomotifError
from phylomotif.formats.bed import write_bed
from phylomotif.formats.model_file import read_model, write_model
from phylomotif.formats.table import read_genes_of, read_table, write_table, write_with_genes
from phylomotif.model.parameters import Model
from phylomotif.results.history import (
    STATES,
    Branch,
    Calls,
    Event,
    History,
    HistorySite,
    Presence,
    Turnover,
)

HISTORY_FILES = (
    "model.json", "motifs.tsv", "sites.tsv", "sites.bed", "presence.tsv", "events.tsv",
    "branches.tsv",
)  # fmt: skip
_LONGEST_NAME, _NAMED_SPECIES = 200, 8  # UCSC's browser takes names of 255 characters


def write_history(folder: Path, history: History) -> None:
    write_model(folder / "model.json", history.model)
    write_table(folder / "motifs.tsv", Turnover._fields, history.motifs)
    write_with_genes(folder / "sites.tsv", HistorySite._fields, history.sites, history.site_genes)
    write_bed(folder / "sites.bed", sorted(_bed_rows(history)))
    write_table(folder / "presence.tsv", Presence._fields, history.presence_rows())
    write_table(folder / "events.tsv", Event._fields, history.events)
    write_table(folder / "branches.tsv", Branch._fields, history.branches)


def read_history(folder: Path) -> History:
    model = read_model(folder / "model.json")
    sites = tuple(read_table(folder / "sites.tsv", HistorySite))
    history = History(
        model,
        tuple(read_table(folder / "motifs.tsv", Turnover)),
        sites,
        _read_calls(folder, model, sites),
        tuple(read_table(folder / "events.tsv", Event)),
        tuple(read_table(folder / "branches.tsv", Branch)),
        read_genes_of(folder / "sites.tsv"),
    )
    if not _belong_together(history):
        raise _mismatch(folder)
    return history


def _bed_rows(history: History) -> Iterator[tuple[object, ...]]:
    """A browser shows only the name, so that tells the story: MOTIF:age2(a/b/c):loss(d)."""
    stories: dict[int, str] = {}
    for event in history.events:
        stories[event.site] = f"{stories.get(event.site, '')}:{event.event}({_short(event.clade)})"
    labels = {row.motif: row.name or row.motif for row in history.motifs}
    for number, site in enumerate(history.sites, 1):
        age = "elsewhere" if site.age is None else f"age{site.age}"
        name = f"{labels[site.motif]}:{age}({_short(site.clade)}){stories.get(number, '')}"
        *place, strand = site[1:5] if site.chrom is None else site[-4:]
        yield (*place, name[:_LONGEST_NAME], round(1000 * site.probability), strand)


def _short(clade: str) -> str:
    species = clade.split(",")
    if len(species) > _NAMED_SPECIES:
        species = [species[0], f"{len(species) - 2}_more", species[-1]]
    return "/".join(species)


def _read_calls(folder: Path, model: Model, sites: Sequence[HistorySite]) -> Calls:
    species, widths = model.background.species, {m.name: m.width for m in model.motifs}
    kinds = (np.uint8, np.float32, f"S{max(widths.values())}")
    calls = Calls._make(np.empty((len(sites), len(species)), kind) for kind in kinds)
    rows = read_table(folder / "presence.tsv", Presence)
    for index, site in enumerate(sites):
        own = list(islice(rows, len(species)))
        if tuple(row.species for row in own) != species or {row[:5] for row in own} != {site[:5]}:
            raise _mismatch(folder)
        *_, states, probabilities, sequences = zip(*own, strict=True)
        is_sound = set(states) <= set(STATES) and "".join(sequences).isascii()
        if not is_sound or set(map(len, sequences)) - {0} != {widths.get(site.motif)}:
            raise _mismatch(folder)
        calls.states[index] = list(map(STATES.index, states))
        calls.probabilities[index], calls.sequences[index] = probabilities, sequences
    are_shares = ((calls.probabilities >= 0) & (calls.probabilities <= 1)).all()
    if next(rows, None) is not None or not are_shares:
        raise _mismatch(folder)
    return calls


def _belong_together(history: History) -> bool:
    """Not so if files of two runs are mixed, or if a table was filtered or sorted anew."""
    names, sites = [motif.name for motif in history.model.motifs], history.sites
    clades = [",".join(clade) for clade in history.model.background.topology.clades[:-1]]
    counts = Counter(site.motif for site in sites)
    return (
        [(row.motif, row.sites) for row in history.motifs] == [(n, counts[n]) for n in names]
        and [row[:2] for row in history.branches] == [(n, c) for n in names for c in clades]
        and all(0 < e.site <= len(sites) and e[:4] == sites[e.site - 1][:4] for e in history.events)
        and {event.clade for event in history.events} <= set(clades)
    )


def _mismatch(folder: Path) -> PhylomotifError:
    return PhylomotifError(
        "the tables do not match each other or model.json",
        "Restore the files as phylomotif wrote them, or repeat the run.",
        folder,
    )
