/**
 * The text area, over a coloured copy of its text.
 *
 * @import { Diagnostic } from "../../common/types.js"
 * @import { Marks } from "./draft.js"
 */

import { h } from "../dom.js";
import { change, draft, findings } from "./draft.js";

const INDENT = "    ";

// After Escape, Tab leaves the editor, as it does any other control.
let released = false;
/** @type {Marks[]} */
let lastMarks = [];

/** @param {Diagnostic[]} diagnostics Those of the text as it stands. */
export function codeArea(diagnostics) {
  const lines = draft.text.split("\n");
  lastMarks = lines.map((line, at) => findings.marks.get(line) ?? lastMarks[at] ?? []);
  return h(
    "div.code",
    h(
      "div.ink",
      { "aria-hidden": true },
      lines.map((line, at) =>
        codeLine(
          line,
          lastMarks[at],
          diagnostics.filter((each) => each.here && each.line === at + 1),
        ),
      ),
    ),
    h("textarea", {
      value: draft.text,
      "aria-label": "Rule text",
      "aria-describedby": "editor-keys",
      placeholder: "Write a rule here, or start from an example.",
      spellcheck: "false",
      autocapitalize: "none",
      autocomplete: "off",
      autocorrect: "off",
      oninput: (/** @type {any} */ event) => change({ text: event.target.value }),
      onkeydown,
    }),
  );
}

/**
 * @param {string} text
 * @param {Marks} marks
 * @param {Diagnostic[]} faults
 */
function codeLine(text, marks, faults) {
  // The bridge counts code points. A fault at the end of a line underlines the space after it.
  const letters = [...text, " "];
  const classes = letters.map(() => "");
  for (const [start, end, kind] of marks) classes.fill(`is-${kind}`, start, end);
  for (const { column = 1, length = 1, warning } of faults) {
    const end = Math.min(letters.length, column - 1 + Math.max(length, 1));
    for (let at = column - 1; at < end; at++) classes[at] += warning ? " doubt" : " fault";
  }
  const starts = classes.flatMap((each, at) => (each === classes[at - 1] ? [] : [at]));
  const pieces = starts.map((start, at) =>
    h("span", { class: classes[start] }, letters.slice(start, starts[at + 1]).join("")),
  );
  return h(
    "div",
    { class: faults.length > 0 && (faults.every((each) => each.warning) ? "doubted" : "faulty") },
    pieces,
  );
}

/** @param {KeyboardEvent} event */
function onkeydown(event) {
  const area = /** @type {HTMLTextAreaElement} */ (event.target);
  const leaving = released;
  if (event.key !== "Shift") released = event.key === "Escape";
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const { value, selectionStart: start, selectionEnd: end } = area;
  const lineStart = value.slice(0, start).lastIndexOf("\n") + 1;
  if (event.key === "Enter") {
    const line = value.slice(lineStart, start);
    insert(event, `\n${/^[ \t]*/.exec(line)?.[0]}${/^[^#]*:\s*$/.test(line) ? INDENT : ""}`);
  } else if (event.key === "Tab" && !leaving) {
    if (start === end && !event.shiftKey) return insert(event, INDENT);
    const lineEnd = `${value}\n`.indexOf("\n", Math.max(start, end - 1));
    const lines = value.slice(lineStart, lineEnd);
    const shifted = event.shiftKey ? lines.replace(/^( {1,4}|\t)/gm, "") : lines.replace(/^(?=.)/gm, INDENT);
    area.setSelectionRange(lineStart, lineEnd);
    insert(event, shifted);
    if (start !== end) area.setSelectionRange(lineStart, lineStart + shifted.length);
  }
}

/**
 * Setting the value would empty the browser's undo history.
 * @param {Event} event
 * @param {string} text
 */
function insert(event, text) {
  if (document.execCommand("insertText", false, text)) event.preventDefault();
}

/** Selects the text that a diagnostic is about. @param {Diagnostic} diagnostic */
export function jumpTo({ line = 1, column = 1, length = 0 }) {
  const area = /** @type {HTMLTextAreaElement} */ (document.querySelector(".code textarea"));
  const lines = area.value.split("\n");
  const above = lines.slice(0, line - 1).join("\n").length + (line > 1 ? 1 : 0);
  const offset = (/** @type {number} */ count) => above + [...(lines[line - 1] ?? "")].slice(0, count).join("").length;
  area.focus({ preventScroll: true });
  area.setSelectionRange(offset(column - 1), offset(column - 1 + length));
  document.querySelector(".ink")?.children[line - 1]?.scrollIntoView({ block: "nearest" });
}
