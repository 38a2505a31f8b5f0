"""`export`: motifs in the formats of other programs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from phylomotif.errors import PhylomotifError, keywords
from phylomotif.formats.bamm import write_bamm_background, write_bamm_motif
from phylomotif.formats.entries import distinct_names
from phylomotif.formats.homer import write_homer
from phylomotif.formats.jaspar import write_jaspar
from phylomotif.formats.meme import write_meme
from phylomotif.formats.text import AnyPath
from phylomotif.formats.transfac import write_transfac
from phylomotif.inputs.motifs import Motifs, Wanted, load_motifs, motif_file, plain_motifs
from phylomotif.model.matrices import KnownMotif
from phylomotif.model.parameters import Model
from phylomotif.results.discovery import Discovery, MotifRow
from phylomotif.storage.discovery_folder import read_motif_rows
from phylomotif.storage.output import output_file, safe_name
from phylomotif.storage.result_folder import export_folder

_WRITERS = {"jaspar": write_jaspar, "homer": write_homer, "transfac": write_transfac}
_OTHER_SUFFIXES = {"pfm": "jaspar", "motif": "homer", "motifs": "homer"}  # than the format's name


@keywords(motif="wanted")
def export(
    motifs: Motifs,
    output: AnyPath,
    file_format: str | None = None,
    wanted: Wanted = (),
    force: bool = False,
) -> list[str]:
    """Write the motifs, and return what there is to say about it. BaMM takes a folder."""
    suffix = Path(Path(output).name.lower().removesuffix(".gz")).suffix[1:]
    file_format = file_format or _OTHER_SUFFIXES.get(suffix, suffix)
    if file_format not in (*_WRITERS, "meme", "bamm"):
        remedy = "Give --format as jaspar, homer, transfac, meme or bamm."
        raise PhylomotifError("the format to write is not known", remedy, output)
    source, given = motif_file(motifs), load_motifs(motifs, wanted)
    if file_format == "bamm":
        return _export_bamm(given, output, force, source)
    table = source.with_name("motifs.tsv") if source and isinstance(given, Model) else None
    known = _as_known(given, _motif_rows(motifs, table)) if isinstance(given, Model) else given
    with output_file(output, force, [source, table]) as staged:
        if file_format in _WRITERS:
            _WRITERS[file_format](staged, known)
        elif isinstance(given, Model):
            write_meme(staged, known, given.background.composition, given.both_strands)
        else:
            write_meme(staged, known, np.full(4, 0.25))
    notes = [f"Motifs written: {len(known):,}."]
    if isinstance(given, Model) and any(motif.order for motif in given.motifs):
        notes.append("This format holds no dependencies between positions; --format bamm does.")
    return notes


def _motif_rows(motifs: Motifs, table: Path | None) -> Sequence[MotifRow]:
    """The numbers of sites are in the table that `discover` gives beside the model."""
    if isinstance(motifs, Discovery):
        return motifs.motifs
    return read_motif_rows(table) if table else ()


def _as_known(model: Model, rows: Sequence[MotifRow]) -> list[KnownMotif]:
    details = {(row.motif, row.consensus): (row.sites, row.e_value) for row in rows}
    return [one.as_known(*details.get((one.name, one.consensus), ())) for one in model.motifs]


def _export_bamm(
    given: Model | Sequence[KnownMotif], output: AnyPath, force: bool, source: Path | None
) -> list[str]:
    motifs = plain_motifs(given)
    chain = given.background.probabilities if isinstance(given, Model) else np.full((1, 4), 0.25)
    files = [f"{safe_name(name)}.ihbcp" for name in distinct_names(one.name for one in motifs)]
    with export_folder(output, [*files, "background.hbcp"], force, [source]) as folder:
        for file, motif in zip(files, motifs, strict=True):
            write_bamm_motif(folder / file, motif.probabilities)
        write_bamm_background(folder / "background.hbcp", chain)
    return [f"Motifs written: {len(files):,}, each as an .ihbcp file, with background.hbcp."]
