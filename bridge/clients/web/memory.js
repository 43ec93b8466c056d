/** What the browser keeps between visits. It may refuse, as in a private window, and the page goes on without. */

/**
 * @param {string} key
 * @returns {any} This tab's own if it has one, and otherwise the last that any tab kept.
 */
export function recall(key) {
  try {
    return JSON.parse(
      sessionStorage.getItem(`rulebridge.1.${key}`) ?? localStorage.getItem(`rulebridge.1.${key}`) ?? "null",
    );
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {unknown} value
 * @returns {boolean} Whether it was kept.
 */
export function keep(key, value) {
  try {
    for (const store of [sessionStorage, localStorage]) store.setItem(`rulebridge.1.${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
