"""The errors that users are meant to see.

Messages are written with the command line's options, such as `--p-value`. In Python they read with
keywords instead, such as `p_value=`; this module is the one place that turns one into the other.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike

_KEYWORDS = {
    "-o": "output=", "--force": "force=True", "--format": "file_format=",
    "--forward-only": "both_strands=False", "--refit-flank": "refit_flank=True",
    "--keep-flank": "refit_flank=False",
}  # fmt: skip
_CHOICES = "tree|reference|control|others|shuffled|between|matched"
# What stands in backticks is a command to type, and stays as it is.
_OPTION = re.compile(rf"`[^`]*`|(?<![^\s(])(-o|--[a-z][a-z-]+)\b(?: ({_CHOICES})\b)?")


class PhylomotifError(Exception):
    """A problem that the user can mend: what is wrong, where, and what to do about it."""

    def __init__(
        self,
        problem: str,
        remedy: str = "",
        path: str | PathLike[str] | None = None,
        line: int | None = None,
    ) -> None:
        super().__init__(problem, remedy, path, line)
        self.problem, self.remedy, self.path, self.line = problem, remedy, path, line
        self.keywords = dict(_KEYWORDS)

    def at(self, path: str | PathLike[str] | None, line: int | None = None) -> "PhylomotifError":
        """The same error, placed in a file by a caller that knows which one."""
        return PhylomotifError(self.problem, self.remedy, self.path or path, self.line or line)

    def for_command_line(self) -> str:
        return self._placed(f"{self.problem}. {self.remedy}")

    def __str__(self) -> str:
        return self._placed(_OPTION.sub(self._keyword, f"{self.problem}. {self.remedy}"))

    def _keyword(self, found: re.Match[str]) -> str:
        option, choice = found.groups()
        if option is None:
            return found[0]
        keyword = self.keywords.get(option, option[2:].replace("-", "_") + "=")
        return keyword + (f'"{choice}"' if choice else "")

    def _placed(self, message: str) -> str:
        place = "" if self.path is None else f"{self.path}"
        place += f", line {self.line}" if place and self.line else ""
        return f"{place + ': ' if place else ''}{message}".strip()


@contextmanager
def keywords(**by_option: str) -> Iterator[None]:
    """Decorates a function whose keywords are named otherwise than the command's options."""
    try:
        yield
    except PhylomotifError as error:
        for option, keyword in by_option.items():
            error.keywords["-o" if option == "output" else f"--{option}"] = f"{keyword}="
        raise


@contextmanager
def in_file(path: str | PathLike[str] | None, line: int | None = None) -> Iterator[None]:
    """Errors that are raised meanwhile, and name no file, are about this one, if there is one."""
    try:
        yield
    except PhylomotifError as error:
        raise error.at(path, line) from error.__cause__


def listing(names: Iterable[str], most: int = 8) -> str:
    """Names for a message, cut short where there are many."""
    every = list(names)
    rest = f" and {len(every) - most} more" if len(every) > most else ""
    return ", ".join(every[:most]) + rest or "none"
