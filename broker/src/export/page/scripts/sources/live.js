// The broker's entries, fetched a page at a time through the tool `page_read`.

import { callTool, host } from "../host.js";
import { lookUp, memory, remember } from "../memory.js";
import { clearFault, hasFault, showFault } from "../notices.js";
/** @import { Outline, Source } from "../source.js" */

const POLL_MS = 2000;
/** A host that refuses calls, or asks the user about each, must not be asked again and again. */
const LONGEST_POLL_MS = 60_000;

/** @returns {Source} */
export function liveSource() {
  return {
    async outline(project) {
      /** @type {Outline} */
      const outline = await read("outline", { project });
      Object.assign(memory, { projects: outline.projects, written: outline.written });
      return outline;
    },

    async list(query) {
      const given = Object.entries(query).filter(([name, value]) => value || name === "project");
      const { ids, total, next, excerpts } = await read("list", Object.fromEntries(given));
      const entries = lookUp(ids);
      for (const entry of entries) entry.excerpt = excerpts?.[entry.id];
      return { entries, total, next };
    },

    async entry(id, around) {
      return memory.entries.get((await read("entry", { id, around })).id);
    },

    async patterns(project) {
      return (await read("patterns", { project })).patterns;
    },
  };
}

/**
 * Calls `changed` whenever anything was stored. The host can push nothing, so this asks, for as
 * long as the page is in sight.
 * @param {() => Promise<void>} changed Also called at first, and after a read has failed.
 */
export async function watchMemory(changed) {
  /** @type {unknown} */
  let seen;
  let [pause, isInSight] = [POLL_MS, true];
  new IntersectionObserver((changes) => {
    isInSight = Boolean(changes.at(-1)?.isIntersecting);
  }).observe(document.body);
  while (!host.hasClosedPage) {
    try {
      if (seen === undefined || (isInSight && !document.hidden)) {
        const { version } = await read("version");
        if (version !== seen || hasFault()) await changed();
        [seen, pause] = [version, POLL_MS];
        clearFault();
      }
    } catch (error) {
      showFault(error);
      pause = Math.min(pause * 1.5, LONGEST_POLL_MS);
    }
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

/**
 * @param {string} query
 * @param {object} parameters
 */
async function read(query, parameters = {}) {
  const answer = await callTool("page_read", { query, ...parameters });
  remember(answer.entries ?? []);
  return answer;
}
