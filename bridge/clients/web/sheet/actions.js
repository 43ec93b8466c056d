/**
 * The rules' actions as buttons, and the dialog that asks for an action's target and details.
 *
 * @import { Action, Detail, Thing } from "../../common/types.js"
 */

import { quoted } from "../../common/commands.js";
import { h } from "../dom.js";
import { openDialog, state } from "../session.js";
import { chip, input, labelled, menu, optionsOf } from "../widgets.js";
import { at, figure, settings, titled } from "../words.js";
import { extrasBar, play } from "./extras.js";

const MOST_CHIPS = 8;

/** @type {Map<string, {targets: string[], given: Record<string, Thing>}>} What each action was last taken with. */
const habits = new Map();

/**
 * @param {Action[]} actions
 * @param {string} who
 */
export function actionButtons(actions, who) {
  const buttons = (/** @type {Action[]} */ some) =>
    h(
      "div.buttons",
      some.map((each) => actionButton(each, who)),
    );
  const barred = actions.filter((each) => each.why);
  return [
    buttons(actions.filter((each) => !each.why)),
    barred.length > 0 && h("details.more", h("summary", `Not just now (${barred.length})`), buttons(barred)),
  ];
}

/**
 * @param {Action} action
 * @param {string} who
 */
export function actionButton(action, who) {
  const asks = action.aimed || action.details.length > 0;
  const onclick = () => (asks ? openAction(action, who) : play(`do ${action.ref} as ${quoted(who)}`));
  return h(
    "button.action",
    { key: action.ref, class: action.why && "barred", title: action.notes.join(" ") || null, onclick },
    h("b", titled(action.name), asks && "…"),
    " ",
    h("small", action.why ?? [action.cost, action.from].filter(Boolean).join(" · ")),
  );
}

/**
 * @param {Action} action
 * @param {string | null} who Null for one of the GM's own.
 * @param {string} [target]
 */
export function openAction(action, who, target) {
  const habit = `${who} ${action.ref}`;
  const last = habits.get(habit);
  const here = (/** @type {string} */ name) => state.table.entities.some((each) => each.name === name && each.in_play);
  const kept = action.details.filter((each) => each.choices?.includes(last?.given[each.key] ?? null));
  const form = {
    targets: target ? [target] : (last?.targets.filter(here) ?? []),
    given: Object.fromEntries(kept.map((each) => [each.key, last?.given[each.key] ?? null])),
    distance: "",
  };
  const onsubmit = async () => {
    const details = settings({ ...form.given, ...(form.distance && { distance: form.distance }) });
    if (await play(`do ${action.ref}${who ? ` as ${quoted(who)}` : ""}${at(form.targets)}${details}`))
      habits.set(habit, form);
  };
  openDialog(who ? `${who}: ${titled(action.name)}` : titled(action.name), () =>
    h(
      "form.stack",
      { onsubmit },
      action.notes.map((each) => h("p.note", each)),
      action.details.map((each) => detailControl(each, form.given)),
      action.aimed && targetPicker(form, who),
      who &&
        action.aimed &&
        labelled("Distance", input(form, "distance", { inputmode: "decimal", placeholder: "asked if it matters" })),
      who && extrasBar(),
      h(
        "div.row.closing",
        h("button.primary", { type: "submit" }, titled(action.name)),
        action.cost && h("span.muted", action.cost),
      ),
    ),
  );
}

/**
 * @param {string} title
 * @param {string} command
 * @param {Detail[]} details
 */
export function openRoll(title, command, details) {
  /** @type {Record<string, Thing>} */
  const given = {};
  openDialog(title, () =>
    h(
      "form.stack",
      { onsubmit: () => play(command + settings(given)) },
      details.map((each) => detailControl(each, given)),
      extrasBar(),
      h("button.primary", { type: "submit" }, "Roll"),
    ),
  );
}

/**
 * @param {Detail} detail
 * @param {Record<string, Thing>} given
 */
function detailControl({ name, key, choices, default: usual, needed }, given) {
  const label = titled(name);
  if (!choices)
    return labelled(label, input(given, key, { required: needed, placeholder: usual == null ? null : figure(usual) }));
  const chosen = given[key] ?? usual;
  if (choices.length > MOST_CHIPS) {
    return labelled(
      label,
      menu(optionsOf(choices, usual == null && "Choose"), chosen, (value) => (given[key] = value)),
    );
  }
  const chips = choices.map((each) => chip(figure(each), each === chosen, () => (given[key] = each)));
  return h(
    "fieldset",
    { key },
    h("legend", label),
    h("div.chips", chips, !chips.length && h("span.muted", "None just now")),
  );
}

/**
 * @param {{targets: string[], several?: boolean}} form
 * @param {string | null} [who] Their opponents come first.
 */
export function targetPicker(form, who) {
  const { entities } = state.table;
  const side = entities.find((each) => each.name === who)?.side;
  const sorted = entities.toSorted((one, other) => Number(one.side === side) - Number(other.side === side));
  const several = form.several ?? form.targets.length > 1;
  const flip = (/** @type {string} */ name) => {
    const rest = form.targets.filter((each) => each !== name);
    form.targets = rest.length < form.targets.length ? rest : [...(several ? rest : []), name];
  };
  const flipSeveral = () => Object.assign(form, { several: !several, targets: form.targets.slice(0, 1) });
  return h(
    "fieldset",
    h("legend", several ? "Targets" : "Target"),
    h(
      "div.chips",
      sorted.map(({ name }) => chip(name, form.targets.includes(name), () => flip(name))),
      h("button.quiet", { onclick: flipSeveral }, several ? "Pick one" : "Pick several"),
    ),
  );
}
