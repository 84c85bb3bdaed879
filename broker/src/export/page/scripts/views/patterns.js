// What keeps happening, each with the entries that show it.

import { html } from "../dom.js";
import { icon } from "../icons.js";
import { lookUp } from "../memory.js";
import { paged } from "../paging.js";
import { emptyState, mention, panel, viewHeading } from "../parts.js";
import { source } from "../source.js";
import { count } from "../words.js";
/** @import { Pattern } from "../memory.js" */
/** @import { Route } from "../route.js" */
/** @import { Kind } from "../words.js" */

/** @type {Record<Pattern["kind"], [title: string, about: Kind]>} */
const PATTERN_KINDS = {
  recurring_finding: ["Recurring finding", "finding"],
  reversed_decision: ["Reversed decision", "decision"],
  troubled_file: ["Troubled file", "finding"],
  stale_question: ["Stale question", "question"],
};

/** @param {Route} route */
export async function patterns(route) {
  const found = await source.patterns(route.project);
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
  const cited = lookUp(entries);
  const unlisted = total - cited.length;
  return panel(
    [html("span", { class: "kind", "data-kind": about }, icon(about), title)],
    html("p", { class: "lead", dir: "auto" }, summary),
    paged(html("ul", "mentions"), cited, 5, (entry) => mention(entry)),
    unlisted > 0 && html("p", "quiet", `And ${unlisted.toLocaleString()} more.`),
  );
}
