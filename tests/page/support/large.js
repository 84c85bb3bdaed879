// A large project, with one very long lineage among many short ones.

import { ProjectRecord } from "./record.js";

const WORDS =
  "cache index queue retry schema token worker upload session timeout buffer parser lock".split(
    " ",
  );

/** @param {number} size How many entries it has. A tenth of them are in the long lineage. */
export function large(size = 10_000) {
  const record = new ProjectRecord("large");
  record.on(120, 0);
  /** @type {(length: number) => string} */
  const words = (length) =>
    Array.from(
      { length },
      (_, at) => WORDS[(record.entries.length * (at + 1) + at) % WORDS.length],
    ).join(" ");
  /** @type {(kind: string, links?: Record<string, string | string[]>) => string} */
  const add = (kind, links) =>
    record.add(
      kind,
      kind === "finding" ? "code" : "desktop",
      `${words(12)} n${record.entries.length}.`,
      {
        detail: words(40),
        links,
      },
    );
  /** @type {string[]} */
  const chain = [];
  for (let round = 0; round < size / 10; round++) {
    record.topic = `Topic ${round % 200}`;
    chain.push(add("decision", { supersedes: chain.slice(-1) }));
    add("finding", { challenges: add("decision", { supersedes: add("decision") }) });
    add("decision");
    add("finding", { answers: add("question") });
    add("question");
    add("thought", { follows: add("thought") });
  }
  return { record, chain };
}
