// What the reader is looking at. It lives in the address, so that Back, reload and bookmarks work.

import { ALL_PROJECTS, memory, projects } from "./memory.js";

export const NO_FILTERS = { q: "", kind: "", status: "", client: "", topic: "" };

const START = { view: "overview", project: firstProject(), ...NO_FILTERS, entry: "" };

/** @typedef {typeof START} Route */

/** What follows the view in an address such as `#/timeline?kind=finding&q=cache`. */
const PARAMETERS = /** @type {(keyof Route)[]} */ (
  Object.keys(START).filter((key) => key !== "view")
);

/** @returns {Route} */
export function currentRoute() {
  const [, view, query] = /^#\/(\w+)\??(.*)/.exec(location.hash) ?? [];
  const given = new URLSearchParams(query);
  const route = { ...START, view: view ?? START.view };
  for (const key of PARAMETERS) route[key] = given.get(key) ?? START[key];
  if (route.project !== ALL_PROJECTS && !projects.has(route.project)) route.project = START.project;
  return route;
}

/**
 * The address of the current route with `changes`.
 * @param {Partial<Route>} changes
 */
export function address(changes) {
  const route = { ...currentRoute(), ...changes };
  const changed = PARAMETERS.filter((key) => route[key] !== START[key]);
  const query = String(new URLSearchParams(changed.map((key) => [key, route[key]])));
  return `#/${route.view}${query && "?"}${query}`;
}

/** @param {Partial<Route>} changes */
export function go(changes) {
  location.assign(address(changes));
}

/**
 * Like `go`, but adds no step to the history.
 * @param {Partial<Route>} changes
 */
export function adjust(changes) {
  location.replace(address(changes));
}

function firstProject() {
  if (memory.selected !== null && projects.has(memory.selected)) return memory.selected;
  return projects.size === 1 ? memory.entries[0].project : ALL_PROJECTS;
}
