/** The Foundry module. It holds no rules: it carries commands to the bridge and shows what comes back. */

import { run } from "./asking.js";
import { openChannel } from "./channel.js";
import { finishCard } from "./chat.js";
import { button, el, elementOf } from "./dom.js";
import { fillHotbar, showMacros } from "./hotbar.js";
import { Relay } from "./relay.js";
import { selfTest } from "./selftest.js";
import { ID, registerSettings } from "./settings.js";
import { interceptTurns } from "./tracker.js";
import { onChatMessage } from "./typing.js";

/** @type {Relay | undefined} */
let relay;

Hooks.once("init", () => {
  registerSettings({ relink: () => relay?.relink(), remirror: () => relay?.remirror() });
  Object.assign(game.modules.get(ID) ?? {}, { api: { run, selfTest, fillHotbar, showMacros } });

  // The chat log is drawn before `ready`.
  const rendered = /** @type {"renderChatMessageHTML"} */ (
    game.release.generation >= 13 ? "renderChatMessageHTML" : "renderChatMessage"
  );
  Hooks.on(rendered, (message, html) => finishCard(message, elementOf(html)));
  Hooks.on("chatMessage", (_log, typed) => onChatMessage(typed));
  Hooks.on("renderTokenHUD", (hud, html) => {
    const icon = el("i", "");
    icon.className = "fa-solid fa-dice-d20";
    const control = button(icon, () => fillHotbar(hud.object?.document), "hud");
    control.classList.add("control-icon");
    control.title = "Put this character's rulebridge macros on the hotbar";
    elementOf(html).querySelector(".col.left")?.append(control);
  });
});

Hooks.once("ready", () => {
  openChannel();
  interceptTurns();
  if (game.user.isGM) relay = new Relay();
});
