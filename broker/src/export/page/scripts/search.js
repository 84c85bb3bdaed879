// Which entries fit the search and the filters, and where the words were found.

import { html } from "./dom.js";
import { opening } from "./words.js";
/** @import { Entry } from "./memory.js" */
/** @import { Route } from "./route.js" */

/** How much of a text is shown before a word found deep inside it. */
const LEAD_IN = 60;

/** @type {Map<Entry, string>} */
const foldedTexts = new Map();

/**
 * Those that pass every filter and hold every word, whatever its case and accents.
 * @param {Entry[]} entries
 * @param {Route} route
 */
export function matching(entries, route) {
  const words = wordsOf(fold(route.q));
  const filters = /** @type {const} */ (["kind", "status", "client", "topic"]);
  const active = filters.filter((field) => route[field]);
  return entries.filter(
    (entry) =>
      active.every((field) => entry[field] === route[field]) &&
      words.every((word) => foldedText(entry).includes(word)),
  );
}

/**
 * The opening of `text`, or the part around the first word of `query`, with the words marked.
 * @param {string} text
 * @param {string} query
 */
export function excerpt(text, query) {
  const finder = wordFinder(query);
  if (!finder) return [opening(text)];
  const start = text.search(finder) - LEAD_IN;
  const part = start > LEAD_IN ? `…${text.slice(start).replace(/^[\udc00-\udfff]/, "")}` : text;
  return opening(part)
    .split(finder)
    .map((piece, index) => (index % 2 ? html("mark", "", piece) : piece));
}

/**
 * What to show under an entry's text: its detail, unless only another field explains the match.
 * @param {Entry} entry
 * @param {string} query
 */
export function supportingText(entry, query) {
  const finder = wordFinder(query);
  if (!finder || finder.test(entry.text)) return entry.detail;
  return furtherTexts(entry).find((text) => finder.test(text)) ?? entry.detail;
}

/** @param {Entry} entry */
function furtherTexts({ detail, alternatives, files, thought, reflection }) {
  const rejected = alternatives.map((alternative) => `Turned down: ${alternative}`);
  return [detail, ...rejected, ...files, thought?.assumption ?? "", reflection?.context ?? ""];
}

/** @param {Entry} entry */
function foldedText(entry) {
  let text = foldedTexts.get(entry);
  if (text === undefined) {
    text = fold([entry.id, entry.text, entry.topic, ...furtherTexts(entry)].join("\n"));
    foldedTexts.set(entry, text);
  }
  return text;
}

/** @param {string} text */
function fold(text) {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
}

/** @param {string} query */
function wordsOf(query) {
  return query.split(/\s+/).filter(Boolean);
}

/** @param {string} query */
function wordFinder(query) {
  const words = wordsOf(query).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return words.length > 0 ? new RegExp(`(${words.join("|")})`, "iu") : null;
}
