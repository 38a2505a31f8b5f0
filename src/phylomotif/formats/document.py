"""JSON files that carry a format version."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from phylomotif.errors import PhylomotifError
from phylomotif.formats.text import AnyPath, read_text, write_text

_LIST_OF_NUMBERS = re.compile(r"\[\n[-+\de.,\s]+\]")


def write_document(path: Path, version: int, content: Mapping[str, object]) -> None:
    text = json.dumps({"format_version": version, **content}, indent=2, allow_nan=False)
    text = _LIST_OF_NUMBERS.sub(lambda found: f"[{' '.join(found[0][1:-1].split())}]", text)
    write_text(path, text + "\n")


@contextmanager
def read_document(path: AnyPath, kind: str, newest: int) -> Iterator[dict[str, Any]]:
    """Yield the file's content. What the caller then finds missing or wrong names the file."""
    remedy = f"Give a {kind} as phylomotif wrote it."
    try:
        content = json.loads(read_text(path))
        if not isinstance(content, dict) or not isinstance(content.get("format_version"), int):
            raise ValueError("it has no whole number as its format_version")
        if content["format_version"] > newest:
            raise PhylomotifError(
                f"this file has format version {content['format_version']}, "
                f"and this phylomotif reads up to {newest}",
                "Upgrade phylomotif, or repeat the run with this version.",
            )
        yield content
    except PhylomotifError as error:
        raise error.at(path) from None
    except json.JSONDecodeError as error:
        problem = f"this is not a {kind} (not JSON: {error.msg.lower()})"
        raise PhylomotifError(problem, remedy, path, error.lineno) from error
    except KeyError as error:
        raise PhylomotifError(f"this is not a {kind} (it lacks {error})", remedy, path) from error
    except (TypeError, ValueError, RecursionError) as error:
        raise PhylomotifError(f"this is not a sound {kind} ({error})", remedy, path) from error
