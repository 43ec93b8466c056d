/**
 * A character's sheet.
 *
 * @import { Holding, RollLine, Sheet } from "../types.js"
 */

import { quoted } from "../../common/commands.js";
import { h } from "../dom.js";
import { ask, go, onRefresh, run, state } from "../session.js";
import { card, featureMarks, featureText, input, toggle, warningList } from "../widgets.js";
import { grouped, mentions, shown, spoken, titled } from "../words.js";
import { actionButton } from "./actions.js";
import { castHeading, nobodyYet } from "./cast.js";
import { extrasBar, play } from "./extras.js";
import { numberTile, resourceBar, setCommand } from "./numbers.js";
import { standingAnswers } from "./standing.js";
import { addStatus, statusRow } from "./statuses.js";

/** @type {Sheet | null} */
let sheet = null;
const filter = { text: "" };

onRefresh(async () => {
  if (state.tab === "sheet" && state.who) sheet = await ask("sheet", { who: state.who });
});

export function sheetView() {
  if (!state.who) return nobodyYet();
  if (sheet?.name !== state.who) return h("p.empty", "Fetching the sheet…");
  const { name, mine, npc, player, standing } = sheet;
  return [
    castHeading(npc ? "NPC" : player ? `Played by ${player}` : "Anyone may play this character", [
      turnButton(sheet),
      h("button", { onclick: () => print() }, "Print"),
    ]),
    sheet.warnings.length > 0 &&
      h(
        "div.todo",
        warningList(sheet.warnings),
        mine && h("button", { onclick: () => go("build", name) }, "Open the builder"),
      ),
    vitals(sheet),
    h(
      "div.columns",
      h("div.column", rolls(sheet), mine && actions(sheet)),
      h("div.column.narrow", statuses(sheet), features(sheet), mine && standing.length > 0 && standingAnswers(sheet)),
    ),
  ];
}

/** @param {Sheet} sheet */
function turnButton({ name, mine }) {
  const { round, turn, order } = state.table;
  if (!mine || round == null) return null;
  if (turn === name) return h("button.primary", { onclick: () => run(`next as ${quoted(name)}`) }, "End my turn");
  if (order.includes(name)) return h("span.muted", `Round ${round}`, turn && `: ${turn}'s turn`);
  return h(
    "button.primary",
    { onclick: () => run(`join as ${quoted(name)}`) },
    `Join the ${spoken(state.game?.fight ?? "")}`,
  );
}

/** @param {Sheet} sheet */
function vitals({ name, fields, mine }) {
  const listed = fields.filter((each) => !each.tags.includes("build") && each.sort !== "toggle");
  const resources = listed.filter((each) => each.sort === "resource");
  const rest = listed.filter((each) => each.sort !== "resource" && (each.sort !== "memory" || each.value != null));
  const groups = grouped(rest, (each) => each.tags[0] ?? "").sort(([one], [other]) => Number(!one) - Number(!other));
  return h(
    "section.card.vitals",
    { "aria-label": "Numbers" },
    h(
      "div.resources",
      resources.map((each, place) => resourceBar(name, each, place, mine)),
    ),
    groups.map(([group, members]) =>
      h(
        "div",
        { key: group },
        groups.length > 2 && h("h3", titled(group || "other")),
        h(
          "div.tiles",
          members.map((each) => numberTile(name, each, mine)),
        ),
      ),
    ),
  );
}

/** @param {Sheet} sheet */
function rolls({ name, rolls, fields, mine }) {
  const found = rolls.filter((each) => mentions(each.name, filter.text));
  const toggles = fields.filter((each) => each.sort === "toggle");
  return card(
    "Rolls",
    input(filter, "text", {
      type: "search",
      "aria-label": "Find a roll or action",
      placeholder: "Find a roll or action",
    }),
    mine && extrasBar(),
    toggles.length > 0 &&
      h(
        "div.toggles",
        toggles.map((each) =>
          toggle(titled(each.name), each.value === true, (on) => run(setCommand(name, each.key, on)), {
            disabled: !mine,
          }),
        ),
      ),
    grouped(found, (each) => each.kind).map(([kind, members]) =>
      h(
        "div",
        { key: kind },
        h("h3", titled(kind)),
        h(
          "div.buttons",
          members.map((each) => rollButton(name, each, mine)),
        ),
      ),
    ),
    !found.length && h("p.empty", filter.text ? "No roll has that name." : "These rules name no rolls."),
  );
}

/**
 * @param {string} who
 * @param {RollLine} roll
 * @param {boolean} mine
 */
function rollButton(who, { name, ref, kind, formula, advantage, why }, mine) {
  const short = spoken(name)
    .toLowerCase()
    .endsWith(` ${spoken(kind)}`)
    ? name.slice(0, -kind.length - 1)
    : name;
  const edge = advantage > 0 ? "Advantage" : "Disadvantage";
  return h(
    "button.rollable",
    {
      key: ref,
      disabled: !mine,
      title: why,
      class: why && "barred",
      onclick: () => play(`roll ${ref} as ${quoted(who)}`),
    },
    h("span", titled(short), short !== name && h("span.unseen", ` ${spoken(kind)}`)),
    " ",
    advantage !== 0 &&
      h(
        "span.arrow",
        { class: advantage > 0 ? "good" : "bad", role: "img", "aria-label": edge, title: edge },
        advantage > 0 ? "▲" : "▼",
      ),
    h("small", formula ?? "–"),
  );
}

/** @param {Sheet} sheet */
function actions({ name, actions }) {
  const found = actions.filter((each) => mentions(each.name, filter.text));
  return (
    found.length > 0 &&
    card(
      "Actions",
      null,
      h(
        "div.buttons",
        found.map((each) => actionButton(each, name)),
      ),
    )
  );
}

/** @param {Sheet} sheet */
function statuses({ name, features, mine }) {
  const held = features.filter((each) => each.status);
  if (!held.length && !state.game?.statuses.length) return null;
  return card(
    "Statuses",
    mine && h("button.quiet", { onclick: () => addStatus(name) }, "Add a status"),
    held.length
      ? h(
          "ul.list",
          held.map((each) => statusRow(name, each, mine)),
        )
      : h("p.muted", "None."),
  );
}

/** @param {Sheet} sheet */
function features({ features }) {
  const held = features.filter((each) => !each.status);
  return (
    held.length > 0 &&
    card(
      "Features",
      null,
      grouped(held, (each) => each.kind).map(([kind, members]) =>
        h(
          "div",
          { key: kind },
          h("h3", titled(kind)),
          h(
            "ul.list",
            members.map((each) => holdingRow(each)),
          ),
        ),
      ),
    )
  );
}

/**
 * @param {Holding} holding
 * @param {import("../dom.js").Drawing} [tools]
 */
export function holdingRow(holding, tools) {
  const { label, stacks, active, off } = holding;
  const choices = Object.entries(holding.choices).filter(([, value]) => !label.endsWith(`(${value})`));
  return h(
    "li",
    { key: label, class: !active && "idle" },
    h(
      "div.line",
      h("b", spoken(label), stacks > 1 && ` ×${stacks}`),
      !active && h("span.mark", off ? "switched off" : "inactive"),
      featureMarks(holding),
      tools && h("span.tools", tools),
    ),
    choices.length > 0 && h("p.chosen", choices.map(([key, value]) => `${titled(key)}: ${shown(value)}`).join(" · ")),
    featureText(holding),
  );
}
