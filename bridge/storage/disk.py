"""Writes one file so that it lasts. A change to a table's rules or settings goes through changes.py."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rulebridge.dsl.errors import RuleError


@contextmanager
def guarded(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise unwritable(path, error) from None


def unwritable(path: Path, error: OSError) -> RuleError:
    hint = "Check the folder's permissions and free space."
    return RuleError("storage", f"{path} cannot be written: {error.strerror}.", hint=hint)


def write_whole(path: Path, text: str, mode: int = 0o666) -> None:
    """Write all of a file or none of it."""
    draft = draft_of(path)
    with guarded(path):
        try:
            write(draft, text.encode(), mode)
            draft.replace(path)
        except OSError:
            draft.unlink(missing_ok=True)
            raise
    flush_folder(path.parent)


def draft_of(path: Path) -> Path:
    """Hidden, so it is neither loaded nor backed up."""
    return path.with_name(f".{path.name}.draft")


def mode_of(path: Path) -> int:
    return stat.S_IMODE(path.stat().st_mode) | stat.S_IWUSR if path.exists() else 0o666


def write(path: Path, data: bytes, mode: int) -> None:
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def copy(path: Path, target: Path) -> None:
    """With its time, so that a file which is put back does not look edited."""
    write(target, path.read_bytes(), mode_of(path))
    with suppress(OSError):
        status = path.stat()
        os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


def flush_folder(path: Path) -> None:
    """Keeps renames in their order across a power cut. Windows has no such call."""
    with suppress(OSError):
        handle = os.open(path, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
