/**
 * Making and levelling a character. Every change is kept at once, so a half-built one is already saved.
 *
 * @import { Build, Field, Offers, Thing } from "../../common/types.js"
 */

import { h, redraw } from "../dom.js";
import { ask, go, inTurn, onRefresh, run, state } from "../session.js";
import { actionButton } from "../sheet/actions.js";
import { castHeading, newCharacter, nobodyYet } from "../sheet/cast.js";
import { setCommand, step } from "../sheet/numbers.js";
import { card, fieldControl, iconButton, warningList } from "../widgets.js";
import { figure, grouped, spoken, titled } from "../words.js";
import { exportCharacter, openMacros } from "./macros.js";
import { picks } from "./picks.js";

/** @type {Build | null} */
let build = null;
/** @type {Offers | null} */
let offered = null;

function isOpen() {
  return state.tab === "build" && state.table.entities.some((each) => each.name === state.who && each.mine);
}

// Trying every feature takes a moment, which the numbers need not wait for.
const loadOffers = inTurn(async () => {
  if (isOpen() && state.who) offered = await ask("offers", { who: state.who });
});

onRefresh(async (isOutdated) => {
  const { who } = state;
  if (!isOpen() || !who) return;
  if (isOutdated("sheets", who)) build = await ask("build", { who });
  redraw();
  if (isOutdated("offers", who)) void loadOffers();
});

export function builderView() {
  if (!state.who) return nobodyYet();
  const another = h("button", { onclick: newCharacter }, "New character");
  if (!isOpen()) return castHeading("This is someone else's character.", another);
  if (build?.name !== state.who) return h("p.empty", "Fetching the build…");
  const { name } = build;
  return [
    castHeading("Every change is saved as you make it.", [
      another,
      h("button", { onclick: () => openMacros(name) }, "Macros"),
      h("button", { onclick: () => exportCharacter(name) }, "Download"),
      h("button.primary", { onclick: () => go("sheet", name) }, "Play"),
    ]),
    progress(build),
    numbers(build),
    picks(build, offered?.name === name ? offered.offers : null),
  ];
}

/** @param {Build} build */
function progress({ fields, warnings }) {
  const totals = fields.filter((each) => each.tags.includes("build") && each.sort !== "stat" && each.value != null);
  return h(
    "section.todo",
    { class: !warnings.length && "good", "aria-label": "What is left to do", "aria-live": "polite" },
    warningList(warnings) || h("p", "The rules find nothing wrong with this build."),
    h(
      "div.chips",
      totals.map((each) => h("span.change", titled(each.name), " ", h("b", figure(each.value)))),
    ),
  );
}

/** @param {Build} build */
function numbers({ name: who, fields, actions }) {
  const entered = fields.filter(
    (each) => each.sort === "stat" || each.max_entered || (each.sort === "value" && each.choices),
  );
  const derived = fields.filter(
    (each) => !each.tags.includes("build") && !entered.includes(each) && (each.sort === "value" || each.max != null),
  );
  const groups = grouped(entered, (each) => each.tags[0] ?? "");
  return card(
    "Numbers",
    actions.map((each) => actionButton(each, who)),
    groups.map(([group, members]) =>
      h(
        "div",
        { key: group },
        groups.length > 1 && h("h3", titled(group || "general")),
        h(
          "div.fields",
          members.map((each) => stat(who, each)),
        ),
      ),
    ),
    derived.length > 0 && [
      h("h3", "What they come to"),
      h(
        "div.chips",
        derived.map((each) => h("span.change", spoken(each.name), " ", h("b", figure(each.max ?? each.value)))),
      ),
    ],
  );
}

/**
 * @param {string} who
 * @param {Field} field
 */
function stat(who, field) {
  // What is entered for a resource is its maximum.
  const [key, total] = "max" in field ? [`max_${field.key}`, field.max] : [field.key, field.value];
  const own = { ...field, key, value: "base" in field ? (field.base ?? null) : field.value };
  const control = fieldControl(own, (/** @type {Thing} */ value) =>
    run(setCommand(who, own.key, value), { repeatable: true }),
  );
  if (own.choices || !(own.value == null || typeof own.value === "number")) return control;
  return h(
    "div.stepper",
    { key: own.key },
    iconButton("minus", `Lower ${spoken(own.name)}`, () => step(who, own, -1)),
    control,
    iconButton("plus", `Raise ${spoken(own.name)}`, () => step(who, own, 1)),
    total != null && total !== own.value && h("small", `${figure(total)} in all`),
  );
}
