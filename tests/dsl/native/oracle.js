// Reads [{formula, chances}] and prints what npm's dice-roller-parser makes of each, on those dice.
import { readFileSync } from "node:fs";
import parser from "dice-roller-parser";

const totals = JSON.parse(readFileSync(0, "utf8")).map(({ formula, chances }) => {
  const roller = new parser.DiceRoller(() => chances.shift());
  const total = (text) => {
    const result = roller.roll(text);
    // The parser takes whatever it cannot read for a label.
    if (result.label && !text.endsWith(`[${result.label}]`)) throw new Error(`${text}: unread ${result.label}`);
    return result.value;
  };
  // As Roll20 does: inline rolls first, from the innermost.
  const inline = /\[\[((?:[^[\]]|\[[^[\]]+\])*)\]\]/;
  let text = formula;
  while (inline.test(text)) text = text.replace(inline, (_, inner) => (total(inner) + "").replace(/^-.*/, "(0$&)"));
  return total(text);
});
console.log(JSON.stringify(totals));
