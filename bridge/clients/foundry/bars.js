/**
 * Token bars, which mirror the table's resources.
 *
 * @import { Bar, Entity } from "../common/types.js"
 * @typedef {{key: string, bar: Bar, path: string}} Place `path` is under the actor's `system`.
 */

import { quoted } from "../common/commands.js";
import { numberOf } from "./dice.js";
import { keyOf, OURS, readPairs } from "./settings.js";
import { linkedToken } from "./tokens.js";

/**
 * @param {Entity} entity
 * @param {Actor} actor
 * @returns {Place[]}
 */
function placesOf(entity, actor) {
  const { off, pairs } = readPairs("bars");
  const token = actor.token ?? linkedToken(actor) ?? actor.prototypeToken;
  const drawn = [token.bar1.attribute, token.bar2.attribute];
  return Object.entries(off ? {} : (entity.bars ?? {})).flatMap(([key, bar], at) => {
    const path = pairs.size ? pairs.get(keyOf(key))?.replace(/^system\.|\.value$/g, "") : drawn[at];
    return path ? [{ key, bar, path }] : [];
  });
}

/**
 * The actor's fields for a resource. A path holds either a plain number or a value and its maximum.
 * @param {Place} place
 * @param {Actor} actor
 * @returns {{field: string, name: string, amount: number}[] | null} Null if the actor has no such path.
 */
function fieldsOf({ key, bar, path }, actor) {
  const field = `system.${path}`;
  const held = foundry.utils.getProperty(actor, field);
  const value = { name: key, amount: numberOf(bar.value) };
  if (typeof held === "number") return [{ field, ...value }];
  if (!held || typeof held !== "object" || !("value" in held)) return null;
  const max = bar.max !== null && "max" in held && { name: `max_${key}`, amount: numberOf(bar.max) };
  return [{ field: `${field}.value`, ...value }, ...(max ? [{ field: `${field}.max`, ...max }] : [])];
}

/**
 * @param {Entity} entity
 * @param {Actor} actor
 * @returns {Promise<string[]>} What could not be mirrored.
 */
export async function mirrorBars(entity, actor) {
  /** @type {Record<string, number>} */
  const update = {};
  const faults = [];
  for (const place of placesOf(entity, actor)) {
    const fields = fieldsOf(place, actor);
    if (!fields) faults.push(`${place.bar.name} has no bar: ${actor.name} has no number at system.${place.path}.`);
    for (const { field, amount } of fields ?? []) {
      if (foundry.utils.getProperty(actor, field) !== amount) update[field] = amount;
    }
  }
  if (Object.keys(update).length) await actor.update(update, OURS());
  return faults;
}

/**
 * The command for an edit of an actor, if it touched a bar.
 * @param {Entity} entity
 * @param {Actor} actor
 * @param {object} changed
 */
export function editCommand(entity, actor, changed) {
  const fields = placesOf(entity, actor).flatMap((place) => fieldsOf(place, actor) ?? []);
  const settings = fields.flatMap(({ field, name, amount }) => {
    const typed = Number.parseFloat(String(foundry.utils.getProperty(changed, field)));
    return Number.isFinite(typed) && typed !== amount ? [`${quoted(name)}=${typed}`] : [];
  });
  return settings.length ? `set ${settings.join(" ")} as ${quoted(entity.name)}` : null;
}
