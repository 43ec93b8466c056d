/**
 * One result: its rolls with every die and bonus, what was said, and what changed.
 *
 * @import { Change, Die, Part, Roll, Skip, View } from "../../common/frames.js"
 */

import { h } from "../dom.js";
import { warningList } from "../widgets.js";
import { grouped, shown, signed, spoken, titled } from "../words.js";

/** @param {View} view */
export function resultBody(view) {
  const { rolls = [], story = [], changes = [] } = view;
  if (view.error) return h("p.refusal", view.error.message, " ", h("span.muted", view.error.hint));
  if (!story.length && !changes.length && !view.question) return h("p.said", view.text);
  return [
    story.map((each) => ("roll" in each ? rollBlock(rolls[each.roll], view.actor) : h("p.said", each.text))),
    skips(view.skipped ?? []),
    grouped(changes, (each) => each.who ?? "Table").map(([who, each]) =>
      h("p.changes", who !== view.actor && h("b", who), each.map(change)),
    ),
    warningList(view.warnings ?? []),
  ];
}

/**
 * @param {Roll & {workings?: {name: string, total: Part["value"], parts: Part[], skipped: Skip[]}[]}} roll
 * @param {string | null} [actor]
 */
function rollBlock(roll, actor) {
  const verdict = roll.succeeded != null && (roll.outcome ?? (roll.succeeded ? "success" : "failure"));
  const entered = roll.parts.some((part) => part.dice?.some((die) => die.entered));
  return h(
    "div.roll",
    { class: roll.succeeded == null ? null : roll.succeeded ? "good" : "bad" },
    h(
      "span.total",
      { title: roll.total == null ? "Only the GM sees this total" : null },
      roll.total == null ? "?" : shown(roll.total),
    ),
    h(
      "div.working",
      h(
        "p.what",
        h("b", roll.who && roll.who !== actor ? `${roll.who}: ${spoken(roll.name)}` : titled(roll.name)),
        verdict && h("span.verdict", spoken(verdict), roll.dc != null && ` against ${roll.dc}`),
      ),
      h("p.parts", roll.parts.map(part)),
      tries(roll),
      roll.workings?.map((each) => [
        h("p.aside", `${spoken(each.name)} ${shown(each.total)} (${each.parts.map(partText).join(", ")})`),
        skips(each.skipped),
      ]),
      roll.dice_rules && h("p.aside", `Dice changed by ${roll.dice_rules.join(", ")}`),
      entered && h("p.aside", "Dice entered by hand"),
      skips(roll.skipped),
    ),
  );
}

/** @param {Part} part */
function part({ label, value, source, dice }) {
  const bare = label.replaceAll(" ", "") === String(value);
  const amount = dice ? h("span.dice", dice.map(die)) : h("b", signed(value));
  return h("span.part", { title: source }, amount, " ", !bare && h("span", spoken(label)));
}

/** @param {Part} part */
function partText({ label, value }) {
  return label === String(value) ? label : `${spoken(label)} ${signed(value)}`;
}

/** @param {Die} die */
function die({ sides, face, state, exploded, counts: worth }) {
  const counts = state === "kept" || state === "joined";
  return h(
    "span.die",
    {
      class: `d${sides} ${!counts ? "out" : worth === 0 ? "idle" : ""}`,
      title: `d${sides}${counts ? "" : `, ${state}`}`,
    },
    face,
    exploded && "!",
    h("span.unseen", counts ? " " : ` ${state} `),
  );
}

/** @param {Roll} roll */
function tries({ advantage, advantage_from = [], tries = [] }) {
  if (advantage == null) return null;
  const name = advantage > 0 ? "Advantage" : advantage < 0 ? "Disadvantage" : "Advantage cancels out";
  const reasons = advantage_from.map(partText).join(", ");
  const others = tries.filter((each) => !each.kept);
  const lost = others.map((each) => `${each.total} [${each.dice.map((die) => die.face).join(", ")}]`).join(", ");
  return h("p.aside", `${name} (${reasons})`, lost && [" in place of ", h("s", lost)]);
}

/** @param {Skip[]} skipped */
export function skips(skipped) {
  return skipped.map((each) => h("p.aside", `${each.label} not applied: ${each.why}`));
}

/** @param {Change} change */
function change({ what, before, after }) {
  if (typeof after === "boolean") return h("span.change", `${after ? "+" : "−"} ${spoken(what)}`);
  return h("span.change", spoken(what), " ", before != null && `${shown(before)} → `, h("b", shown(after)));
}
