/**
 * The text area, over a coloured copy of its text.
 *
 * @import { Diagnostic } from "../../common/types.js"
 * @import { Marks } from "./draft.js"
 */

import { h } from "../dom.js";
import { helpBar, listKey, listProps, moved, suggestionList } from "./assist.js";
import { change, draft, findings } from "./draft.js";
import { INDENT, insert } from "./text.js";

/** @typedef {{start: number, end: number, sort: "fault" | "doubt" | "reading"}} Underline In code points. */

// After Escape, Tab leaves the editor, as it does any other control.
let released = false;
/** @type {Marks[]} */
let lastMarks = [];

/** @param {Diagnostic[]} diagnostics Those of the text as it stands. */
export function codeArea(diagnostics) {
  const lines = draft.text.split("\n");
  lastMarks = lines.map((line, at) => findings.marks.get(line) ?? lastMarks[at] ?? []);
  const starts = [0];
  for (const line of lines) starts.push(starts[starts.length - 1] + [...line].length + 1);
  const all = diagnostics.filter((each) => each.here).flatMap((each) => underlines(each, starts));
  const within = (/** @type {number} */ at) =>
    all
      .filter(({ start, end }) => start < starts[at + 1] && end > starts[at])
      .map(({ start, end, sort }) => ({ start: Math.max(start - starts[at], 0), end: end - starts[at], sort }));
  const code = h(
    "div.code",
    h(
      "div.ink",
      { "aria-hidden": true },
      lines.map((line, at) => codeLine(line, lastMarks[at], within(at))),
    ),
    h("textarea", {
      value: draft.text,
      "aria-label": "Rule text",
      "aria-describedby": "editor-keys",
      placeholder: "Say what the rule does, as you would at the table. Or paste paragraphs of “Name: what it does”.",
      spellcheck: "false",
      autocapitalize: "none",
      autocomplete: "off",
      autocorrect: "off",
      oninput,
      onkeydown,
      ...listProps(),
    }),
    suggestionList(),
  );
  return [code, helpBar()];
}

/**
 * Of a sentence that cannot be read, only the words in the way are marked.
 * @param {Diagnostic} diagnostic
 * @param {number[]} starts Of each line.
 * @returns {Underline[]}
 */
function underlines({ code, line = 1, column = 1, length = 1, warning, unread }, starts) {
  const start = starts[line - 1] + column - 1;
  const sort = warning ? "doubt" : code === "sentence" && !unread.length ? "reading" : "fault";
  return (unread.length ? unread : [{ start, end: start + Math.max(length, 1) }]).map((each) => ({ ...each, sort }));
}

/** @param {any} event */
function oninput({ target, inputType, data }) {
  change({ text: target.value });
  const isTyping = inputType === "insertCompositionText" || (inputType === "insertText" && data?.length === 1);
  moved(isTyping && "typed");
}

/**
 * @param {string} text
 * @param {Marks} marks
 * @param {Underline[]} faults
 */
function codeLine(text, marks, faults) {
  // A fault at the end of a line underlines the space after it.
  const letters = [...text, " "];
  const classes = letters.map(() => "");
  for (const [start, end, kind] of marks) classes.fill(`is-${kind}`, start, end);
  for (const { start, end, sort } of faults) {
    for (let at = start; at < Math.min(letters.length, end); at++) classes[at] += ` ${sort}`;
  }
  const starts = classes.flatMap((each, at) => (each === classes[at - 1] ? [] : [at]));
  const pieces = starts.map((start, at) =>
    h("span", { class: classes[start] }, letters.slice(start, starts[at + 1]).join("")),
  );
  const has = (/** @type {Underline["sort"]} */ sort) => faults.some((each) => each.sort === sort);
  return h("div", { class: has("fault") ? "faulty" : has("doubt") && "doubted" }, pieces);
}

/** @param {KeyboardEvent} event */
function onkeydown(event) {
  const area = /** @type {HTMLTextAreaElement} */ (event.target);
  const leaving = released;
  if (event.key !== "Shift") released = event.key === "Escape";
  if (!event.isComposing && listKey(event)) return event.preventDefault();
  const type = (/** @type {string} */ text) => void (insert(text) && event.preventDefault());
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const { value, selectionStart: start, selectionEnd: end } = area;
  const lineStart = value.slice(0, start).lastIndexOf("\n") + 1;
  if (event.key === "Enter") {
    const line = value.slice(lineStart, start);
    type(`\n${/^[ \t]*/.exec(line)?.[0]}${/^[^#]*:\s*$/.test(line) ? INDENT : ""}`);
  } else if (event.key === "Tab" && !leaving) {
    if (start === end && !event.shiftKey) return type(INDENT);
    const lineEnd = `${value}\n`.indexOf("\n", Math.max(start, end - 1));
    const lines = value.slice(lineStart, lineEnd);
    const shifted = event.shiftKey ? lines.replace(/^( {1,4}|\t)/gm, "") : lines.replace(/^(?=.)/gm, INDENT);
    area.setSelectionRange(lineStart, lineEnd);
    type(shifted);
    if (start !== end) area.setSelectionRange(lineStart, lineStart + shifted.length);
  }
}
