// Whether an entry holds the words of a search, and where.

import { html } from "./dom.js";
import { plainText } from "./markdown.js";
import { linked } from "./memory.js";
import { opening } from "./words.js";
/** @import { Entry } from "./memory.js" */

/** How much of a text is shown before a word found deep inside it. */
const LEAD_IN = 30;
/** A shorter word would turn up at the start of some id by chance. */
const SHORTEST_ID = 6;
const MOST_REASONS = 3;

/** @type {WeakMap<Entry, string>} */
const foldedTexts = new WeakMap();

/**
 * Each word may be part of any word, whatever its case and accents.
 * @param {Entry} entry
 * @param {string} query
 */
export function holdsEveryWord(entry, query) {
  let text = foldedTexts.get(entry);
  if (text === undefined) {
    text = fold(Array.from(searchedTexts(entry), ([, one]) => one).join("\n"));
    foldedTexts.set(entry, text);
  }
  return wordsOf(query).every((word) => text.includes(word) || namesEntry(word, entry));
}

/**
 * The opening of `text`, or the part around the first word of `query`, with the words marked.
 * @param {string} text
 * @param {string} query
 */
export function excerpt(text, query) {
  const words = wordsOf(query);
  const part = partShown(text, words);
  const pieces = [];
  let copied = 0;
  for (const [start, end] of spansOf(part, words)) {
    pieces.push(part.slice(copied, start), html("mark", "", part.slice(start, end)));
    copied = end;
  }
  return [...pieces, part.slice(copied)];
}

/**
 * Lines that show the words of `query` which the entry's headline does not.
 * @param {Entry} entry
 * @param {string} query
 */
export function matchReasons(entry, query) {
  const words = wordsOf(query);
  const headline = partInSight(plainText(entry, entry.text), words);
  let unshown = words.filter((word) => !headline.includes(word));
  /** @type {HTMLElement[]} */
  const lines = [];
  for (const [label, stored] of searchedTexts(entry)) {
    const text = unshown.length > 0 ? plainText(entry, stored) : "";
    // Words that stand far apart in one text each get a line.
    while (lines.length < MOST_REASONS) {
      const part = partInSight(text, unshown);
      if (!unshown.some((word) => part.includes(word))) break;
      lines.push(supportLine(label, excerpt(text, unshown.join(" "))));
      unshown = unshown.filter((word) => !part.includes(word));
    }
  }
  if (unshown.some((word) => namesEntry(word, entry))) {
    lines.push(supportLine("Id", excerpt(entry.id, query)));
  } else if (unshown.length > 0 && lines.length === 0 && entry.excerpt) {
    // The broker also finds other forms of a word, and by meaning.
    lines.push(supportLine("", [entry.excerpt]));
  }
  return lines;
}

/**
 * @param {string} label
 * @param {(string | Node)[]} content
 */
export function supportLine(label, content) {
  const named = label && html("b", "", `${label}: `);
  return html("span", { class: "support", dir: "auto" }, named, content);
}

/**
 * Each text with the label that it is shown under. The labels are ours, and are not searched.
 * @param {Entry} entry
 * @returns {Generator<[label: string, text: string]>}
 */
function* searchedTexts(entry) {
  const { kind, thought, reflection } = entry;
  yield ["", entry.detail];
  yield ["", entry.text];
  for (const option of entry.alternatives) yield ["Turned down", option];
  for (const file of entry.files) yield ["File", file];
  yield ["Topic", entry.topic];
  yield ["Teammate", entry.person ?? ""];
  yield ["In answer to", thought?.provocation ?? ""];
  yield ["Assumption", thought?.assumption ?? ""];
  yield ["Context", reflection?.context ?? ""];
  if (kind !== "thought" && kind !== "reflection") return;
  for (const { text } of linked(entry, "resolvedBy", "answeredBy")) yield ["Concluded", text];
}

/**
 * @param {string} word
 * @param {Entry} entry
 */
function namesEntry(word, entry) {
  return word.length >= SHORTEST_ID && entry.id.startsWith(word);
}

/**
 * @param {string} text
 * @param {string[]} words
 */
function partShown(text, words) {
  const start = (spansOf(text, words)[0]?.[0] ?? 0) - LEAD_IN;
  return opening(start > LEAD_IN ? `…${text.slice(start).replace(/^[\udc00-\udfff]/, "")}` : text);
}

/**
 * The folded start of what is shown, which even a narrow screen has room for.
 * @param {string} text
 * @param {string[]} words
 */
function partInSight(text, words) {
  const longest = words.reduce((most, word) => Math.max(most, word.length), 0);
  return fold(partShown(text, words)).slice(0, 2 * LEAD_IN + longest + 1);
}

/**
 * Where the folded `words` are in `text`, in order and without overlaps.
 * @param {string} text
 * @param {string[]} words
 */
function spansOf(text, words) {
  /** @type {[start: number, end: number][]} */
  const spans = [];
  if (words.length === 0) return spans;
  // Folding changes lengths, so each folded unit remembers the character that it came from.
  let [folded, position] = ["", 0];
  const origins = [];
  for (const character of text) {
    folded += fold(character);
    while (origins.length < folded.length) origins.push([position, position + character.length]);
    position += character.length;
  }
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  for (const { index, 0: word } of folded.matchAll(new RegExp(escaped.join("|"), "g"))) {
    const [start, end] = [origins[index][0], origins[index + word.length - 1][1]];
    if (start >= (spans.at(-1)?.[1] ?? 0)) spans.push([start, end]);
  }
  return spans;
}

/** @param {string} text */
function fold(text) {
  const bare = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
  // A word's last sigma has a form of its own, which a single character never gets.
  return bare.toLowerCase().replaceAll("ς", "σ");
}

/** @param {string} query */
function wordsOf(query) {
  return fold(query).split(/\s+/).filter(Boolean);
}
