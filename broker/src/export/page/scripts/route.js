// What the reader is looking at. A page of its own keeps that in the address too, so that Back,
// reload and bookmarks work. In a frame the address is its parent's, and must be left alone.

import { ALL_PROJECTS, memory } from "./memory.js";
import { isLive } from "./source.js";

export const NO_FILTERS = { q: "", kind: "", status: "", client: "", topic: "" };

const START = { view: "overview", project: ALL_PROJECTS, ...NO_FILTERS, entry: "" };

/** @typedef {typeof START} Route */

/**
 * How far the reader has got in a view. It is kept with each step of the history.
 * @typedef {object} Place
 * @property {number} scroll
 * @property {number} pages How many pages of a long list are shown.
 * @property {number} depth How many steps ago the drawer was opened.
 */

/** What follows the view in an address such as `#/timeline?kind=finding&q=cache`. */
const PARAMETERS = /** @type {(keyof Route)[]} */ (
  Object.keys(START).filter((key) => key !== "view")
);

const hasHistory = window.top === window;

let route = START;
/** @type {Place} */
export let place = { scroll: 0, pages: 1, depth: 0 };
let showRoute = () => {};

/**
 * @param {Partial<Route>} first Where to start when the address says nothing.
 * @param {() => void} show
 */
export function startRouting(first, show) {
  showRoute = show;
  route = hasHistory && location.hash ? parseAddress(location.hash) : { ...START, ...first };
  addEventListener("click", followLink);
  if (!hasHistory) return;
  history.scrollRestoration = "manual";
  place = history.state ?? place;
  history.replaceState(place, "", address({}));
  addEventListener("pagehide", savePlace);
  addEventListener("popstate", ({ state }) => {
    route = parseAddress(location.hash);
    place = state ?? { scroll: 0, pages: 1, depth: 0 };
    showRoute();
  });
}

export function currentRoute() {
  return route;
}

/**
 * The address of the current route with `changes`.
 * @param {Partial<Route>} changes
 */
export function address(changes) {
  const wanted = { ...route, ...changes };
  const changed = PARAMETERS.filter((key) => wanted[key] !== START[key]);
  const query = String(new URLSearchParams(changed.map((key) => [key, wanted[key]])));
  return `#/${wanted.view}${query && "?"}${query}`;
}

/** @param {Partial<Route>} changes */
export function go(changes) {
  // It may not have been drawn, if its entries could not be read.
  if (address(changes) === address({})) return showRoute();
  savePlace();
  move(changes, "pushState");
}

/**
 * Like `go`, but adds no step to the history.
 * @param {Partial<Route>} changes
 */
export function adjust(changes) {
  move(changes, "replaceState");
}

/** Takes the drawer's steps out of the way, so that Back does not open it again. */
export function closeEntry() {
  if (!route.entry) return;
  route = { ...route, entry: "" };
  if (hasHistory && place.depth > 0) history.go(-place.depth);
  else adjust({});
}

/**
 * @param {Partial<Route>} changes
 * @param {"pushState" | "replaceState"} how
 */
function move(changes, how) {
  const isSameView = address({ ...changes, entry: "" }) === address({ entry: "" });
  // A drawer that came with the address has no step before it to return to.
  const hasWayBack = !route.entry || place.depth > 0;
  route = { ...route, ...changes };
  const depth = route.entry && hasWayBack && how === "pushState" ? place.depth + 1 : 0;
  place = isSameView ? { ...place, depth } : { scroll: 0, pages: 1, depth: 0 };
  if (hasHistory) history[hasWayBack || !isSameView ? how : "replaceState"](place, "", address({}));
  showRoute();
}

export function savePlace() {
  place.scroll = scrollY;
  if (hasHistory) history.replaceState(place, "");
}

/** @param {MouseEvent} event */
function followLink(event) {
  const href = event.target instanceof Element && event.target.closest("a")?.getAttribute("href");
  const wantsNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!href || (wantsNewTab && hasHistory)) return;
  event.preventDefault();
  go(parseAddress(href));
}

/**
 * An address without a project means all of them, wherever the page was written.
 * @param {string} hash
 * @returns {Route}
 */
function parseAddress(hash) {
  const [, view = START.view, query] = /^#\/(\w+)\??(.*)/.exec(hash) ?? [];
  const given = new URLSearchParams(query);
  const parsed = { ...START, view };
  for (const key of PARAMETERS) parsed[key] = given.get(key) ?? START[key];
  return isLive ? parsed : { ...parsed, project: heldProject(parsed.project) };
}

/** @param {string} wanted An id, or a name as in an older bookmark. */
export function heldProject(wanted) {
  const { projects } = memory;
  const named =
    projects.find(({ id }) => id === wanted) ?? projects.find(({ name }) => name === wanted);
  return named?.id ?? (projects.length === 1 ? projects[0].id : ALL_PROJECTS);
}
