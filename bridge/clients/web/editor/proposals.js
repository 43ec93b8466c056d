/**
 * Proposed rules: a player's own, or for the GM all that wait.
 *
 * @import { Proposal, Review } from "../../common/types.js"
 */

import { quoted } from "../../common/commands.js";
import { h, redraw } from "../dom.js";
import { ask, finish, isGm, onRefresh, openDialog, run, state, tell } from "../session.js";
import { card, input, labelled, sentences } from "../widgets.js";
import { open } from "./draft.js";

/** @type {Proposal[]} */
let proposals = [];
/** @type {Map<number, {game: unknown, review: Review | null}>} Each is good for as long as the rules stay the same. */
const reviews = new Map();

onRefresh(async (isOutdated) => {
  if (!isGm() && state.tab !== "rules") return;
  if (isOutdated("proposals")) proposals = (await ask("proposals")) ?? proposals;
  if (isGm() && state.tab === "rules") void reviewAll();
});

async function reviewAll() {
  for (const { id, text } of proposals) {
    if (reviews.get(id)?.game === state.game) continue;
    const kept = { game: state.game, review: /** @type {Review | null} */ (null) };
    reviews.set(id, kept);
    kept.review = await ask("review", { text });
    redraw();
  }
}

export function waitingProposals() {
  return proposals.filter((each) => !each.declined);
}

export function proposalsCard() {
  return (
    proposals.length > 0 &&
    card(isGm() ? "Proposals" : "Your proposals", null, h("ul.list", proposals.map(isGm() ? toJudge : own)))
  );
}

/** @param {Proposal} proposal */
function own({ id, name, text, declined, reason }) {
  return h(
    "li",
    { key: id },
    h(
      "div.line",
      h("b", name),
      h("span.mark", declined ? "declined" : "waiting for the GM"),
      h(
        "span.tools",
        h("button.quiet", { onclick: () => open({ text }) }, "Edit"),
        h("button.quiet", { onclick: () => run(`decline ${id}`) }, declined ? "Remove" : "Take back"),
      ),
    ),
    reason && h("p.note", reason),
  );
}

/** @param {Proposal} proposal */
function toJudge(proposal) {
  const { id, name, text, player, replaces } = proposal;
  const review = reviews.get(id)?.review;
  const approve = async () =>
    (await run(`approve ${id}${replaces ? " replace=yes" : ""}`)) && tell(`${name} is in force.`);
  return h(
    "li.proposal",
    { key: id },
    h("div.line", h("b", name), h("span.muted", `from ${player ?? "the GM"}`)),
    h("div.columns", h("pre", text), review ? sentences(review.readback) : h("p.muted", "Checking…")),
    review?.diagnostics.map((each) => h("p.refusal", each.message)),
    replaces && h("details.more", { open: true }, h("summary", "It replaces this approved rule"), h("pre", replaces)),
    h(
      "div.row",
      h("button.primary", { disabled: !review?.ok, onclick: approve }, replaces ? "Approve and replace" : "Approve"),
      h("button", { onclick: () => open({ text }) }, "Try it in the editor"),
      h("button", { onclick: () => decline(proposal) }, "Decline…"),
    ),
  );
}

/** @param {Proposal} proposal */
function decline({ id, name }) {
  const form = { reason: "" };
  const onsubmit = () => finish(`decline ${id}${form.reason.trim() ? ` reason=${quoted(form.reason)}` : ""}`);
  openDialog(`Decline ${name}`, () =>
    h(
      "form.stack",
      { onsubmit },
      labelled("Reason, for its author alone", input(form, "reason")),
      h("button.danger", { type: "submit" }, "Decline"),
    ),
  );
}
