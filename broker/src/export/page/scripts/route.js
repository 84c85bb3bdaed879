// What the reader is looking at. It lives in the address, so that Back, reload and bookmarks work.

import { ALL_PROJECTS, memory, projects } from "./memory.js";

export const NO_FILTERS = { q: "", kind: "", status: "", client: "", topic: "" };

const START = { view: "overview", project: firstProject(), ...NO_FILTERS, entry: "" };

/** @typedef {typeof START} Route */

/** @returns {Route} */
export function currentRoute() {
  const given = new URLSearchParams(location.hash.slice(1));
  const route = { ...START };
  for (const key of routeKeys()) route[key] = given.get(key) ?? START[key];
  if (route.project !== ALL_PROJECTS && !projects.has(route.project)) route.project = START.project;
  return route;
}

/**
 * The address of the current route with `changes`.
 * @param {Partial<Route>} changes
 */
export function address(changes) {
  const route = { ...currentRoute(), ...changes };
  const changed = routeKeys().filter((key) => route[key] !== START[key] || key === "view");
  return `#${new URLSearchParams(changed.map((key) => [key, route[key]]))}`;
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

function routeKeys() {
  return /** @type {(keyof Route)[]} */ (Object.keys(START));
}

function firstProject() {
  if (memory.selected !== null && projects.has(memory.selected)) return memory.selected;
  return projects.size === 1 ? memory.entries[0].project : ALL_PROJECTS;
}
