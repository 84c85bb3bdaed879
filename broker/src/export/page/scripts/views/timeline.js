// Every entry, newest first, day by day.

import { html } from "../dom.js";
import { filterMenus, kindChips, nothingMatches, tally } from "../filters.js";
import { linksOf } from "../memory.js";
import { paged } from "../paging.js";
import { entryLink, headline, kindBadge, labels, projectLabel } from "../parts.js";
import { statusPill, viewHeading } from "../parts.js";
import { excerpt, matching, supportingText } from "../search.js";
import { DATES, KINDS, RELATIONS, opening } from "../words.js";
/** @import { Entry } from "../memory.js" */
/** @import { Route } from "../route.js" */

/**
 * @param {Entry[]} entries
 * @param {Route} route
 */
export function timeline(entries, route) {
  const found = matching(entries, route);
  const list = paged(html("ol", "timeline"), found, 30, (entry, index) => {
    const day = DATES.day(entry.time);
    const startsDay = index === 0 || day !== DATES.day(found[index - 1].time);
    return html("li", "", startsDay && html("h2", "", day), timelineRow(entry, route.q));
  });
  return [
    viewHeading("Timeline", tally(found, entries, "entry", "entries"), filterMenus(entries, route)),
    kindChips(entries, route),
    found.length > 0 ? list : nothingMatches(route),
  ];
}

/**
 * @param {Entry} entry
 * @param {string} query
 */
function timelineRow(entry, query) {
  const support = supportingText(entry, query);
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
      support && html("span", { class: "support", dir: "auto" }, excerpt(support, query)),
      html("span", "byline", about, statusPill(entry)),
    ),
    chiefLink(entry),
  );
}

/** @param {Entry} entry */
function chiefLink(entry) {
  const [first] = linksOf(entry);
  if (!first) return null;
  const text = html("span", { class: "support", dir: "auto" }, opening(first.others[0].text));
  return html("span", "tie", html("b", "", RELATIONS[first.relation]), text);
}
