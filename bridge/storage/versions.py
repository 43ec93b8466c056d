"""Earlier versions of a table's own rules, and who wrote them: one file a rule, in the table's folder."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from rulebridge.bridge.packs import finding
from rulebridge.bridge.packs.headings import file_stem
from rulebridge.bridge.storage import changes
from rulebridge.dsl import limits

FOLDER = ".versions"
MOST = 50


@dataclass(frozen=True)
class Version:
    """`until` is when it was replaced, and `by` the player who wrote it."""

    text: str
    until: float
    by: str | None


@dataclass(frozen=True)
class Past:
    """`author` is the player whose rule it is, even if the GM has edited it since. `written` is their last text."""

    id: str
    title: str = ""
    author: str | None = None
    written: str | None = None
    # Newest first.
    versions: list[Version] = field(default_factory=list)

    def after(self, text: str, when: float) -> "Past":
        """With a text that has just been replaced."""
        last = Version(text, when, self.author if text == self.written else None)
        versions = [last, *(each for each in self.versions if each.text != text)][:MOST]
        while versions[1:] and sum(len(each.text) for each in versions) > limits.FILE_BYTES // 4:
            versions.pop()
        return replace(self, versions=versions)


def _file(id: str) -> str:
    stem = file_stem(id).encode("ascii", "ignore").decode()
    return f"{FOLDER}/{stem}-{hashlib.sha256(id.encode(errors='replace')).hexdigest()[:12]}.json"


def _read(path: Path) -> Past | None:
    """One that is damaged stops no save, and no list."""
    try:
        data = json.loads(finding.text_at(path) or "")
        versions = [Version(**each) for each in data["versions"]]
        return Past(data["id"], data["title"], data["author"], data["written"], versions)
    except (ValueError, KeyError, TypeError):
        return None


def past_of(folder: Path, id: str) -> Past:
    return _read(folder / _file(id)) or Past(id)


def every_past(folder: Path) -> dict[str, Past]:
    return {each.id: each for each in map(_read, sorted((folder / FOLDER).glob("*.json"))) if each}


def keeping(folder: Path, past: Past) -> changes.Edit:
    text = json.dumps({"format": 1, **asdict(past)}, indent=1, ensure_ascii=False) + "\n"
    return changes.edit(folder, _file(past.id), text if past.versions or past.author else None)
