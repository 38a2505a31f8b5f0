"""run.json: what was run, on which inputs, so that a result can be traced and repeated."""

import hashlib
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import fields, is_dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from phylomotif.errors import PhylomotifError
from phylomotif.formats.document import read_document, write_document
from phylomotif.formats.text import AnyPath
from phylomotif.storage.output import output_folder

_LARGEST_READ_WHOLE = 1 << 30
_END = 1 << 24


class InputFile(NamedTuple):
    path: str
    bytes: int | None = None  # None for a pipe, which can be read only once
    sha256: str | None = None
    sha256_of_ends: str | None = None  # of the first and last 16 MiB, for a file over 1 GiB


class Run(NamedTuple):
    command: str
    command_line: str  # "" when called from Python
    version: str
    seed: int | None
    options: Mapping[str, Any]
    inputs: tuple[InputFile, ...]


def record_run(
    command: str,
    options: Mapping[str, object],
    inputs: Iterable[AnyPath | None] = (),
    command_line: str = "",
) -> Run:
    """Describe a run. Options may hold paths, arrays and dataclasses; the seed is among them."""
    plain = _plain(options)
    files = tuple(_describe(Path(path)) for path in dict.fromkeys(inputs) if path is not None)
    return Run(command, command_line, version("phylomotif"), plain.get("seed"), plain, files)


def write_run(path: Path, run: Run) -> None:
    inputs = [{k: v for k, v in file._asdict().items() if v is not None} for file in run.inputs]
    write_document(path, {**run._asdict(), "inputs": inputs})


def read_run(path: Path) -> Run:
    with read_document(path, "run.json") as content:
        run = Run._make(content[field] for field in Run._fields)
        inputs = tuple(InputFile(**file) for file in content["inputs"])
        return run._replace(options=dict(run.options), inputs=inputs)


def result_folder(
    path: AnyPath,
    command: str,
    names: Sequence[str],
    force: bool,
    inputs: Iterable[AnyPath | None] = (),
) -> AbstractContextManager[Path]:
    """An `output_folder` for these files and run.json, which must not be another command's."""
    record, remedy = Path(path, "run.json"), "Choose another -o, or delete that result."
    try:
        owner = read_run(record).command if record.is_file() else command
    except PhylomotifError as error:
        problem = f"this folder holds a run.json that cannot be read ({error.problem})"
        raise PhylomotifError(problem, remedy, path) from error
    if owner != command:
        raise PhylomotifError(f"this folder holds a result of {owner}", remedy, path)
    return output_folder(path, (*names, "run.json"), force, inputs)


def _plain(value: object) -> Any:
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _describe(path: Path) -> InputFile:
    if path.is_dir():
        files = [_describe(file) for file in sorted(path.iterdir()) if file.is_file()]
        listed = "".join(f"{f.sha256 or f.sha256_of_ends}  {Path(f.path).name}\n" for f in files)
        digest = hashlib.sha256(os.fsencode(listed))
        return InputFile(str(path), sum(file.bytes or 0 for file in files), digest.hexdigest())
    if not path.is_file():
        return InputFile(str(path))
    size = path.stat().st_size
    with path.open("rb") as file:
        if size <= _LARGEST_READ_WHOLE:
            return InputFile(str(path), size, hashlib.file_digest(file, "sha256").hexdigest())
        digest = hashlib.sha256(file.read(_END))  # a genome alignment is not read a second time
        file.seek(-_END, os.SEEK_END)
        digest.update(file.read())
    return InputFile(str(path), size, sha256_of_ends=digest.hexdigest())
