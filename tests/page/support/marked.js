// A project with markup in every field, and other texts that are hard to show.

import { ProjectRecord } from "./record.js";

export const MARKUP = `</script><!--<script>console.log(1)</script><img src=x onerror="console.log(2)">'&amp;{data}`;

export function markedUp() {
  const marked = new ProjectRecord(MARKUP);
  marked.topic = MARKUP;
  const everyField = {
    detail: MARKUP,
    to: MARKUP,
    alternatives: [MARKUP],
    files: ["javascript:console.log(3)", MARKUP],
    author: { branch: MARKUP, device: MARKUP },
    thought: { origin: MARKUP, direction: MARKUP, technique: MARKUP, assumption: MARKUP },
    reflection: { source: MARKUP, model: MARKUP, context: MARKUP },
  };
  const decision = marked.add("decision", MARKUP, MARKUP, everyField);
  const thought = marked.add("thought", MARKUP, MARKUP, everyField);
  for (const kind of [
    "focus",
    "question",
    "handoff",
    "reflection",
    "finding",
    "finding",
    "finding",
  ]) {
    const links = kind === "finding" ? { challenges: decision } : undefined;
    marked.add(kind, MARKUP, MARKUP, { ...everyField, links });
  }
  marked.add("thought", MARKUP, MARKUP, { ...everyField, links: { follows: thought } });
  const unbroken = marked.add("decision", "__proto__", "🧾".repeat(15_000), {
    topic: "x".repeat(900),
  });
  const reversed = marked.add("question", "code", "safe\u202egnp.exe 缓存层改用redb实现");
  return { marked, decision, unbroken, reversed };
}
