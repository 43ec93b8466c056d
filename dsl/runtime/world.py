"""Everyone at the table, as fields of plain JSON. Each write is logged, so that it can be journalled or taken back."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from rulebridge.dsl import keys
from rulebridge.dsl.model import HOUSE, Aim, Feature, Hook, Rules, Value
from rulebridge.dsl.runtime.secrecy import Watch
from rulebridge.dsl.syntax.names import key_of

State = Mapping[str, Mapping[str, Any]]
# A change to one of these changes which rules are in force.
_HOLDS, _SWITCHES = keys.HOLDING.prefix, (keys.SWITCHED_OFF.prefix, keys.NAME, keys.SORT, keys.OPEN_NPCS)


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
    def stored(self) -> dict[str, Any]:
        """As it is now or, once it is lost, as it last was."""
        found: dict[str, Any] = self.entity.fields.get(self.field, self.data) if self.field else self.data
        return found

    @property
    def choices(self) -> dict[str, Any]:
        found: dict[str, Any] = self.stored.get("choices", {})
        return found

    @property
    def stacks(self) -> int:
        return int(self.stored.get("stacks", 1))

    @property
    def is_held(self) -> bool:
        """Whether it was taken or given, and still is."""
        return self.field in self.entity.fields


class HeldRule(NamedTuple):
    hook: Hook
    aim: Aim
    holding: Holding


class Entity:
    """Someone at the table, or the table itself. An id is never given to another, and says nothing of a name."""

    __slots__ = ("bonuses", "cache", "fields", "hidden", "id", "world")

    def __init__(self, world: "World", id: str, fields: dict[str, Any]) -> None:
        self.world = world
        self.id = id
        self.fields = fields
        # Whether it is an NPC whose numbers players may not read.
        self.hidden = False
        self.cache: dict[Any, Any] = {}
        # Parts that were worked out from its own numbers, until one of them next changes.
        self.bonuses: dict[Hook, Any] = {}

    def forget(self) -> None:
        self.cache.clear()
        self.bonuses.clear()
        self.hidden = self.is_npc and not self.world.table.get(keys.OPEN_NPCS)

    def get(self, key: str, default: Any = None) -> Any:
        return self.fields.get(key, default)

    def put(self, key: str, value: Any) -> None:
        """Write a field, or delete it with None."""
        self.world.put(self, key, value)

    def keep_only(self, fields: Mapping[str, Any]) -> None:
        for key in {**self.fields, **fields}:
            self.put(key, fields.get(key))

    def under(self, family: keys.Family) -> dict[str, Any]:
        """What it has stored in one family of keys, by what follows the prefix."""
        return {key.removeprefix(family.prefix): data for key, data in self.fields.items() if family.has(key)}

    @property
    def exists(self) -> bool:
        return keys.NAME in self.fields

    @property
    def player(self) -> str | None:
        return self.fields.get(keys.PLAYER)

    @property
    def sort(self) -> str | None:
        return self.fields.get(keys.SORT)

    def has_entered(self, value: Value) -> bool:
        return value.field in self.fields

    @property
    def dormant(self) -> dict[str, dict[str, Any]]:
        """By key, the stored holdings whose features are not in the rules now."""
        stored = ((key, data) for key, data in self.fields.items() if keys.HOLDING.has(key))
        return {key: data for key, data in stored if self.world.feature(data) is None}

    @property
    def name(self) -> str:
        return str(self.fields.get(keys.NAME, "someone who is gone" if self.id else "GM"))

    @property
    def is_npc(self) -> bool:
        return self.fields.get(keys.SORT) == "npc"

    @property
    def side(self) -> str:
        return str(self.fields.get(keys.SIDE, "opponents" if self.is_npc else "players"))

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
            self.cache["in play"] = self.exists and all("out of play" not in each.flags for each in self.active)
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
        sort = rules.features_by_id.get(f"sort:{self.sort}", [])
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
    def __init__(self, rules: Rules, state: State | None = None, strict: bool = False) -> None:
        """`strict` is for a state whose secrets were taken out."""
        self.rules = rules
        self.entities = {id: Entity(self, id, dict(fields)) for id, fields in (state or {}).items()}
        self.table = self.entity(keys.TABLE)
        self.births: int = max(each.get(keys.BORN, 0) for each in self.entities.values())
        self.log: list[tuple[Entity, str, Any]] = []
        self.cache: dict[Any, Any] = {}
        self.watch = Watch(self, strict)
        self._by_name = {key_of(each.name): each for each in self.entities.values() if each.exists}
        self._forget_all()

    def watch_anew(self) -> Watch:
        """Each command and query starts with nothing hidden read."""
        self.watch = Watch(self, self.watch.strict)
        return self.watch

    def state(self) -> State:
        """Stored values are never changed in place, so this stays true while play goes on."""
        return {id: dict(entity.fields) for id, entity in self.entities.items() if entity.fields}

    @property
    def settings(self) -> dict[str, Any]:
        """What the table has stored that shapes every sheet."""
        return {key: data for key, data in self.table.fields.items() if keys.is_setting(key)}

    def entity(self, id: str) -> Entity:
        """The entity with this id, which has no fields if it does not exist."""
        if id not in self.entities:
            self.entities[id] = Entity(self, id, {})
        return self.entities[id]

    def find(self, id: str) -> Entity | None:
        """The one with this id, unless they are gone."""
        found = self.entities.get(id)
        return found if found and keys.NAME in found.fields else None

    def named(self, name: str) -> Entity | None:
        return self._by_name.get(key_of(name))

    @property
    def everyone(self) -> list[Entity]:
        if "everyone" not in self.cache:
            named = (each for each in self.entities.values() if each.exists)
            self.cache["everyone"] = sorted(named, key=lambda each: (each.fields.get(keys.BORN, 0), each.id))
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
        if field == keys.NAME:
            if self.named(entity.name) is entity:
                del self._by_name[key_of(entity.name)]
            self._by_name |= {key_of(value): entity} if value else {}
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
    return keys.SWITCHED_OFF(f"{feature.pack.key}.{feature.id}")
