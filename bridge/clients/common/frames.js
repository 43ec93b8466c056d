/**
 * What the bridge sends, as types. Clients ignore frames and fields that they do not know.
 *
 * @typedef {number | string} Amount A number that is not whole is text, such as "3/2".
 * @typedef {"public" | "gm" | "blind" | "self"} Visibility
 *
 * @typedef {object} Die
 * @property {number | "F"} sides
 * @property {number} face
 * @property {string} state "kept", "joined" (added to the die before it), "dropped" or "rerolled".
 * @property {Amount} [counts] What it adds, where that is not its face.
 * @property {boolean} [exploded]
 * @property {boolean} [entered] Typed in, not rolled.
 * @property {boolean} [seen] Shown by an earlier result of the same action.
 *
 * @typedef {{label: string, value: Amount, source?: string | null, dice?: Die[]}} Part
 * @typedef {{label: string, why: string}} Skip
 *
 * @typedef {object} Roll
 * @property {string} name
 * @property {string | null} who
 * @property {Amount | null} total Null where the reader may not know it.
 * @property {Part[]} parts
 * @property {Skip[]} skipped
 * @property {number} [advantage]
 * @property {Part[]} [advantage_from]
 * @property {{total: Amount, kept: boolean, dice: Die[]}[]} [tries]
 * @property {string[]} [dice_rules]
 * @property {{name: string, total: Amount, parts: Part[], skipped: Skip[]}[]} [workings] How rules changed a quantity that it used.
 * @property {boolean} [hidden] For the GM: players read only its name and outcome.
 * @property {Amount} [dc]
 * @property {Amount} [margin]
 * @property {boolean} [succeeded]
 * @property {string | null} [outcome]
 *
 * @typedef {object} Question
 * @property {number} id
 * @property {string} who
 * @property {string} prompt
 * @property {string[]} options
 * @property {string | null} default
 * @property {boolean} gm Only the GM may answer.
 * @property {string | null} [player] Who may answer besides the GM. With none, any player may.
 * @property {string} [name]
 * @property {string} [kind]
 * @property {number} [most] How many options a question of the kind "several" takes.
 * @property {Record<string, string>} [details] Words on an option, such as its cost.
 *
 * @typedef {{who: string | null, what: string, before: unknown, after: unknown}} Change
 * @typedef {{code: string, message: string, hint?: string | null, excerpt?: string | null}} Fault
 *
 * @typedef {object} View What one reader may see of a command. A refusal has only `ok`, `text` and `error`.
 * @property {boolean} ok
 * @property {string} text All of it, as plain lines.
 * @property {Fault} [error]
 * @property {number | null} [seq] Its place in the journal.
 * @property {string} [command]
 * @property {string | null} [player]
 * @property {Visibility} [visibility]
 * @property {string | null} [actor]
 * @property {Roll[]} [rolls]
 * @property {({roll: number} | {text: string})[]} [story] Rolls, by index, and sentences, in the order they happened.
 * @property {Change[]} [changes]
 * @property {Skip[]} [skipped]
 * @property {string[]} [warnings]
 * @property {Question | null} [question]
 * @property {number | null} [closed] The question that this settled.
 * @property {View[]} [earlier] Open offers that the command passed first.
 * @property {View | null} [public] For the GM: the only view that may enter public chat.
 * @property {View | null} [whisper] For the GM, of a private roll: what may enter a whispered message.
 * @property {{seq: number, command: string}} [undone] The action that this reversed, by its first entry.
 * @property {string} [requested] The command that a player asks the GM for.
 *
 * @typedef {View & {type: "result", id: string, repeat?: boolean}} Result
 * @typedef {View & {type: "event", seq: number, kind: string, time: number | string, id?: string, replayed?: boolean}} TableEvent
 *   It has `id` only for the connection that sent the command, which gets the result first.
 * @typedef {{type: "welcome", protocol: number, role: "gm" | "player", player: string | null, seq: number, system: string | null}} Welcome
 * @typedef {{type: "rules", ok: boolean, text: string, diagnostics?: Fault[]}} RulesNotice
 *
 * @typedef {{name: string, value: Amount, max: Amount | null}} Bar
 * @typedef {object} Entity
 * @property {string} name
 * @property {string} sort
 * @property {string | null} side
 * @property {string | null} player
 * @property {Record<string, number>} statuses
 * @property {boolean} hidden Its numbers are the GM's secret.
 * @property {boolean} in_play
 * @property {boolean} mine
 * @property {Record<string, Bar>} [bars]
 *
 * @typedef {object} Snapshot The answer to the query "snapshot".
 * @property {number} seq
 * @property {string | null} fight The game's word for the span in which turns are taken.
 * @property {number | null} round
 * @property {string | null} turn
 * @property {string[]} order
 * @property {Entity[]} entities
 * @property {Question[]} questions
 */

export const PROTOCOL = 1;
