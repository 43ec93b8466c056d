"""The record of each pack that was added to a table: where it came from, and the hash of what the GM agreed to."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from rulebridge.bridge.packs import finding
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.syntax.source import Source, Span

FORMAT = 1
FOLDER = "packs"
FILE = f"{FOLDER}/pins.json"


@dataclass(frozen=True)
class Pin:
    name: str
    file: str
    sha256: str
    origin: str | None = None

    def path(self, table: Path) -> Path:
        return table / FOLDER / self.file


def digest(text: str) -> str:
    """Of the text as it is read, so that a change of line endings or encoding is no change."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def file_of(table: Path) -> Path:
    return table / FILE


def read(table: Path) -> list[Pin]:
    path = file_of(table)
    if not path.exists():
        return []
    try:
        data = json.loads(finding.read_source(path).text)
        if data["format"] > FORMAT:
            raise RuleError("newer", f"{path} is from a newer rulebridge.", hint="Update rulebridge.")
        return [_pin(each) for each in data["pins"]]
    except (ValueError, KeyError, TypeError):
        hint = "Restore it from a backup. If you delete it, the packs stay in force, unpinned."
        raise RuleError("damaged", f"{path} cannot be read.", hint=hint) from None


def _pin(data: dict[str, str]) -> Pin:
    pin = Pin(data["name"], data["file"], data["sha256"], data.get("origin"))
    texts = all(isinstance(each, str) for each in (pin.name, pin.file, pin.sha256, pin.origin or ""))
    # Removing a pack deletes its file, so a pin may point nowhere but into its own folder.
    if not texts or Path(pin.file).name != pin.file or not pin.file.endswith(".rules"):
        raise ValueError(pin)
    return pin


def text_of(pins: Iterable[Pin]) -> str:
    rows = [asdict(each) for each in sorted(pins, key=lambda each: each.file)]
    return json.dumps({"format": FORMAT, "pins": rows}, indent=2) + "\n"


def verify(table: Path, sources: Iterable[Source]) -> None:
    """Refuse a pack that is not what was added."""
    pinned = {pin.path(table): pin for pin in read(table)}
    for source in sources:
        if (pin := pinned.get(Path(source.name))) and digest(source.text) != pin.sha256:
            # Release 1.0 wrote the pin first, so a kill or a full disk could leave the old file under the new pin.
            message = f"{pin.name} has changed since it was added, or its update was cut short."
            again = f'run rulebridge update "{pin.name}" --table "{table}"' if pin.origin else "add the pack again"
            hint = (
                f'To keep the file as it is: rulebridge add "{source.name}" --table "{table}". '
                f"To get the author's version, {again}. Until then, no change to the rules takes effect."
            )
            raise RuleError("changed_pack", message, Span(source, 0, 0), hint)
