"""The protocol's JSON Schema: `python -m rulebridge.bridge.server.schema > docs/protocol.schema.json`."""

import json
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from rulebridge.bridge.server import protocol, sent


class _Plain(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schema() -> dict[str, Any]:
    sides: dict[str, Any] = {"ClientFrame": protocol.ClientFrame, "BridgeFrame": sent.BridgeFrame}
    found, shared = TypeAdapter.json_schemas(
        [(name, "validation", TypeAdapter(frames)) for name, frames in sides.items()], schema_generator=_Plain
    )
    return {
        "$schema": _Plain.schema_dialect,
        "title": f"rulebridge protocol {protocol.VERSION}",
        "anyOf": [{"$ref": f"#/$defs/{name}"} for name in sides],
        "$defs": {name: {"oneOf": each["oneOf"]} for (name, _), each in found.items()} | shared["$defs"],
    }


if __name__ == "__main__":
    print(json.dumps(schema(), indent=1))
