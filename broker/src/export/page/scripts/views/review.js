// What needs a person: decisions under review and open questions, each with its evidence.

import { settlingActions } from "../actions/catalogue.js";
import { actionControls } from "../actions/controls.js";
import { html } from "../dom.js";
import { isCompact } from "../framing.js";
import { linked, linkedIds, projectName } from "../memory.js";
import { appendTo, fetchPages } from "../paging.js";
import { byline, countedTitle, emptyState, entryLink, headline, marks } from "../parts.js";
import { mention, panel, reasonPill, support, viewHeading } from "../parts.js";
import { RELATIONS, count } from "../words.js";
/** @import { Entry } from "../memory.js" */
/** @import { Route } from "../route.js" */
/** @import { Query } from "../source.js" */
/** @import { Relation } from "../words.js" */

const COMPACT_PAGE = 5;
const WHOLE_PAGE = 20;
const MOST_EVIDENCE = 3;

/** @type {Relation[]} */
const EVIDENCE = ["challengedBy", "rival", "conflicts_with", "raisedBy"];

/** @param {Route} route */
export async function review({ project }) {
  const limit = isCompact() ? COMPACT_PAGE : WHOLE_PAGE;
  const [toReview, toAnswer] = await Promise.all([
    reviewList({ project, limit, set: "review" }),
    reviewList({ project, limit, kinds: ["question"], status: "open" }),
  ]);
  const summary = [
    projectName(project),
    `${count(toReview.total, "decision")} to review`,
    count(toAnswer.total, "open question"),
  ];
  const advice = "No decision is challenged or left behind by the code, and no question is open.";
  return [
    viewHeading("What needs you", summary.join(" · ")),
    toReview.total > 0 &&
      panel(countedTitle("review", "Needs review", toReview.total), toReview.list),
    toAnswer.total > 0 &&
      panel(countedTitle("question", "Open questions", toAnswer.total), toAnswer.list),
    toReview.total + toAnswer.total === 0 && emptyState("resolution", "Nothing needs you", advice),
  ];
}

/** @param {Query} query */
export async function reviewList(query) {
  const cards = html("ul", "review-cards");
  const { total, more } = await fetchPages(query, appendTo(cards, reviewCard));
  return { total, list: html("div", "paged", cards, more) };
}

/** @param {Entry} entry */
function reviewCard(entry) {
  const about = byline(entry, reasonPill(entry), ...marks(entry));
  return html(
    "li",
    "review-card",
    entryLink(entry, "subject", headline(entry), support(entry, ""), about),
    EVIDENCE.map((relation) => evidence(entry, relation)),
    codeEvidence(entry).map((words) => html("p", { class: "evidence", dir: "auto" }, words)),
    actionControls(entry, settlingActions(entry), "card"),
  );
}

/**
 * What the reader's checkout says of an entry, in sentences.
 * @param {Entry} entry
 */
export function codeEvidence({ filesGone, goneIn, branch, branchState, stillGoverns }) {
  const how = goneIn ? `Removed in commit ${goneIn}` : "Deleted, but not committed yet";
  return [
    filesGone?.length ? `${how}: ${filesGone.join(", ")}` : "",
    branchState === "abandoned" ? `Its branch ${branch} is gone, and was never merged.` : "",
    branchState === "unmerged" ? `Its branch ${branch} is not merged yet.` : "",
    stillGoverns ? "It still governs here, since what replaces it is not merged." : "",
  ].filter(Boolean);
}

/**
 * @param {Entry} entry
 * @param {Relation} relation
 */
function evidence(entry, relation) {
  const shown = linked(entry, relation).slice(0, MOST_EVIDENCE);
  const unshown = linkedIds(entry, relation).length - shown.length;
  const items = shown.map((other) => mention(other, { status: false }));
  const more = unshown > 0 && html("p", "quiet", `And ${unshown.toLocaleString()} more.`);
  const title = html("b", "", RELATIONS[relation]);
  return items.length > 0 && html("div", "evidence", title, html("ul", "mentions", items), more);
}
