"""A value for each run of bases, as genome browsers read it."""

from collections.abc import Mapping
from itertools import groupby
from pathlib import Path

import numpy as np

from phylomotif.errors import PhylomotifError
from phylomotif.formats.text import create_text, open_text
from phylomotif.results.footprints import Runs

_HEADER = "track type=bedGraph name=conservation visibility=full autoScale=off viewLimits=0:1\n"


def write_bedgraph(path: Path, track: Mapping[str, Runs]) -> None:
    with create_text(path) as file:
        file.write(_HEADER)
        for chrom in sorted(track):
            rows = zip(*(part.tolist() for part in track[chrom]), strict=True)
            file.writelines(f"{chrom}\t{start}\t{end}\t{value:g}\n" for start, end, value in rows)


def read_bedgraph(path: Path) -> dict[str, Runs]:
    track = {}
    with open_text(path) as file:
        lines = (line for line in file if "\t" in line)
        for chrom, some in groupby(lines, lambda line: line.partition("\t")[0]):
            try:
                table = np.loadtxt(some, usecols=(1, 2, 3), comments=None, ndmin=2).T
            except ValueError as error:
                remedy = "Restore the file as phylomotif wrote it, or repeat the run."
                raise PhylomotifError(
                    f"the track cannot be read ({error})", remedy, path
                ) from error
            starts, ends = table[:2].astype(np.int64)
            track[chrom] = Runs(starts, ends, table[2])
    return track
