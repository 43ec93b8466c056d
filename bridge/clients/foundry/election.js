/**
 * Chooses the one GM tab that relays, posts and mirrors. Foundry's active GM is not enough: they may have two tabs
 * open, or be a second GM with no bridge. A tab that reaches the bridge comes first, then the active GM's, then the oldest.
 *
 * @typedef {{tab: string, user: User.Stored, readiness: number}} Candidate
 */

import { activeGMs, onNote, send, TAB } from "./channel.js";

const SETTLE_MS = 400;
const ANSWER_MS = 2500;

export class Election {
  /** Whether another GM tab has ever been heard. */
  hasCompany = false;
  /** @type {Map<string, Candidate>} The other GM tabs. */
  #peers = new Map();
  /** @type {Map<string, {answered: Promise<unknown>, resolve: (value?: unknown) => void}>} */
  #calls = new Map();
  #settled = new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
  #readiness;
  #changed;

  /**
   * @param {() => number} readiness 2 if this tab is connected, 1 if it has a link, else 0.
   * @param {() => void} changed Another tab may be the one now.
   */
  constructor(readiness, changed) {
    this.#readiness = readiness;
    this.#changed = changed;
    onNote("here", (note, user) => user.isGM && this.#hear(note, user));
    addEventListener("pagehide", () => send(activeGMs(), "here", { gone: true }));
    this.announce(true);
  }

  announce(calling = false) {
    send(activeGMs(), "here", { readiness: this.#readiness(), calling });
  }

  /** A better tab must show that it is alive. It is asked, since a tab in the background cannot keep a heartbeat. */
  async isWon() {
    await this.#settled;
    for (let rival; (rival = this.#rival());) {
      await this.#call(rival.tab);
      if (this.#rival()?.tab === rival.tab) return false;
    }
    return true;
  }

  /**
   * @param {any} note
   * @param {User.Stored} user
   */
  #hear({ tab, readiness, calling, gone }, user) {
    this.hasCompany = true;
    const before = this.#peers.get(tab)?.readiness;
    if (gone) this.#peers.delete(tab);
    else this.#peers.set(tab, { tab, user, readiness });
    this.#calls.get(tab)?.resolve();
    if (calling) this.announce();
    if (before !== readiness) this.#changed();
  }

  #rival() {
    const candidates = [{ tab: TAB, user: game.user, readiness: this.#readiness() }, ...this.#peers.values()];
    const active = (/** @type {Candidate} */ each) => Number(each.user === game.users.activeGM);
    const [best] = candidates
      .filter((each) => each.user.active)
      .sort((a, b) => b.readiness - a.readiness || active(b) - active(a) || (a.tab < b.tab ? -1 : 1));
    return best?.tab === TAB ? undefined : best;
  }

  /** @param {string} tab Is forgotten if it does not answer. */
  async #call(tab) {
    const under = this.#calls.get(tab);
    if (under) return under.answered;
    let resolve = () => {};
    const silence = setTimeout(() => {
      this.#peers.delete(tab);
      resolve();
    }, ANSWER_MS);
    const answered = new Promise((done) => (resolve = () => done(null))).then(() => {
      clearTimeout(silence);
      this.#calls.delete(tab);
    });
    this.#calls.set(tab, { answered, resolve });
    this.announce(true);
    return answered;
  }
}
