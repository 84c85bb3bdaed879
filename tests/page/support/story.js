// Three weeks of an imaginary notes app, with every kind of entry and link that the page draws.

import { ProjectRecord } from "./record.js";

export function story() {
  const notes = new ProjectRecord("fieldnotes");
  const searchIds = searchWork(notes);
  const ids = { ...searchIds, ...syncWork(notes, searchIds.searchFocus) };
  const site = new ProjectRecord("docs-site");
  site.on(12, 15);
  site.add("decision", "desktop", "Build the manual from Markdown, with no client-side router", {
    detail: "Every page must be readable without JavaScript.",
    topic: "Manual",
  });
  const unfiled = new ProjectRecord(null);
  unfiled.on(9, 19);
  unfiled.add("question", "desktop", "Is a café’s captive portal reported as being online?");
  return { records: [notes, site, unfiled], ids };
}

/** @param {ProjectRecord} notes */
function searchWork(notes) {
  notes.topic = "Search";
  notes.on(21, 9);
  const searchFocus = notes.add("focus", "desktop", "Search");
  notes.add("decision", "desktop", "Keep notes in one SQLite file per account", {
    detail: "One file is easy to back up, and the app must open with no network.",
    alternatives: ["A folder of Markdown files", "IndexedDB"],
    topic: "Storage",
  });
  notes.add("decision", "desktop", "Store photos by content hash, outside the database", {
    detail: "A photo attached twice is kept once, and the database stays small.",
    topic: "Storage",
  });
  const like = notes.add("decision", "desktop", "Search with LIKE until it is too slow");
  const scans = notes.add("question", "desktop", "Should search look inside scanned PDFs?");
  notes.on(20, 13);
  notes.add("finding", "code", "LIKE takes 900 ms over 20,000 notes on an old phone", {
    files: ["src/search/query.ts"],
    links: { challenges: like },
  });
  const fts = notes.add("decision", "desktop", "Index notes with FTS5 and the trigram tokenizer", {
    detail: "Trigrams also find words inside Japanese text.",
    links: { supersedes: like },
  });
  notes.on(18, 10);
  const size = notes.add("finding", "codex", "The trigram index triples the size of the database", {
    links: { challenges: fts },
  });
  const kept = notes.add(
    "resolution",
    "desktop",
    "Keep it: even so, the index is smaller than ten photos",
    {
      links: { resolves: fts, weighs: size },
    },
  );
  const cache = notes.add("decision", "code", "Cache the last 50 searches in memory");
  const dropped = notes.add(
    "resolution",
    "code",
    "The index answers in 4 ms, so the cache only adds bugs",
    {
      links: { retires: cache },
    },
  );
  return { searchFocus, scans, fts, size, kept, cache, dropped };
}

/**
 * @param {ProjectRecord} notes
 * @param {string} earlierFocus
 */
function syncWork(notes, earlierFocus) {
  notes.topic = "Offline sync";
  notes.on(6, 9);
  const lastWrite = notes.add("decision", "desktop", "Settle sync conflicts by last write wins", {
    detail: "Most people edit on one device at a time.",
    alternatives: ["Ask the user each time"],
  });
  const poll = notes.add("decision", "desktop", "Poll the server for changes every 30 seconds");
  const clocks = notes.add("question", "desktop", "Can we trust the clocks of phones?");
  notes.on(5, 11);
  notes.add("finding", "code", "A phone with a slow clock silently loses its edits", {
    files: ["src/sync/merge.ts"],
    links: { challenges: lastWrite, answers: clocks },
  });
  const fields = notes.add(
    "decision",
    "desktop",
    "Merge field by field, ordered by a logical clock",
    {
      links: { supersedes: lastWrite },
    },
  );
  notes.on(4, 14);
  const push = notes.add("decision", "code", "Push changes over a WebSocket", {
    detail: "Polling kept the radio awake all day.",
    links: { supersedes: poll },
  });
  const events = notes.add("decision", "codex", "Stream changes as server-sent events", {
    detail: "They pass through proxies that drop WebSockets.",
    links: { supersedes: poll },
  });
  notes.on(3, 10);
  const thought = brainstorm(notes);
  const crdt = notes.add("decision", "desktop", "Keep each note as a CRDT, with its full history", {
    detail: "Two devices that edit one paragraph offline must both keep their words.",
    alternatives: ["Three-way text merge", "Lock a note while it is being edited"],
    files: ["src/sync/merge.ts", "src/notes/body.ts"],
    links: { supersedes: fields },
  });
  notes.on(2, 9);
  notes.add("focus", "desktop", "Offline sync", {
    detail: "Two devices edit the same note without a network, and neither loses a word.",
    links: { ends: earlierFocus },
  });
  const migration = notes.add(
    "question",
    "desktop",
    "How do existing notes get their first history?",
  );
  const toCode = notes.add(
    "handoff",
    "desktop",
    "The merge design is settled. Start with the note body.",
    {
      to: "code",
      links: { raises: migration },
    },
  );
  notes.add("finding", "code", "Old notes convert on first edit, so no migration is needed", {
    files: ["src/notes/body.ts"],
    links: { answers: migration },
  });
  notes.add("resolution", "code", "Note bodies now merge", { links: { resolves: toCode } });
  notes.on(1, 10);
  notes.add("finding", "codex", "Merging a deleted note brings it back", {
    files: ["src/sync/merge.ts"],
  });
  notes.add("decision", "code", "Keep a tombstone for each deleted note for 90 days");
  const growth = notes.add(
    "finding",
    "code",
    "A year of edits makes a small note take 1.4 s to open",
    {
      detail: "loadBody() replays every operation since the note was created.",
      files: ["src/sync/merge.ts", "src/notes/body.ts"],
      links: { challenges: crdt },
    },
  );
  const compact = notes.add(
    "question",
    "code",
    "Can history be compacted while a device is still offline?",
  );
  notes.add(
    "handoff",
    "code",
    "Merging works, but long histories are slow. The design needs snapshots.",
    {
      to: "desktop",
      links: { raises: compact },
    },
  );
  return { lastWrite, fields, crdt, growth, push, events, compact, thought };
}

/** @param {ProjectRecord} notes */
function brainstorm(notes) {
  /** @type {(text: string, parent?: string, direction?: string) => string} */
  const think = (text, parent, direction) =>
    notes.add("thought", "desktop", text, {
      detail: "Two devices changed the same paragraph",
      thought: { origin: "caller", rebellion: true, direction },
      links: { follows: parent ?? [] },
    });
  const root = think("Never resolve a conflict: keep both versions");
  const keystrokes = think(
    "Keep every keystroke, and treat the note as a view",
    root,
    "more_extreme",
  );
  think("Allow only one device to hold the pen", root, "opposite");
  think("Let people scrub through a note like a video", keystrokes, "tangential");
  notes.add(
    "reflection",
    "desktop",
    "A full history also keeps the words that people meant to delete.",
    {
      detail: "What does keeping everything cost?",
      reflection: { source: "sampling" },
    },
  );
  return root;
}
