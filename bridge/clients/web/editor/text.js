/**
 * Moves in the text area and changes its text. The bridge counts code points, and the browser does not.
 *
 * @import { Diagnostic, Edit } from "../../common/types.js"
 */

import { change, draft, review } from "./draft.js";

export const INDENT = "    ";

export function textArea() {
  return /** @type {HTMLTextAreaElement} */ (document.querySelector(".code textarea"));
}

/**
 * @param {string} text
 * @param {number} points
 */
export function unitsOf(text, points) {
  return [...text].slice(0, points).join("").length;
}

/**
 * @param {string} text
 * @param {Edit[]} edits
 */
export function edited(text, edits) {
  const letters = [...text];
  for (const each of edits.toSorted((one, other) => other.start - one.start)) {
    letters.splice(each.start, each.end - each.start, each.text);
  }
  return letters.join("");
}

/** Setting the value would empty the browser's undo history. @param {string} text */
export function insert(text) {
  return document.execCommand("insertText", false, text);
}

/** As one step that Ctrl+Z takes back. @param {string} text */
export function rewrite(text) {
  const [area, old] = [textArea(), draft.text];
  let kept = 0;
  while (kept < Math.min(old.length, text.length) && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
  // From the end of a line, which is never the middle of a character.
  kept = old.length - `${old}\n`.indexOf("\n", old.length - kept);
  area.focus({ preventScroll: true });
  area.setSelectionRange(0, old.length - kept);
  if (!insert(text.slice(0, text.length - kept))) change({ text });
  // On a phone, the keyboard would cover what comes next.
  if (matchMedia("(pointer: coarse)").matches) area.blur();
  return review();
}

/** Selects the text that a diagnostic is about. @param {Diagnostic} diagnostic */
export function jumpTo({ line = 1, column = 1, length = 0 }) {
  const area = textArea();
  const lines = area.value.split("\n");
  const above = lines.slice(0, line - 1).join("\n").length + (line > 1 ? 1 : 0);
  const offset = (/** @type {number} */ count) => above + unitsOf(lines[line - 1] ?? "", count);
  area.focus({ preventScroll: true });
  area.setSelectionRange(offset(column - 1), offset(column - 1 + length));
  document.querySelector(".ink")?.children[line - 1]?.scrollIntoView({ block: "nearest" });
}
