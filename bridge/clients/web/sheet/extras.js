/** What goes with the next roll or action: Advantage, a bonus, a difficulty, real dice, secrecy. */

import { h } from "../dom.js";
import { follow } from "../log/questions.js";
import { finish, isGm, run, state } from "../session.js";
import { iconButton, input, labelled, toggle } from "../widgets.js";
import { faces, settings } from "../words.js";

const once = { adv: 0, bonus: "", dc: "", dice: "", waive: false };
const extras = { ...once, secret: false };

/** Who sees a roll or an action, whether it is clicked or typed. */
export const visibility = () => (extras.secret ? "gm" : "public");

/**
 * Sends a roll or an action. The extras count once, and are kept if it is refused.
 * @param {string} command
 */
export async function play(command) {
  const { adv, bonus, dc, dice, waive } = extras;
  const text = command + settings({ adv: adv || null, bonus, dc, dice: faces(dice) }) + (waive ? " waive=all" : "");
  const result = await (state.dialog ? finish : run)(text, { visibility: visibility() });
  if (result) Object.assign(extras, once);
  follow(result);
  return result;
}

export function extrasBar() {
  const { adv } = extras;
  const edge = adv > 0 ? `Advantage ${adv}` : adv < 0 ? `Disadvantage ${-adv}` : "Plain roll";
  return h(
    "div.extras",
    h(
      "div.edge",
      { role: "group", "aria-label": "Advantage", class: adv > 0 ? "good" : adv < 0 ? "bad" : null },
      iconButton("minus", "Towards Disadvantage", () => extras.adv--),
      h("output", edge),
      iconButton("plus", "Towards Advantage", () => extras.adv++),
    ),
    labelled("Bonus", input(extras, "bonus", { placeholder: "+0" })),
    labelled("Difficulty", input(extras, "dc", { inputmode: "numeric", placeholder: "–" })),
    labelled(
      "Own dice",
      input(extras, "dice", { placeholder: "faces", title: "The faces of real dice in order, such as 7 4" }),
    ),
    toggle("Private", extras.secret, (on) => (extras.secret = on), { title: "Other players do not see the roll" }),
    isGm() &&
      toggle("Waive limits", extras.waive, (on) => (extras.waive = on), { title: "Ignore cost, range and limits" }),
  );
}
