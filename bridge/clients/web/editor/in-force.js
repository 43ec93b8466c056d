/**
 * The rules in force, to read; and for the GM, to switch off one by one.
 *
 * @import { Described } from "../../common/types.js"
 */

import { h } from "../dom.js";
import { ask, inTurn, isGm, onRefresh, run, state } from "../session.js";
import { card, featureMarks, featureText, input, toggle } from "../widgets.js";

const SHOWN_AT_FIRST = 6;

const form = { search: "", all: false };
/** @type {{rules: (Described & {off: boolean})[], more: number}} */
let found = { rules: [], more: 0 };

const load = inTurn(async () => {
  if (state.tab === "rules") found = (await ask("rules_in_force", { search: form.search })) ?? found;
});
onRefresh(async (isOutdated) => isOutdated("settings") && load());

export function inForceCard() {
  const oninput = (/** @type {any} */ event) => {
    form.search = event.target.value;
    return load();
  };
  const rules = form.all ? found.rules : found.rules.slice(0, SHOWN_AT_FIRST);
  return card(
    "Rules in force",
    input(form, "search", { type: "search", "aria-label": "Find a rule", placeholder: "Find a rule", oninput }),
    h("ul.list", rules.map(row)),
    !rules.length &&
      h("p.muted", form.search ? "No rule has that name." : "No homebrew yet. Search to read the game's own rules."),
    rules.length < found.rules.length
      ? h("button.quiet", { onclick: () => (form.all = true) }, "Show more")
      : found.more > 0 && h("p.aside", `Search to find the other ${found.more}.`),
    h("button.quiet", { onclick: () => run("help settings", { repeatable: true }) }, "Show the table's settings"),
  );
}

/** @param {(typeof found.rules)[number]} rule */
function row(rule) {
  const { name, ref, kind, pack, off } = rule;
  const flip = (/** @type {boolean} */ on) => run(`${on ? "enable" : "disable"} ${ref}`, { repeatable: true });
  return h(
    "li",
    { key: `${kind} ${ref}`, class: off && "idle" },
    h(
      "div.line",
      h("b", name),
      h("small", `${kind}, ${pack}`),
      featureMarks(rule),
      h(
        "span.tools",
        isGm() ? toggle("On", !off, flip, { "aria-label": `${name} on` }) : off && h("span.mark", "switched off"),
      ),
    ),
    featureText(rule),
  );
}
