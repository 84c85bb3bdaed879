// The pieces that several views share.

import { html } from "./dom.js";
import { icon } from "./icons.js";
import { plainText } from "./markdown.js";
import { ALL_PROJECTS, memory, projectName } from "./memory.js";
import { address, currentRoute } from "./route.js";
import { excerpt, matchReasons, supportLine } from "./search.js";
import { DATES, KINDS, REASONS, STATUSES, localDate, shortId } from "./words.js";
/** @import { Child } from "./dom.js" */
/** @import { IconName } from "./icons.js" */
/** @import { Entry } from "./memory.js" */

/**
 * A link that opens `entry`, and takes its kind's colour.
 * @param {Entry} entry
 * @param {string} look
 * @param {...(Child | Child[])} children
 */
export function entryLink(entry, look, ...children) {
  const [id, { kind, status }] = [shortId(entry.id), entry];
  const labels = { "data-entry": id, "data-kind": kind, "data-status": status };
  return html("a", { class: look, href: address({ entry: id }), ...labels }, ...children);
}

/**
 * An entry as one item of a list.
 * @param {Entry} entry
 * @param {{ status?: boolean }} show
 */
export function mention(entry, { status = true } = {}) {
  const body = html(
    "span",
    "body",
    headline(entry),
    byline(entry, status && statusPill(entry), ...marks(entry)),
  );
  return html("li", "", entryLink(entry, "mention", kindBadge(entry), body));
}

/** @param {Entry} entry */
export function headline(entry, query = "") {
  const text = entry.text.trim() ? excerpt(plainText(entry, entry.text), query) : "No text";
  return html("span", { class: "headline", dir: "auto" }, text);
}

/**
 * What stands under a headline: why the entry fits `query`, or else its detail.
 * @param {Entry} entry
 * @param {string} query
 */
export function support(entry, query) {
  const reasons = matchReasons(entry, query);
  if (reasons.length > 0 || !entry.detail) return reasons;
  return [supportLine("", excerpt(plainText(entry, entry.detail), query))];
}

/**
 * Who wrote it and when, and where if that is not plain from the view.
 * @param {Entry} entry
 * @param {...Child} more
 */
export function byline(entry, ...more) {
  const thisYear = localDate(entry.time).getFullYear() === new Date(memory.written).getFullYear();
  const date = (thisYear ? DATES.short : DATES.medium)(entry.time);
  const about = labels(entry.person ?? "", entry.client, date, projectLabel(entry));
  return html("span", "byline", about, more);
}

/** @param {Entry} entry */
export function projectLabel(entry) {
  const { project } = currentRoute();
  return project === ALL_PROJECTS || project !== entry.project ? projectName(entry.project) : "";
}

/**
 * Short texts in a row, leaving out the empty ones.
 * @param {...string} texts
 */
export function labels(...texts) {
  return texts.filter(Boolean).map((text) => html("bdi", "label", text));
}

/** @param {Entry} entry */
export function kindBadge(entry) {
  const attributes = { class: "badge", role: "img", "aria-label": KINDS[entry.kind] };
  return html("span", attributes, icon(entry.kind));
}

/** @param {Entry} entry */
export function kindLabel(entry) {
  return html("span", "kind", icon(entry.kind), KINDS[entry.kind]);
}

/**
 * Nothing where the status is the one that its kind nearly always has.
 * @param {Entry} entry
 */
export function statusPill(entry) {
  const { kind, status, review, forgotten } = entry;
  if (forgotten) return html("span", { class: "pill", "data-status": "" }, "Forgotten");
  if (review && status !== "challenged") return reasonPill(entry);
  const awaited = kind === "question" || kind === "handoff";
  const plain =
    kind === "resolution" ||
    kind === "focus" ||
    (status === "standing" && kind !== "decision") ||
    (status === "open" && !awaited);
  return !plain && html("span", { class: "pill", "data-status": status }, STATUSES[status]);
}

/** @param {Entry} entry */
export function reasonPill({ review }) {
  return review && html("span", { class: "pill", "data-status": "challenged" }, REASONS[review]);
}

/**
 * What else sets an entry apart, beside its status.
 * @param {Entry} entry
 */
export function marks(entry) {
  const { pin, branch, branchState, review } = entry;
  const words = [
    pin && (pin === "everywhere" ? "Pinned everywhere" : "Pinned"),
    entry.private && "Private",
    entry.amended && "Corrected",
    branchState && review !== "abandoned" && `${branchState} branch ${branch}`,
    entry.filesGone?.length && review !== "files_gone" && "Files gone",
  ];
  return words.flatMap((word) => (word ? html("bdi", "number", word) : []));
}

/**
 * @param {IconName} picture
 * @param {string} title
 * @param {number} number
 */
export function countedTitle(picture, title, number) {
  return [icon(picture), `${title} `, html("span", "number", number.toLocaleString())];
}

/**
 * @param {string} title
 * @param {string} subtitle
 * @param {...Child} controls
 */
export function viewHeading(title, subtitle, ...controls) {
  const summary = html("p", { id: "summary" }, subtitle);
  return html("div", "view-heading", html("h1", { dir: "auto" }, title), summary, controls);
}

/**
 * @param {Child[]} heading
 * @param {...(Child | Child[])} children
 */
export function panel(heading, ...children) {
  return html("section", "panel", html("h2", "", heading), ...children);
}

/**
 * @param {IconName} picture
 * @param {string} title
 * @param {string} advice
 * @param {...Child} actions
 */
export function emptyState(picture, title, advice, ...actions) {
  const words = [html("h2", "", title), html("p", "", advice)];
  return html("div", "empty", icon(picture), words, html("div", "actions", actions));
}
