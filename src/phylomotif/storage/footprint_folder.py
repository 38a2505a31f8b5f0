"""The files of `footprint`; docs/footprints.md describes them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from phylomotif.formats.bed import write_bed
from phylomotif.formats.bedgraph import read_bedgraph, write_bedgraph
from phylomotif.formats.meme import write_meme
from phylomotif.formats.motifs import read_motifs
from phylomotif.formats.newick import read_tree, write_tree
from phylomotif.results.footprints import Footprinting, locus_of
from phylomotif.storage.result_folder import FolderLayout
from phylomotif.storage.tables import Tables, mismatch

_TABLES = Tables(Footprinting, "footprints", "regions", "bases", "genes")
_TRACK, _BED, _TREE, _MOTIFS = "conservation.bedGraph", "footprints.bed", "tree.nh", "motifs.meme"


def write_footprints(folder: Path, result: Footprinting) -> None:
    _TABLES.write(folder, result)
    write_bedgraph(folder / _TRACK, result.track)
    write_bed(folder / _BED, sorted(_bed_rows(result)))
    write_tree(folder / _TREE, result.tree)
    if result.motifs:
        write_meme(folder / _MOTIFS, result.motifs, np.full(4, 0.25))


def read_footprints(folder: Path) -> Footprinting:
    tables = _TABLES.read(folder)
    motifs = read_motifs(folder / _MOTIFS) if any(one.motif for one in tables["footprints"]) else ()
    tree, track = read_tree(folder / _TREE), read_bedgraph(folder / _TRACK)
    result = Footprinting(tree, track=track, motifs=motifs, **tables)
    if not _belong_together(result):
        raise mismatch(folder, "the tables and tracks do not match each other")
    return result


def _bed_rows(result: Footprinting) -> Iterator[tuple[object, ...]]:
    """Scores are 50 times those of the table, which browsers show as shades up to 1,000."""
    for row in result.footprints:
        *place, strand = locus_of(result.used[row.region]).part(row.start, row.end, row.strand)
        shade = int(np.clip(round(50 * row.score), 0, 1000))
        yield *place, row.name or row.motif or "conserved", shade, strand if row.motif else "."


def _belong_together(result: Footprinting) -> bool:
    def is_covered(chrom: str, start: int, end: int, _: str) -> bool:
        runs = result.track.get(chrom)
        return runs is not None and runs.starts[0] <= start and end <= runs.ends[-1]

    def is_whole(region: str, rows: dict[str, str]) -> bool:
        lengths = {result.used[region].length} if region in result.used else None
        return set(rows) == set(result.tree.species) and set(map(len, rows.values())) == lengths

    used = result.used.values()
    return (
        [(row.region, row.rank) for row in result.footprints]
        == [(row.region, rank + 1) for row in used for rank in range(row.sites or 0)]
        and len({row.motif for row in result.footprints} - {""}) == len(result.motifs)
        and all(is_covered(*locus_of(row)) for row in used)
        and len(result.rows) > 0
        and all(map(is_whole, result.rows, result.rows.values()))
    )


FOOTPRINT = FolderLayout(
    "footprint", (*_TABLES.files, _TRACK, _BED, _TREE), write_footprints, read_footprints
)
