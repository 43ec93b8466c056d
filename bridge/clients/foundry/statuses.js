/**
 * Status icons, which mirror the table's statuses. Icons that somebody set by hand are left alone.
 *
 * @import { Entity } from "../common/types.js"
 */

import { ID, keyOf, OURS, readPairs } from "./settings.js";

const PLAIN_ICON = "icons/svg/aura.svg";
const IMAGE = /\.(svg|png|webp|jpe?g|gif|avif)$/i;

/** A list up to version 13; a system for 14 may install an object. */
const configured = () => Object.values(CONFIG.statusEffects);

/** @param {{id: string, name: string, img: string}} effect */
function configure(effect) {
  const known = configured().find((each) => each.id === effect.id);
  if (known) return;
  if (Array.isArray(CONFIG.statusEffects)) CONFIG.statusEffects.push(effect);
  else Object.assign(CONFIG.statusEffects, { [effect.id]: effect });
}

/**
 * @param {string} key
 * @param {string | undefined} chosen From the setting.
 * @param {string[]} faults
 */
function iconFor(key, chosen, faults) {
  const isImage = IMAGE.test(chosen ?? "");
  const wanted = keyOf(chosen ?? key);
  const stock = configured().find(({ id, name }) => {
    const forms = ["", "d", "ed", "ned"].map((ending) => keyOf(id) + ending);
    return forms.includes(wanted) || keyOf(game.i18n.localize(name ?? "")) === wanted;
  });
  if (stock) return stock.id;
  if (chosen && !isImage) faults.push(`The statuses setting names ${chosen}, which is no status here and no image.`);
  return ownIcon(`${ID}-${key}`, chosen && isImage ? chosen : PLAIN_ICON);
}

/**
 * @param {string} id
 * @param {string} img
 */
function ownIcon(id, img) {
  const words = id.slice(ID.length + 1).replaceAll("_", " ");
  configure({ id, name: words.charAt(0).toUpperCase() + words.slice(1), img });
  return id;
}

/**
 * @param {Entity} entity
 * @param {Actor} actor
 * @returns {Promise<string[]>} What could not be mirrored.
 */
export async function mirrorStatuses(entity, actor) {
  const { off, pairs } = readPairs("statuses");
  /** @type {string[]} */
  const faults = [];
  const keys = off ? [] : Object.keys(entity.statuses).map(keyOf);
  const wanted = [...new Set(keys.map((key) => iconFor(key, pairs.get(key), faults)))];
  const before = actor.getFlag(ID, "statuses") ?? [];
  for (const id of before.filter((each) => !wanted.includes(each) && actor.statuses.has(each))) {
    // After a reload, Foundry no longer knows an icon of ours.
    if (id.startsWith(`${ID}-`)) ownIcon(id, PLAIN_ICON);
    await actor.toggleStatusEffect(id, { active: false });
  }
  if (before.join() !== wanted.join()) await actor.update({ flags: { [ID]: { statuses: wanted } } }, OURS());
  for (const id of wanted.filter((each) => !actor.statuses.has(each))) {
    await actor.toggleStatusEffect(id, { active: true });
  }
  return faults;
}
