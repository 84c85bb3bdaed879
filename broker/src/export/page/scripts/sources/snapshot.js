// The entries that `broker view` has written into the file.

import { ALL_PROJECTS, groupBy, isInForce, lookUp, memory, remember } from "../memory.js";
import { holdsEveryWord } from "../search.js";
/** @import { Entry, Pattern, Project } from "../memory.js" */
/** @import { Query, Source } from "../source.js" */

/**
 * @typedef {object} Snapshot
 * @property {number} written
 * @property {string | null} selected
 * @property {Project[]} projects
 * @property {Entry[]} entries Newest first.
 * @property {Pattern[]} patterns
 */

/**
 * @param {Snapshot} file
 * @returns {Source}
 */
export function snapshotSource(file) {
  remember(file.entries);
  Object.assign(memory, { projects: file.projects, written: file.written });
  const byProject = groupBy(file.entries, (entry) => entry.project);
  /** @param {string} project */
  const entriesOf = (project) =>
    project === ALL_PROJECTS ? file.entries : (byProject.get(project) ?? []);

  return {
    async outline(project) {
      const entries = entriesOf(project);
      const dated = entries.filter(({ time }) => time !== 0);
      return {
        projects: file.projects,
        written: file.written,
        counts: countByKind(entries),
        inForce: countByKind(entries.filter(isInForce)),
        review: entries.filter((entry) => entry.review).length,
        clients: commonest(entries, "client"),
        topics: commonest(entries, "topic"),
        newest: dated.at(0)?.time ?? 0,
        oldest: dated.at(-1)?.time ?? 0,
      };
    },

    async list(query) {
      const found = entriesOf(query.project).filter((entry) => admits(query, entry));
      const start = Number(query.cursor ?? 0);
      const end = start + query.limit;
      const next = end < found.length ? String(end) : null;
      return { entries: found.slice(start, end), total: found.length, next };
    },

    async entry(id) {
      return memory.entries.get(id) ?? file.entries.find((entry) => entry.id.startsWith(id));
    },

    // Unfiled entries have no search for patterns of their own.
    async patterns(project) {
      const found = file.patterns.filter(
        (one) => (one.project ?? ALL_PROJECTS) === (project || ALL_PROJECTS),
      );
      if (project === ALL_PROJECTS) return found;
      return found.filter(({ entries }) => lookUp(entries).some((one) => one.project === project));
    },
  };
}

/**
 * @param {Query} query
 * @param {Entry} entry
 */
function admits({ kinds, status, client, topic, q, set }, entry) {
  const sets = { review: entry.review, pinned: entry.pin && isInForce(entry), forgotten: false };
  return (
    (!set || sets[set]) &&
    (!kinds?.length || kinds.includes(entry.kind)) &&
    (!status || entry.status === status) &&
    (!client || entry.client === client) &&
    (!topic || entry.topic === topic) &&
    (!q || holdsEveryWord(entry, q))
  );
}

/** @param {Entry[]} entries */
function countByKind(entries) {
  const groups = [...groupBy(entries, (entry) => entry.kind)];
  return Object.fromEntries(groups.map(([kind, group]) => [kind, group.length]));
}

/**
 * The values that `field` takes, the commonest first.
 * @param {Entry[]} entries
 * @param {"client" | "topic"} field
 */
function commonest(entries, field) {
  const groups = [...groupBy(entries, (entry) => entry[field])].filter(([value]) => value);
  return groups.sort(([, a], [, b]) => b.length - a.length).map(([value]) => value);
}
