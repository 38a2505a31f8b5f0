"""A folder that holds one command's result, perhaps among files of the user's own.

A name is never enough to tell whose a file is. run.json lists the tables that its run wrote, and
the folder's checksums list the figures; or, from earlier releases, the page links to them. Nothing
else is ever deleted, and none of those that the user has changed.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from phylomotif.errors import PhylomotifError
from phylomotif.formats.text import AnyPath
from phylomotif.storage.checksums import CHECKSUMS, OWN_NAME, read_checksums
from phylomotif.storage.checksums import RECORD as RECORD
from phylomotif.storage.output import files_in, output_folder
from phylomotif.storage.run_file import is_edited, read_run, written_files

PAGE = "report.html"
_COPYING_SECONDS = 2  # by which the files of a folder that was copied may differ
_EXPORTED = "phylomotif_export.txt"


class FolderLayout(NamedTuple):
    """How one command's result is kept."""

    command: str
    files: Sequence[str]  # those that are always written
    write: Callable[[Path, Any], None]
    read: Callable[[Path], Any] | None = None


@contextmanager
def result_folder(
    path: AnyPath,
    command: str,
    names: Sequence[str],
    force: bool,
    inputs: Iterable[AnyPath | None] = (),
    keep_tables: bool = False,
) -> Iterator[Path]:
    """An `output_folder` that replaces an earlier result of this command, or only its report.

    `names` are the files that are sure to be written, and so can be checked before the work.
    """
    folder = Path(path)
    has_result = _holds_result(folder, command)
    listed = written_files(folder / RECORD) if has_result else []
    report = _report_files(folder) if has_result else []
    tables = [RECORD, *filter(OWN_NAME.fullmatch, listed or ())] * has_result

    def refuse_others_files(some: Iterable[str]) -> None:
        for name in some:
            # Figures outlive a page that was deleted, and a record of 0.1.0 lists no tables.
            is_unlisted = has_result and name != PAGE and (listed is None or "/" in name)
            if (folder / name).exists() and name not in tables + report and not is_unlisted:
                raise _not_ours(folder / name, command)

    refuse_others_files(names)
    # Without checksums, only their time tells: run.json is written after the tables.
    trusted = [
        name
        for name in {*tables, *names} - {PAGE}
        if has_result and not _is_newer(folder / name, folder / RECORD)
    ]
    if has_result and is_edited(folder / RECORD):
        trusted.remove(RECORD)
    with output_folder(
        path, report + tables * (not keep_tables), force, inputs, trusted
    ) as staging:
        yield staging
        refuse_others_files(files_in(staging))


@contextmanager
def export_folder(
    path: AnyPath, names: Sequence[str], force: bool, inputs: Iterable[AnyPath | None]
) -> Iterator[Path]:
    """An `output_folder` that replaces only what earlier exports wrote, and deletes nothing.

    It may be a result's folder as well, so its record is not run.json.
    """
    ours = read_checksums(Path(path, _EXPORTED))
    for name in names:
        if Path(path, name).exists() and name not in ours:
            raise _not_ours(Path(path, name), "export")
    with output_folder(path, names, force, inputs, checksums=_EXPORTED) as staging:
        yield staging


def _is_newer(file: Path, other: Path) -> bool:
    return file.exists() and file.stat().st_mtime > other.stat().st_mtime + _COPYING_SECONDS


def _not_ours(file: Path, command: str) -> PhylomotifError:
    problem = f"the output would replace this file, which {command} did not write"
    return PhylomotifError(problem, "Move it away, or choose another -o.", file)


def _holds_result(folder: Path, command: str) -> bool:
    """Another command's result is refused."""
    if not (folder / RECORD).is_file():
        return False
    remedy = "Choose another -o, or delete that result."
    try:
        owner = read_run(folder / RECORD).command
    except PhylomotifError as error:
        problem = f"this folder holds a run.json that cannot be read ({error.problem})"
        raise PhylomotifError(problem, remedy, folder) from error
    if owner != command:
        raise PhylomotifError(f"this folder holds a result of {owner}", remedy, folder)
    return True


def _report_files(folder: Path) -> list[str]:
    page = (folder / PAGE).read_text("utf-8", "replace") if (folder / PAGE).is_file() else ""
    figures = [f"figures/{name}" for name in re.findall(r'<a download="(\w[\w.-]*)"', page)]
    recorded = [name for name in read_checksums(folder / CHECKSUMS) if name == PAGE or "/" in name]
    return recorded or ([PAGE, *figures] if "<title>phylomotif " in page else [])
