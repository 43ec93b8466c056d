/** Notes between browsers, through Foundry's server. */

import { newId } from "../common/client.js";
import { ID } from "./settings.js";

const CHANNEL = `module.${ID}`;

/** One user can have several tabs. Older ones sort first. */
export const TAB = `${Date.now()}-${newId()}`;

/** @type {Map<string, (note: any, sender: User.Stored) => void>} */
const handlers = new Map();

export function openChannel() {
  // The server appends the sender's id. Nothing in a note says who sent it.
  game.socket.on(CHANNEL, (/** @type {any} */ note, /** @type {string} */ senderId) => {
    const sender = game.users.get(senderId);
    if (sender && note?.tab !== TAB && Array.isArray(note?.to) && note.to.includes(game.user.id)) {
      handlers.get(note.type)?.(note, sender);
    }
  });
}

/**
 * @param {string} type
 * @param {(note: any, sender: User.Stored) => void} handler
 */
export function onNote(type, handler) {
  handlers.set(type, handler);
}

/**
 * Reaches every tab of these users, except this one.
 * @param {User.Stored[]} users
 * @param {string} type
 * @param {object} fields
 */
export function send(users, type, fields) {
  const to = users.map((user) => user.id);
  game.socket.emit(CHANNEL, { ...fields, type, tab: TAB, to }, { recipients: to });
}

/**
 * As `send`, and this tab too.
 * @param {User.Stored[]} users
 * @param {string} type
 * @param {object} fields
 */
export function deliver(users, type, fields) {
  send(users, type, fields);
  if (users.includes(game.user)) handlers.get(type)?.({ ...fields, tab: TAB }, game.user);
}

/**
 * To the tab that sent `note`.
 * @param {{tab: string}} note
 * @param {User.Stored} sender
 * @param {string} type
 * @param {object} fields
 */
export function respond(note, sender, type, fields) {
  if (note.tab === TAB) handlers.get(type)?.(fields, game.user);
  else send([sender], type, fields);
}

export function activeGMs() {
  return game.users.filter((user) => user.isGM && user.active);
}
