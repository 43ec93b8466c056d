/**
 * The table's settings, and the toggles that hold for everyone.
 *
 * @import { Settings, Thing } from "../../common/types.js"
 */

import { quoted } from "../../common/commands.js";
import { h } from "../dom.js";
import { ask, isGm, onRefresh, run, state } from "../session.js";
import { card, fieldControl, toggle } from "../widgets.js";
import { settings } from "../words.js";

/** @type {Settings | null} */
let table = null;

onRefresh(async (isOutdated) => {
  if (isGm() && state.tab === "table" && isOutdated("settings")) table = await ask("settings");
});

/**
 * @param {string} key
 * @param {Thing} value
 */
function set(key, value) {
  return run(value == null ? `set ${quoted(key)}=default` : `set${settings({ [key]: value })}`, { repeatable: true });
}

export function settingsCard() {
  if (!table) return null;
  const controls = (/** @type {string} */ sort) =>
    (table?.fields ?? [])
      .filter((each) => each.sort === sort)
      .map((each) => fieldControl(each, (value) => set(each.key, value)));
  const toggles = controls("toggle");
  return card(
    "Table settings",
    null,
    h(
      "div.settings",
      toggle("Players see NPC numbers", table.open_npcs, (on) => set("open_npcs", on)),
      controls("setting"),
    ),
    toggles.length > 0 && h("details.more", h("summary", "Toggles for everyone"), h("div.toggles", toggles)),
  );
}
