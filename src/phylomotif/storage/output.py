"""Outputs that are either complete or absent.

An output is checked and claimed before the work starts. It is written in a hidden staging folder
on the same disk, and renamed into place when whole. The claim is a lock that the system releases
when the process dies, so the next run clears away what a killed one left.
"""

import errno
import hashlib
import os
import re
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from filelock import BaseFileLock, FileLock, Timeout

from phylomotif.errors import PhylomotifError, listing
from phylomotif.formats.text import STANDARD_INPUT, AnyPath
from phylomotif.notes import note
from phylomotif.storage.checksums import CHECKSUMS, checksum, read_checksums, write_checksums

_CLAIM = ".phylomotif.partial"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
_LONGEST_NAME = 50  # characters of up to 4 bytes; 255 bytes is the usual limit


@contextmanager
def output_file(
    path: AnyPath, force: bool = False, inputs: Iterable[AnyPath | None] = ()
) -> Iterator[Path]:
    """Yield the path to write to, which has the same name, so `.gz` still means compressed."""
    given = Path(path)
    if str(given) in ("-", "/dev/stdout"):
        with TemporaryDirectory() as folder:  # opening the stream by name would undo a shell's >>
            yield Path(folder, "output")
            with Path(folder, "output").open("rb") as file:
                shutil.copyfileobj(file, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        return
    if given.is_dir():
        raise PhylomotifError("this is a folder, and the output is a file", "Name a file.", given)
    if given.exists() and not given.is_file():
        yield given  # a pipe or device holds no earlier result, and cannot be renamed over
        return
    target = given.resolve()
    sources = list(inputs)

    def check() -> None:
        _check_replaceable([target] if target.exists() else [], given, force, sources)

    check()
    with _staging(target.with_name(f".{safe_name(target.name)}.partial"), given) as staging:
        yield staging / given.name
        check()
        (staging / given.name).replace(target)


def optional_file(
    path: AnyPath | None, force: bool, inputs: Iterable[Path]
) -> AbstractContextManager[Path | None]:
    return nullcontext() if path is None else output_file(path, force, inputs)


@contextmanager
def output_folder(
    path: AnyPath,
    names: Sequence[str],
    force: bool = False,
    inputs: Iterable[AnyPath | None] = (),
    trusted: Collection[str] = (),
    checksums: str = CHECKSUMS,
) -> Iterator[Path]:
    """Yield the folder to write to.

    The files with these `names` are checked before the work, and go when the new ones come, all
    together and only with `force`. Of the other files, only those that are written are replaced.
    One that has changed since it was written is kept under another name. So is one that is not
    in the file `checksums` and differs from the new file, unless it is `trusted`.
    """
    folder = Path(path)
    if folder.exists() and not folder.is_dir():
        raise PhylomotifError("this is a file, and the output is a folder", "Name a folder.", path)
    sources = list(inputs)

    def replaced(some: Iterable[str]) -> list[Path]:
        files = [folder / name for name in dict.fromkeys(some) if (folder / name).exists()]
        _check_replaceable(files, folder, force, sources)
        return files

    for inner in {file.parent for file in replaced(names)} - {folder}:
        with _staging(inner / _CLAIM, inner):
            pass  # results will be renamed into this folder too
    with _staging(folder / _CLAIM, folder) as staging:
        yield staging
        aside, recorded = staging.with_name("earlier"), read_checksums(folder / checksums)
        written = {name: checksum(staging / name) for name in files_in(staging)}
        earlier = {
            file.relative_to(folder).as_posix(): file for file in replaced([*names, *written])
        }
        kept = {
            name: _spare_name(file)
            for name, file in earlier.items()
            if (name in recorded or name not in trusted)
            and checksum(file) not in (recorded.get(name), written.get(name))
        }
        staying = {name: digest for name, digest in recorded.items() if name not in earlier}
        write_checksums(staging / checksums, staying | written)
        _move_all(
            [(file, kept.get(name, aside / name)) for name, file in earlier.items()]
            + [(staging / name, folder / name) for name in (*written, checksums)]
        )
    if kept:
        note(f"Files that you may have changed are kept as {listing(map(str, kept.values()), 3)}.")


def files_in(folder: Path) -> list[str]:
    files = (file for file in folder.rglob("*") if file.is_file())
    return sorted(file.relative_to(folder).as_posix() for file in files)


def safe_name(text: str) -> str:
    """A file name for any text. Different texts get different names."""
    name = re.sub(r"[^\w.-]+", "_", text).strip("._-")[:_LONGEST_NAME]
    if name == text and name:
        return name
    return f"{name or '_'}-{hashlib.sha256(ascii(text).encode()).hexdigest()[:6]}"


def _check_replaceable(
    files: Sequence[Path], output: Path, force: bool, inputs: Sequence[AnyPath | None]
) -> None:
    sources = list(filter(None, map(_status, inputs)))
    for file in files:
        if file.is_dir():
            raise PhylomotifError("a folder stands where a result goes", "Move it away.", file)
        if file.exists() and any(os.path.samestat(file.stat(), source) for source in sources):
            raise PhylomotifError("the output would replace this input", "Choose another -o.", file)
    if files and not force:
        raise PhylomotifError(
            f"the output would replace {listing((file.name for file in files), 3)}",
            "Choose another -o, or add --force to overwrite.",
            output,
        )


def _status(source: AnyPath | None) -> os.stat_result | None:
    """Standard input may come from a file too."""
    if source is not None:
        with suppress(OSError, ValueError):
            is_stream = str(source) == STANDARD_INPUT
            return os.fstat(sys.stdin.fileno()) if is_stream else Path(source).stat()
    return None


def _spare_name(file: Path) -> Path:
    stem, dot, suffixes = file.name.rpartition(".")
    names = (f"{stem}.kept{number if number > 1 else ''}{dot}{suffixes}" for number in count(1))
    return next(path for path in map(file.with_name, names) if not os.path.lexists(path))


@contextmanager
def _staging(claim: Path, output: Path) -> Iterator[Path]:
    """An empty folder inside `claim`, which is this process's alone and is gone afterwards."""
    made = [parent for parent in claim.parents if not parent.exists()]
    lock = FileLock(claim / "lock", blocking=False, fallback_to_soft=False)
    own = claim / uuid4().hex
    try:
        try:
            claim.mkdir(parents=True, exist_ok=True)
            if _is_locked(lock):
                for left in set(claim.iterdir()) - {claim / "lock"}:  # by a run that was killed
                    shutil.rmtree(left, ignore_errors=True)
            (own / "new").mkdir(parents=True)
            (own / "room").write_bytes(bytes(4096))  # a full disk still takes empty files
        except Timeout:
            raise PhylomotifError(
                "another run is writing here", "Wait for it, or choose another -o.", output
            ) from None
        except OSError as error:
            raise _unwritable(error, output) from error
        yield own / "new"
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise _unwritable(error, output) from error
        raise
    finally:
        shutil.rmtree(claim if lock.is_locked else own, ignore_errors=True)
        lock.release()
        for folder in (claim, *made):
            with suppress(OSError):  # only empty ones go
                folder.rmdir()


def _is_locked(lock: BaseFileLock) -> bool:
    """False on a file system without locks, as some clusters have. The run goes on unclaimed."""
    try:
        lock.acquire()
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        Path(lock.lock_file).unlink(missing_ok=True)
    return lock.is_locked


def _unwritable(error: OSError, output: Path) -> PhylomotifError:
    remedy = "Free some space, or choose" if error.errno in _NO_ROOM else "Choose"
    return PhylomotifError(f"cannot write here ({error.strerror})", f"{remedy} another -o.", output)


def _move_all(moves: Sequence[tuple[Path, Path]]) -> None:
    """Rename every file or, if that fails or is interrupted, none."""
    for _, target in moves:
        target.parent.mkdir(parents=True, exist_ok=True)
    done = []
    try:
        for source, target in moves:
            source.replace(target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            target.replace(source)
        raise
