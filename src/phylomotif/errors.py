"""The errors that users are meant to see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike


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

    def at(self, path: str | PathLike[str] | None, line: int | None = None) -> "PhylomotifError":
        """The same error, placed in a file by a caller that knows which one."""
        return PhylomotifError(self.problem, self.remedy, self.path or path, self.line or line)

    def __str__(self) -> str:
        place = "" if self.path is None else f"{self.path}"
        place += f", line {self.line}" if place and self.line else ""
        return f"{place + ': ' if place else ''}{self.problem}. {self.remedy}".strip()


@contextmanager
def in_file(path: str | PathLike[str] | None) -> Iterator[None]:
    """Errors that are raised meanwhile, and name no file, are about this one, if there is one."""
    try:
        yield
    except PhylomotifError as error:
        raise error.at(path) from error.__cause__


def listing(names: Iterable[str], most: int = 8) -> str:
    """Names for a message, cut short where there are many."""
    every = list(names)
    rest = f" and {len(every) - most} more" if len(every) > most else ""
    return ", ".join(every[:most]) + rest or "none"
