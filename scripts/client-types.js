/** Prints the clients' types, made from the protocol's schema. `npm run generate` saves them. */

import { readFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";

// The generator knows only the older spelling of a tuple, and copies any type whose reference has a description.
function simplified(_key, node) {
  if (node?.$ref) return { $ref: node.$ref };
  if (node?.prefixItems) return { ...node, items: node.prefixItems };
  // A limit on a list's length would be spelled out as a tuple of each length.
  return node?.maxItems ? { ...node, minItems: 0, maxItems: undefined } : node;
}

const text = readFileSync(new URL("../docs/protocol.schema.json", import.meta.url), "utf8");
const { $defs } = JSON.parse(text, simplified);
const anyOf = ["BridgeFrame", "Queries"].map((name) => ({ $ref: `#/$defs/${name}` }));
const bannerComment = "// Made from docs/protocol.schema.json by `npm run generate`. Do not edit.";
const options = { bannerComment, additionalProperties: false };
process.stdout.write(await compile({ anyOf, $defs }, "Protocol", options));
