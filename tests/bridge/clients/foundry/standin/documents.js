/** Documents. A change is checked here, goes to the server, and takes effect in every browser when it comes back. */

import { Collection, difference, Hooks, merge, only, refuse, strict, VERSION } from "./basics.js";
import { Roll } from "./dice.js";

export const world = Object.fromEntries(
  ["User", "Actor", "Scene", "Token", "Combat", "Combatant", "ChatMessage", "Macro"].map((kind) => [
    kind,
    new Collection(),
  ]),
);
export const server = { request: null };
const newId = () => Math.random().toString(36).slice(2).padEnd(16, "0");
const children = (kind, parent) =>
  new Collection(world[kind].filter((each) => each.parentId === parent.id).map((each) => [each.id, each]));

class Document {
  static defaults = {};

  constructor(id, data, parentId) {
    merge(this, { id, parentId, flags: {}, ...structuredClone(this.constructor.defaults) });
    merge(this, data);
    return strict(this.constructor.name, this);
  }

  static async create(data, options = {}, parentId = null) {
    only(this.name, data, ["flags", ...Object.keys(this.defaults)].join(" "));
    if (!game.user.isGM && !["Macro", "ChatMessage"].includes(this.name)) refuse(`a player creates no ${this.name}`);
    const id = newId();
    await server.request({ action: "create", kind: this.name, id, data, options, parentId });
    return world[this.name].get(id);
  }

  get isOwner() {
    return game.user.isGM;
  }

  async update(changes, options = {}) {
    const kind = this.constructor.name;
    const data = difference(this, merge({}, changes));
    only(kind, data, ["flags", ...Object.keys(this.constructor.defaults)].join(" "));
    if (!Hooks.call(`preUpdate${kind}`, this, data, options, game.user.id)) return;
    if (!this.isOwner) refuse(`${game.user.name} may not update this ${kind}`);
    if (Object.keys(data).length) await server.request({ action: "update", kind, ...this.address(), data, options });
  }

  address() {
    return { id: this.id };
  }

  async delete(options = {}) {
    if (!this.isOwner) refuse(`${game.user.name} may not delete this`);
    await server.request({ action: "delete", kind: this.constructor.name, id: this.id, options });
  }

  getFlag(scope, key) {
    if (scope !== "rulebridge") refuse(`no module ${scope}`);
    return this.flags[scope]?.[key];
  }

  setFlag(scope, key, value) {
    return this.update({ flags: { [scope]: { [key]: value } } });
  }
}

class User extends Document {
  static defaults = { name: "", isGM: false, characterId: null, hotbar: {}, scripts: true };
  active = false;
  targets = new Set();

  get isOwner() {
    return game.user.isGM || game.user === this;
  }
  get character() {
    return world.Actor.get(this.characterId) ?? null;
  }
  can(permission) {
    return permission === "MACRO_SCRIPT" ? this.scripts : refuse(`no permission ${permission}`);
  }
  assignHotbarMacro(macro, slot) {
    if (!(slot >= 1 && slot <= 50)) refuse("no such slot");
    return this.update({ hotbar: { [slot]: macro.id } });
  }
}

const BARS = { bar1: { attribute: "health" }, bar2: { attribute: "power" } };

class Actor extends Document {
  static defaults = {
    name: "",
    owners: [],
    effects: [],
    system: { health: { value: 10, max: 10 }, power: { value: 5, max: 5 }, attributes: { grit: 0 } },
  };
  prototypeToken = BARS;
  /** Set for the private actor of an unlinked token. */
  token = null;

  get isOwner() {
    return this.testUserPermission(game.user, "OWNER");
  }
  get hasPlayerOwner() {
    return this.owners.length > 0;
  }
  get statuses() {
    return new Set(this.effects);
  }
  testUserPermission(user) {
    return user.isGM || this.owners.includes(user.id);
  }
  address() {
    return { id: this.id, tokenId: this.token?.id };
  }
  toggleStatusEffect(id, { active }) {
    if (!Object.values(CONFIG.statusEffects).some((each) => each.id === id)) refuse(`invalid status ${id}`);
    if (typeof active !== "boolean") refuse("without `active` it flips");
    return this.update({ effects: [...this.effects.filter((each) => each !== id), ...(active ? [id] : [])] });
  }
}

class Scene extends Document {
  static defaults = { active: false, grid: { size: 100, distance: 5, units: "ft" } };

  get tokens() {
    return children("Token", this);
  }
}

class Token extends Document {
  static defaults = {
    name: "",
    actorId: null,
    actorLink: false,
    hidden: false,
    x: 0,
    y: 0,
    width: 1,
    height: 1,
    ...BARS,
  };
  own = null;

  get parent() {
    return world.Scene.get(this.parentId);
  }
  get uuid() {
    return `Scene.${this.parentId}.Token.${this.id}`;
  }
  get isOwner() {
    return this.actor?.isOwner ?? game.user.isGM;
  }
  /** Unlinked copies share the actor's id, and nothing else. */
  get actor() {
    const base = world.Actor.get(this.actorId) ?? null;
    if (!base || this.actorLink) return base;
    this.own ??= Object.assign(new Actor(base.id, { name: base.name, owners: base.owners }), { token: this });
    return this.own;
  }
}

class Combatant extends Document {
  static defaults = {
    name: "",
    tokenId: null,
    sceneId: null,
    actorId: null,
    hidden: false,
    initiative: null,
    defeated: false,
  };

  get parent() {
    return world.Combat.get(this.parentId) ?? null;
  }
  get token() {
    return world.Token.get(this.tokenId) ?? null;
  }
  get isOwner() {
    return this.token?.isOwner ?? game.user.isGM;
  }
}

export class Combat extends Document {
  static defaults = { sceneId: null, active: false, round: 0, turn: null };

  static create({ scene, ...data }, options) {
    return super.create({ ...data, sceneId: scene }, options);
  }
  get scene() {
    return world.Scene.get(this.sceneId) ?? null;
  }
  get combatants() {
    return children("Combatant", this);
  }
  get turns() {
    const rank = (each) => each.initiative ?? -Infinity;
    return this.combatants.contents.sort((a, b) => rank(b) - rank(a) || (a.id > b.id ? 1 : -1));
  }
  get combatant() {
    return this.turns[this.turn];
  }
  startCombat() {
    return this.update({ round: 1, turn: 0 });
  }
  nextTurn() {
    const wraps = this.turn + 1 >= this.turns.length;
    return this.update({ round: this.round + wraps, turn: wraps ? 0 : this.turn + 1 }, { direction: 1 });
  }
  previousTurn() {
    const back = this.turn ? { turn: this.turn - 1 } : { round: this.round - 1, turn: this.turns.length - 1 };
    return this.update(back, { direction: -1 });
  }
  /** Keeps the turn with the same combatant. */
  async setInitiative(id, initiative) {
    const acting = this.combatant;
    await this.combatants.get(id).update({ initiative });
    await this.update({ turn: this.turns.indexOf(acting) });
  }
  async createEmbeddedDocuments(_kind, rows, options) {
    for (const row of rows) await Combatant.create(row, options, this.id);
  }
  async updateEmbeddedDocuments(_kind, rows, options) {
    for (const { _id, ...row } of rows) await this.combatants.get(_id).update(row, options);
  }
  async deleteEmbeddedDocuments(_kind, ids, options) {
    for (const id of ids) await this.combatants.get(id).delete(options);
  }
}

export class ChatMessage extends Document {
  static defaults = { author: "", speaker: {}, content: "", rolls: [], whisper: [], blind: false, sound: null };

  static create({ rolls = [], ...data }, options = {}) {
    only("speaker", data.speaker ?? {}, "scene token actor alias");
    if (data.author !== game.user.id && !game.user.isGM) refuse("a player writes only as themselves");
    only("the options", options, VERSION >= 14 ? "messageMode" : "rollMode");
    // Inline rolls are looked for in the raw text, attributes and all.
    if (/\[\[.*\]\]/.test(data.content)) refuse("an inline roll came alive");
    if (!rolls.every((roll) => roll instanceof Roll)) refuse("rolls must be Rolls");
    if (!(data.whisper ?? []).every((id) => world.User.has(id))) refuse("whisper takes user ids");
    return super.create({ ...data, rolls: rolls.map((roll) => JSON.stringify(roll)) }, options);
  }
  get isOwner() {
    return game.user.isGM || this.author === game.user.id;
  }
  /** Others see that a private roll was made. */
  get visible() {
    return (
      !this.whisper.length ||
      this.rolls.length > 0 ||
      this.author === game.user.id ||
      this.whisper.includes(game.user.id)
    );
  }
  get isContentVisible() {
    return !this.whisper.length || this.whisper.includes(game.user.id) || (this.author === game.user.id && !this.blind);
  }
}

export class Macro extends Document {
  static defaults = { name: "", type: "chat", command: "", img: "", author: "" };

  static create(data) {
    if (data.type === "script" && !game.user.can("MACRO_SCRIPT")) refuse("this user may not write scripts");
    return super.create({ ...data, author: game.user.id });
  }
  get isOwner() {
    return game.user.isGM || this.author === game.user.id;
  }
  execute() {
    if (this.type === "chat") return ui.chat.processMessage(this.command);
    const AsyncFunction = (async () => {}).constructor;
    return new AsyncFunction("speaker", "actor", "token", "character", "scope", `{${this.command}\n}`).call(this);
  }
}

export const kinds = { User, Actor, Scene, Token, Combat, Combatant, ChatMessage, Macro };

/** @returns The document, unless it was deleted meanwhile. */
export function apply({ action, kind, id, tokenId, data, parentId }) {
  if (action === "create") world[kind].set(id, new kinds[kind](id, data, parentId));
  const found = tokenId ? world.Token.get(tokenId)?.actor : world[kind].get(id);
  if (action === "update" && found) merge(found, structuredClone(data));
  if (action === "delete") world[kind].delete(id);
  return found;
}
