"""Everyone at the table, as fields of plain JSON. Each write is logged, so that it can be journalled or taken back."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from rulebridge.dsl.model import HOUSE, Aim, Feature, Hook, Rules

TABLE = ""
State = Mapping[str, Mapping[str, Any]]
# A change to one of these changes which rules are in force.
_HOLDS, _SWITCHES = "has:", ("off:", "name", "sort")


class Holding:
    """A feature as one entity holds it. `field` is None if it comes with the game or with another feature."""

    __slots__ = ("active", "data", "entity", "feature", "field")

    def __init__(self, feature: Feature, entity: "Entity", field: str | None = None, data: Any = None) -> None:
        self.feature = feature
        self.entity = entity
        self.field = field
        self.data: dict[str, Any] = data or {}
        self.active = True

    @property
    def choices(self) -> dict[str, Any]:
        data = self.entity.fields.get(self.field, self.data) if self.field else self.data
        found: dict[str, Any] = data.get("choices", {})
        return found

    @property
    def stacks(self) -> int:
        data = self.entity.fields.get(self.field, self.data) if self.field else self.data
        return int(data.get("stacks", 1))


class HeldRule(NamedTuple):
    hook: Hook
    aim: Aim
    holding: Holding


class Entity:
    __slots__ = ("bonuses", "cache", "fields", "id", "world")

    def __init__(self, world: "World", id: str, fields: dict[str, Any]) -> None:
        self.world = world
        self.id = id
        self.fields = fields
        self.cache: dict[Any, Any] = {}
        # Parts that were worked out from its own numbers, until one of them next changes.
        self.bonuses: dict[Hook, Any] = {}

    def forget(self) -> None:
        self.cache.clear()
        self.bonuses.clear()

    @property
    def name(self) -> str:
        return str(self.fields.get("name", self.id or "GM"))

    @property
    def is_npc(self) -> bool:
        return self.fields.get("sort") == "npc"

    @property
    def hidden(self) -> bool:
        """Whether players may not read its numbers."""
        return self.fields.get("sort") == "npc" and not self.world.table.fields.get("open_npcs")

    @property
    def side(self) -> str:
        return str(self.fields.get("side", "opponents" if self.is_npc else "players"))

    @property
    def holdings(self) -> list[Holding]:
        """All that it holds, oldest first, in force or not."""
        if "holdings" not in self.cache:
            self.cache["holdings"] = self._holdings()
        found: list[Holding] = self.cache["holdings"]
        return found

    @property
    def active(self) -> dict[Feature, Holding]:
        if "active" not in self.cache:
            self.cache["active"] = {each.feature: each for each in self.holdings if each.active}
        found: dict[Feature, Holding] = self.cache["active"]
        return found

    @property
    def in_play(self) -> bool:
        if "in play" not in self.cache:
            self.cache["in play"] = "name" in self.fields and all(
                "out of play" not in each.flags for each in self.active
            )
        return bool(self.cache["in play"])

    def hooks(self, phase: str, target: Any, far: bool) -> list[HeldRule]:
        key = phase, target, far
        if key not in self.cache:
            held = [each for each in self.holdings if each.active and key in each.feature.hooks]
            on = [each for each in held if not self.world.is_off(each.feature)]
            self.cache[key] = [HeldRule(hook, aim, each) for each in on for hook, aim in each.feature.hooks[key]]
        found: list[HeldRule] = self.cache[key]
        return found

    def _holdings(self) -> list[Holding]:
        rules = self.world.rules
        sort = rules.features_by_id.get(f"sort:{self.fields.get('sort')}", [])
        held = [Holding(feature, self) for feature in (*rules.common, *sort)]
        stored = [(field, data) for field, data in self.fields.items() if field.startswith(_HOLDS)]
        newest: dict[Any, Holding] = {}
        for field, data in sorted(stored, key=lambda pair: (pair[1]["order"], pair[0])):
            if feature := self.world.feature(data):
                held.append(Holding(feature, self, field, data))
                if feature.kind.one_active:
                    if feature.kind in newest:
                        newest[feature.kind].active = False
                    newest[feature.kind] = held[-1]
        have = {each.feature for each in held if each.active}
        for each in held:
            for granted in each.feature.grants if each.active else ():
                if granted not in have:
                    have.add(granted)
                    held.append(Holding(granted, self))
        return held


class World:
    def __init__(self, rules: Rules, state: State | None = None) -> None:
        self.rules = rules
        self.entities = {id: Entity(self, id, dict(fields)) for id, fields in (state or {}).items()}
        self.table = self.entity(TABLE)
        self.births: int = max(each.fields.get("born", 0) for each in self.entities.values())
        self.log: list[tuple[Entity, str, Any]] = []
        self.cache: dict[Any, Any] = {}

    def state(self) -> State:
        """Stored values are never changed in place, so this stays true while play goes on."""
        return {id: dict(entity.fields) for id, entity in self.entities.items() if entity.fields}

    def entity(self, id: str) -> Entity:
        """The entity with this id, which has no fields if it does not exist."""
        if id not in self.entities:
            self.entities[id] = Entity(self, id, {})
        return self.entities[id]

    def find(self, id: str) -> Entity | None:
        found = self.entities.get(id)
        return found if found and "name" in found.fields else None

    @property
    def everyone(self) -> list[Entity]:
        if "everyone" not in self.cache:
            named = (each for each in self.entities.values() if "name" in each.fields)
            self.cache["everyone"] = sorted(named, key=lambda each: (each.fields.get("born", 0), each.id))
        found: list[Entity] = self.cache["everyone"]
        return found

    def feature(self, data: Mapping[str, Any]) -> Feature | None:
        """The feature that a stored holding names. None while its pack is away; the holding is kept for its return."""
        found = self.rules.features_by_id.get(data["feature"], [])
        same = [each for each in found if each.pack.key == data["pack"]]
        # A house rule that was moved into a pack is still that rule, unless the pack's was there all along.
        moved = found if len(found) == 1 and data["pack"] == HOUSE and not data.get("namesakes") else []
        return next(iter(same or moved), None)

    def is_off(self, feature: Feature) -> bool:
        return switch_field(feature) in self.table.fields

    def use(self, rules: Rules) -> None:
        self.rules = rules
        self._forget_all()

    def put(self, entity: Entity, field: str, value: Any) -> None:
        """Write a field, or delete it with None. Stored lists and dicts are never changed in place."""
        old = entity.fields.get(field)
        if old != value or type(old) is not type(value):
            self.log.append((entity, field, old))
            self._write(entity, field, value)

    def roll_back(self, mark: int = 0) -> None:
        while len(self.log) > mark:
            self._write(*self.log.pop())

    def changes(self, mark: int = 0) -> list[tuple[str, str, Any, Any]]:
        """Entity, field, before and after, for all that differs since the log was `mark` long."""
        first: dict[tuple[Entity, str], Any] = {}
        for entity, field, old in self.log[mark:]:
            first.setdefault((entity, field), old)
        rows = ((entity.id, field, old, entity.fields.get(field)) for (entity, field), old in first.items())
        return [row for row in rows if row[2] != row[3]]

    def _write(self, entity: Entity, field: str, value: Any) -> None:
        if value is None:
            entity.fields.pop(field, None)
        else:
            entity.fields[field] = value
        entity.bonuses.clear()
        if field.startswith(_HOLDS):
            entity.cache.clear()
            self.cache.clear()
        elif field.startswith(_SWITCHES):
            for each in self.entities.values() if entity is self.table else [entity]:
                each.forget()
            self.cache.clear()

    def _forget_all(self) -> None:
        self.cache.clear()
        for each in self.entities.values():
            each.forget()


def switch_field(feature: Feature) -> str:
    return f"off:{feature.pack.key}.{feature.id}"
