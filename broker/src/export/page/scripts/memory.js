// The entries that the page has been given so far. `data.rs` writes the same shapes.

import { RELATIONS } from "./words.js";
/** @import { Kind, Reason, Relation, Status } from "./words.js" */

/**
 * @typedef {object} Entry
 * @property {string} id In full.
 * @property {Kind} kind
 * @property {Status} status
 * @property {number} time
 * @property {string} project Its id.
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
 * @property {[Relation, string][]} links
 * @property {number} outside How many more links it has.
 * @property {Thought | null} thought
 * @property {Reflection | null} reflection
 * @property {string} [lead] What stands in its place now, or the root of its tree of thoughts.
 * @property {Reason} [review]
 * @property {"unmerged" | "abandoned"} [branchState]
 * @property {string[]} [filesGone]
 * @property {string} [goneIn] The commit that removed them.
 * @property {boolean} [stillGoverns] Whether it is superseded only on another branch.
 * @property {"project" | "everywhere"} [pin]
 * @property {boolean} [private]
 * @property {boolean} [amended]
 * @property {Wording[]} [earlier] Newest first.
 * @property {string} [sourceFile]
 * @property {boolean} [forgotten]
 * @property {boolean} [clipped] Whether a text was cut short.
 * @property {string} [excerpt] Why the broker's search found it.
 */

/**
 * What one correction replaced.
 * @typedef {object} Wording
 * @property {number} until
 * @property {string} client
 * @property {string} [text]
 * @property {string} [detail]
 * @property {string[]} [alternatives]
 * @property {string[]} [files]
 * @property {string} [topic]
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
 * @property {string[]} entries
 * @property {number} total
 */

/** @typedef {{ id: string, name: string }} Project */

export const ALL_PROJECTS = "*";
export const UNFILED = "";

export const memory = {
  /** @type {Map<string, Entry>} */
  entries: new Map(),
  /** @type {Project[]} */
  projects: [],
  /** When it was read. */
  written: 0,
};

/**
 * An entry that is known already keeps its object, because diagrams compare entries by identity.
 * @param {Entry[]} entries
 */
export function remember(entries) {
  for (const entry of entries) {
    const known = memory.entries.get(entry.id);
    if (!known) {
      memory.entries.set(entry.id, entry);
      continue;
    }
    for (const field of Object.keys(known)) Reflect.deleteProperty(known, field);
    Object.assign(known, entry);
  }
}

/**
 * Those of `ids` that the page has.
 * @param {(string | undefined)[]} ids
 */
export function lookUp(ids) {
  return ids.flatMap((id) => memory.entries.get(id ?? "") ?? []);
}

/** @param {string} project */
export function projectName(project) {
  if (project === ALL_PROJECTS) return "All projects";
  if (project === UNFILED) return "Unfiled";
  return memory.projects.find(({ id }) => id === project)?.name ?? project;
}

/**
 * @param {Entry} entry
 * @param {...Relation} relations
 */
export function linkedIds(entry, ...relations) {
  return entry.links.filter(([relation]) => relations.includes(relation)).map(([, id]) => id);
}

/**
 * @param {Entry} entry
 * @param {...Relation} relations
 */
export function linked(entry, ...relations) {
  return lookUp(linkedIds(entry, ...relations));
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

/** @param {Entry} entry */
export function isInForce({ status }) {
  return status === "standing" || status === "challenged" || status === "open";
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
