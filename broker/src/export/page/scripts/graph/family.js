// A family is the entries that are drawn together: a decision's lineage, or a tree of thoughts.

import { linked, linkedIds, lookUp, memory } from "../memory.js";
/** @import { Entry } from "../memory.js" */
/** @import { Relation } from "../words.js" */

/** The links that lead from an entry to what came of it, in the order that they are stacked. */
export const ONWARD = /** @type {const} */ ([
  "supersededBy",
  "followedBy",
  "citedBy",
  "retiredBy",
  "resolvedBy",
  "challengedBy",
  "onceChallengedBy",
]);

/** @type {Relation[]} */
const BACKWARD = ["supersedes", "follows", "retires", "resolves", "challenges", "cites"];
/** @type {Relation[]} */
const TIES = [...ONWARD, ...BACKWARD, "rival"];

/**
 * The entries that a drawing ties to `entry`.
 * @param {Entry} entry
 * @param {Relation} relation
 */
export function drawn(entry, relation) {
  return linked(entry, relation).filter((other) => {
    if (relation === "cites") return cameFrom(entry, other);
    if (relation === "citedBy") return cameFrom(other, entry);
    if (relation === "resolves") return !isShownBy(entry, other);
    return relation !== "resolvedBy" || !isShownBy(other, entry);
  });
}

/**
 * A thought cites the decision that it attacks, which is no descent.
 * @param {Entry} citing
 * @param {Entry} cited
 */
function cameFrom(citing, cited) {
  const isOutcome = citing.kind === "decision" || citing.kind === "question";
  return isOutcome && (cited.kind === "thought" || cited.kind === "reflection");
}

/**
 * The answer to a provocation is on the thought's own card.
 * @param {Entry} resolution
 * @param {Entry} resolved
 */
function isShownBy(resolution, resolved) {
  return Boolean(resolved.thought?.provocation) && resolution.text === resolved.text;
}

/**
 * `entry` and all that is tied to it, the nearest first, so that any first few hang together.
 * @param {Entry} entry
 */
function familyOf(entry) {
  const family = new Set([entry]);
  // A set's iterator also visits what is added on the way.
  for (const member of family) {
    const tied = new Set(TIES.flatMap((relation) => drawn(member, relation)));
    for (const other of linked(member, ...TIES)) if (tied.has(other)) family.add(other);
  }
  return [...family];
}

/**
 * The decision that stands in the lineage of `entry`, or the root of its thoughts.
 * @param {Entry} entry
 */
export function leadOf(entry) {
  return lookUp([entry.lead])[0] ?? entry;
}

/**
 * The family of `entry`, starting with it. The live page may lack the steps from it to its lead.
 * @param {Entry} entry
 */
export function familyAround(entry) {
  const near = familyOf(entry);
  const lead = leadOf(entry);
  return near.includes(lead) ? near : [...new Set([...near, ...familyOf(lead)])];
}

/**
 * Whether the page has all that is tied to these. The live page fetches a large family in parts.
 * @param {Entry[]} family
 */
export function isWhole(family) {
  // Whether a citation is a tie depends on the entry that is missing.
  const certain = TIES.filter((relation) => relation !== "cites" && relation !== "citedBy");
  return family.every((member) =>
    linkedIds(member, ...certain).every((id) => memory.entries.has(id)),
  );
}

/** Gives each family once, however many pages of a list its members are spread over. */
export class Families {
  /** @type {Set<string>} */
  #seen = new Set();
  #isSearch;

  /** @param {string} query */
  constructor(query) {
    this.#isSearch = query.trim() !== "";
  }

  /**
   * A family starts with what a search found in it, or else with its lead.
   * @param {Entry[]} entries
   */
  newAmong(entries) {
    return entries.flatMap((entry) => {
      if (this.#seen.has(entry.id) || this.#seen.has(entry.lead ?? "")) return [];
      const family = familyAround(this.#isSearch ? entry : leadOf(entry));
      for (const { id } of [...family, entry]) this.#seen.add(id);
      return [family];
    });
  }
}
