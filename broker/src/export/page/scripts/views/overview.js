// Where a project stands: its focus, what needs review, and what is still open.

import { html } from "../dom.js";
import { diagram } from "../graph/diagram.js";
import { familiesOf } from "../graph/family.js";
import { icon } from "../icons.js";
import { only, projectName, valuesOf } from "../memory.js";
import { byline, entryLink, headline, mention, panel, viewHeading } from "../parts.js";
import { NO_FILTERS, address } from "../route.js";
import { count, opening, periodOf } from "../words.js";
import { exchange } from "./exchange.js";
/** @import { IconName } from "../icons.js" */
/** @import { Entry } from "../memory.js" */
/** @import { Route } from "../route.js" */
/** @import { Kind, Status } from "../words.js" */

const LISTED = 5;
const LINEAGES_DRAWN = 2;
const CARDS_DRAWN = 8;

/**
 * @param {Entry[]} entries
 * @param {Route} route
 */
export function overview(entries, route) {
  const period = periodOf(entries.map((entry) => entry.time));
  const clients = count(valuesOf(entries, "client").length, "client");

  const summary = `${count(entries.length, "entry", "entries")} from ${clients}, ${period}`;
  return [
    viewHeading(projectName(route.project), summary),
    html(
      "section",
      "panel hero",
      html("div", "hero-top", currentFocus(entries), figures(entries)),
      exchange(entries),
    ),
    needsReview(only(entries, "decision", "challenged")),
    html(
      "div",
      "columns",
      html(
        "div",
        "stack",
        shortList(entries, "question", "open", "Open questions", "No question is open."),
        shortList(entries, "handoff", "open", "Open handoffs", "No handoff is waiting."),
      ),
      shortList(entries, "decision", "standing", "Standing decisions", "No decision stands yet."),
    ),
  ];
}

/** @param {Entry[]} entries */
function currentFocus(entries) {
  const [focus] = only(entries, "focus", "open");
  const title = html("h2", { class: "kind", "data-kind": "focus" }, icon("focus"), "Current focus");
  if (!focus) return html("div", "focus", title, html("p", "quiet", "No focus is set."));
  const context = html("span", { class: "support", dir: "auto" }, opening(focus.detail));
  return html("div", "focus", title, entryLink(focus, "", headline(focus), context, byline(focus)));
}

/** @param {Entry[]} entries */
function figures(entries) {
  /** @type {[Kind, Status, string][]} */
  const counted = [
    ["decision", "standing", "standing"],
    ["decision", "challenged", "to review"],
    ["question", "open", "unanswered"],
  ];
  const links = counted.map(([kind, status, label]) => {
    const number = only(entries, kind, status).length;
    const attributes = { href: listAddress(kind, status), "data-status": number ? status : "" };
    return html("a", attributes, html("strong", "", number.toLocaleString()), ` ${label}`);
  });
  return html("div", "figures", links);
}

/** @param {Entry[]} challenged */
function needsReview(challenged) {
  const lineages = familiesOf(challenged);
  const drawn = lineages.slice(0, LINEAGES_DRAWN).map((family) => diagram(family, "", CARDS_DRAWN));
  return panel(
    countedTitle("review", "Needs review", challenged.length),
    drawn.length > 0 ? drawn : html("p", "quiet", "No finding or rival challenges a decision."),
    lineages.length > drawn.length && seeAll("decision", "challenged", challenged.length),
  );
}

/**
 * @param {Entry[]} entries
 * @param {Kind} kind
 * @param {Status} status
 * @param {string} title
 * @param {string} whenEmpty
 */
function shortList(entries, kind, status, title, whenEmpty) {
  const all = only(entries, kind, status);
  const items = all.slice(0, LISTED).map((entry) => mention(entry, { status: false }));
  return panel(
    countedTitle(kind, title, all.length),
    items.length > 0 ? html("ul", "mentions", items) : html("p", "quiet", whenEmpty),
    all.length > LISTED && seeAll(kind, status, all.length),
  );
}

/**
 * @param {IconName} picture
 * @param {string} title
 * @param {number} number
 */
function countedTitle(picture, title, number) {
  return [icon(picture), `${title} `, html("span", "number", number.toLocaleString())];
}

/**
 * @param {Kind} kind
 * @param {Status} status
 * @param {number} number
 */
function seeAll(kind, status, number) {
  const attributes = { class: "see-all", href: listAddress(kind, status) };
  return html("a", attributes, `See all ${count(number, `${status} ${kind}`)}`);
}

/**
 * @param {Kind} kind
 * @param {Status} status
 */
function listAddress(kind, status) {
  const list = kind === "decision" ? { view: "decisions" } : { view: "timeline", kind };
  return address({ ...NO_FILTERS, ...list, status, entry: "" });
}
