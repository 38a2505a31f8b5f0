"""What each file of a folder was when it was written, to tell later which the user has changed."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

CHECKSUMS = ".phylomotif.sha256"  # as `sha256sum` writes it
RECORD = "run.json"  # it holds its own, so that the list is the same however a run was typed
OWN_NAME = re.compile(r"(figures/)?\w[\w.-]*")  # so that no record can point outside its folder


def checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def read_checksums(folder: Path) -> dict[str, str]:
    """By name. Folders of earlier releases have none."""
    file = folder / CHECKSUMS
    lines = file.read_text("utf-8", "replace").splitlines() if file.is_file() else []
    return {line[66:]: line[:64] for line in lines if OWN_NAME.fullmatch(line[66:])}


def write_checksums(folder: Path, checksums: Mapping[str, str]) -> None:
    lines = (f"{digest}  {name}\n" for name, digest in sorted(checksums.items()) if name != RECORD)
    (folder / CHECKSUMS).write_text("".join(lines), "utf-8")
