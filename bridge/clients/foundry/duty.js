/**
 * Chooses the one GM tab that relays, posts and mirrors. Foundry's active GM is not enough: they may have two tabs
 * open, or be a second GM with no bridge. A tab that reaches the bridge comes first, then the active GM's, then the oldest.
 *
 * @typedef {{tab: string, user: User.Stored, reach: number}} Post
 */

import { activeGMs, onNote, send, TAB } from "./channel.js";

const SETTLE_MS = 400;
const ANSWER_MS = 2500;

export class Duty {
  /** Whether another GM tab has ever been heard. */
  hasCompany = false;
  /** @type {Map<string, Post>} The other GM tabs. */
  #peers = new Map();
  /** @type {Map<string, {answered: Promise<unknown>, resolve: (value?: unknown) => void}>} */
  #calls = new Map();
  #settled = new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
  #reach;
  #changed;

  /**
   * @param {() => number} reach 2 if this tab is connected, 1 if it has a link, else 0.
   * @param {() => void} changed The duty may have moved.
   */
  constructor(reach, changed) {
    this.#reach = reach;
    this.#changed = changed;
    onNote("here", (note, user) => user.isGM && this.#hear(note, user));
    addEventListener("pagehide", () => send(activeGMs(), "here", { gone: true }));
    this.announce(true);
  }

  announce(calling = false) {
    send(activeGMs(), "here", { reach: this.#reach(), calling });
  }

  /** A better tab must show that it is alive. It is asked, since a tab in the background cannot keep a heartbeat. */
  async isMine() {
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
  #hear({ tab, reach, calling, gone }, user) {
    this.hasCompany = true;
    const before = this.#peers.get(tab)?.reach;
    if (gone) this.#peers.delete(tab);
    else this.#peers.set(tab, { tab, user, reach });
    this.#calls.get(tab)?.resolve();
    if (calling) this.announce();
    if (before !== reach) this.#changed();
  }

  #rival() {
    const posts = [{ tab: TAB, user: game.user, reach: this.#reach() }, ...this.#peers.values()];
    const active = (/** @type {Post} */ post) => Number(post.user === game.users.activeGM);
    const [best] = posts
      .filter((post) => post.user.active)
      .sort((a, b) => b.reach - a.reach || active(b) - active(a) || (a.tab < b.tab ? -1 : 1));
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
