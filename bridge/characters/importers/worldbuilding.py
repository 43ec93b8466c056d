"""An actor of Foundry's Simple Worldbuilding system. Its attributes are free, so they are matched by name."""

import re
from collections.abc import Iterator
from typing import Any

from rulebridge.bridge.characters.importers.outlines import (
    SHORT_NAMES,
    Entered,
    Maximum,
    Outline,
    Taken,
    described,
    list_in,
    mapping_in,
    number_in,
    text_in,
)
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.model import Rules
from rulebridge.dsl.syntax.names import key_of

# Every actor has these two, whether or not anyone uses them.
_UNTOUCHED_BARS = {"health": 10, "power": 5}


def recognises(data: dict[str, Any]) -> bool:
    return isinstance(data.get("system", data.get("data")), dict) and "type" in data


def read(data: dict[str, Any], rules: Rules) -> Outline:
    # Foundry 9 and earlier said `data`.
    system = mapping_in(data.get("system", data.get("data")))
    if data["type"] != "character" or not isinstance(system.get("attributes"), dict) or "health" not in system:
        hint = "In a Simple Worldbuilding world, right-click the actor and choose Export Data."
        raise RuleError("unknown_format", "This is from Foundry, but is no Simple Worldbuilding actor.", hint=hint)
    outline = Outline(text_in(data.get("name")), "a Simple Worldbuilding actor")
    for key, attribute in _attributes(system["attributes"], ""):
        _attribute(key, attribute, rules, outline)
    for key, default in _UNTOUCHED_BARS.items():
        bar = mapping_in(system.get(key))
        if any(number_in(bar.get(edge, default)) != default for edge in ("value", "max")):
            _attribute(key, bar | {"dtype": "Resource"}, rules, outline)
        elif name := _value_name([key], rules):
            outline.not_understood.append(
                f"{key} = {default}/{default}: Foundry's default, so {name} is not set from it"
            )
    for item in map(mapping_in, list_in(data.get("items"))):
        name, quantity = text_in(item.get("name")), number_in(mapping_in(item.get("system")).get("quantity"))
        outline.features.append(Taken(name, f"the item {name[:80]}", ranks=int(quantity or 1)))
    effects = (text_in(mapping_in(each).get("name")) for each in list_in(data.get("effects")))
    outline.not_understood += [f"the effect {each}" for each in effects]
    if text_in(re.sub(r"<[^<>]*>", "", text_in(system.get("biography")))):
        outline.not_understood.append("the biography")
    outline.sort = max(("character", "npc"), key=lambda sort: _fit(outline, rules, sort))
    return outline


def _attributes(found: dict[str, Any], group: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for key, node in found.items():
        if isinstance(node, dict) and not group and "dtype" not in node and "value" not in node:
            yield from _attributes(node, f"{key}.")
        else:
            yield group + key, node if isinstance(node, dict) else {"value": node}


def _value_name(names: list[str], rules: Rules) -> str | None:
    keys = [key_of(name) for name in names if name]
    keys += [key_of(SHORT_NAMES[key]) for key in keys if key in SHORT_NAMES]
    return next((rules.values[key][0].name for key in keys if key in rules.values), None)


def _attribute(path: str, attribute: dict[str, Any], rules: Rules, outline: Outline) -> None:
    raw, kind = attribute.get("value"), attribute.get("dtype")
    names = [text_in(path.rpartition(".")[2]), text_in(attribute.get("label"))]
    origin, name, number, text = described(path, raw), _value_name(names, rules), number_in(raw), text_in(raw)
    feature = next((each for each in names if key_of(each) in rules.features), None)
    if kind == "Formula" and text:
        outline.not_understood.append(f"{origin}: a Foundry formula")
    elif name and text:
        outline.values.append(
            Entered(name, origin, raw if isinstance(raw, bool) else text if number is None else number)
        )
        if kind == "Resource" and (most := number_in(attribute.get("max"))):
            outline.maxima.append(Maximum(name, described(f"{path}.max", most), most))
    elif feature and (raw is True or (number or 0) >= 1):
        outline.features.append(Taken(feature, origin, ranks=int(number or 1)))
    elif key_of(text) in rules.features:
        words = {word for each in names for word in key_of(each).split("_")}
        kinds = {word for each in rules.features[key_of(text)] for word in each.kind.words}
        outline.features.append(Taken(text, origin, frozenset(words & kinds)))
    elif text and raw is not False:
        outline.not_understood.append(origin + (f" of {text_in(attribute['max'])}" if attribute.get("max") else ""))


def _fit(outline: Outline, rules: Rules, sort: str) -> int:
    """How many of the values this sort has. Simple Worldbuilding calls every actor a character."""
    owners = rules.features_by_id.get(f"sort:{sort}", ())
    theirs = {value.key for owner in owners for value in rules.values_of.get(owner, ())}
    return sum(key_of(each.name) in theirs for each in outline.values)
