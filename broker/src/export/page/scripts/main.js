// Keeps the page in step with its address: the controls change the address, and `show` does the rest.

import { byId, html } from "./dom.js";
import { icon } from "./icons.js";
import { onKey } from "./keyboard.js";
import { ALL_PROJECTS, entriesOf, memory, only, patternsOf } from "./memory.js";
import { projectName, projects } from "./memory.js";
import { emptyState, viewHeading } from "./parts.js";
import { NO_FILTERS, address, adjust, currentRoute, go } from "./route.js";
import { offerThemes } from "./theme.js";
import { decisions } from "./views/decisions.js";
import { entryDetail } from "./views/detail.js";
import { overview } from "./views/overview.js";
import { patterns } from "./views/patterns.js";
import { musings, thoughts } from "./views/thoughts.js";
import { timeline } from "./views/timeline.js";
import { DATES, opening } from "./words.js";
/** @import { Child } from "./dom.js" */
/** @import { IconName } from "./icons.js" */
/** @import { Entry } from "./memory.js" */
/** @import { Route } from "./route.js" */

/**
 * @typedef {object} View
 * @property {string} title
 * @property {IconName} picture
 * @property {(entries: Entry[], route: Route) => Child[]} build
 * @property {(project: string) => unknown[]} [items] What the number beside its title counts.
 * @property {boolean} [searches]
 */

/** @type {View[]} */
const VIEWS = [
  { title: "Overview", picture: "overview", build: overview },
  { title: "Timeline", picture: "timeline", build: timeline, items: entriesOf, searches: true },
  {
    title: "Decisions",
    picture: "decision",
    build: decisions,
    items: (project) => only(entriesOf(project), "decision"),
    searches: true,
  },
  {
    title: "Thoughts",
    picture: "thought",
    build: thoughts,
    items: (project) => musings(entriesOf(project)),
    searches: true,
  },
  { title: "Patterns", picture: "patterns", build: patterns, items: patternsOf },
];

const content = byId("content", HTMLElement);
const drawer = byId("detail", HTMLDialogElement);
const projectMenu = byId("project", HTMLSelectElement);
const searchField = byId("search", HTMLInputElement);

/** The address of the view behind the drawer. Opening an entry leaves that view as it is. */
let shownAddress = "";

function show() {
  const route = currentRoute();
  const entry = memory.entries.find(({ id }) => id === route.entry);
  if (!entry) drawer.close();
  if (address({ entry: "" }) !== shownAddress) showView(route);
  shownAddress = address({ entry: "" });
  if (entry) showEntry(entry);
}

/** @param {Route} route */
function showView(route) {
  const view = viewOf(route);
  const focused = document.activeElement;
  const entries = entriesOf(route.project);
  const built = entries.length > 0 ? view.build(entries, route) : welcome();
  content.replaceChildren(html("div", "view", built));
  byId("views", HTMLElement).replaceChildren(...VIEWS.map((other) => viewLink(other, route)));
  projectMenu.value = route.project;
  if (searchField.value !== route.q) searchField.value = route.q;
  document.title = `${view.title} · ${projectName(route.project)} · thinking-partner`;
  byId("announcement", HTMLElement).textContent = byId("summary", HTMLElement).textContent;
  // The control in use may have been rebuilt, or be gone.
  if (focused && !focused.isConnected) (document.getElementById(focused.id) ?? content).focus();
  scrollTo(0, 0);
}

/** @param {Entry} entry */
function showEntry(entry) {
  drawer.replaceChildren(entryDetail(entry, closeEntry));
  if (!drawer.open) drawer.showModal();
  byId("detail-title", HTMLElement).focus();
  drawer.scrollTop = 0;
}

function closeEntry() {
  go({ entry: "" });
}

/** @param {Route} route */
function viewOf(route) {
  return VIEWS.find(({ title }) => title.toLowerCase() === route.view) ?? VIEWS[0];
}

/**
 * @param {View} view
 * @param {Route} route
 */
function viewLink(view, route) {
  const name = view.title.toLowerCase();
  const href = address({ ...NO_FILTERS, view: name, q: view.searches ? route.q : "", entry: "" });
  const number = view.items?.(route.project).length;
  return html(
    "a",
    { id: `view-${name}`, href, "aria-current": view === viewOf(route) ? "page" : undefined },
    icon(view.picture),
    `${view.title} `,
    number ? html("span", "number", number.toLocaleString()) : null,
  );
}

function welcome() {
  const advice =
    "Run “broker setup” to connect your clients, and work as you always do. What they decide, " +
    "find and ask will be here when you next run “broker view”.";
  return [
    viewHeading("Memory", "0 entries"),
    emptyState("focus", "Nothing is remembered yet", advice),
  ];
}

function offerProjects() {
  const names = projects.size === 1 ? [...projects.keys()] : [ALL_PROJECTS, ...projects.keys()];
  for (const value of names) {
    projectMenu.append(html("option", { value }, opening(projectName(value), 60)));
  }
  projectMenu.addEventListener("change", () => {
    go({ ...NO_FILTERS, q: searchField.value, project: projectMenu.value });
  });
}

searchField.addEventListener("input", () => {
  if (viewOf(currentRoute()).searches) adjust({ q: searchField.value });
  else go({ q: searchField.value, view: "timeline" });
});
drawer.addEventListener("close", () => !drawer.open && currentRoute().entry && closeEntry());
// The article fills the drawer, so a press on the drawer itself is one on its backdrop.
drawer.addEventListener(
  "mousedown",
  (event) => event.target === drawer && event.offsetX < 0 && closeEntry(),
);
byId("skip", HTMLElement).addEventListener("click", () => content.focus());
byId("written", HTMLElement).textContent =
  `The memory as it was on ${DATES.moment(memory.written)}`;
addEventListener("keydown", onKey);
addEventListener("hashchange", show);
offerProjects();
offerThemes();
show();
