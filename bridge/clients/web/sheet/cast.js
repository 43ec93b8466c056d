/** Choosing whose sheet or build is open, and making someone new. */

import { quoted } from "../../common/commands.js";
import { h } from "../dom.js";
import { finish, go, isGm, openDialog, state } from "../session.js";
import { input, labelled, menu } from "../widgets.js";

/**
 * @param {string} subtitle
 * @param {import("../dom.js").Drawing} tools
 */
export function castHeading(subtitle, tools) {
  const others = state.table.entities.filter(
    (each) => each.bars && (each.mine || state.tab === "sheet" || each.name === state.who),
  );
  const options = others.map((each) => ({ value: each.name, label: each.name }));
  const picker = menu(options, state.who ?? "", (name) => go(state.tab, name), { "aria-label": "Character" });
  return h(
    "div.title",
    h("div", h("h1", state.who), h("p.muted", subtitle)),
    h("div.tools", options.length > 1 && picker, tools),
  );
}

export function nobodyYet() {
  const words = isGm() ? "Nobody is at the table yet." : "You have no character yet.";
  return h(
    "div.welcome",
    h("h1", words),
    h("p.muted", "A name is enough to start. The rest can wait."),
    nameForm(blank),
  );
}

export function newCharacter() {
  const form = { name: "" };
  openDialog("New character", () => nameForm(form));
}

const blank = { name: "" };

/** @param {{name: string}} form */
function nameForm(form) {
  const onsubmit = async () => {
    const result = await finish(`new ${quoted(form.name)}`);
    if (!result?.actor) return;
    form.name = "";
    go("build", result.actor);
  };
  return h(
    "form.row",
    { onsubmit },
    labelled("Character name", input(form, "name", { required: true, maxlength: 100 })),
    h("button.primary", { type: "submit" }, "Create"),
  );
}
