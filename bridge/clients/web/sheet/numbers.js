/**
 * Bars and numbers. Each opens to show where it came from, and to be changed.
 *
 * @import { Field, Thing, Working } from "../../common/types.js"
 */

import { quoted } from "../../common/commands.js";
import { signed, toNumber } from "../../common/words.js";
import { h } from "../dom.js";
import { skips } from "../log/result.js";
import { ask, finish, openDialog, run } from "../session.js";
import { gauge, iconButton, input, labelled, menu, optionsOf } from "../widgets.js";
import { figure, settings, spoken, titled } from "../words.js";


/**
 * @param {string} who
 * @param {string} key
 * @param {Thing} value Null goes back to what the rules give.
 */
export function setCommand(who, key, value) {
  return `set${value == null ? ` ${quoted(key)}=default` : settings({ [key]: value })} as ${quoted(who)}`;
}

/** @type {Map<string, {value: number}>} Steps that the table has not shown yet, so that quick clicks add up. */
const ahead = new Map();

/**
 * @param {string} who
 * @param {{key: string, value: Thing}} field
 * @param {number} by
 */
export async function step(who, { key, value }, by) {
  const place = `${who} ${key}`;
  const wanted = { value: (ahead.get(place)?.value ?? Math.round(toNumber(value ?? 0))) + by };
  ahead.set(place, wanted);
  await run(setCommand(who, key, wanted.value), { repeatable: true });
  if (ahead.get(place) === wanted) ahead.delete(place);
}

/**
 * Those with a maximum come first, in the tracker's order and colours.
 * @param {string} who
 * @param {Field[]} fields
 * @param {boolean} mine
 */
export function resourceBars(who, fields, mine) {
  const resources = fields.filter((each) => each.sort === "resource");
  const sorted = resources.toSorted((one, other) => Number("max" in other) - Number("max" in one));
  return h(
    "div.resources",
    sorted.map((each, place) => resourceBar(who, each, place, mine)),
  );
}

/**
 * @param {string} who
 * @param {Field} field
 * @param {number} place
 * @param {boolean} mine
 */
function resourceBar(who, field, place, mine) {
  const name = spoken(field.name);
  const capped = field.max != null;
  return h(
    "div.resource",
    { key: field.key, role: "group", "aria-label": name },
    h(
      "button.amount",
      { onclick: () => openNumber(who, field.key, mine) },
      h("span.label", name),
      " ",
      h("span.figure", h("b", figure(field.value)), capped && ` / ${figure(field.max)}`),
      capped && gauge(field, place),
    ),
    mine && [
      iconButton("minus", `Lower ${name}`, () => step(who, field, -1), { disabled: field.value === 0 }),
      iconButton("plus", `Raise ${name}`, () => step(who, field, 1), { disabled: field.value === field.max }),
    ],
  );
}

/**
 * @param {string} who
 * @param {Field} field
 * @param {boolean} mine
 */
export function numberTile(who, field, mine) {
  const wordy = field.value != null && Number.isNaN(Number(String(field.value).split("/")[0]));
  return h(
    "button.tile",
    { key: field.key, class: wordy && "wordy", onclick: () => openNumber(who, field.key, mine) },
    h("span.label", spoken(field.name)),
    " ",
    h("b", figure(field.value)),
  );
}

/**
 * @param {string} who
 * @param {string} key
 * @param {boolean} mine
 */
export async function openNumber(who, key, mine) {
  const found = await ask("origin", { who, value: key });
  if (!found) return;
  const { field, origins } = found;
  const form = { value: /** @type {Thing} */ ("") };
  const onsubmit = () => {
    // A sign changes a resource by that much. Any other number may simply be negative.
    const by = field.sort === "resource" && /^[+\-−]\d+$/.test(String(form.value).trim());
    const change = Number(String(form.value).replace("−", "-"));
    return finish(setCommand(who, key, by ? toNumber(field.value ?? 0) + change : form.value));
  };
  const choices = typeof field.value === "boolean" ? [true, false] : field.choices;
  const control = () =>
    choices
      ? menu(optionsOf(choices), form.value, (value) => (form.value = value), { required: true })
      : input(form, "value", { required: true, placeholder: field.sort === "resource" ? "5, +2 or -3" : null });
  openDialog(`${who}: ${titled(field.name)}`, () => [
    origins.map(originTable),
    !origins.length && h("p.muted", "This has no value yet."),
    mine &&
      h(
        "form.row",
        { onsubmit },
        labelled(field.sort === "stat" && field.base !== field.value ? "Set to, before bonuses" : "Set to", control()),
        h("button.primary", { type: "submit" }, "Set"),
        field.entered && !field.needed && h("button", { onclick: () => finish(setCommand(who, key, null)) }, "Reset"),
      ),
  ]);
}

/** @param {Working} origin */
function originTable({ name, total, parts, skipped }) {
  const rows = parts.map((part, at) =>
    h(
      "tr",
      h("td", spoken(part.label), " ", h("small", part.source)),
      h("td", at ? signed(part.value) : figure(part.value)),
    ),
  );
  return [
    h("table.origin", h("tbody", rows, h("tr.sum", h("th", { scope: "row" }, titled(name)), h("td", figure(total))))),
    skips(skipped),
  ];
}
