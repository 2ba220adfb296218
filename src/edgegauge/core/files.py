"""Writing files so that a failure never leaves half of one."""

import os
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from edgegauge.core.errors import InputError

PathLike = str | os.PathLike[str]


_partial_files: set[Path] = set()
_starting_a_file = threading.Lock()


def write_whole(path: PathLike, content: bytes | str, durable: bool = False) -> Path:
    """Write to a temporary name beside `path`, then rename. A `durable` write outlasts a power cut."""
    path = Path(path)
    temporary = path.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with _starting_a_file:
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
        raise OSError(error.errno, f"cannot write {path}: {error.strerror}") from error
    finally:
        _discard(temporary)
    return path


def abandon_writes() -> None:
    """Remove every half-written file and let no other start. For a process that is about to die."""
    _starting_a_file.acquire()
    for temporary in list(_partial_files):
        _discard(temporary)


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
