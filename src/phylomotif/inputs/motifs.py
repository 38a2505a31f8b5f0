"""The MOTIFS argument: a fitted model, a file of database motifs, or JASPAR itself."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar, cast

from phylomotif.alignment import Alignments
from phylomotif.errors import PhylomotifError, listing
from phylomotif.formats.entries import distinct_names
from phylomotif.formats.jaspar import ALL_TAXA, jaspar_core, of_taxon
from phylomotif.formats.model_file import read_model
from phylomotif.formats.motifs import read_motifs
from phylomotif.formats.text import STANDARD_INPUT, AnyPath, first_line
from phylomotif.inputs.reading import Input, as_source, read_alignments
from phylomotif.inputs.source import Source
from phylomotif.model.matrices import KnownMotif
from phylomotif.model.parameters import Model, Motif
from phylomotif.results.discovery import Discovery

Motifs = Discovery | Model | Motif | KnownMotif | Sequence[KnownMotif] | AnyPath
"""A path is a model.json or its folder, a file of motifs, "jaspar" or "jaspar:TAXON"."""

Wanted = str | int | Sequence[str | int]
"""One motif or several, each by its identifier, its name or its index."""

_Motif = TypeVar("_Motif", Motif, KnownMotif)


def motif_file(motifs: Motifs) -> Path | None:
    """The file that will be read, if any."""
    if not isinstance(motifs, str | os.PathLike):
        return None
    path = Path(motifs)
    if os.fspath(motifs).lower().partition(":")[0] == "jaspar" and not path.is_file():
        return None
    return path / "model.json" if path.is_dir() else path


def taxon_asked(motifs: Motifs) -> str | None:
    """That of "jaspar:TAXON"."""
    is_database = isinstance(motifs, str | os.PathLike) and motif_file(motifs) is None
    return (str(motifs).partition(":")[2] or None) if is_database else None


def load_motifs(
    motifs: Motifs, wanted: Wanted = (), option: str = "--motif"
) -> Model | tuple[KnownMotif, ...]:
    """All of them, or those that are `wanted`."""
    if isinstance(motifs, str | os.PathLike):
        if (path := motif_file(motifs)) is not None:
            return load_motifs(_read(path), wanted, option)
        return load_motifs(of_taxon(jaspar_core(), taxon_asked(motifs) or ALL_TAXA), wanted, option)
    if isinstance(motifs, Discovery):
        motifs = motifs.model
    if isinstance(motifs, Model):
        names = [(motif.name,) for motif in motifs.motifs]
        return replace(motifs, motifs=_chosen(motifs.motifs, names, wanted, option))
    if isinstance(motifs, Motif):
        motifs = motifs.as_known()
    if isinstance(motifs, KnownMotif):
        motifs = (motifs,)
    if not isinstance(motifs, Sequence) or {type(one) for one in motifs} != {KnownMotif}:
        remedy = "Give a result, a model, what `read_motifs` returns, or a path."
        raise PhylomotifError(f"this {type(motifs).__name__} holds no motifs", remedy)
    known = cast("Sequence[KnownMotif]", motifs)
    labels = [(motif.identifier, motif.name) for motif in known]
    return _chosen(known, labels, wanted, option)


def for_model(source: Input, model: Model | None) -> Input:
    """The input, with the model's reference unless it names its own."""
    source = as_source(source)
    if model is None or len(model.background.species) == 1 or isinstance(source, Alignments):
        return source
    species = model.background.species
    if isinstance(source, Source):
        return replace(source, reference=source.reference or species[0])
    return read_alignments(source, reference=species[0], known_species=species)


def matched(model: Model, alignments: Alignments) -> Model:
    """A model of one species serves any reference. One of several knows its own."""
    background = model.background
    if len(background.species) == 1:
        names = (alignments.reference,)
        background = replace(
            background, species=names, topology=replace(background.topology, names=names)
        )
    elif alignments.reference != background.species[0]:
        raise PhylomotifError(
            f"the reference is {alignments.reference}, and the model's is {background.species[0]}",
            "Use --reference or --rename. `scan --refit-flank` takes other species as they are.",
        )
    return replace(model, background=background)


def known_motifs(motifs: Motifs) -> tuple[KnownMotif, ...]:
    """Plain matrices, also where the motifs are those of a model."""
    given = load_motifs(motifs)
    return tuple(one.as_known() for one in given.motifs) if isinstance(given, Model) else given


def plain_motifs(known: Model | Sequence[KnownMotif]) -> Sequence[Motif]:
    """A model's motifs; or a database's as a model holds them, each under a name of its own."""
    if isinstance(known, Model):
        return known.motifs
    names = distinct_names(one.identifier for one in known)
    return [Motif.from_matrix(a.smoothed(), name=b) for a, b in zip(known, names, strict=True)]


def _read(path: Path) -> Model | tuple[KnownMotif, ...]:
    can_look = path.is_file() or str(path) == STANDARD_INPUT  # looking would use up a named pipe
    if can_look and first_line(path).startswith("{"):
        return read_model(path)
    return read_motifs(path)


def _chosen(
    motifs: Sequence[_Motif], labels: Sequence[tuple[str, ...]], wanted: Wanted, option: str
) -> tuple[_Motif, ...]:
    name_at: dict[str | int, str] = {index: some[0] for index, some in enumerate(labels)}
    asked = [wanted] if isinstance(wanted, str | int) else wanted
    names = [name_at.get(one, str(one)) for one in asked]
    keys = [{label.casefold() for label in some} for some in labels]
    if absent := [name for name in names if not any(name.casefold() in some for some in keys)]:
        raise PhylomotifError(
            f"there is no motif {listing(absent)}",
            f"Give {option} one of {listing(' '.join(some).strip() for some in labels)}.",
        )
    chosen = {name.casefold() for name in names}
    return tuple(one for one, some in zip(motifs, keys, strict=True) if not names or some & chosen)
