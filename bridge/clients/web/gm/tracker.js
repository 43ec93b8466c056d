/**
 * Everyone at the table in turn order, with bars and statuses.
 *
 * @import { Entity, FullSheet } from "../../common/types.js"
 */

import { quoted } from "../../common/commands.js";
import { h } from "../dom.js";
import { ask, closeDialog, finish, go, isGm, onRefresh, openDialog, run, state } from "../session.js";
import { actionButtons, openAction } from "../sheet/actions.js";
import { openNumber, resourceBars } from "../sheet/numbers.js";
import { addStatus, statusRow } from "../sheet/statuses.js";
import { gauge, iconButton, input, labelled } from "../widgets.js";
import { figure, settings, spoken, titled } from "../words.js";

/** @type {string | null} */
let dragged = null;
/** @type {{name: string, sheet: FullSheet | null, dialog: unknown} | null} Whose controls are open. */
let managed = null;

onRefresh(async (isOutdated) => {
  const open = managed;
  if (open?.dialog !== state.dialog || !isOutdated("sheets", open.name)) return;
  if (state.table.entities.some((each) => each.name === open.name)) {
    open.sheet = await ask("sheet", { who: open.name });
  }
});

export function tracker() {
  const { entities, order } = state.table;
  if (!entities.length)
    return h(
      "p.empty",
      isGm() ? "Nobody yet. Give your players their links, or make someone yourself." : "Nobody yet.",
    );
  const fighters = order.flatMap((name) => entities.filter((each) => each.name === name));
  const rest = entities.filter((each) => !order.includes(each.name));
  return [
    fighters.length > 0 && h("ol.tracker", fighters.map(row)),
    fighters.length > 0 && rest.length > 0 && h("h3", "Not taking turns"),
    rest.length > 0 && h("ul.tracker", rest.map(row)),
  ];
}

/**
 * @param {string} name
 * @param {number} place
 */
function moveTo(name, place) {
  const order = state.table.order.filter((each) => each !== name).toSpliced(place, 0, name);
  return run(`order ${order.map(quoted).join(", ")}`);
}

/** @param {Entity} entity */
function row(entity) {
  const { name, sort, player, bars, in_play } = entity;
  const { order, turn } = state.table;
  const place = order.indexOf(name);
  const moves = isGm() && place >= 0;
  const dragging = moves && {
    draggable: "true",
    ondragstart: (/** @type {DragEvent} */ event) => event.dataTransfer?.setData("text/plain", (dragged = name)),
    ondragend: () => (dragged = null),
    ondragover: (/** @type {Event} */ event) => dragged && event.preventDefault(),
    ondrop: (/** @type {Event} */ event) => {
      event.preventDefault();
      return dragged && dragged !== name && moveTo(dragged, place);
    },
  };
  return h(
    "li.fighter",
    {
      key: name,
      class: `${sort} ${in_play ? "" : "idle"}`,
      "aria-label": name,
      "aria-current": name === turn ? "true" : null,
      ...dragging,
    },
    h("span.badge", { "aria-hidden": true }, place >= 0 ? place + 1 : [...name][0]),
    h(
      "div.who",
      bars ? h("button.name", { onclick: () => go("sheet", name) }, name) : h("b.name", name),
      h("small", [sort === "npc" ? "NPC" : player, !in_play && "out of play"].filter(Boolean).join(" · ")),
      h("div.chips", Object.entries(entity.statuses).map(statusMark)),
    ),
    h(
      "div.bars",
      Object.entries(bars ?? {}).map(
        ([key, bar], at) =>
          (bar.max != null || bar.value !== 0) &&
          h(
            "button.amount",
            { key, onclick: () => openNumber(name, key, entity.mine) },
            h("span.label", spoken(bar.name)),
            " ",
            h("span.figure", h("b", figure(bar.value)), bar.max != null && `/${figure(bar.max)}`),
            gauge(bar, at),
          ),
      ),
    ),
    isGm() &&
      h(
        "div.tools",
        moves && iconButton("up", `Move ${name} earlier`, () => moveTo(name, place - 1), { disabled: place === 0 }),
        moves &&
          iconButton("down", `Move ${name} later`, () => moveTo(name, place + 1), {
            disabled: place === order.length - 1,
          }),
        iconButton("more", `Manage ${name}`, () => manage(name)),
      ),
  );
}

/** @param {[key: string, stacks: number]} status */
function statusMark([key, stacks]) {
  const name =
    state.game?.statuses.find((each) => spoken(each.name).toLowerCase() === spoken(key))?.name ?? titled(key);
  return h("span.mark.status", spoken(name), stacks > 1 && ` ×${stacks}`);
}

/** @param {string} name */
async function manage(name) {
  const open = { name, sheet: await ask("sheet", { who: name }), dialog: state.dialog };
  if (!open.sheet) return;
  const form = { count: "1", player: open.sheet.player ?? "" };
  openDialog(name, () => open.sheet && controls(open.sheet, form));
  managed = Object.assign(open, { dialog: state.dialog });
}

/**
 * @param {FullSheet} sheet
 * @param {{count: string, player: string}} form
 */
function controls({ name, npc, fields, features, actions }, form) {
  const who = quoted(name);
  const { round, order } = state.table;
  const aimed = (state.game?.actions ?? []).filter((each) => each.aimed);
  const toSheet = () => {
    closeDialog();
    go("sheet", name);
  };
  return [
    resourceBars(name, fields, true),
    h(
      "ul.list",
      features.filter((each) => each.status).map((each) => statusRow(name, each, true)),
    ),
    h(
      "div.chips",
      aimed.map((each) => h("button", { onclick: () => openAction(each, null, name) }, titled(each.name), "…")),
      h("button", { onclick: () => addStatus(name) }, "Add a status…"),
    ),
    npc && actions.length > 0 && h("div", h("h3", "Actions"), actionButtons(actions, name)),
    npc
      ? h(
          "form.row",
          { onsubmit: () => finish(`copy ${who}${settings({ count: form.count })}`) },
          labelled("Copies", input(form, "count", { type: "number", min: 1, required: true })),
          h("button", { type: "submit" }, "Make copies"),
        )
      : h(
          "form.row",
          {
            onsubmit: () => finish(`assign ${who}${form.player.trim() ? ` player=${quoted(form.player.trim())}` : ""}`),
          },
          labelled("Played by", input(form, "player", { placeholder: "anyone" })),
          h("button", { type: "submit" }, "Assign"),
        ),
    h(
      "div.chips",
      h("button", { onclick: toSheet }, "Open sheet"),
      round != null &&
        (order.includes(name)
          ? h("button", { onclick: () => finish(`leave as ${who}`) }, "Leave the order")
          : h("button", { onclick: () => finish(`join as ${who}`) }, "Join the order")),
      !npc && h("button", { onclick: () => finish(`waive ${who}`) }, "Accept the build"),
      h("button.danger", { onclick: () => finish(`dismiss ${who}`) }, "Dismiss"),
    ),
  ];
}
