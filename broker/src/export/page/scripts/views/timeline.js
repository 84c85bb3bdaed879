// Every entry, newest first, day by day.

import { html } from "../dom.js";
import { filterMenus, filtersOf, kindChips, kindsIn, nothingMatches } from "../filters.js";
import { numberOf, tally } from "../filters.js";
import { plainText } from "../markdown.js";
import { linksOf } from "../memory.js";
import { appendTo, fetchPages } from "../paging.js";
import { entryLink, headline, kindBadge, labels, marks, projectLabel } from "../parts.js";
import { statusPill, support, viewHeading } from "../parts.js";
import { DATES, KINDS, RELATIONS, opening } from "../words.js";
/** @import { Entry } from "../memory.js" */
/** @import { Route } from "../route.js" */
/** @import { Outline } from "../source.js" */

const ROWS_AT_A_TIME = 30;

/**
 * @param {Route} route
 * @param {Outline} outline
 */
export async function timeline(route, outline) {
  const list = html("ol", "timeline");
  let lastDay = "";
  /** @param {Entry} entry */
  function item(entry) {
    const day = DATES.day(entry.time);
    const heading = day !== lastDay && html("h2", "", day);
    lastDay = day;
    return html("li", "", heading, timelineRow(entry, route.q));
  }

  const kinds = kindsIn(outline).filter((kind) => kind === route.kind);
  const query = { ...filtersOf(route), kinds, limit: ROWS_AT_A_TIME };
  const { total, more } = await fetchPages(query, appendTo(list, item));
  const summary = tally(total, numberOf(outline), "entry", "entries");
  return [
    viewHeading("Timeline", summary, filterMenus(route, outline, kindsIn(outline))),
    kindChips(route, outline),
    total > 0 ? list : await nothingMatches(route),
    more,
  ];
}

/**
 * @param {Entry} entry
 * @param {string} query
 */
function timelineRow(entry, query) {
  const writer = entry.to ? `${entry.client} → ${entry.to}` : entry.client;
  const topic = entry.kind === "focus" ? "" : entry.topic;
  const about = labels(KINDS[entry.kind], entry.person ?? "", writer, topic, projectLabel(entry));
  return entryLink(
    entry,
    "row",
    html("span", "clock", DATES.clock(entry.time)),
    kindBadge(entry),
    html(
      "span",
      "body",
      headline(entry, query),
      support(entry, query),
      html("span", "byline", about, statusPill(entry), marks(entry)),
    ),
    chiefLink(entry),
  );
}

/** @param {Entry} entry */
function chiefLink(entry) {
  const [first] = linksOf(entry);
  if (!first) return null;
  const [other] = first.others;
  const text = html(
    "span",
    { class: "support", dir: "auto" },
    opening(plainText(other, other.text)),
  );
  return html("span", "tie", html("b", "", RELATIONS[first.relation]), text);
}
