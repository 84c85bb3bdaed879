// The decisions: first those with a history, drawn as lineages, then those without one.

import { html } from "../dom.js";
import { filterMenus, filtersOf, isNarrowed, nothingMatches } from "../filters.js";
import { numberOf, tally } from "../filters.js";
import { CARDS_AT_A_TIME, diagram } from "../graph/diagram.js";
import { Families, isWhole, leadOf } from "../graph/family.js";
import { isInForce } from "../memory.js";
import { fetchPages } from "../paging.js";
import { byline, emptyState, entryLink, headline, kindLabel, marks } from "../parts.js";
import { mention, panel, statusPill, support, viewHeading } from "../parts.js";
import { source } from "../source.js";
import { count, opening } from "../words.js";
/** @import { Entry } from "../memory.js" */
/** @import { Route } from "../route.js" */
/** @import { Outline, Query } from "../source.js" */

const DECISIONS_AT_A_TIME = 30;
const LEADING = 10;

/**
 * @param {Route} route
 * @param {Outline} outline
 */
export async function decisions(route, outline) {
  const all = numberOf(outline, ["decision"]);
  if (all === 0) {
    const advice = "Settle something with one of your clients, and ask it to log the decision.";
    return [
      viewHeading("Decisions", "0 decisions"),
      emptyState("decision", "No decisions yet", advice),
    ];
  }
  const [lineages, tiles] = [html("div", "stack"), html("div", "tiles")];
  const others = html("h2", "section-title", "Other decisions");
  const families = new Families(route.q);

  /** @param {Entry[]} entries */
  function add(entries) {
    const added = families.newAmong(entries).map((family) => {
      const hasHistory = family.length > 1 || !isWhole(family);
      const element = hasHistory ? lineage(family, route.q) : tile(family[0], route.q);
      return (hasHistory ? lineages : tiles).appendChild(element);
    });
    [lineages.hidden, tiles.hidden] = [!lineages.firstChild, !tiles.firstChild];
    others.hidden = lineages.hidden || tiles.hidden;
    return added;
  }

  /** @type {Query} */
  const query = {
    ...filtersOf(route),
    kinds: ["decision"],
    limit: DECISIONS_AT_A_TIME,
    around: CARDS_AT_A_TIME,
  };
  // What needs review leads the page.
  if (!isNarrowed(route))
    add((await source.list({ ...query, set: "review", limit: LEADING })).entries);
  const { total, more } = await fetchPages(query, add);
  return [
    viewHeading(
      "Decisions",
      tally(total, all, "decision"),
      filterMenus(route, outline, ["decision"]),
    ),
    total === 0 && (await nothingMatches(route)),
    lineages,
    others,
    tiles,
    more,
  ];
}

/**
 * On a narrow screen the history runs down the page, so what stands is named above it. So it is on
 * any screen when the drawing is around a search's match.
 * @param {Entry[]} family
 * @param {string} query
 */
function lineage(family, query) {
  const lead = leadOf(family[0]);
  const topic = html("bdi", "", opening(lead.topic, 100) || "No topic");
  const members = family.filter(({ kind }) => kind === "decision").length;
  const size = isWhole(family) && html("span", "number", count(members, "decision"));
  const look = lead === family[0] ? "mentions stands-now" : "mentions";
  const standing = isInForce(lead) && html("ul", look, mention(lead));
  return panel([topic, " ", size], standing, diagram(family, query));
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
    support(entry, query),
    byline(entry, ...marks(entry)),
  );
}
