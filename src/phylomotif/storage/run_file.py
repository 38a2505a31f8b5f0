"""run.json: what was run, on which inputs, so that a result can be traced and repeated."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from phylomotif.formats.document import read_document, write_document
from phylomotif.formats.sheets import MemoryTable
from phylomotif.formats.text import AnyPath
from phylomotif.results.relatives import RelativeRow
from phylomotif.results.run import COMMAND_LINE, InputFile, Run

_FORMAT_VERSION = 1
_LARGEST_READ_WHOLE = 1 << 30
_END = 1 << 24


def record_run(
    command: str, options: Mapping[str, object], inputs: Iterable[AnyPath | None] = ()
) -> Run:
    """Describe a run. Options may hold paths, arrays and dataclasses; the seed is among them."""
    plain = json.loads(json.dumps(options, default=_plain), parse_constant=lambda _: None)  # NaN
    files = tuple(_describe(Path(path)) for path in dict.fromkeys(inputs) if path is not None)
    return Run(command, COMMAND_LINE.get(), version("phylomotif"), plain.get("seed"), plain, files)


def write_run(path: Path, run: Run, files: Sequence[str] = ()) -> None:
    """`files` are those that the run wrote beside it, which a later run may replace."""
    inputs = [{k: v for k, v in file._asdict().items() if v is not None} for file in run.inputs]
    relatives = [row._asdict() for row in run.relatives]
    content = {**run._asdict(), "inputs": inputs, "relatives": relatives, "files": files}
    write_document(path, _FORMAT_VERSION, content | {"checksum": _checksum(content)})


def read_run(path: Path) -> Run:
    with read_document(path, "run.json", _FORMAT_VERSION) as content:
        relatives = tuple(RelativeRow(**row) for row in content.get("relatives", ()))
        run = Run._make(relatives if key == "relatives" else content[key] for key in Run._fields)
        inputs = tuple(InputFile(**file) for file in content["inputs"])
        return run._replace(options=dict(run.options), inputs=inputs)


def written_files(path: Path) -> list[str] | None:
    """None for a record of release 0.1.0, which lists none."""
    with read_document(path, "run.json", _FORMAT_VERSION) as content:
        return list(map(str, content["files"])) if "files" in content else None


def is_edited(path: Path) -> bool:
    """Records of earlier releases cannot tell."""
    with read_document(path, "run.json", _FORMAT_VERSION) as content:
        return content.get("checksum") not in (None, _checksum(content))


def _checksum(content: Mapping[str, object]) -> str:
    others = ("format_version", "checksum", "command_line")
    text = json.dumps({key: value for key, value in content.items() if key not in others})
    return hashlib.sha256(text.encode()).hexdigest()


def _plain(value: Any) -> object:
    """What JSON has no form for."""
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, MemoryTable):
        return str(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else list(value)


def _describe(path: Path) -> InputFile:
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
