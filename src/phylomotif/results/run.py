"""The record of a run, from which a result can be traced and repeated."""

from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any, NamedTuple

from phylomotif.results.relatives import RelativeRow

COMMAND_LINE = ContextVar("COMMAND_LINE", default="")
"""What the user typed, while a command runs."""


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
    relatives: tuple[RelativeRow, ...] = ()  # what each genome of --relatives gave


NOT_RECORDED = Run("", "", "", None, {}, ())
