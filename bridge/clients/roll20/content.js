/**
 * Runs in a game's tab: passes `rb` lines to the background worker, and shows what comes back.
 *
 * @import { FromTab, Line, ToTab } from "./messages.js"
 */

import { newId } from "../common/client.js";
import { interceptTyping, post, textBox } from "./box.js";
import { Log } from "./log.js";
import { settings, TAB } from "./messages.js";
import { closeQuestion, showNote } from "./notes.js";

const LOOK_MS = 200;
// A worker that hears nothing for 30 s is stopped.
const PING_MS = 20_000;
const ECHO_MS = 8000;

/** @type {chrome.runtime.Port | null} */
let port = null;
let usesMap = false;

/** @param {FromTab} message */
function tell(message) {
  try {
    if (!port) {
      port = chrome.runtime.connect({ name: TAB });
      port.onMessage.addListener(hear);
      port.onDisconnect.addListener(() => {
        port = null;
        setTimeout(() => tell({ type: "ping" }), LOOK_MS);
      });
      port.postMessage({ type: "hello", game: document.title.replace(/^\(\d+\)\s*|\s*\|\s*Roll20.*$/g, "") });
    }
    port.postMessage(message);
  } catch {
    port = null;
    if (message.type === "line") warn("The extension was updated or switched off. Reload this page.");
  }
}

/** @param {ToTab} message */
function hear(message) {
  if (message.type === "post") {
    if (!post(message.text)) warn("Roll20's chat box was not found, so a card could not be posted. See rb log.");
  } else if (message.type === "note") {
    showNote(message.note, (command) => sendOwn(command, false));
  } else if (message.type === "closed") {
    closeQuestion(message.question);
  } else if (message.type === "tracker") {
    const { seats, known, otherwise } = message;
    if (!askPage({ seats, known }) && otherwise) post(otherwise);
  }
}

/** @param {string} text */
function warn(text) {
  hear({ type: "note", note: { lines: [text], fault: true } });
}

/** @param {Omit<Line, "tabletop">} line */
function send(line) {
  tell({ type: "line", line: { ...line, tabletop: askPage({}) } });
}

/**
 * @param {string} text
 * @param {boolean} whispered
 */
function sendOwn(text, whispered) {
  send({ id: newId(), text, gm: true, whispered, speaker: null, time: Date.now() });
}

/**
 * Asks tabletop.js, which answers before this returns. Only text crosses between the two worlds in every browser.
 * @param {object} request
 */
function askPage(request) {
  if (!usesMap) return null;
  let answer = "null";
  const listen = (/** @type {Event} */ event) => (answer = /** @type {CustomEvent} */ (event).detail);
  document.addEventListener("rulebridge-answer", listen);
  document.dispatchEvent(new CustomEvent("rulebridge-ask", { detail: JSON.stringify(request) }));
  document.removeEventListener("rulebridge-answer", listen);
  return JSON.parse(answer);
}

/** @param {Element} chat */
function start(chat) {
  const log = new Log(chat, send);
  interceptTyping(sendOwn, (tag) => {
    const fault = "Self-test: the line did not come back through Roll20's chat. Reload the page, and try again.";
    const timer = setTimeout(
      () => warn(`${fault} If Roll20 has changed its page, use export macros --native.`),
      ECHO_MS,
    );
    void log.awaitSelfTest(tag).then(() => clearTimeout(timer));
  });
  document.addEventListener("rulebridge-moved", (event) => {
    // Anyone can change the tracker. It was the GM if they have just clicked in this page.
    if (usesMap && navigator.userActivation.isActive) {
      tell({ type: "moved", names: JSON.parse(/** @type {CustomEvent} */ (event).detail) });
    }
  });
  tell({ type: "ping" });
  setInterval(() => tell({ type: "ping" }), PING_MS);
}

async function readSettings() {
  usesMap = (await settings()).map;
}

// Pages under /editor/ that have no chat, such as a popped-out sheet, stay idle.
function look() {
  const chat = document.querySelector("#textchat");
  if (chat && textBox()) start(chat);
  else setTimeout(look, LOOK_MS);
}

chrome.storage.local.onChanged.addListener(readSettings);
void readSettings().then(look);
