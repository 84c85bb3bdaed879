// The decisions: first those with a history, drawn as lineages, then those without one.

import { html } from "../dom.js";
import { filterMenus, nothingMatches, tally } from "../filters.js";
import { diagram } from "../graph/diagram.js";
import { familiesOf } from "../graph/family.js";
import { only } from "../memory.js";
import { paged } from "../paging.js";
import { byline, emptyState, entryLink, headline, kindLabel } from "../parts.js";
import { panel, statusPill, viewHeading } from "../parts.js";
import { excerpt, matching, supportingText } from "../search.js";
import { count, opening } from "../words.js";
/** @import { Entry } from "../memory.js" */
/** @import { Route } from "../route.js" */

/**
 * @param {Entry[]} entries
 * @param {Route} route
 */
export function decisions(entries, route) {
  const all = only(entries, "decision");
  const found = matching(all, route);
  const heading = viewHeading("Decisions", tally(found, all, "decision"), filterMenus(all, route));
  if (all.length === 0) {
    const advice = "Settle something with one of your clients, and ask it to log the decision.";
    return [heading, emptyState("decision", "No decisions yet", advice)];
  }
  // What needs review leads its lineage, and that lineage leads the page.
  const families = familiesOf([...only(found, "decision", "challenged"), ...found]);
  const lineages = families.filter((family) => family.length > 1);
  const single = families.filter((family) => family.length === 1).flat();
  return [
    heading,

    found.length === 0 && nothingMatches(route),
    lineages.length > 0 &&
      paged(html("div", "stack"), lineages, 10, (one) => lineage(one, route.q)),
    lineages.length > 0 && single.length > 0 && html("h2", "section-title", "Other decisions"),
    single.length > 0 && paged(html("div", "tiles"), single, 30, (one) => tile(one, route.q)),
  ];
}

/**
 * @param {Entry[]} family
 * @param {string} query
 */
function lineage(family, query) {
  const topic = html("bdi", "", opening(family[0].topic, 100) || "No topic");
  const size = html("span", "number", count(only(family, "decision").length, "decision"));
  return panel([topic, " ", size], diagram(family, query));
}

/**
 * @param {Entry} entry
 * @param {string} query
 */
function tile(entry, query) {
  return entryLink(
    entry,
    "card",
    html("span", "card-top", kindLabel(entry), statusPill(entry)),
    headline(entry, query),
    html("span", { class: "support", dir: "auto" }, excerpt(supportingText(entry, query), query)),
    byline(entry),
  );
}
