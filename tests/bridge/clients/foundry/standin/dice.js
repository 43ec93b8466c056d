/** Rolls made from data. Foundry takes the total on trust; the stand-in checks it against the terms. */

import { only, refuse } from "./basics.js";

const SUMMAND = String.raw`(\d+d(\d+|F)|\d+(\.\d+)?)(\[[^\[\]@{}<>&"$]+\])?`;
const FORMULA = new RegExp(`^${SUMMAND}( [+-] ${SUMMAND})*$`);

function checkedDie(term) {
  only("Die", term, "class evaluated options number faces modifiers results");
  const [low, high] = term.class === "FateDie" ? [-1, 1] : [1, term.faces];
  for (const each of term.results) {
    only("a die's result", each, "result active discarded rerolled exploded count");
    if (!Number.isInteger(each.result) || each.result < low || each.result > high) refuse("an impossible face");
    if (each.active === Boolean(each.discarded || each.rerolled)) refuse("a die both counts and does not");
  }
  const total = term.results.filter((each) => each.active).reduce((sum, each) => sum + (each.count ?? each.result), 0);
  return { ...term, total };
}

export class Roll {
  static fromJSON(text) {
    const data = JSON.parse(text);
    only("Roll", data, "class formula total evaluated options dice terms");
    if (data.class !== "Roll" || !data.evaluated || data.dice.length) refuse("not an evaluated Roll");
    if (!FORMULA.test(data.formula)) refuse(`cannot parse ${data.formula}`);
    const dice = [];
    let total = 0;
    data.terms.forEach((term, at) => {
      if ((term.class === "OperatorTerm") !== (at % 2 === 1)) refuse("terms and operators must alternate");
      if (at % 2) return;
      if (["Die", "FateDie"].includes(term.class)) dice.push(checkedDie(term));
      else if (term.class !== "NumericTerm") refuse(`no term class ${term.class}`);
      const value = term.class === "NumericTerm" ? term.number : dice.at(-1).total;
      total += data.terms[at - 1]?.operator === "-" ? -value : value;
    });
    if (!(Math.abs(total - data.total) < 0.001)) refuse(`${data.formula} comes to ${total}, not ${data.total}`);
    return Object.assign(new Roll(), { formula: data.formula, total: data.total, dice, toJSON: () => data });
  }

  get faces() {
    return this.dice.flatMap((die) => die.results.map((each) => each.result));
  }
}
