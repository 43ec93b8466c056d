/**
 * One-line macros, and the hotbar.
 *
 * @typedef {{name: string, script: string, typed: string}} Wanted `typed` is the same thing, as it follows /rb.
 * @typedef {{name: string, macros: {label: string, command: string}[]}} Listing
 */

import { ask, pointing, run } from "./asking.js";
import { button, el, notify } from "./dom.js";
import { showFault, showPanel } from "./panel.js";
import { ID } from "./settings.js";

const PAGE = 10;
const SLOTS = Array.from({ length: 5 * PAGE }, (_, at) => at + 1);
const API = `game.modules.get("${ID}").api`;

/** @type {Wanted} */
export const SELF_TEST = { name: "rulebridge self-test", script: `${API}.selfTest();`, typed: "selftest" };

/**
 * A character can have more macros than the hotbar has slots, so this adds one page: the list of all, then the first.
 * @param {TokenDocument} [token] In place of the selected one.
 */
export async function fillHotbar(token) {
  const listing = await listingFor(token ? { selected: [token.id] } : {});
  if (!listing) return;
  const { name, macros } = listing;
  const list = {
    name: `${name}: all macros`,
    script: `${API}.showMacros(${JSON.stringify(name)});`,
    typed: `macros ${name}`,
  };
  await addMacros([list, ...macros.slice(0, PAGE - 1).map((each) => macroFor(name, each))]);
  drawListing(listing);
}

/** @param {string} [name] In place of the selected token. */
export async function showMacros(name) {
  const listing = await listingFor({ name });
  if (listing) drawListing(listing);
}

/**
 * @param {object} whose
 * @returns {Promise<Listing | void>}
 */
async function listingFor(whose) {
  const reply = await ask("macros", { ...pointing(), ...whose });
  return reply.ok ? reply.data : showFault(reply.error);
}

/**
 * @param {string} who
 * @param {Listing["macros"][number]} macro
 * @returns {Wanted}
 */
function macroFor(who, { label, command }) {
  return { name: `${label} (${who})`, script: `${API}.run(${JSON.stringify(command)});`, typed: command };
}

/** @param {Listing} listing */
function drawListing({ name, macros }) {
  const rows = macros.map((macro) => {
    const pin = button("+", () => addMacros([macroFor(name, macro)]));
    pin.title = pin.ariaLabel = `Put ${macro.label} on the hotbar`;
    return el(
      "div",
      "macro",
      button(macro.label, () => run(macro.command)),
      pin,
    );
  });
  const search = Object.assign(el("input", ""), {
    type: "search",
    placeholder: "Find a macro",
    ariaLabel: "Find a macro",
  });
  search.addEventListener("input", () => {
    const wanted = search.value.trim().toLowerCase();
    rows.forEach((row, at) => (row.hidden = !macros[at].label.toLowerCase().includes(wanted)));
  });
  const hint = el("p", "hint", "Click one to run it, or its + to put it on the hotbar.");
  showPanel(name, [el("div", "choices", search), hint, el("div", "macros", ...rows)]);
}

/**
 * Fills free slots only, and makes no macro twice.
 * @param {Wanted[]} wanted
 */
export async function addMacros(wanted) {
  const free = SLOTS.filter((slot) => !game.macros.has(game.user.hotbar[slot] ?? ""));
  let added = 0;
  for (const { name, script, typed } of wanted) {
    // Scripts can be forbidden to players. A chat macro does the same work.
    /** @type {{type: "script" | "chat", command: string}} */
    const data = game.user.can("MACRO_SCRIPT")
      ? { type: "script", command: script }
      : { type: "chat", command: `/rb ${typed}` };
    const known = game.macros.find((each) => each.isOwner && each.command === data.command);
    if (known && Object.values(game.user.hotbar).includes(known.id)) continue;
    const slot = free.shift();
    if (!slot) return notify("warn", `The hotbar is full, so ${name} was not added.`);
    const macro = known ?? (await Macro.create({ ...data, name, img: "icons/svg/d20-grey.svg" }));
    if (macro) await game.user.assignHotbarMacro(macro, slot);
    added++;
  }
  notify("info", added ? `Macros added to the hotbar: ${added}.` : "That is on the hotbar already.");
}
