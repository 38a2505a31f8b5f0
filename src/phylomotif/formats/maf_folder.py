"""The files that are downloaded with a genome alignment, and named like one, but are none."""

import re
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from phylomotif.errors import in_file
from phylomotif.formats.bigmaf import BigMaf, is_bigmaf

# UCSC's upstream1000.maf holds promoters, whose coordinates are not the genome's.
_COMPANION = re.compile(r"readme|(^|\.)upstream\d+\.|(frames|summary)\.bb$", re.IGNORECASE)


def without_companions(files: Sequence[Path]) -> Sequence[Path]:
    """If none would be left, all are: reading them will tell the user what they are."""
    return [path for path in files if len(files) == 1 or not _is_companion(path)] or files


def _is_companion(path: Path) -> bool:
    """Text is not judged by its content, since a damaged MAF must not be passed over."""
    if _COMPANION.search(path.name):
        return True
    if not is_bigmaf(path):
        return False
    with in_file(path), closing(BigMaf(path)) as file:
        return not file.first_block()
