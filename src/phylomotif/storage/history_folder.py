"""The files of `history`; docs/history.md describes them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from phylomotif.formats.bed import write_bed
from phylomotif.formats.model_file import read_model, write_model
from phylomotif.formats.table import read_table, write_table
from phylomotif.model.parameters import Model
from phylomotif.results.history import STATES, Calls, History, HistorySite, Presence
from phylomotif.storage.result_folder import FolderLayout
from phylomotif.storage.tables import Tables, mismatch

_TABLES = Tables(History, "motifs", "sites", "events", "branches")
_FILES = ("model.json", *_TABLES.files, "sites.bed", "presence.tsv")
_MIXED = "the tables do not match each other or model.json"
_LONGEST_NAME, _NAMED_SPECIES = 200, 8  # UCSC's browser takes names of 255 characters


def write_history(folder: Path, history: History) -> None:
    write_model(folder / "model.json", history.model)
    _TABLES.write(folder, history)
    write_bed(folder / "sites.bed", sorted(_bed_rows(history)))
    write_table(folder / "presence.tsv", Presence._fields, history.presence_rows())


def read_history(folder: Path) -> History:
    model, tables = read_model(folder / "model.json"), _TABLES.read(folder)
    history = History(model, calls=_read_calls(folder, model, tables["sites"]), **tables)
    if not _belong_together(history):
        raise mismatch(folder, _MIXED)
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
            raise mismatch(folder, _MIXED)
        *_, states, probabilities, sequences = zip(*own, strict=True)
        is_sound = set(states) <= set(STATES) and "".join(sequences).isascii()
        if not is_sound or set(map(len, sequences)) - {0} != {widths.get(site.motif)}:
            raise mismatch(folder, _MIXED)
        calls.states[index] = list(map(STATES.index, states))
        calls.probabilities[index], calls.sequences[index] = probabilities, sequences
    are_shares = ((calls.probabilities >= 0) & (calls.probabilities <= 1)).all()
    if next(rows, None) is not None or not are_shares:
        raise mismatch(folder, _MIXED)
    return calls


def _belong_together(history: History) -> bool:
    names, sites = [motif.name for motif in history.model.motifs], history.sites
    clades = [",".join(clade) for clade in history.model.background.topology.clades[:-1]]
    counts = Counter(site.motif for site in sites)
    return (
        [(row.motif, row.sites) for row in history.motifs] == [(n, counts[n]) for n in names]
        and [row[:2] for row in history.branches] == [(n, c) for n in names for c in clades]
        and all(0 < e.site <= len(sites) and e[:4] == sites[e.site - 1][:4] for e in history.events)
        and {event.clade for event in history.events} <= set(clades)
    )


HISTORY = FolderLayout("history", _FILES, write_history, read_history)
