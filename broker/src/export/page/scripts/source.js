// Where the views get entries: from the file itself, or from the broker through the client.

import { byId } from "./dom.js";
import { liveSource } from "./sources/live.js";
import { snapshotSource } from "./sources/snapshot.js";
/** @import { Entry, Pattern, Project } from "./memory.js" */
/** @import { Kind } from "./words.js" */

/**
 * What a project holds, without its entries.
 * @typedef {object} Outline
 * @property {Project[]} projects
 * @property {number} written
 * @property {Partial<Record<Kind, number>>} counts
 * @property {Partial<Record<Kind, number>>} inForce
 * @property {number} review How many decisions need it.
 * @property {string[]} clients
 * @property {string[]} topics
 * @property {number} newest
 * @property {number} oldest
 */

/**
 * An empty filter admits everything.
 * @typedef {object} Query
 * @property {string} project
 * @property {number} limit
 * @property {Kind[]} [kinds]
 * @property {string} [status]
 * @property {string} [client]
 * @property {string} [topic]
 * @property {string} [q]
 * @property {"review" | "pinned" | "forgotten"} [set]
 * @property {string} [cursor]
 * @property {number} [around] How many of each entry's family to bring along.
 */

/** @typedef {{ entries: Entry[], total: number, next: string | null }} Listing */

/**
 * Whatever these bring, with the entries that it links to, is in `memory` afterwards.
 * @typedef {object} Source
 * @property {(project: string) => Promise<Outline>} outline
 * @property {(query: Query) => Promise<Listing>} list Newest first, or best first.
 * @property {(id: string, around?: number) => Promise<Entry | undefined>} entry Whole.
 * @property {(project: string) => Promise<Pattern[]>} patterns
 */

/** Null in the live page. */
export const snapshot = /** @type {import("./sources/snapshot.js").Snapshot | null} */ (
  JSON.parse(byId("data", HTMLScriptElement).text)
);

export const isLive = snapshot === null;

export const source = snapshot ? snapshotSource(snapshot) : liveSource();
