/**
 * Reads the link that `rulebridge serve` prints, or a bare address. The scheme is never guessed from the page.
 * @param {string} text
 * @returns {{socket: string, health: string, page: string, token: string} | null} Null if it is no address.
 */
export function readLink(text) {
  // The words in front of it are often copied too.
  const typed = (/(http|ws)s?:\/\/\S+/i.exec(text)?.[0] ?? text).trim().replace(/^["'<“]+|["'>”]+$/g, "");
  let url;
  try {
    url = new URL(typed.includes("://") ? typed : `http://${typed}`);
  } catch {
    return null;
  }
  if (!/^(http|ws)s?:$/.test(url.protocol) || /\s/.test(typed)) return null;
  // A reverse proxy may serve the bridge under a path.
  const rest = `${url.protocol.endsWith("ss:") || url.protocol === "https:" ? "s" : ""}://${url.host}`;
  const path = url.pathname.replace(/\/(ws\/?|index\.html)?$/, "");
  return {
    socket: `ws${rest}${path}/ws`,
    health: `http${rest}${path}/health`,
    page: `http${rest}${path}/`,
    token: new URLSearchParams(url.hash.slice(1)).get("token") ?? "",
  };
}
