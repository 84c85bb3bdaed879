// A project in a real repository, with one of everything that can need a person.

import { call, connect } from "./client.js";
import { Repository } from "./repository.js";
/** @import { Home } from "./programs.js" */

export const TEXTS = {
  challenged: "Keep each note as a CRDT, with its full history",
  finding: "A year of edits makes a small note take 1.4 s to open",
  replaced: "Poll the server for changes every 30 seconds",
  push: "Push changes over a WebSocket",
  events: "Stream changes as server-sent events",
  sqlite: "Use SQLite for the search index",
  tantivy: "Use Tantivy for the search index",
  gone: "Draw thumbnails in a worker",
  abandoned: "Encrypt attachments with age",
  unmerged: "Print through a style sheet",
  question: "Can history be compacted while a device is still offline?",
  plain: "Store photos by content hash",
  pinned: "Never log the text of a note",
  corrected: "Keep a tombstone for 90 days",
  elsewhere: "Build the manual from Markdown",
};

/**
 * Fills an empty home, as Claude Code would, and returns the entries' ids.
 * @param {Home} home
 */
export async function needsReview(home) {
  const repository = new Repository(home, "fieldnotes");
  repository.commit("src/thumbnails.ts", "export const thumbnailWidth = 240;\n");
  const code = await connect(home, { name: "claude-code", cwd: repository.path });
  const ids = /** @type {Record<keyof typeof TEXTS, string>} */ ({});
  /** @type {(key: keyof typeof TEXTS, reasoning: string, more?: object) => Promise<void>} */
  const decide = async (key, reasoning, more) => {
    const args = { decision: TEXTS[key], reasoning, ...more };
    ids[key] = (await call(code, "log_design_decision", args)).decision.id;
  };
  try {
    await decide("plain", "A photo attached twice is kept once.");
    await decide("pinned", "Logs leave the device.", { pin: "project" });
    await decide("corrected", "Phones can be offline for weeks.", {
      decision: "Keep a tombstone for 9 days",
    });
    await call(code, "amend", { id: ids.corrected, text: TEXTS.corrected });
    await decide("gone", "Scrolling must stay smooth.", { files: ["src/thumbnails.ts"] });
    repository.git("rm", "src/thumbnails.ts");
    repository.git("commit", "--message", "Let the server make previews");

    repository.git("switch", "--create", "encryption");
    repository.commit("src/encrypt.ts", "export const recipients = loadRecipientKeys();\n");
    await decide("abandoned", "The server must not read them.");
    repository.git("switch", "--create", "printing", "main");
    repository.commit("src/print.css", "@media print { nav { display: none; } }\n");
    await decide("unmerged", "It needs no library.");
    repository.git("switch", "main");
    repository.git("branch", "--delete", "--force", "encryption");
    repository.commit("src/main.ts", "startTheApplication();\n");

    await decide("sqlite", "It is there already.", { alternatives: ["Tantivy"] });
    await decide("tantivy", "It ranks better.");
    await decide("replaced", "It is simple.");
    await decide("push", "Polling kept the radio awake.", { supersedes: [ids.replaced] });
    await decide("events", "They pass through proxies.", { supersedes: [ids.replaced] });
    await decide("challenged", "Two devices must both keep their words.");
    const finding = { finding: TEXTS.finding, challenges: [ids.challenged] };
    ids.finding = (await call(code, "log_implementation_finding", finding)).discovery.id;
    ids.question = (await call(code, "log_question", { question: TEXTS.question })).question.id;
    await decide("elsewhere", "It must read without scripts.", { project: "docs-site" });
  } finally {
    await code.close();
  }
  return ids;
}
