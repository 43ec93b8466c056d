/** Roll20's chat box: posting through it, and taking the GM's own commands out of it. */

import { afterMarker, isSelfTest } from "./lines.js";

const BOX = "#textchat-input textarea";
const SEND = "#chatSendBtn";
const TO_GM = /^\s*\/w\s+gm\s+/i;
// Only Roll20 can fill these in.
const EXPANDED = /[@%?]\{|\[\[/;

export function textBox() {
  return /** @type {HTMLTextAreaElement | null} */ (document.querySelector(BOX));
}

function sendButton() {
  return /** @type {HTMLElement | null} */ (
    document.querySelector(SEND) ?? document.querySelector("#textchat-input button")
  );
}

/**
 * Sends one line as the GM, and leaves the draft, its caret and the chosen speaker as they were.
 * @param {string} text
 * @returns {boolean} Whether the box was there.
 */
export function post(text) {
  const [box, button] = [textBox(), sendButton()];
  if (!box || !button) return false;
  const speaker = /** @type {HTMLSelectElement | null} */ (document.querySelector("select#speakingas"));
  const { value, selectionStart, selectionEnd, selectionDirection, scrollTop } = box;
  const [chosen, focused] = [speaker?.selectedIndex ?? 0, document.activeElement];
  if (speaker) speaker.selectedIndex = 0;
  box.value = text;
  button.click();
  Object.assign(box, { value, scrollTop }).setSelectionRange(selectionStart, selectionEnd, selectionDirection);
  if (speaker) speaker.selectedIndex = chosen;
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus();
  return true;
}

/**
 * A command that the GM types never reaches Roll20, since it may hold an NPC's numbers.
 * @param {(text: string, whispered: boolean) => void} take
 * @param {(tag: string) => void} testing A self-test is tagged and let through, to try the whole way round.
 */
export function interceptTyping(take, testing) {
  /** @param {Event} event */
  const sending = (event) => {
    const box = textBox();
    if (!box || !event.isTrusted) return;
    const rest = [];
    let taken = false;
    for (const line of box.value.split("\n")) {
      // Out of habit from other tools, /rb and !rb work here too.
      const text = afterMarker(line.replace(TO_GM, "").replace(/^\s*[/!]/, ""));
      if (text === null) {
        rest.push(line);
      } else if (isSelfTest(text)) {
        const tag = String(Date.now()).slice(-5);
        testing(tag);
        rest.push(`rb ${text.replace(/test/i, `test ${tag}`)}`);
      } else if (EXPANDED.test(text)) {
        rest.push(line.replace(/^\s*[/!](?=rb)/i, ""));
      } else {
        take(text, TO_GM.test(line));
        taken = true;
      }
    }
    box.value = rest.join("\n");
    if (taken && !box.value.trim()) {
      box.value = "";
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  };
  addEventListener(
    "keydown",
    (event) =>
      event.key === "Enter" && !event.shiftKey && !event.isComposing && event.target === textBox() && sending(event),
    true,
  );
  addEventListener(
    "click",
    (event) => sendButton()?.contains(/** @type {Node} */ (event.target)) && sending(event),
    true,
  );
}
