// Where a project stands: what needs review, its focus, and what is still open.

import { html } from "../dom.js";
import { numberOf } from "../filters.js";
import { icon } from "../icons.js";
import { ALL_PROJECTS, projectName } from "../memory.js";
import { byline, countedTitle, entryLink, headline, mention, panel } from "../parts.js";
import { support, viewHeading } from "../parts.js";
import { NO_FILTERS, address } from "../route.js";
import { source } from "../source.js";
import { count, periodOf } from "../words.js";
import { MOST_STEPS, exchange } from "./exchange.js";
/** @import { Entry } from "../memory.js" */
/** @import { Route } from "../route.js" */
/** @import { Listing, Outline } from "../source.js" */
/** @import { Kind, Status } from "../words.js" */

const LISTED = 5;

/**
 * @param {Route} route
 * @param {Outline} outline
 */
export async function overview({ project }, outline) {
  /** @type {(kind: Kind, status: Status) => Promise<Listing>} */
  const newest = (kind, status) => source.list({ project, kinds: [kind], status, limit: LISTED });
  const [latest, toReview, pinned, foci, questions, handoffs, standing] = await Promise.all([
    source.list({ project, limit: MOST_STEPS }),
    source.list({ project, set: "review", limit: LISTED }),
    source.list({ project, set: "pinned", limit: 2 * LISTED }),
    newest("focus", "open"),
    newest("question", "open"),
    newest("handoff", "open"),
    newest("decision", "standing"),
  ]);
  const entries = count(numberOf(outline), "entry", "entries");
  const clients = count(outline.clients.length, "client");
  const figures = html(
    "div",
    "figures",
    figure(standing.total, "standing", "standing", listAddress("decision", "standing")),
    figure(toReview.total, "to review", "challenged", reviewAddress()),
    figure(questions.total, "unanswered", "open", listAddress("question", "open")),
  );
  const focus = project === ALL_PROJECTS ? everyFocus(foci.entries) : currentFocus(foci.entries[0]);
  return [
    viewHeading(projectName(project), `${entries} from ${clients}, ${periodOf(outline)}`),
    toReview.total > 0 && needsReview(toReview),
    html(
      "section",
      "panel hero",
      html("div", "hero-top", focus, figures),
      exchange(latest.entries),
    ),
    pinned.total > 0 &&
      panel(countedTitle("pin", "Pinned", pinned.total), mentions(pinned.entries)),
    html(
      "div",
      "columns",
      html(
        "div",
        "stack",
        shortList(questions, "question", "open", "Open questions", "No question is open."),
        shortList(handoffs, "handoff", "open", "Open handoffs", "No handoff is waiting."),
      ),
      shortList(standing, "decision", "standing", "Standing decisions", "No decision stands yet."),
    ),
  ];
}

/** @param {Entry | undefined} focus */
function currentFocus(focus) {
  const link =
    focus && entryLink(focus, "current", headline(focus), support(focus, ""), byline(focus));
  return focusPart("Current focus", link);
}

/**
 * Each project has a focus of its own, and none is that of them all.
 * @param {Entry[]} foci
 */
function everyFocus(foci) {
  return focusPart("Focus by project", foci.length > 0 ? mentions(foci) : undefined);
}

/**
 * @param {string} title
 * @param {HTMLElement | undefined} content
 */
function focusPart(title, content) {
  const heading = html("h2", { class: "kind", "data-kind": "focus" }, icon("focus"), title);
  return html("div", "focus", heading, content ?? html("p", "quiet", "No focus is set."));
}

/**
 * @param {number} number
 * @param {string} label
 * @param {Status} status Gives it its colour.
 * @param {string} href
 */
function figure(number, label, status, href) {
  const attributes = { href, "data-status": number ? status : "" };
  return html("a", attributes, html("strong", "", number.toLocaleString()), ` ${label}`);
}

/** @param {Listing} toReview */
function needsReview({ entries, total }) {
  return panel(
    countedTitle("review", "Needs review", total),
    html(
      "ul",
      "mentions",
      entries.map((entry) => mention(entry)),
    ),
    total > entries.length && seeAll(reviewAddress(), count(total, "decision")),
  );
}

/**
 * @param {Listing} listing
 * @param {Kind} kind
 * @param {Status} status
 * @param {string} title
 * @param {string} whenEmpty
 */
function shortList({ entries, total }, kind, status, title, whenEmpty) {
  return panel(
    countedTitle(kind, title, total),
    total > 0 ? mentions(entries) : html("p", "quiet", whenEmpty),
    total > entries.length && seeAll(listAddress(kind, status), count(total, `${status} ${kind}`)),
  );
}

/** @param {Entry[]} entries */
function mentions(entries) {
  const items = entries.map((entry) => mention(entry, { status: false }));
  return html("ul", "mentions", items);
}

/**
 * @param {string} href
 * @param {string} what
 */
function seeAll(href, what) {
  return html("a", { class: "see-all", href }, `See all ${what}`);
}

function reviewAddress() {
  return address({ ...NO_FILTERS, view: "review", entry: "" });
}

/**
 * @param {Kind} kind
 * @param {Status} status
 */
function listAddress(kind, status) {
  const list = kind === "decision" ? { view: "decisions" } : { view: "timeline", kind };
  return address({ ...NO_FILTERS, ...list, status, entry: "" });
}
