// Each problem with the tree of thoughts that grew from it, and then the reflections.

import { html } from "../dom.js";
import { filterMenus, nothingMatches, tally } from "../filters.js";
import { diagram } from "../graph/diagram.js";
import { familiesOf } from "../graph/family.js";
import { only } from "../memory.js";
import { paged } from "../paging.js";
import { emptyState, panel, viewHeading } from "../parts.js";
import { excerpt, matching } from "../search.js";
import { count } from "../words.js";
/** @import { Entry } from "../memory.js" */
/** @import { Route } from "../route.js" */

/** @param {Entry[]} entries */
export function musings(entries) {
  return entries.filter(({ kind }) => kind === "thought" || kind === "reflection");
}

/**
 * @param {Entry[]} entries
 * @param {Route} route
 */
export function thoughts(entries, route) {
  const all = musings(entries);
  const found = matching(all, route);
  const summary = tally(found, all, "thought or reflection", "thoughts and reflections");
  const heading = viewHeading("Thoughts", summary, filterMenus(all, route));
  if (all.length === 0) {
    const advice = "Ask a client for an unreasonable thought about a problem, then branch from it.";
    return [heading, emptyState("thought", "No thoughts yet", advice)];
  }
  const trees = familiesOf([...only(found, "thought"), ...only(found, "reflection")]);
  return [
    heading,

    found.length > 0
      ? paged(html("div", "stack"), trees, 10, (family) => thoughtTree(family, route.q))
      : nothingMatches(route),
  ];
}

/**
 * @param {Entry[]} family
 * @param {string} query
 */
function thoughtTree(family, query) {
  const { kind, detail } = family[0];
  const problem = html("bdi", "", detail ? excerpt(detail, query) : "No problem stated");
  const size = html("span", "number", count(only(family, kind).length, kind));
  return panel([problem, " ", size], diagram(family, query));
}
