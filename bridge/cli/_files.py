"""Rewrites an author's rule file in place."""

import codecs
import stat
from pathlib import Path

from rulebridge.bridge.packs import pins
from rulebridge.bridge.storage import surroundings
from rulebridge.bridge.storage.disk import write_whole
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.syntax.source import Source, Span


def is_pinned(path: Path) -> bool:
    """Another's pack stays as it came."""
    table = surroundings.table_of(path)
    return table is not None and any(each.path(table).resolve() == path.resolve() for each in pins.read(table))


def require_whole(source: Source) -> None:
    if (at := source.text.find("\ufffd")) >= 0:
        message = "This character could not be read, and saving the file would lose it."
        raise RuleError("encoding", message, Span(source, at, at + 1), "Save the file as plain text in UTF-8.")


def save(path: Path, text: str) -> None:
    """Keeps the file's line endings and its permissions. What was not plain UTF-8 gets a mark that says it is."""
    data, mode = path.read_bytes(), stat.S_IMODE(path.stat().st_mode)
    if not mode & stat.S_IWUSR:
        raise RuleError("storage", f"{path} is read-only.", hint="It was left as it is.")
    marked = data.startswith(codecs.BOM_UTF8) or b"\0" in data or data.decode("utf-8", "ignore").encode() != data
    ending = "\r\n" if b"\r\n" in data.replace(b"\0", b"") else "\n"
    write_whole(path, "\ufeff" * marked + text.replace("\n", ending), mode)
    path.chmod(mode)
