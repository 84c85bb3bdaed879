// What keeps happening, each with the entries that show it.

import { html } from "../dom.js";
import { icon } from "../icons.js";
import { memory, patternsOf } from "../memory.js";
import { paged } from "../paging.js";
import { emptyState, mention, panel, viewHeading } from "../parts.js";
import { count } from "../words.js";
/** @import { Entry, Pattern } from "../memory.js" */
/** @import { Route } from "../route.js" */
/** @import { Kind } from "../words.js" */

/** @type {Record<Pattern["kind"], [title: string, about: Kind]>} */
const PATTERN_KINDS = {
  recurring_finding: ["Recurring finding", "finding"],
  reversed_decision: ["Reversed decision", "decision"],
  troubled_file: ["Troubled file", "finding"],
  stale_question: ["Stale question", "question"],
};

/**
 * @param {Entry[]} _entries
 * @param {Route} route
 */
export function patterns(_entries, route) {
  const found = patternsOf(route.project);
  const advice =
    "One shows here when a finding recurs, a decision is reversed, a file keeps causing trouble " +
    "or a question goes stale.";
  return [
    viewHeading("Patterns", count(found.length, "pattern")),
    found.length > 0
      ? paged(html("div", "columns"), found, 12, patternPanel)
      : emptyState("patterns", "No patterns yet", advice),
  ];
}

/** @param {Pattern} pattern */
function patternPanel({ kind, summary, entries, total }) {
  const [title, about] = PATTERN_KINDS[kind];
  const unlisted = total - entries.length;
  const evidence = entries.map((place) => memory.entries[place]);
  return panel(
    [html("span", { class: "kind", "data-kind": about }, icon(about), title)],
    html("p", { class: "lead", dir: "auto" }, summary),
    paged(html("ul", "mentions"), evidence, 5, (entry) => mention(entry)),
    unlisted > 0 && html("p", "quiet", `And ${unlisted.toLocaleString()} more.`),
  );
}
