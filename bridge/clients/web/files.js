/** Files to and from the user's own computer. */

import { h } from "./dom.js";
import { complain } from "./session.js";

// In base64 it must fit one frame.
const MOST_BYTES = 380_000;

/**
 * @param {string} name
 * @param {BlobPart} content
 */
export function download(name, content) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/**
 * @param {import("./dom.js").Drawing} label
 * @param {(file: File) => unknown} receive
 */
export function filePicker(label, receive) {
  const onchange = (/** @type {any} */ event) => {
    const [file] = event.target.files;
    event.target.value = "";
    return file && receive(file);
  };
  return h("label.drop", h("input.unseen", { type: "file", onchange }), label);
}

/**
 * Its bytes in base64, since the bridge knows more encodings than UTF-8. Null if not, which the user is told.
 * @param {File} file
 * @param {string} command The one at the terminal that takes a file of any size.
 */
export async function encoded(file, command) {
  const bytes = file.size > MOST_BYTES ? null : await file.arrayBuffer().catch(() => null);
  if (bytes) return btoa(Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join(""));
  if (file.size > MOST_BYTES)
    complain({ message: `${file.name} is too large for the page.`, hint: `Use rulebridge ${command}.` });
  else complain({ message: `${file.name} cannot be read.`, hint: "Choose one file, not a folder." });
  return null;
}
