/**
 * Pairing, and the state of each link.
 *
 * @import { Report } from "./messages.js"
 */

import { POPUP, settings } from "./messages.js";

const input = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * @param {string} id
 * @param {boolean} isGood
 * @param {string} text
 */
function show(id, isGood, text) {
  Object.assign(input(id), { className: isGood ? "good" : "", textContent: text.replaceAll("`", "") });
}

/** @param {Report} report */
function draw({ status, address, system, games }) {
  const { state, problem } = status;
  const waiting = problem ? `${problem.message} ${problem.hint}` : "Connecting…";
  show("bridge", state === "connected", state === "connected" ? `Playing ${system} at ${address}` : waiting);
  show("game", games.length > 0, games.join(", ") || "No game is open. Open one, or reload it if it is open already.");
  input("forget").hidden = !address;
}

function connect() {
  const port = chrome.runtime.connect({ name: POPUP });
  port.onMessage.addListener(draw);
  port.onDisconnect.addListener(() => setTimeout(connect, 500));
}

document.querySelector("form")?.addEventListener("submit", (event) => {
  event.preventDefault();
  const link = input("link").value.trim();
  // With the time, pairing by the same link again is a change too, and so a fresh try.
  void chrome.storage.local.set({ ...(link && { link }), paired: Date.now() });
  input("link").value = "";
});
input("forget").addEventListener("click", () => void chrome.storage.local.remove("link"));
input("map").addEventListener("change", () => void chrome.storage.local.set({ map: input("map").checked }));
void settings().then(({ map }) => (input("map").checked = map));
connect();
