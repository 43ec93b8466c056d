/**
 * Standing answers: what a character always says, so that the table need not wait.
 *
 * @import { FullSheet, Standing } from "../../common/types.js"
 */

import { quoted } from "../../common/commands.js";
import { h } from "../dom.js";
import { run } from "../session.js";
import { labelled, menu } from "../widgets.js";
import { settings, titled } from "../words.js";

const OFFER_LABELS = new Map([
  ["yes", "Always use it"],
  ["no", "Never offer it"],
]);

/** @param {FullSheet} sheet */
export function standingAnswers({ name, standing }) {
  const control = (/** @type {Standing} */ each) => {
    const answers = [...new Set([...each.options, each.answer ?? "ask"])].filter((value) => value !== "ask");
    const options = answers.map((value) => ({
      value,
      label: (each.offer && OFFER_LABELS.get(value)) || titled(value),
    }));
    const choose = (/** @type {string} */ value) => run(`always${settings({ [each.key]: value })} as ${quoted(name)}`);
    return labelled(
      titled(each.name),
      menu([{ value: "ask", label: "Ask me" }, ...options], each.answer ?? "ask", choose),
    );
  };
  const count = standing.filter((each) => each.answer).length;
  return h(
    "details.card.unprinted",
    h("summary", h("h2", "Standing answers"), count > 0 && h("span.count", count)),
    h("p.muted", "Answer these once, and you are not asked again."),
    h("div.fields", standing.map(control)),
  );
}
