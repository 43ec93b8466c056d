"""Copies a browser client out of the package, for the exports that users install."""

import json
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from rulebridge.bridge import clients
from rulebridge.bridge.storage.disk import unwritable
from rulebridge.dsl.errors import RuleError

CLIENTS = Path(clients.__file__).parent


def client_files(name: str, manifest: str) -> dict[str, bytes]:
    """The files of `name/` and `common/`, side by side as they are in the package, so that imports hold.

    The client's `manifest` moves to the top and gets the package's version, so its paths start with `name/`.
    """
    paths = (each for folder in ("common", name) for each in sorted((CLIENTS / folder).rglob("*")))
    shipped = (each for each in paths if each.is_file() and not each.name.endswith(".d.ts"))
    files = {each.relative_to(CLIENTS).as_posix(): each.read_bytes() for each in shipped}
    data = json.loads(files.pop(f"{name}/{manifest}")) | {"version": version("rulebridge")}
    return files | {manifest: json.dumps(data, indent=2, ensure_ascii=False).encode() + b"\n"}


def write_client(
    folder: Path, files: Mapping[str, bytes], manifest: str, is_ours: Callable[[dict[str, Any]], bool]
) -> None:
    """Writes into a new or empty folder, or over an earlier export, which `is_ours` knows by its manifest."""
    try:
        if folder.exists() and _is_used(folder) and not is_ours(_read_manifest(folder / manifest)):
            raise RuleError("folder_in_use", f"{folder} already holds other files.", hint="Name a new or empty folder.")
        # The manifest goes first, so that an export which is cut short can be run again.
        for name in sorted(files, key=lambda each: each != manifest):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(files[name])
    except OSError as error:
        raise unwritable(folder, error) from None


def _read_manifest(path: Path) -> dict[str, Any]:
    """Empty if there is none, or it is no JSON object."""
    try:
        data = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return data if isinstance(data, dict) else {}


def _is_used(folder: Path) -> bool:
    return any(each.name not in (".DS_Store", "Thumbs.db", "desktop.ini") for each in folder.iterdir())
