/** One-line script macros, and the hotbar. */

import { ask, pointing } from "./asking.js";
import { notify } from "./dom.js";
import { showFault } from "./panel.js";
import { ID } from "./settings.js";

const SLOTS = Array.from({ length: 50 }, (_, at) => at + 1);
const API = `game.modules.get("${ID}").api`;

export const SELF_TEST = { name: "rulebridge self-test", script: `${API}.selfTest();`, typed: "selftest" };

/** @param {TokenDocument} [token] In place of the selected one. */
export async function fillHotbar(token) {
  const reply = await ask("macros", { ...pointing(), ...(token && { selected: [token.id] }) });
  if (!reply.ok) return showFault(reply.error);
  /** @type {{name: string, macros: {label: string, command: string}[]}} */
  const { name, macros } = reply.data;
  await addMacros(
    macros.map(({ label, command }) => ({
      name: `${label} (${name})`,
      script: `${API}.run(${JSON.stringify(command)});`,
      typed: command,
    })),
  );
}

/**
 * Fills free slots only, and makes no macro twice.
 * @param {{name: string, script: string, typed: string}[]} wanted
 */
export async function addMacros(wanted) {
  const free = SLOTS.filter((slot) => !game.macros.has(game.user.hotbar[slot] ?? ""));
  let [added, left] = [0, 0];
  for (const { name, script, typed } of wanted) {
    // Scripts can be forbidden to players. A chat macro does the same work.
    /** @type {{type: "script" | "chat", command: string}} */
    const data = game.user.can("MACRO_SCRIPT")
      ? { type: "script", command: script }
      : { type: "chat", command: `/rb ${typed}` };
    const macro =
      game.macros.find((each) => each.isOwner && each.command === data.command) ??
      (await Macro.create({ ...data, name, img: "icons/svg/d20-grey.svg" }));
    if (!macro || Object.values(game.user.hotbar).includes(macro.id)) continue;
    const slot = free.shift();
    if (slot) await game.user.assignHotbarMacro(macro, slot);
    added += Number(Boolean(slot));
    left += Number(!slot);
  }
  notify(
    left ? "warn" : "info",
    `Macros added to the hotbar: ${added}.${left ? ` No slot was free for ${left} more, which are in the macro directory.` : ""}`,
  );
}
