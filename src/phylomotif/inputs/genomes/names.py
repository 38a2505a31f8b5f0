"""The alignments that --maf knows by name: UCSC's, and those of the user's own table."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from phylomotif.errors import PhylomotifError, listing
from phylomotif.formats.table import read_table
from phylomotif.formats.text import AnyPath

VARIABLE = "PHYLOMOTIF_MAFS"
_URL = re.compile(r"https?://", re.IGNORECASE)
_PASSWORD = re.compile(r"\w+://[^/]*@")


class NamedMaf(NamedTuple):
    name: str
    reference: str
    maf: str  # an address, or a path
    tree: str  # the same, or empty
    description: str


def own_table() -> Path:
    from platformdirs import user_config_path

    return Path(os.environ.get(VARIABLE) or user_config_path("phylomotif") / "named_mafs.tsv")


def named_mafs() -> tuple[NamedMaf, ...]:
    """The alignments that `maf` can name. The user's own replace any of the same name."""
    rows = list(_read(Path(__file__).with_name("named_mafs.tsv")))
    if os.environ.get(VARIABLE) or own_table().exists():
        rows += _read(own_table())
    return tuple({row.name.casefold(): row for row in rows}.values())


def find_named(name: str) -> NamedMaf | None:
    return next((row for row in named_mafs() if row.name.casefold() == name.casefold()), None)


def is_url(place: AnyPath) -> bool:
    return isinstance(place, str) and bool(_URL.match(place))


def as_maf(given: AnyPath) -> Path | str:
    """A path; or, as text, an address or a name. What exists here is never taken for a name."""
    if not isinstance(given, str) or (not is_url(given) and Path(given).exists()):
        return Path(given)
    if _PASSWORD.match(given):  # the options are written into the results
        raise PhylomotifError("the address holds a login", "Put that in ~/.netrc instead.")
    if "://" in given and not is_url(given):
        raise PhylomotifError(f"cannot read {given}", "An address starts with https:// or http://.")
    return given if is_url(given) or find_named(given) else Path(given)


def no_such_maf(given: AnyPath) -> PhylomotifError:
    return PhylomotifError(
        f"{given} is no file, folder, address or name of an alignment",
        f"Check the path. The names are {listing(row.name for row in named_mafs())}.",
    )


def _read(table: Path) -> list[NamedMaf]:
    def placed(text: str) -> str:
        return text if not text or is_url(text) else str(table.parent / Path(text).expanduser())

    remedy = f"Give it the tab-separated columns {listing(NamedMaf._fields)}."
    try:
        rows = [NamedMaf(*map(str.strip, row)) for row in read_table(table, NamedMaf)]
    except PhylomotifError as error:
        raise PhylomotifError(error.problem, remedy, table, error.line) from error
    return [row._replace(maf=placed(row.maf), tree=placed(row.tree)) for row in rows]
