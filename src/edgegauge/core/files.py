"""Writing files so that a failure never leaves half of one."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edgegauge.core.errors import InputError

PathLike = str | os.PathLike[str]


def write_whole(path: PathLike, content: bytes | str) -> Path:
    """Write to a temporary name beside `path`, then rename."""
    path = Path(path)
    temporary = path.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        temporary.replace(path)
    except OSError as error:
        raise OSError(error.errno, f"cannot write {path}: {error.strerror}") from error
    finally:
        if temporary.exists():
            temporary.unlink()
    return path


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
