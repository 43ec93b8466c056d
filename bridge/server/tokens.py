"""The tokens that open a table."""

import json
import secrets
from pathlib import Path

from rulebridge.bridge.table.folder import write_whole


class Tokens:
    def __init__(self, folder: Path) -> None:
        self.file = folder / "tokens.json"
        if not self.file.exists():
            write_whole(self.file, json.dumps({"gm": secrets.token_urlsafe(24), "players": {}}), 0o600)
        data = json.loads(self.file.read_text(encoding="utf-8"))
        self.gm: str = data["gm"]
        self.players: dict[str, str] = data["players"]

    def holder(self, token: str) -> tuple[bool, str | None]:
        """Whether the token is good, and whose it is: a player's, or with None the GM's."""
        known = [(None, self.gm), *self.players.items()]
        found = [
            player for player, each in known if secrets.compare_digest(each.encode(), token.encode(errors="replace"))
        ]
        return bool(found), found[0] if found else None
