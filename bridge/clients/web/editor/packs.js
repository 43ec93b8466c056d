/**
 * Packs: dropping one on the page to preview and add it, removing one, and downloading one to share.
 *
 * @import { Pack, Preview, Queries } from "../../common/types.js"
 * @typedef {{label: string, query: "add_pack" | "remove_pack", args: Queries["add_pack" | "remove_pack"]["args"], done: string}} Plan
 */

import { BridgeError } from "../../common/client.js";
import { h, redraw } from "../dom.js";
import { download, encoded, filePicker } from "../files.js";
import { ask, client, closeDialog, complain, isGm, onRefresh, openDialog, state, tell } from "../session.js";
import { card, input, labelled } from "../widgets.js";
import { faultList, wrongList } from "./saving.js";

/** @type {{packs: Pack[], available: Pack[], shared?: Record<string, string | null>, game: unknown}} */
let listed = { packs: [], available: [], game: null };

onRefresh(async () => {
  const { game } = state;
  if (isGm() && state.tab === "rules" && listed.game !== game) listed = { ...listed, ...(await ask("packs")), game };
});

addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  // Otherwise the browser leaves the table to show the file.
  event.preventDefault();
  void receive(file);
});

/** @param {File} file */
async function receive(file) {
  if (!isGm()) return complain({ message: "Only the GM can add a pack.", hint: "Send them the file." });
  const data = await encoded(file, "add");
  if (data != null) await add(file.name, { data, filename: file.name });
}

/**
 * @param {string} title
 * @param {Record<string, string>} source
 */
function add(title, source) {
  return confirm(`Add ${title}`, client.query("preview_pack", source), ({ pack, tests, replaces }) => {
    const force = tests.failed.length > 0;
    return {
      label: `${replaces ? "Update" : "Add"} it${force ? " anyway" : ""}`,
      query: "add_pack",
      args: { ...source, sha256: pack.sha256, force },
      done: replaces ? "is updated" : "is added",
    };
  });
}

/** @param {string} name */
function remove(name) {
  const preview = client.query("remove_pack", { name, preview: true });
  return confirm(`Remove ${name}`, preview, () => ({
    label: "Remove it",
    query: "remove_pack",
    args: { name },
    done: "is removed",
  }));
}

/**
 * @param {string} title
 * @param {Promise<Preview>} coming
 * @param {(preview: Preview) => Plan} planFor
 */
async function confirm(title, coming, planFor) {
  let busy = true;
  /** @type {Preview | null} */
  let preview = null;
  /** @type {BridgeError | null} */
  let refusal = null;
  const carryOut = async (/** @type {Preview} */ seen) => {
    const { query, args, done } = planFor(seen);
    busy = true;
    const result = await ask(query, args);
    busy = false;
    if (result && state.dialog?.title === title) closeDialog();
    if (result) tell(`${seen.pack.name} ${done}.`);
  };
  openDialog(title, () => {
    const seen = preview;
    return [
      refusal && refused(refusal),
      seen && previewBody(seen),
      busy
        ? h("p.muted", { role: "status" }, "Trying it against the table's rules…")
        : seen && h("button.primary", { onclick: () => carryOut(seen) }, planFor(seen).label),
    ];
  });
  try {
    preview = await coming;
  } catch (error) {
    if (!(error instanceof BridgeError)) throw error;
    refusal = error;
  }
  busy = false;
  redraw();
}

/** Where the pack has mistakes, the hint lists them all. @param {BridgeError} error */
function refused({ message, hint }) {
  const rows = hint.includes(message) ? hint.split("\n") : [`${message} ${hint}`];
  return [
    h("p", "Nothing was changed."),
    h(
      "ul.diagnostics",
      { role: "alert" },
      rows.map((each) => h("li.faulty", h("span"), h("p", each))),
    ),
  ];
}

/** @param {Preview} preview */
function previewBody({
  pack,
  replaces,
  adds,
  removes,
  changes,
  overrides,
  also,
  characters,
  wronged,
  warnings,
  tests,
}) {
  const isSame = replaces && ![adds, removes, changes].some((each) => each.length);
  /** @type {[string, string[]][]} */
  const lists = [
    ["Tests that fail", tests.failed.map((each) => `${each.test}: ${each.message}`)],
    ["Overrides", overrides],
    ["Characters affected", characters.map((each) => `${each.name}: ${each.changes.join("; ")}`)],
    ["Adds", adds],
    ["Changes", changes],
    ["Removes", removes],
    ["Packs that come or go with it", also],
  ];
  return [
    h(
      "div",
      packLine(pack),
      pack.about && h("p.note", pack.about),
      replaces &&
        h(
          "p",
          `It replaces ${replaces.version ? `version ${replaces.version}` : "the one here"}.`,
          isSame && " No rule changes.",
        ),
      tests.passed > 0 && h("p.sound", `Its own tests: ${tests.passed} passed.`),
    ),
    faultList(warnings.map((each) => ({ ...each, warning: true }))),
    wrongList(wronged),
    lists
      .filter(([, items]) => items.length)
      .map(([title, items]) =>
        h(
          "div",
          h("h3", title),
          h(
            "ul.says",
            items.map((each) => h("li", each)),
          ),
        ),
      ),
  ];
}

/**
 * @param {Pack} pack
 * @param {import("../dom.js").Drawing} [tools]
 */
function packLine({ name, version, author, licence }, tools) {
  return h(
    "div.line",
    h("b", name),
    " ",
    h("small", [version, author, licence].filter(Boolean).join(" · ")),
    h("span.tools", tools),
  );
}

/** @param {Queries["download_pack"]["args"]} args */
async function share(args) {
  const file = await ask("download_pack", args);
  if (file) download(file.filename, file.text);
  return file;
}

function shareHouseRules() {
  const { name, author, version } = listed.shared ?? {};
  const form = { name: name ?? "", author: author ?? "" };
  const onsubmit = async () => {
    if (!(await share({ house: true, name: form.name, author: form.author || undefined }))) return;
    closeDialog();
    listed = { ...listed, ...(await ask("packs")), game: listed.game };
    tell(`Shared as ${form.name} ${listed.shared?.version}.`);
  };
  openDialog("Share the house rules", () =>
    h(
      "form.stack",
      { onsubmit },
      h("p.muted", "They become one pack, which another table can add. Those switched off are left out."),
      version && h("p.muted", `Last time it was version ${version}. That rises if the rules have changed.`),
      h("p.muted", "It holds your comments and GM-only rules too. Read it before you post it."),
      labelled("Pack name", input(form, "name", { required: true })),
      labelled("Author", input(form, "author")),
      h("button.primary", { type: "submit" }, "Download"),
    ),
  );
}

export function packsCard() {
  const button = (/** @type {string} */ verb, /** @type {string} */ name, /** @type {() => unknown} */ onclick) =>
    h("button.quiet", { "aria-label": `${verb} ${name}`, onclick }, verb);
  const added = listed.packs.map((pack) => {
    const { name, state: standing } = pack;
    const tools = [
      (standing === "changed" || standing === "missing") && h("span.mark", standing),
      button("Download", name, () => share({ name })),
      standing !== "own" && standing !== "needed" && button("Remove", name, () => remove(name)),
    ];
    return h("li", { key: name }, packLine(pack, tools));
  });
  const shipped = listed.available.map((pack) =>
    h(
      "li",
      { key: pack.name },
      packLine(
        pack,
        button("Preview", pack.name, () => add(pack.name, { name: pack.name })),
      ),
      pack.about && h("p.note", pack.about),
    ),
  );
  return card(
    "Packs",
    h("button.quiet", { onclick: shareHouseRules }, "Share house rules"),
    h("ul.list", added),
    filePicker(["Drop a pack anywhere on the page, or ", h("u", "choose a file")], receive),
    shipped.length > 0 && [h("h3", "Ready to add"), h("ul.list", shipped)],
  );
}
