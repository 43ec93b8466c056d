/**
 * The answers to the page's own queries, as types.
 *
 * @import { Amount, Fault, View } from "../common/frames.js"
 *
 * @typedef {Amount | boolean | null | (Amount | boolean)[]} Thing
 *
 * @typedef {object} Field A stat, value, resource, toggle, memory or setting.
 * @property {string} name
 * @property {string} key
 * @property {string} sort
 * @property {string[]} tags
 * @property {Thing} value
 * @property {Thing} [max] Only where it has a maximum.
 * @property {Thing} [base] Of a stat or an entered maximum: what was typed, before any rule adds to it.
 * @property {Thing[] | null} choices
 * @property {boolean} [max_entered] Its maximum is typed in, as a stat is.
 * @property {boolean} entered Someone has set it, so it no longer follows its formula.
 * @property {boolean} needed It has no formula to fall back on.
 *
 * @typedef {{name: string, key: string, choices: Thing[] | null, default: Thing, needed: boolean}} Detail
 *
 * @typedef {object} Action
 * @property {string} name
 * @property {string} ref How a command names it.
 * @property {string | null} from The feature that gives it.
 * @property {string} cost
 * @property {string[]} notes
 * @property {Detail[]} details
 * @property {boolean} aimed
 * @property {boolean} builds It changes a stat, so it belongs in the builder.
 * @property {string | null} why What stands in its way just now.
 *
 * @typedef {object} Feature
 * @property {string} name
 * @property {string} ref
 * @property {string} kind
 * @property {string} pack
 * @property {string[]} notes
 * @property {string[]} says Its rules in plain English.
 * @property {boolean} unofficial
 * @property {boolean} placeholder
 * @property {boolean} stackable
 * @property {string | null} one_for_each The choice by which it may be held more than once.
 * @property {boolean} chooses It has choices to make.
 *
 * @typedef {object} Held
 * @property {string} label Its name, with the choice that tells it from others of that name.
 * @property {string} which How a command names this one.
 * @property {boolean} status
 * @property {number} stacks
 * @property {boolean} active
 * @property {boolean} off The GM has switched the rule off.
 * @property {boolean} granted It comes with another feature.
 * @property {string | null} ends
 * @property {Record<string, Thing>} choices
 * @typedef {Feature & Held} Holding
 *
 * @typedef {{name: string, ref: string, kind: string, formula: string | null, advantage: number, why: string | null, details: Detail[]}} RollLine
 * @typedef {{name: string, key: string, options: string[], answer: string | null, offer: boolean}} Standing
 *
 * @typedef {object} Sheet
 * @property {string} name
 * @property {boolean} npc
 * @property {boolean} mine
 * @property {string | null} player
 * @property {Field[]} fields
 * @property {Holding[]} features
 * @property {RollLine[]} rolls
 * @property {Action[]} actions
 * @property {Standing[]} standing
 * @property {string[]} warnings
 *
 * @typedef {{name: string, fields: Field[], features: Holding[], actions: Action[], warnings: string[]}} Build
 * @typedef {{why: string | null, warnings: string[]}} Verdict Why it is refused, or else the warnings that it would bring.
 * @typedef {Feature & Verdict & {held: boolean}} Offer
 * @typedef {{name: string, key: string, optional: boolean, chosen: Thing, options: (Verdict & {value: Thing})[] | null}} Choice
 * @typedef {Verdict & {choices: Choice[], complete: boolean}} Choices
 *
 * @typedef {object} Game
 * @property {string} title
 * @property {string[]} spans
 * @property {string | null} fight The span in which turns are taken.
 * @property {Feature[]} statuses
 * @property {Field[]} npc What a new NPC is asked for.
 * @property {Action[]} actions The GM's own.
 *
 * @typedef {View & {seq: number, kind: string, action: number, time: number}} Entry
 *
 * @typedef {Fault & {warning: boolean, here: boolean, source?: string, line?: number, column?: number, length?: number}} Diagnostic
 * @typedef {{ok: boolean, name: string, diagnostics: Diagnostic[], readback: string[], effect: Effect | null}} Review
 *
 * @typedef {object} Effect What a draft does to one character.
 * @property {string} who
 * @property {{name: string, ref: string, before: RollLine | null, after: RollLine}[]} rolls
 * @property {{name: string, before: Thing, after: Thing}[]} values
 * @property {Action[]} actions
 * @property {Field[]} toggles
 * @property {string[]} notes
 *
 * @typedef {{bars: [total: number, chance: number][], average: number, method: string}} Odds
 * @typedef {{id: number, name: string, text: string, player: string | null, declined: boolean, reason: string | null, replaces?: string | null}} Proposal
 */

export {};
