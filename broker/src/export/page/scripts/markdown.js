// The inline Markdown of imported records. It becomes emphasis and code, and never a link or HTML.

import { html } from "./dom.js";
/** @import { Entry } from "./memory.js" */

/** Code, strong text, or a link, whose text is kept. */
const MARKUP = /`([^`\n]+)`|\*\*([^\s*][^*]*)\*\*|\[([^[\]\n]+)\]\([^()\s]+\)/g;

/**
 * One of `entry`'s texts. What a client wrote is shown as it was typed.
 * @param {Entry} entry
 * @param {string} text
 */
export function richText(entry, text) {
  if (!isImported(entry)) return [text];
  const pieces = [];
  let copied = 0;
  for (const { index, 0: whole, 1: code, 2: strong, 3: link } of text.matchAll(MARKUP)) {
    const words = code ?? plainText(entry, strong ?? link);
    const inner = link ? words : html(code ? "code" : "strong", "", words);
    pieces.push(text.slice(copied, index), inner);
    copied = index + whole.length;
  }
  return [...pieces, text.slice(copied)];
}

/**
 * @param {Entry} entry
 * @param {string} text
 * @returns {string}
 */
export function plainText(entry, text) {
  if (!isImported(entry)) return text;
  return text.replace(MARKUP, (_, code, strong, link) => code ?? plainText(entry, strong ?? link));
}

/** @param {Entry} entry */
function isImported({ sourceFile, client }) {
  return Boolean(sourceFile) || client === "decision record";
}
