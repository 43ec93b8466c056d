/**
 * What can be done to one of the table's own rules. A player's wishes go to the GM as proposals.
 *
 * @import { InForce, OwnRule } from "../../common/types.js"
 */

import { quoted } from "../../common/commands.js";
import { h } from "../dom.js";
import { ask, closeDialog, finish, isGm, openDialog, run, tell } from "../session.js";
import { input, labelled } from "../widgets.js";
import { choice, openRule, submit } from "./saving.js";

const names = new Intl.ListFormat("en");

/** @param {string} id */
export async function edit(id) {
  const rule = await ask("own_rule", { id });
  if (rule?.text) openRule(rule, rule.text);
}

/**
 * @param {string} id
 * @param {InForce} [row] Missing for one that is deleted.
 */
export async function showRule(id, row) {
  const rule = await ask("own_rule", { id });
  if (!rule) return;
  const wish = row?.off ? "enable" : "disable";
  const from = [rule.author && `Proposed by ${rule.author}.`, rule.file && `It is in ${rule.file}.`, held(rule)];
  openDialog(row?.name ?? rule.title, () => [
    h("p.muted", rule.text ? from.filter(Boolean).join(" ") : "It is deleted."),
    rule.text && [
      h("pre", rule.text),
      h(
        "div.row",
        h("button", { onclick: () => edit(id) }, "Edit"),
        rule.name && h("button", { onclick: () => rename(rule) }, "Rename…"),
        !isGm() &&
          row?.switch &&
          h("button", { onclick: () => propose(wish, id) }, `Ask to switch ${row.off ? "on" : "off"}`),
        h("button.danger", { onclick: () => remove(rule, row) }, "Delete…"),
      ),
    ],
    rule.versions.length > 0 && [
      h("h3", "Earlier versions"),
      h(
        "ul.list",
        rule.versions.map((each) => version(rule, each)),
      ),
    ],
  ]);
}

/** @param {OwnRule} rule */
function held({ holders }) {
  return holders.length > 0 && `${names.format(holders)} ${holders.length > 1 ? "have" : "has"} it.`;
}

/**
 * @param {OwnRule} rule
 * @param {OwnRule["versions"][number]} earlier
 */
function version(rule, { text, until, by }) {
  const when = new Date(until * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const restore = async () => {
    const opened = { [rule.id]: rule.sha256 };
    const preview = await ask("preview_rules", { text, opened });
    // Under whatever name, it is the same rule.
    if (preview) await submit({ text: preview.renamed, opened }, undefined, true);
  };
  return h(
    "li",
    h(
      "div.line",
      h("small", `Until ${when}`, by && `, by ${by}`),
      h("span.tools", h("button.quiet", { onclick: restore }, isGm() ? "Restore" : "Ask to restore")),
    ),
    h("pre", text),
  );
}

/** @param {OwnRule} rule */
function rename({ id, name, sha256 }) {
  const form = { name };
  const onsubmit = async () => {
    const text = (await ask("own_rule", { id, rename: form.name?.trim() }))?.text;
    if (text) await submit({ text, opened: { [id]: sha256 } }, undefined, true);
  };
  openDialog(`Rename ${name}`, () =>
    h(
      "form.stack",
      { onsubmit },
      labelled("New name", input(form, "name", { required: true, pattern: ".*\\S.*" })),
      h("p.muted", "Whoever has it keeps it, with their choices and numbers."),
      h("button.primary", { type: "submit" }, isGm() ? "Rename" : "Propose to the GM"),
    ),
  );
}

/**
 * @param {string} wish
 * @param {string} id
 */
async function propose(wish, id) {
  if (await finish(`propose ${wish}=${quoted(id)}`)) tell("Sent to the GM.");
}

/**
 * @param {OwnRule} rule
 * @param {InForce} [row]
 */
async function remove(rule, row) {
  const { id, holders } = rule;
  const name = rule.name ?? rule.title;
  const affected = isGm() ? await ask("delete_rule", { id, preview: true }) : [];
  if (!affected) return;
  const form = { drop: false };
  const carryOut = async () => {
    for (const who of form.drop && row ? holders : []) await run(`drop ${row?.ref} as ${quoted(who)} waive=all`);
    if (!(await ask("delete_rule", { id }))) return;
    closeDialog();
    tell(`${name} is deleted. It can be restored under Deleted rules.`);
  };
  const onchange = (/** @type {any} */ event) => void (form.drop = event.target.checked);
  openDialog(`Delete ${name}`, () => [
    h("p", held(rule) || (!affected.length && "Nobody has it.")),
    h(
      "ul.says",
      affected.map((each) => h("li", `${each.name}: ${each.changes.join("; ")}`)),
    ),
    isGm() &&
      holders.length > 0 &&
      h("label.line", h("input", { type: "checkbox", checked: form.drop, onchange }), "Take it off their sheets too"),
    isGm() ? choice("Delete it", carryOut) : choice("Ask the GM to delete it", () => propose("delete", id)),
  ]);
}
