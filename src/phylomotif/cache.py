"""Where indices and downloads are kept between runs. Anything there may be deleted."""

import hashlib
import os
from pathlib import Path
from tempfile import NamedTemporaryFile

from platformdirs import user_cache_path

VARIABLE = "PHYLOMOTIF_CACHE"


def cache_folder(kind: str, key: str) -> Path:
    """The folder for one file or address. It may not exist yet."""
    root = Path(os.environ.get(VARIABLE) or user_cache_path("phylomotif"))
    return root / kind / hashlib.sha256(os.fsencode(key)).hexdigest()[:32]


def store(path: Path, data: bytes) -> None:
    """Other runs see the whole file or none."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as file:
        file.write(data)
    Path(file.name).replace(path)


def version_of(path: Path) -> str:
    """Text that changes whenever the file does."""
    status = path.stat()
    return f"{path.resolve()} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
