"""A character's sheet, and what is wrong with their build."""

from typing import Any

from rulebridge.bridge.table.views import shown
from rulebridge.dsl import model as m
from rulebridge.dsl.errors import RuleError, Undecided, listed
from rulebridge.dsl.runtime import features, values
from rulebridge.dsl.runtime.features import unmet
from rulebridge.dsl.runtime.messages import for_owner
from rulebridge.dsl.runtime.run import Frame
from rulebridge.dsl.runtime.things import Secret, label, load, to_json, truth
from rulebridge.dsl.runtime.world import Entity, Holding
from rulebridge.dsl.syntax.names import key_of

_ON_SHEET = ("stat", "resource", "value", "memory", "toggle")


def sheet_values(entity: Entity) -> list[m.Value]:
    """In the order of a paper sheet: what is entered, what is spent, then what is worked out."""
    variants = {value: values.variant_of(entity, value) for value in values.values_of(entity)}
    places = {
        value: (_ON_SHEET.index(each.sort), each.line.resets is not None, each.sort == "stat" and bool(each.formula))
        for value, each in variants.items()
        if each and each.sort in _ON_SHEET and not each.line.off_sheet
    }
    return sorted(places, key=places.__getitem__)


def sheet(frame: Frame, for_player: bool = False) -> dict[str, Any]:
    me, numbers, faults = frame.me, {}, []
    for value in sheet_values(me):
        secrets = frame.run.secrets
        try:
            found = to_json(values.read(frame, value, value.span))
        except Undecided:
            continue
        except RuleError as error:
            faults.append(f"{value.name} cannot be worked out: {error.public or error.message}")
            continue
        if not (for_player and frame.run.secrets != secrets):
            numbers[value.key] = found
    held = [each for each in me.holdings if each.feature.is_taken and "off the sheet" not in each.feature.flags]
    statuses: dict[str, int] = {}
    for each in (each for each in held if each.feature.is_status):
        statuses[each.feature.key] = statuses.get(each.feature.key, 0) + each.stacks
    data = {"name": me.name, "sort": me.fields.get("sort"), "side": me.side, "player": me.fields.get("player")}
    return data | {
        "values": numbers,
        "statuses": statuses,
        "features": list(map(holding_json, held)),
        "warnings": faults + build_warnings(frame),
    }


def holding_json(holding: Holding) -> dict[str, Any]:
    feature, world = holding.feature, holding.entity.world
    chosen = {key: load(world, each) for key, each in holding.data.get("choices", {}).items()}
    return {
        "name": feature.name,
        "label": label(holding),
        "one_for_each": feature.one_for_each,
        "kind": feature.kind.name,
        "pack": feature.pack.name,
        "status": feature.is_status,
        "stacks": holding.stacks,
        "active": holding.active and not world.is_off(feature),
        "ends": features.ends(holding),
        "choices": {key: to_json(each) for key, each in chosen.items() if not isinstance(each, Secret)},
        "notes": feature.notes,
        "unofficial": "unofficial" in feature.flags,
        "placeholder": "placeholder" in feature.flags,
    }


def sheet_text(entity: Entity, data: dict[str, Any]) -> str:
    numbers = data["values"]
    cells = []
    for value in sheet_values(entity):
        if value.key in numbers and not value.cap_of and numbers[value.key] is not None:
            cap = f"/{numbers[value.cap.key]}" if value.cap and value.cap.key in numbers else ""
            cells.append(f"{value.name} {shown(numbers[value.key])}{cap}")
    lines = [data["name"] + (" (NPC)" if entity.is_npc else ""), "  " + ", ".join(cells)]
    for each in data["features"]:
        marks = [
            f"{key} {shown(value)}"
            for key, value in each["choices"].items()
            if value is not None and key != each["one_for_each"]
        ]
        marks += [word for word, on in (("inactive", not each["active"]), ("unofficial", each["unofficial"])) if on]
        marks += (
            [f"from {each['pack']}"]
            if len(entity.world.rules.features.visible(key_of(each["name"]))) > 1
            and each["pack"] != getattr(entity.world.rules.game, "name", "")
            else []
        )
        marks += [f"until the {each['ends']}"] if each["ends"] else []
        stacks = f" x{each['stacks']}" if each["stacks"] > 1 else ""
        line = f"  {each['kind']} {each['label']}{stacks}" + (f" ({', '.join(marks)})" if marks else "")
        lines.append(line + (f": {' '.join(each['notes'])}" if each["notes"] else ""))
    return "\n".join(lines + [f"Warning: {each}" for each in data["warnings"]])


def all_unmet(frame: Frame) -> list[str]:
    return list(
        dict.fromkeys(
            text
            for each in frame.me.holdings
            if each.field and not each.feature.is_status
            for text in unmet(frame, each)
        )
    )


def build_warnings(frame: Frame) -> list[str]:
    """Those that the GM has not waived."""
    me, world = frame.me, frame.run.world
    variants = [(value, values.variant_of(me, value)) for value in sheet_values(me)]
    unset = [
        (value.cap_of or value).name
        for value, each in variants
        if each and each.must_be_entered and value.field not in me.fields
    ]
    found = [f"{me.name} has no {listed(unset)} yet."] if unset else []
    away = [
        data["name"] for field, data in me.fields.items() if field.startswith("has:") and world.feature(data) is None
    ]
    found += [f"{name} is not in the rules now. It is kept, and works again if they return." for name in away]
    for holding in (each for each in me.holdings if each.active and not world.is_off(each.feature)):
        inner = frame.for_rule(holding)
        try:
            found += [] if holding.feature.is_status else unmet(frame, holding)
        except RuleError as error:
            found.append(f"{label(holding)} cannot be checked: {error.public or error.message}")
        for line in holding.feature.warnings:
            try:
                found += (
                    [for_owner(inner, line.message)]
                    if line.when is None or truth(line.when.evaluate(inner), line.when.span)
                    else []
                )
            except Undecided:
                continue
            except RuleError as error:
                found.append(f"{label(holding)} cannot be checked: {error.public or error.message}")
    return [each for each in dict.fromkeys(found) if each not in me.fields.get("waived", ())]
