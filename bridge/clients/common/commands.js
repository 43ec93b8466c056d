/** Writing table commands, and telling a double click from a second command. */

const DOUBLE_CLICK_MS = 600;

/**
 * A name as a command reads it, whatever is in it.
 * @param {string} name
 */
export function quoted(name) {
  return `"${name.replaceAll('"', '""')}"`;
}

/**
 * @param {number} question
 * @param {string[]} options
 */
export function answerCommand(question, options) {
  const words = options.map((option) => (/^-?\d+$/.test(option) ? option : quoted(option)));
  return `answer ${words.join(" ")} q=${question}`;
}

export class DoubleClicks {
  /** @type {Map<string, number>} */
  #last = new Map();

  /**
   * Whether the same thing was accepted a moment ago.
   * @param {string} key The sender and all that they sent.
   * @param {number} [now] In milliseconds.
   */
  repeats(key, now = performance.now()) {
    for (const [each, time] of this.#last) if (now - time >= DOUBLE_CLICK_MS) this.#last.delete(each);
    if (this.#last.has(key)) return true;
    this.#last.set(key, now);
    return false;
  }
}
