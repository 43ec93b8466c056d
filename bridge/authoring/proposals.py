"""Rules that players have proposed, as the table keeps them until the GM decides."""

from dataclasses import dataclass
from typing import Literal

from rulebridge.bridge.table.requests import same_player
from rulebridge.dsl import keys
from rulebridge.dsl.runtime.world import World

Wish = Literal["delete", "disable", "enable"]
WISHES: dict[Wish, str] = {"delete": "Delete", "disable": "Switch off", "enable": "Switch on"}


@dataclass(frozen=True)
class Proposal:
    """One that was declined is kept for its author, who may want to mend it."""

    id: int
    name: str
    text: str
    player: str | None
    declined: bool = False
    reason: str | None = None
    # In place of a text: what is to be done to the rule with this id.
    wish: Wish | None = None
    rule: str | None = None

    @property
    def title(self) -> str:
        return f"{WISHES[self.wish]} {self.name}" if self.wish else self.name

    @property
    def how_to_answer(self) -> str:
        return f'To answer, the GM types "approve {self.id}" or "decline {self.id}".'

    @property
    def field(self) -> str:
        return keys.PROPOSAL(self.id)


def proposals(world: World, player: str | None) -> list[Proposal]:
    """For the GM, all that wait. For a player, their own."""
    found = (Proposal(**data) for data in world.table.under(keys.PROPOSAL).values())
    seen = (each for each in found if (not each.declined if player is None else same_player(each.player, player)))
    return sorted(seen, key=lambda each: each.id)
