// The controls that narrow a list, and what is shown when they leave nothing.

import { button, html } from "./dom.js";
import { icon } from "./icons.js";
import { ALL_PROJECTS, groupBy, memory, valuesOf } from "./memory.js";
import { emptyState } from "./parts.js";
import { NO_FILTERS, go } from "./route.js";
import { matching } from "./search.js";
import { KINDS, STATUSES, count, opening } from "./words.js";
/** @import { Child } from "./dom.js" */
/** @import { Entry } from "./memory.js" */
/** @import { Route } from "./route.js" */
/** @import { Kind } from "./words.js" */

/**
 * Menus of the statuses, clients and topics that occur in `entries`.
 * @param {Entry[]} entries
 * @param {Route} route
 */
export function filterMenus(entries, route) {
  const occurring = new Set(entries.map((entry) => String(entry.status)));
  const statuses = Object.keys(STATUSES).filter((status) => occurring.has(status));
  return html(
    "div",
    "filters",
    filterMenu("status", statuses, route),
    filterMenu("client", valuesOf(entries, "client"), route),
    filterMenu("topic", valuesOf(entries, "topic"), route),
  );
}

/**
 * A switch for each kind in `entries`, with the number that the other filters leave of it.
 * @param {Entry[]} entries
 * @param {Route} route
 */
export function kindChips(entries, route) {
  const occurring = new Set(entries.map((entry) => entry.kind));
  const left = groupBy(matching(entries, { ...route, kind: "" }), (entry) => entry.kind);
  const kinds = /** @type {Kind[]} */ (Object.keys(KINDS)).filter((kind) => occurring.has(kind));
  const chips = kinds.map((kind) => {
    const on = route.kind === kind;
    return button(
      { id: `filter-${kind}`, class: "chip", "data-kind": kind, "aria-pressed": String(on) },
      () => go({ kind: on ? "" : kind }),
      icon(kind),
      KINDS[kind],
      html("span", "number", (left.get(kind)?.length ?? 0).toLocaleString()),
    );
  });
  return html("div", { class: "filters", role: "group", "aria-label": "Kind" }, chips);
}

/**
 * `12 decisions`, or `3 of 12 decisions`.
 * @param {Entry[]} found
 * @param {Entry[]} all
 * @param {string} one
 * @param {string} [many]
 */
export function tally(found, all, one, many) {
  const part = found.length < all.length ? `${found.length.toLocaleString()} of ` : "";
  return part + count(all.length, one, many);
}

/** @param {Route} route */
export function nothingMatches(route) {
  const everywhere = { ...NO_FILTERS, q: route.q, view: "timeline", project: ALL_PROJECTS };
  const elsewhere = route.q ? matching(memory.entries, { ...route, ...everywhere }).length : 0;
  const offer = `Show ${count(elsewhere, "match", "matches")} in the whole page`;
  return emptyState(
    "finding",
    route.q ? `Nothing here matches “${opening(route.q, 60)}”` : "Nothing passes these filters",
    "An entry must hold every word and pass every filter.",
    button("button", () => go(NO_FILTERS), "Clear search and filters"),
    elsewhere > 0 && button("button", () => go(everywhere), offer),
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
