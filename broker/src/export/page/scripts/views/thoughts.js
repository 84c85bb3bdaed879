// Each problem with the tree of thoughts that grew from it, and each reflection.

import { html } from "../dom.js";
import { filterMenus, filtersOf, nothingMatches, numberOf, tally } from "../filters.js";
import { CARDS_AT_A_TIME, diagram } from "../graph/diagram.js";
import { Families, isWhole, leadOf } from "../graph/family.js";
import { fetchPages } from "../paging.js";
import { emptyState, panel, viewHeading } from "../parts.js";
import { excerpt } from "../search.js";
import { count } from "../words.js";
/** @import { Entry } from "../memory.js" */
/** @import { Route } from "../route.js" */
/** @import { Outline } from "../source.js" */
/** @import { Kind } from "../words.js" */

/** @type {Kind[]} */
export const MUSINGS = ["thought", "reflection"];
const MUSINGS_AT_A_TIME = 40;

/**
 * @param {Route} route
 * @param {Outline} outline
 */
export async function thoughts(route, outline) {
  const all = numberOf(outline, MUSINGS);
  const [trees, families] = [html("div", "stack"), new Families(route.q)];
  const { total, more } = await fetchPages(
    { ...filtersOf(route), kinds: MUSINGS, limit: MUSINGS_AT_A_TIME, around: CARDS_AT_A_TIME },
    (entries) =>
      families.newAmong(entries).map((family) => trees.appendChild(thoughtTree(family, route.q))),
  );
  const summary = tally(total, all, "thought or reflection", "thoughts and reflections");
  if (all === 0) {
    const advice = "Ask a client for an unreasonable thought about a problem, then branch from it.";
    return [viewHeading("Thoughts", summary), emptyState("thought", "No thoughts yet", advice)];
  }
  const heading = viewHeading("Thoughts", summary, filterMenus(route, outline, MUSINGS));
  return [heading, total > 0 ? trees : await nothingMatches(route), more];
}

/**
 * @param {Entry[]} family
 * @param {string} query
 */
function thoughtTree(family, query) {
  const { kind, detail, text } = leadOf(family[0]);
  // A reflection that no model has answered holds its question as its text.
  const subject = detail || (kind === "reflection" ? text : "");
  const problem = html("bdi", "", subject ? excerpt(subject, query) : "No problem stated");
  const members = family.filter((member) => member.kind === kind).length;
  const size = isWhole(family) && html("span", "number", count(members, kind));
  return panel([problem, " ", size], diagram(family, query));
}
