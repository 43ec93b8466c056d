/** Light or dark. It follows the system until someone chooses. */

import { keep, recall } from "../memory.js";
import { iconButton } from "../widgets.js";

const root = document.documentElement;
root.dataset.theme = recall("theme") ?? "";

export function themeButton() {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const other = dark ? "light" : "dark";
  return iconButton("theme", `Use the ${other} theme`, () => keep("theme", (root.dataset.theme = other)));
}
