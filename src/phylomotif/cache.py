"""Where indices and downloads are kept between runs. Anything there may be deleted or damaged."""

import hashlib
import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from platformdirs import user_cache_path

VARIABLE = "PHYLOMOTIF_CACHE"


def cache_folder(kind: str, key: str) -> Path:
    """The folder for one file or address. It may not exist yet."""
    root = Path(os.environ.get(VARIABLE) or user_cache_path("phylomotif"))
    return root / kind / hashlib.sha256(os.fsencode(key)).hexdigest()[:32]


def store(path: Path, data: bytes) -> bool:
    """With a checksum, and so that other runs see all or none. False if there is no room."""
    partial = path.with_name(f".{uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(_checksum(data) + data)
        partial.replace(path)
    except OSError:
        with suppress(OSError):
            partial.unlink()
        return False
    return True


def load(path: Path) -> bytes | None:
    """What was stored, unless it is absent or damaged."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    return stored[4:] if stored[:4] == _checksum(stored[4:]) else None


def version_of(path: Path) -> str:
    """Text that changes whenever the file does."""
    status = path.stat()
    return f"{path.resolve()} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def survive_cache_faults(kernel: Any) -> None:
    """Make a function that numba caches compile anew if its files are damaged or find no room."""
    compile_or_load = kernel.compile

    def compile_again(signature: Any) -> Any:
        try:
            return compile_or_load(signature)
        except Exception:  # damaged pickles raise anything. A true error will come again
            for file in Path(kernel.stats.cache_path).glob(f"*.{kernel.py_func.__qualname__}-*"):
                with suppress(OSError):
                    file.unlink()
        with suppress(OSError):  # in saving the code, which is then in memory
            return compile_or_load(signature)
        return compile_or_load(signature)

    kernel.compile = compile_again


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data, 1).to_bytes(4)  # from 1, or a file of zeros would pass for empty
