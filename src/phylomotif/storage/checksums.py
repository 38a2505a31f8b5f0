"""What each file of a folder was when it was written, to tell later which the user has changed."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

CHECKSUMS = ".phylomotif.sha256"  # as `sha256sum` writes it
RECORD = "run.json"  # it holds its own, so that the list is the same however a run was typed
# So that no record can point outside its folder.
OWN_NAME = re.compile(r"(figures/|relatives/)?\w[\w.-]*")


def checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def read_checksums(file: Path) -> dict[str, str]:
    """By name. Earlier releases wrote no such file or, for an export, only the names."""
    lines = file.read_text("utf-8", "replace").splitlines() if file.is_file() else []
    parts = (line.rpartition("  ") for line in lines)
    return {name: digest for digest, _, name in parts if OWN_NAME.fullmatch(name)}


def write_checksums(file: Path, checksums: Mapping[str, str]) -> None:
    lines = (f"{digest}  {name}\n" for name, digest in sorted(checksums.items()) if name != RECORD)
    file.write_text("".join(lines), "utf-8")
