/**
 * Features by kind: what is held, what may be taken, and why not the rest.
 *
 * @import { Build, Choice, Choices, Described, Holding, Offer, Queries, Thing } from "../../common/types.js"
 */

import { quoted } from "../../common/commands.js";
import { h } from "../dom.js";
import { ask, finish, inTurn, isGm, openDialog, run } from "../session.js";
import { holdingRow } from "../sheet/sheet.js";
import { card, featureMarks, featureText, input, labelled, menu, warningList } from "../widgets.js";
import { figure, grouped, mentions, settings, titled } from "../words.js";

const filter = { text: "" };

/** A pick that brings a warning can be made, but is not offered as legal. @param {Pick<Offer, "why" | "warnings">} verdict */
function objection({ why, warnings }) {
  return why ?? warnings.join(" ");
}

/**
 * @param {Build} build
 * @param {Offer[] | null} offers Null until they are worked out.
 */
export function picks({ name, features }, offers) {
  const kinds = grouped(/** @type {Described[]} */ ([...(offers ?? []), ...features]), (each) => each.kind).map(
    ([kind]) => kind,
  );
  if (offers && !kinds.length) return null;
  const wanted = (offers ?? []).filter((each) => mentions(`${each.name} ${each.notes.join(" ")}`, filter.text));
  const sections = kinds.map((kind) =>
    section(
      name,
      kind,
      features.filter((each) => each.kind === kind),
      wanted.filter((each) => each.kind === kind),
      offers ?? [],
    ),
  );
  return card(
    "Picks",
    input(filter, "text", { type: "search", "aria-label": "Find a pick", placeholder: "Find a pick" }),
    sections,
    !offers && h("p.empty", "Working out what may be taken…"),
    offers && !wanted.length && h("p.empty", "No pick has those words."),
  );
}

/**
 * @param {string} who
 * @param {string} kind
 * @param {Holding[]} held
 * @param {Offer[]} offers
 * @param {Offer[]} all
 */
function section(who, kind, held, offers, all) {
  if (filter.text && !offers.length) return null;
  // A second rank is taken from the row of the first.
  const fresh = offers.filter((each) => !held.some((one) => one.ref === each.ref && !one.one_for_each));
  const open = fresh.filter((each) => !objection(each));
  const barred = fresh.filter((each) => objection(each) && !each.held);
  // Some kinds are one blank form, filled in anew for each weapon or skill.
  const blank =
    open.length === 1 && open[0].one_for_each && kind.toLowerCase().includes(open[0].name.toLowerCase()) && open[0];
  const tools = (/** @type {Holding} */ each) =>
    heldTools(
      who,
      each,
      all.find((offer) => offer.ref === each.ref),
    );
  const list = (/** @type {string} */ title, /** @type {Offer[]} */ members) =>
    members.length > 0 &&
    h(
      "details.more",
      { key: title, class: members === open && "inviting", open: Boolean(filter.text) },
      h("summary", `${title} (${members.length})`),
      h(
        "ul.offers",
        members.map((each) => offerRow(who, each)),
      ),
    );
  return h(
    "section.kind",
    { key: kind, "aria-label": titled(kind) },
    h("h3", titled(kind)),
    h(
      "div.choosing",
      held.length > 0 &&
        h(
          "ul.list",
          held.map((each) => holdingRow(each, tools(each))),
        ),
      blank
        ? h("button.quiet", { onclick: () => choose(who, blank, {}) }, `Add ${blank.name.toLowerCase()}…`)
        : list("Available", open),
      list("Not available", barred),
    ),
  );
}

/**
 * @param {string} who
 * @param {Holding} holding
 * @param {Offer | undefined} offer
 */
function heldTools(who, holding, offer) {
  const { label, which, stacks, stackable } = holding;
  const button = (/** @type {string} */ text, /** @type {() => unknown} */ onclick) =>
    h("button.quiet", { key: text, "aria-label": `${text}: ${label}`, onclick }, text);
  const again = () => run(`take ${which} as ${quoted(who)}`);
  if (holding.granted) return h("span.mark", "granted");
  return [
    !holding.active && !holding.off && !stackable && button("Make active", again),
    stackable && offer && !objection(offer) && button("Take again", again),
    holding.chooses && !stackable && offer && button("Change", () => choose(who, holding, holding.choices)),
    button("Drop", () => run(`drop ${which} as ${quoted(who)}${stacks > 1 ? " ranks=1" : ""}`)),
  ];
}

/**
 * @param {string} who
 * @param {Offer} offer
 */
function offerRow(who, offer) {
  const { name, ref, why, chooses } = offer;
  const take = () =>
    chooses ? choose(who, offer, {}) : run(`take ${ref} as ${quoted(who)}${why ? " waive=all" : ""}`);
  const verb = why ? "Allow anyway" : offer.warnings.length ? "Take anyway" : "Take";
  return h(
    "li",
    { key: ref, class: objection(offer) && "idle" },
    h(
      "div.line",
      h("b", name),
      featureMarks(offer),
      (!why || isGm()) &&
        h(
          "span.tools",
          h(
            "button",
            { class: objection(offer) && "quiet", "aria-label": `${verb} ${name}`, onclick: take },
            verb,
            chooses && "…",
          ),
        ),
    ),
    why && h("p.refusal", why),
    warningList(offer.warnings),
    featureText(offer),
  );
}

/**
 * Asks for a feature's choices in turn, since each may depend on those before it.
 * @param {string} who
 * @param {Described} feature
 * @param {Record<string, Thing>} earlier
 */
async function choose(who, feature, earlier) {
  const single = Object.entries(earlier).filter(([, value]) => !Array.isArray(value));
  const chosen = /** @type {NonNullable<Queries["choices"]["args"]["chosen"]>} */ (Object.fromEntries(single));
  /** @type {Choices | null} */
  let found = null;
  const load = inTurn(
    async () => void (found = (await ask("choices", { who, feature: feature.ref, chosen })) ?? found),
  );
  await load();
  if (!found) return;
  const onsubmit = async () => {
    await load();
    const made = Object.fromEntries((found?.choices ?? []).map((each) => [each.key, each.chosen]));
    if (found?.complete)
      await finish(`take ${feature.ref} as ${quoted(who)}${settings(made)}${found.why && isGm() ? " waive=all" : ""}`);
  };
  const changing = Object.keys(earlier).length > 0;
  openDialog(`${who}: ${feature.name}`, () =>
    h(
      "form.stack",
      { onsubmit },
      h("div", featureText(feature)),
      // Under another name it would be a second one.
      found?.choices.map((each) =>
        changing && each.key === feature.one_for_each ? h("b", figure(each.chosen)) : choiceControl(each, chosen, load),
      ),
      found?.why && h("p.refusal", found.why),
      warningList(found?.warnings ?? []),
      h(
        "button.primary",
        { type: "submit", disabled: !found?.complete || (Boolean(found.why) && !isGm()) },
        found?.why && isGm() ? "Allow anyway" : changing ? "Change" : "Take",
      ),
    ),
  );
}

/**
 * @param {Choice} choice
 * @param {Record<string, Thing>} chosen
 * @param {() => Promise<void>} reload
 */
function choiceControl({ name, key, options, optional, chosen: settled }, chosen, reload) {
  const set = (/** @type {Thing} */ value) => {
    chosen[key] = value;
    return reload();
  };
  if (!options) {
    const oninput = (/** @type {any} */ event) => set(event.target.value);
    return labelled(titled(name), input(chosen, key, { required: !optional, oninput }));
  }
  const items = options.map((each) => ({
    value: each.value,
    label: [figure(each.value), objection(each)].filter(Boolean).join(" – "),
    disabled: Boolean(each.why) && !isGm(),
  }));
  const current = options.some((each) => each.value === chosen[key]) ? chosen[key] : settled;
  const all = [
    { value: null, label: optional ? "As usual" : "Choose" },
    ...items.filter((each) => !each.disabled),
    ...items.filter((each) => each.disabled),
  ];
  return labelled(titled(name), menu(all, current, set));
}
