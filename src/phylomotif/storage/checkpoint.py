"""The finished fits of a study that is still running, so that a killed run can go on.

One JSON value a line: first what the study is, then a fit each. Only a line that has its newline
counts, so a kill in the middle of a write costs that fit alone.
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from phylomotif.errors import PhylomotifError, listing

CHECKPOINT_FILE = "unfinished.jsonl"
_START_ANEW = "choose another -o, or add --force to start anew."


class Checkpoint:
    def __init__(self, path: Path, study: Mapping[str, object], force: bool = False) -> None:
        """The checkpoint of another study, or a damaged one, is refused; with `force`, replaced."""
        self._path, self._study = path, json.loads(json.dumps(study))
        self.entries: list[Any] = []
        self._size = 0  # of the part that holds
        if path.exists():
            try:
                self._read()
            except PhylomotifError:
                if not force:
                    raise

    def append(self, entry: object) -> None:
        values = [entry] if self._size else [self._study, entry]
        text = "".join(json.dumps(value, separators=(",", ":")) + "\n" for value in values)
        with self._path.open("ab") as file:
            file.truncate(self._size)
            self._size += file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())

    def _read(self) -> None:
        *lines, _ = self._path.read_bytes().split(b"\n")
        if not lines:
            return
        try:
            study, *entries = map(json.loads, lines)
            changed = [
                key for key in {**study, **self._study} if study.get(key) != self._study.get(key)
            ]
        except (ValueError, TypeError):
            problem = "the record of an unfinished study is damaged"
            raise PhylomotifError(problem, _START_ANEW.capitalize(), self._path) from None
        if changed:
            raise PhylomotifError(
                f"an unfinished study is here, and this one differs in: {listing(changed)}",
                f"Repeat its command to finish it; or {_START_ANEW}",
                self._path.parent,
            )
        self.entries, self._size = entries, sum(map(len, lines)) + len(lines)
