"""Sites as BED6. BED has no quoting, so a name must not hold white space."""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from phylomotif.formats.text import create_text


def write_bed(path: Path, rows: Iterable[tuple[object, ...]]) -> None:
    """Each row is a chromosome, start, end, name, score and strand."""
    with create_text(path) as file:
        for chrom, start, end, name, score, strand in rows:
            chrom, name = "_".join(str(chrom).split()), quote(str(name), safe=":()/")
            file.write(f"{chrom}\t{start}\t{end}\t{name}\t{score}\t{strand}\n")
