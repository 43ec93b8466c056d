/**
 * A result, drawn. It draws the view that it is given: what may be shown to whom was settled by the bridge.
 *
 * @import { Amount, Change, Die, Part, Question, Roll as TableRoll, Skip, View } from "../common/frames.js"
 */

import { el } from "./dom.js";

const MOST_IN_FULL = 3;

/**
 * @param {View} view
 * @returns {HTMLElement} With no children, if there is nothing to show.
 */
export function drawCard(view) {
  const rolls = view.rolls ?? [];
  const story = (view.story ?? []).map((each) =>
    "roll" in each ? drawRoll(rolls[each.roll], view) : el("p", "line", each.text),
  );
  const { question } = view;
  return el(
    "div",
    // Many rolls at once, as for a turn order, get a line or two each.
    rolls.length > MOST_IN_FULL ? "card brief" : "card",
    ...story,
    ...(view.skipped ?? []).map(drawSkip),
    ...drawChanges(view.changes ?? []),
    ...(view.warnings ?? []).map((text) => el("p", "warning", text)),
    question && el("div", "question", drawPrompt(question)),
  );
}

/** @param {Question} question */
function drawPrompt({ who, prompt }) {
  const rest =
    prompt.startsWith(who) && /^['’ ]/.test(prompt.slice(who.length)) ? prompt.slice(who.length) : `: ${prompt}`;
  return el("p", "prompt", el("strong", "", who), rest);
}

/**
 * @param {TableRoll} roll
 * @param {View} view
 */
function drawRoll(roll, view) {
  const tone = roll.succeeded === undefined ? "" : roll.succeeded ? "success" : "failure";
  const verdict = tone && `${roll.outcome ?? tone}${roll.dc === undefined ? "" : ` against ${readable(roll.dc)}`}`;
  const who = roll.who !== view.actor && roll.who && el("span", "who", roll.who);
  const name = el("div", "name", who, el("strong", "", roll.name), verdict && el("span", "verdict", verdict));
  const dice = roll.parts.flatMap((part) => part.dice ?? []);
  return el(
    "div",
    `roll ${tone}`,
    el(
      "div",
      "head",
      name,
      roll.total === null ? el("span", "unknown", "?") : el("span", "total", readable(roll.total)),
    ),
    ...roll.parts.map(drawPart),
    drawAdvantage(roll),
    ...(roll.workings ?? []).flatMap(({ name, total, parts, skipped }) => [
      el("p", "note", `${name} ${readable(total)} (${parts.map(partText).join(", ")})`),
      ...skipped.map(drawSkip),
    ]),
    roll.dice_rules && el("p", "note", `Dice by ${roll.dice_rules.join(", ")}`),
    dice.some((die) => die.entered) && el("p", "note", "Dice entered by hand"),
    ...roll.skipped.map(drawSkip),
  );
}

/** @param {unknown} value A fraction that has a short decimal form gets it. */
function readable(value) {
  const [, above, below] = /^(-?\d+)\/(\d+)$/.exec(String(value)) ?? [];
  const exact = above && (Number(above) * 1000) % Number(below) === 0;
  return String(exact ? Number(above) / Number(below) : value).replace(/^-(?=\d)/, "−");
}

/** @param {Amount} value */
const signed = (value) => `${String(value).startsWith("-") ? "" : "+"}${readable(value)}`;

/** @param {Part} part */
const partText = (part) => `${part.label} ${signed(part.value)}`;

/**
 * @param {Part} part
 * @param {number} at
 */
function drawPart(part, at) {
  const isBare = part.label.replaceAll(" ", "") === String(part.value);
  const label = el("span", "label", isBare ? "" : part.label, ...(part.dice ?? []).map(drawDie));
  const value = part.dice && !at ? readable(part.value) : signed(part.value);
  const row = el("div", "part", label, el("span", "value", value));
  if (part.source) row.title = part.source;
  return row;
}

/** @param {Die} die */
function drawDie(die) {
  const unused = die.state === "dropped" || die.state === "rerolled";
  const chip = el("span", unused ? "die unused" : "die", `${die.face}${die.exploded ? "!" : ""}`);
  chip.title = `d${die.sides}${unused ? `, ${die.state}` : ""}`;
  return chip;
}

/** @param {TableRoll} roll */
function drawAdvantage({ advantage, advantage_from: reasons = [], tries = [] }) {
  if (advantage === undefined) return null;
  const word = advantage > 0 ? "Advantage" : advantage < 0 ? "Disadvantage" : "Advantage cancels out";
  const why = reasons.map(partText).join(", ");
  const others = tries.filter((each) => !each.kept).flatMap((each) => each.dice);
  const chips = others.map((die) => drawDie({ ...die, state: "dropped" }));
  return el("p", "note", why ? `${word} (${why})` : word, ...chips);
}

/** @param {Skip} skip */
function drawSkip(skip) {
  return el("p", "skip", el("strong", "", skip.label), ` not applied: ${skip.why}`);
}

/** @param {Change[]} changes */
function drawChanges(changes) {
  return [...new Set(changes.map((change) => change.who))].map((who) => {
    const own = changes
      .filter((change) => change.who === who)
      .map((change) => el("span", "change", changeText(change)));
    return el("div", "changes", el("strong", "", who ?? "Table"), ...own);
  });
}

/** @param {Change} change */
function changeText({ what, before, after }) {
  if (typeof after === "boolean") return `${after ? "+" : "−"} ${what}`;
  return before === null ? `${what} ${shown(after)}` : `${what} ${shown(before)} → ${shown(after)}`;
}

/**
 * @param {unknown} value
 * @returns {string}
 */
function shown(value) {
  if (Array.isArray(value)) return value.map(shown).join(", ") || "none";
  return typeof value === "boolean" ? (value ? "on" : "off") : readable(value ?? "none");
}
