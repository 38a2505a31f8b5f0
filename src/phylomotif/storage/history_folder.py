"""The files of `history`; docs/history.md describes them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from phylomotif.formats.bed import write_bed
from phylomotif.formats.model_file import read_model, write_model
from phylomotif.formats.table import read_table, write_table
from phylomotif.formats.text import first_line
from phylomotif.model.parameters import Model
from phylomotif.results.clades import species_in
from phylomotif.results.history import (
    STATES,
    Branch,
    Calls,
    History,
    HistorySite,
    Presence,
    Turnover,
)
from phylomotif.storage.result_folder import FolderLayout
from phylomotif.storage.tables import Tables, mismatch

_TABLES = Tables(History, "motifs", "sites", "events", "branches")
_FILES = ("model.json", *_TABLES.files, "sites.bed", "presence.tsv")
_KINDS = ("gain", "loss")
_MIXED = "the tables do not match each other or model.json"
_LONGEST_NAME, _NAMED_SPECIES = 200, 8  # UCSC's browser takes names of 255 characters


def write_history(folder: Path, history: History) -> None:
    write_model(folder / "model.json", history.model)
    _TABLES.write(folder, history)
    write_bed(folder / "sites.bed", sorted(_bed_rows(history)))
    write_table(folder / "presence.tsv", Presence._fields, history.presence_rows())


def read_history(folder: Path) -> History:
    model, is_current = read_model(folder / "model.json"), _counts_events(folder)
    tables = _TABLES.read(folder) if is_current else _upgraded_tables(folder)
    history = History(model, calls=_read_calls(folder, model, tables["sites"]), **tables)
    if not _belong_together(history):
        raise mismatch(folder, _MIXED)
    return history


def _counts_events(folder: Path) -> bool:
    return "summed_gains" in first_line(folder / "branches.tsv").lower()


def _upgraded_tables(folder: Path) -> dict[str, Any]:
    """In format 2, `gains` and `losses` were sums of probabilities, and not counts of events."""
    tables = Tables(History, "sites", "events").read(folder)
    counts = Counter((event.motif, event.clade, event.event) for event in tables["events"])
    totals = Counter((event.motif, event.event) for event in tables["events"])
    motifs, branches, scales = [], [], {}
    for row in read_table(folder / "motifs.tsv", _with_sums(Turnover)):
        own = [totals[row.motif, kind] for kind in _KINDS]
        scales[row.motif] = np.divide(own, np.maximum([row.gains, row.losses], 1e-300))
        motifs.append(Turnover._make([*row[:4], *own, *row[6:]]))
    for row in read_table(folder / "branches.tsv", _with_sums(Branch)):
        own = [counts[row.motif, row.clade, kind] for kind in _KINDS]
        expected = np.multiply(row[5:7], scales.get(row.motif, 0)).tolist()
        branches.append(Branch._make([*row[:3], *own, *expected, *row[7:], *row[3:5]]))
    return tables | {"motifs": tuple(motifs), "branches": tuple(branches)}


def _with_sums(row_type: type) -> Any:
    """The type of a row of format 2."""
    hints = get_type_hints(row_type) | {"gains": float, "losses": float}
    return NamedTuple("Row", [pair for pair in hints.items() if not pair[0].startswith("summed")])


def _bed_rows(history: History) -> Iterator[tuple[object, ...]]:
    """A browser shows only the name, so that tells the story: MOTIF:age2(a/b/c):loss(d)."""
    stories: dict[int, str] = {}
    short = cache(partial(_short, species=frozenset(history.model.background.species)))
    for event in history.events:
        stories[event.site] = f"{stories.get(event.site, '')}:{event.event}({short(event.clade)})"
    labels = {row.motif: row.name or row.motif for row in history.motifs}
    for number, site in enumerate(history.sites, 1):
        age = "elsewhere" if site.age is None else f"age{site.age}"
        name = f"{labels[site.motif]}:{age}({short(site.clade)}){stories.get(number, '')}"
        *place, strand = site[1:5] if site.chrom is None else site[-4:]
        yield (*place, name[:_LONGEST_NAME], round(1000 * site.probability), strand)


def _short(clade: str, species: frozenset[str]) -> str:
    names = species_in(clade, species)
    if len(names) > _NAMED_SPECIES:
        names = [names[0], f"{len(names) - 2}_more", names[-1]]
    return "/".join(names)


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
