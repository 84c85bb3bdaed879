// The controls that narrow a list, and what is shown when they leave nothing.

import { button, html } from "./dom.js";
import { icon } from "./icons.js";
import { ALL_PROJECTS } from "./memory.js";
import { emptyState } from "./parts.js";
import { NO_FILTERS, go } from "./route.js";
import { source } from "./source.js";
import { KINDS, STATUSES_OF, count, opening } from "./words.js";
/** @import { Child } from "./dom.js" */
/** @import { Route } from "./route.js" */
/** @import { Outline } from "./source.js" */
/** @import { Kind } from "./words.js" */

/**
 * What a route asks of a list.
 * @param {Route} route
 */
export function filtersOf({ project, q, status, client, topic }) {
  return { project, q: q.trim(), status, client, topic };
}

/**
 * The kinds that the project has.
 * @param {Outline} outline
 */
export function kindsIn(outline) {
  return /** @type {Kind[]} */ (Object.keys(KINDS)).filter((kind) => outline.counts[kind]);
}

/**
 * How many entries of these kinds the project has.
 * @param {Outline} outline
 * @param {Kind[]} kinds
 */
export function numberOf(outline, kinds = kindsIn(outline)) {
  return kinds.reduce((sum, kind) => sum + (outline.counts[kind] ?? 0), 0);
}

/**
 * @param {Route} route
 * @param {Outline} outline
 * @param {Kind[]} kinds
 */
export function filterMenus(route, outline, kinds) {
  const statuses = [...new Set(kinds.flatMap((kind) => STATUSES_OF[kind]))];
  return html(
    "div",
    "filters",
    filterMenu("status", statuses, route),
    filterMenu("client", outline.clients, route),
    filterMenu("topic", outline.topics, route),
  );
}

/**
 * A switch for each kind. It has a number only while no other filter would make that wrong.
 * @param {Route} route
 * @param {Outline} outline
 */
export function kindChips(route, outline) {
  const chips = kindsIn(outline).map((kind) => {
    const on = route.kind === kind;
    return button(
      { id: `filter-${kind}`, class: "chip", "data-kind": kind, "aria-pressed": String(on) },
      () => go({ kind: on ? "" : kind }),
      icon(kind),
      KINDS[kind],
      !isNarrowed(route) && html("span", "number", numberOf(outline, [kind]).toLocaleString()),
    );
  });
  return html("div", { class: "filters", role: "group", "aria-label": "Kind" }, chips);
}

/** @param {Route} route */
export function isNarrowed({ q, status, client, topic }) {
  return Boolean(q.trim() || status || client || topic);
}

/**
 * `12 decisions`, or `3 of 12 decisions`.
 * @param {number} found
 * @param {number} all
 * @param {string} one
 * @param {string} [many]
 */
export function tally(found, all, one, many) {
  return (found < all ? `${found.toLocaleString()} of ` : "") + count(all, one, many);
}

/** @param {Route} route */
export async function nothingMatches({ q }) {
  const elsewhere = q.trim() && (await source.list({ project: ALL_PROJECTS, q, limit: 1 })).total;
  const everywhere = { ...NO_FILTERS, q, view: "timeline", project: ALL_PROJECTS };
  const offer = `Show ${count(elsewhere || 0, "match", "matches")} in the whole page`;
  return emptyState(
    "finding",
    q ? `Nothing here matches “${opening(q, 60)}”` : "Nothing passes these filters",
    "An entry must fit the search and pass every filter.",
    button("button", () => go(NO_FILTERS), "Clear search and filters"),
    Boolean(elsewhere) && button("button", () => go(everywhere), offer),
  );
}

/**
 * @param {"status" | "client" | "topic"} field
 * @param {string[]} values
 * @param {Route} route
 * @returns {Child}
 */
function filterMenu(field, values, route) {
  const chosen = route[field];
  const offered = chosen && !values.includes(chosen) ? [chosen, ...values] : values;
  if (offered.length < 2 && !chosen) return null;
  const menu = html(
    "select",
    { id: `filter-${field}`, class: chosen && "chosen", "aria-label": `Filter by ${field}` },
    html("option", { value: "" }, `Any ${field}`),
    offered.map((value) => html("option", { value }, opening(value, 60))),
  );
  menu.value = chosen;
  menu.addEventListener("change", () => go({ [field]: menu.value }));
  return menu;
}
