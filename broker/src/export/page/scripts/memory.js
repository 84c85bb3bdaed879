// The entries and patterns that the page holds. `data.rs` writes the same shapes.

import { byId } from "./dom.js";
import { RELATIONS } from "./words.js";
/** @import { Kind, Relation, Status } from "./words.js" */

/**
 * @typedef {object} Entry
 * @property {string} id
 * @property {Kind} kind
 * @property {Status} status
 * @property {number} time
 * @property {string} project
 * @property {string} topic
 * @property {string} client
 * @property {string} [person] The teammate who wrote it.
 * @property {string} device
 * @property {string} branch
 * @property {string} text
 * @property {string} detail
 * @property {string[]} alternatives
 * @property {string[]} files
 * @property {string} to
 * @property {[Relation, number][]} links
 * @property {number} outside
 * @property {Thought | null} thought
 * @property {Reflection | null} reflection
 */

/**
 * @typedef {object} Thought
 * @property {string} origin
 * @property {string | null} direction
 * @property {string | null} technique
 * @property {string | null} assumption
 * @property {string | null} provocation The question that the thought answers.
 */

/** @typedef {{ source: string, model: string | null, truncated: boolean, context: string }} Reflection */

/**
 * @typedef {object} Pattern
 * @property {string | null} project Null when it was found across all projects.
 * @property {"recurring_finding" | "reversed_decision" | "troubled_file" | "stale_question"} kind
 * @property {string} summary
 * @property {number[]} entries
 * @property {number} total
 */

export const ALL_PROJECTS = "*";
export const UNFILED = "";

/** @type {{ written: number, selected: string | null, entries: Entry[], patterns: Pattern[] }} */
export const memory = JSON.parse(byId("data", HTMLScriptElement).text);

/** Each project's entries. The project with the newest entry comes first. */
export const projects = groupBy(memory.entries, (entry) => entry.project);

/**
 * Newest first.
 * @param {string} project
 */
export function entriesOf(project) {
  return project === ALL_PROJECTS ? memory.entries : (projects.get(project) ?? []);
}

/**
 * Those that cite one of its entries. Unfiled entries have no search for patterns of their own.
 * @param {string} project
 */
export function patternsOf(project) {
  const found = memory.patterns.filter(
    (one) => (one.project ?? ALL_PROJECTS) === (project || ALL_PROJECTS),
  );
  if (project === ALL_PROJECTS) return found;
  return found.filter(({ entries }) =>
    entries.some((at) => memory.entries[at].project === project),
  );
}

/** @param {string} project */
export function projectName(project) {
  if (project === ALL_PROJECTS) return "All projects";
  return project === UNFILED ? "Unfiled" : project;
}

/**
 * @param {Entry} entry
 * @param {...Relation} relations
 */
export function linked(entry, ...relations) {
  const links = entry.links.filter(([relation]) => relations.includes(relation));
  return links.map(([, place]) => memory.entries[place]);
}

/**
 * An entry's links by relation, the weightiest first.
 * @param {Entry} entry
 */
export function linksOf(entry) {
  return /** @type {Relation[]} */ (Object.keys(RELATIONS))
    .map((relation) => ({ relation, others: linked(entry, relation) }))
    .filter(({ others }) => others.length > 0);
}

/**
 * @param {Entry[]} entries
 * @param {Kind} kind
 * @param {...Status} statuses None for any.
 */
export function only(entries, kind, ...statuses) {
  return entries.filter(
    (entry) => entry.kind === kind && (statuses.length === 0 || statuses.includes(entry.status)),
  );
}

/**
 * Groups keep the order in which they first appear.
 * @template Item, Key
 * @param {Item[]} items
 * @param {(item: Item) => Key} keyOf
 */
export function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/**
 * The values that `field` takes, the commonest first.
 * @param {Entry[]} entries
 * @param {"client" | "topic"} field
 */
export function valuesOf(entries, field) {
  const groups = [...groupBy(entries, (entry) => entry[field])].filter(([value]) => value);
  return groups.sort(([, a], [, b]) => b.length - a.length).map(([value]) => value);
}
