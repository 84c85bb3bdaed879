// The broker's entries, fetched a page at a time through the tool `page_read`.

import { callTool } from "../host.js";
import { lookUp, memory, remember } from "../memory.js";
/** @import { Outline, Source } from "../source.js" */

const POLL_MS = 2000;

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
 * Calls `changed` whenever anything was stored. The host can push nothing, so this asks.
 * @param {() => Promise<void>} changed Also called at first, and after contact was lost.
 * @param {(error: unknown) => void} failed
 */
export async function watchMemory(changed, failed) {
  /** @type {unknown} */
  let seen;
  for (;;) {
    try {
      if (seen === undefined || !document.hidden) {
        const { version } = await read("version");
        if (version !== seen) await changed();
        seen = version;
      }
    } catch (error) {
      seen = undefined;
      failed(error);
    }
    await new Promise((resume) => setTimeout(resume, POLL_MS));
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
