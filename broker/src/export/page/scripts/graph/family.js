// A family is the entries that are drawn together: a decision's lineage, or a tree of thoughts.

import { linked } from "../memory.js";
/** @import { Entry } from "../memory.js" */
/** @import { Relation } from "../words.js" */

/** The links that lead from an entry to what came of it, in the order that they are stacked. */
export const ONWARD = /** @type {const} */ ([
  "supersededBy",
  "followedBy",
  "retiredBy",
  "resolvedBy",
  "challengedBy",
  "onceChallengedBy",
]);

/** @type {Relation[]} */
const BACKWARD = ["supersedes", "follows", "retires", "resolves", "challenges"];

/**
 * `entry` and all that is tied to it, the nearest first, so that any first few hang together.
 * @param {Entry} entry
 */
export function familyOf(entry) {
  const family = new Set([entry]);
  // A set's iterator also visits what is added on the way.
  for (const member of family) {
    for (const other of linked(member, ...ONWARD, ...BACKWARD, "rival")) family.add(other);
  }
  return [...family];
}

/**
 * Each family once. Its first member is the first of `entries` that belongs to it.
 * @param {Entry[]} entries
 */
export function familiesOf(entries) {
  /** @type {Set<Entry>} */
  const seen = new Set();
  return entries.flatMap((entry) => {
    if (seen.has(entry)) return [];
    const family = familyOf(entry);
    for (const member of family) seen.add(member);
    return [family];
  });
}
