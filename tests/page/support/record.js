// Writes entries in the stored format, for `broker import`. That lets a test choose their dates.

import { createHash } from "node:crypto";

const HOUR = 3_600_000;

/**
 * @typedef {object} Fields
 * @property {string} [time] In place of the clock's.
 * @property {string} [topic]
 * @property {string} [detail]
 * @property {string} [to]
 * @property {string[]} [alternatives]
 * @property {string[]} [files]
 * @property {Record<string, string | string[]>} [links] Ids by relation.
 * @property {object} [author]
 * @property {object} [thought]
 * @property {object} [reflection]
 */

/** One project's entries, in the order of writing. */
export class ProjectRecord {
  /** @type {object[]} */
  entries = [];
  /** The topic of the entries that name none. */
  topic = "";
  time = Date.now() - 30 * 24 * HOUR;

  /** @param {string | null} name Null for unfiled entries. */
  constructor(name) {
    /** @type {string | null} */
    this.name = name;
    this.project = name === null ? undefined : idOf(name);
    if (name !== null) this.add("project", "", name);
  }

  /**
   * Moves the clock to an hour, in UTC, of an earlier day.
   * @param {number} daysAgo
   * @param {number} hour
   */
  on(daysAgo, hour) {
    this.time = new Date().setUTCHours(0, 0, 0, 0) - (daysAgo * 24 - hour) * HOUR;
  }

  /** The id of the next entry, or of the one `offset` places from it. */
  nextId(offset = 0) {
    return idOf(`${this.name} ${this.entries.length + offset}`);
  }

  /**
   * @param {string} kind
   * @param {string} client
   * @param {string} text
   * @param {Fields} fields
   */
  add(kind, client, text, { links = {}, author, ...fields } = {}) {
    const id = this.nextId();
    this.time += (5 + (this.entries.length % 7) * 3) * 60_000;
    this.entries.push({
      v: 1,
      id,
      kind,
      time: new Date(this.time).toISOString(),
      project: this.project,
      topic: this.topic || undefined,
      author: { client, ...author },
      text,
      links: Object.entries(links).flatMap(([rel, ids]) => [ids].flat().map((to) => ({ rel, to }))),
      ...fields,
    });
    return id;
  }
}

/**
 * The form of an id that people see.
 * @param {string} id
 */
export function short(id) {
  return id.slice(0, 10);
}

/** @param {string} seed */
function idOf(seed) {
  return createHash("sha256").update(seed).digest("hex").slice(0, 25);
}
