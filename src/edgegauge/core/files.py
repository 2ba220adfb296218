"""Writing files so that a failure never leaves half of one."""

import os
import secrets
import shutil
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from edgegauge.core.errors import InputError

PathLike = str | os.PathLike[str]


_STAGING_SUFFIX = ".edgegauge-partial"
_partial_files: set[Path] = set()
#: Each staging folder in use, with the folders that were made to hold it.
_staging_folders: dict[Path, list[Path]] = {}
_starting_a_file = threading.Lock()


def write_whole(path: PathLike, content: bytes | str, durable: bool = False) -> Path:
    """Write to a temporary name beside `path`, then rename. A `durable` write outlasts a power cut."""
    path = Path(path)
    temporary = path.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        with _starting_a_file:
            _make_parents(path)
            _partial_files.add(temporary)
            file = temporary.open("xb")
        with file:
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        temporary.replace(path)
        if durable and os.name == "posix":
            folder = os.open(path.parent, os.O_RDONLY)
            os.fsync(folder)
            os.close(folder)
    except OSError as error:
        raise OSError(error.errno, f"cannot write {_final_name(path)}: {error.strerror}") from error
    finally:
        _discard(temporary)
    return path


def _make_parents(path: Path) -> None:
    for folder in reversed(_missing(path.parent)):
        # A task that outlives its failed run must not bring the staging folder back.
        if folder.suffix != _STAGING_SUFFIX:
            folder.mkdir(exist_ok=True)


def _missing(folder: Path) -> list[Path]:
    return list(takewhile(lambda parent: not parent.exists(), (folder, *folder.parents)))


def _final_name(path: Path) -> Path:
    return Path(*(part for part in path.parts if not part.endswith(_STAGING_SUFFIX)))


@contextmanager
def staging_in(folder: Path) -> Iterator[Path]:
    """A hidden folder inside `folder`. It goes afterwards, and so does `folder` if it is new and still empty."""
    staging = folder.absolute() / f".{secrets.token_hex(6)}{_STAGING_SUFFIX}"
    with _starting_a_file:
        _staging_folders[staging] = _missing(staging.parent)
        staging.mkdir(parents=True)
    try:
        yield staging
    finally:
        with _starting_a_file:
            _discard_staging(staging)


def move_in(staging: Path, names: Iterable[str], removed: Iterable[str]) -> None:
    """Move files from `staging` to the folder that holds it, and take `removed` out of that: all, or nothing."""
    folder, attic, names = staging.parent, staging / ".replaced", list(names)
    older = [folder / name for name in {*names, *removed} if os.path.lexists(folder / name)]
    moves = [(path, attic / str(number)) for number, path in enumerate(older)]
    moves += [(staging / name, folder / name) for name in names]
    done: list[tuple[Path, Path]] = []
    with _starting_a_file:
        try:
            for source, target in moves:
                _make_parents(target)
                shutil.move(source, target)
                done.append((target, source))
        except BaseException:
            for target, source in reversed(done):
                shutil.move(target, source)
            raise


def abandon_writes() -> None:
    """Remove every half-written file and let no other start. For a process that is about to die."""
    _starting_a_file.acquire()
    for temporary in list(_partial_files):
        _discard(temporary)
    for staging in list(_staging_folders):
        _discard_staging(staging)


def _discard_staging(staging: Path) -> None:
    shutil.rmtree(staging, ignore_errors=True)
    for folder in _staging_folders.pop(staging):
        with suppress(OSError):
            folder.rmdir()


def _discard(temporary: Path) -> None:
    with suppress(OSError):
        temporary.unlink()
    _partial_files.discard(temporary)


@contextmanager
def reading(path: PathLike, kind: str) -> Iterator[None]:
    """Turn whatever a decoder raises for a damaged file into an error that names the file."""
    try:
        yield
    except InputError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:120] or type(error).__name__
        raise InputError(
            f"{path}: not a readable {kind}; it may be truncated or corrupt ({cause}). Save it again."
        ) from error
