// Keeps the page in step with its route: the controls change the route, and `show` does the rest.

import { byId, html } from "./dom.js";
import { numberOf } from "./filters.js";
import { icon } from "./icons.js";
import { ALL_PROJECTS, memory, projectName } from "./memory.js";
import { clearFault, moveNoticesTo, showFault } from "./notices.js";
import { emptyState, viewHeading } from "./parts.js";
import { NO_FILTERS, address, adjust, closeEntry, currentRoute, go, place } from "./route.js";
import { isLive, source } from "./source.js";
import { decisions } from "./views/decisions.js";
import { entryDetail } from "./views/detail.js";
import { forgotten } from "./views/forgotten.js";
import { overview } from "./views/overview.js";
import { patterns } from "./views/patterns.js";
import { review } from "./views/review.js";
import { MUSINGS, thoughts } from "./views/thoughts.js";
import { timeline } from "./views/timeline.js";
import { opening } from "./words.js";
/** @import { Child } from "./dom.js" */
/** @import { IconName } from "./icons.js" */
/** @import { Route } from "./route.js" */
/** @import { Outline } from "./source.js" */

/**
 * @typedef {object} View
 * @property {string} title
 * @property {IconName} picture
 * @property {(route: Route, outline: Outline) => Promise<Child[]>} build
 * @property {(outline: Outline) => number} [number] Shown beside its title.
 * @property {boolean} [searches]
 */

/** @type {View[]} A view's place here is its key. */
const VIEWS = [
  {
    title: "Review",
    picture: "review",
    build: review,
    number: (outline) => outline.review + (outline.inForce.question ?? 0),
  },
  { title: "Overview", picture: "overview", build: overview },
  { title: "Timeline", picture: "timeline", build: timeline, number: numberOf, searches: true },
  {
    title: "Decisions",
    picture: "decision",
    build: decisions,
    number: (outline) => numberOf(outline, ["decision"]),
    searches: true,
  },
  {
    title: "Thoughts",
    picture: "thought",
    build: thoughts,
    number: (outline) => numberOf(outline, MUSINGS),
    searches: true,
  },
  { title: "Patterns", picture: "patterns", build: patterns },
];
if (isLive) VIEWS.push({ title: "Forgotten", picture: "forgotten", build: forgotten });

/** In the live page each search is a call, so it waits for a pause in the typing. */
const TYPING_PAUSE_MS = 200;

const content = byId("content", HTMLElement);
const drawer = byId("detail", HTMLDialogElement);
const projectMenu = byId("project", HTMLSelectElement);
const searchField = byId("search", HTMLInputElement);

/** What is drawn. Opening an entry leaves the view behind the drawer as it is. */
const onScreen = { view: "", entry: "", isStale: false };
/** Of several drawings that wait for their entries, only the latest goes on. */
let latestDrawing = 0;
let drawingEnds = Promise.resolve();

export function show() {
  draw().then(clearFault, showFault);
}

/** Draws everything again from the memory as it is now, and keeps the reader's place. */
export function refresh() {
  memory.entries.clear();
  onScreen.isStale = true;
  return draw();
}

/** It ends when the page is drawn, even if a later drawing does that. */
function draw() {
  drawingEnds = drawRoute(++latestDrawing);
  return drawingEnds;
}

/**
 * @param {number} drawing
 * @returns {Promise<void>}
 */
async function drawRoute(drawing) {
  const route = currentRoute();
  const viewAddress = address({ entry: "" });
  if (!route.entry) closeDrawer();
  if (viewAddress !== onScreen.view || onScreen.isStale) {
    const outline = await source.outline(route.project);
    const view = viewOf(route);
    const isEmpty = numberOf(outline) === 0 && view.build !== forgotten;
    const built = isEmpty ? welcome() : await view.build(route, outline);
    if (drawing !== latestDrawing) return drawingEnds;
    const scroll = viewAddress === onScreen.view ? scrollY : place.scroll;
    keepingFocus(content, () => showView(route, outline, built));
    scrollTo(0, scroll);
    Object.assign(onScreen, { view: viewAddress, isStale: false });
  }
  if (!route.entry) return;
  const entry = await source.entry(route.entry).catch((error) => {
    // One that cannot be opened must not be tried at every poll.
    if (!drawer.open) closeEntry();
    throw error;
  });
  if (drawing !== latestDrawing) return drawingEnds;
  if (entry) showDrawer(entry);
  else closeDrawer();
}

/**
 * @param {Route} route
 * @param {Outline} outline
 * @param {Child[]} built
 */
function showView(route, outline, built) {
  content.replaceChildren(html("div", "view", built));
  const links = VIEWS.map((view) => viewLink(view, route, outline));
  byId("views", HTMLElement).replaceChildren(...links);
  offerProjects(route.project);
  if (document.activeElement !== searchField || !isLive) searchField.value = route.q;
  document.title = `${viewOf(route).title} · ${projectName(route.project)} · thinking-partner`;
  const [announcement, summary] = [byId("announcement", HTMLElement), byId("summary", HTMLElement)];
  if (announcement.textContent !== summary.textContent)
    announcement.textContent = summary.textContent;
}

/** @param {import("./memory.js").Entry} entry */
function showDrawer(entry) {
  const detail = entryDetail(entry, closeEntry);
  const old = drawer.querySelector("article");
  if (old && drawer.open && entry.id === onScreen.entry) {
    return keepingFocus(drawer, () => old.replaceWith(detail));
  }
  old?.remove();
  drawer.append(detail);
  moveNoticesTo(drawer);
  if (!drawer.open) drawer.showModal();
  byId("detail-title", HTMLElement).focus();
  drawer.scrollTop = 0;
  onScreen.entry = entry.id;
}

function closeDrawer() {
  if (!drawer.open && !onScreen.entry) return;
  drawer.close();
  moveNoticesTo(byId("above", HTMLElement));
  // The link that opened it may have been drawn again since.
  if (document.activeElement === document.body) content.focus({ preventScroll: true });
  onScreen.entry = "";
}

/**
 * The control in use may be rebuilt, or be gone.
 * @param {HTMLElement} area
 * @param {() => void} rebuild
 */
function keepingFocus(area, rebuild) {
  const focused = document.activeElement;
  rebuild();
  if (!(focused instanceof HTMLElement) || focused.isConnected) return;
  const twin =
    document.getElementById(focused.id) ??
    area.querySelector(`[data-entry="${focused.dataset.entry}"]`);
  (twin instanceof HTMLElement ? twin : area).focus({ preventScroll: true });
}

/** @param {Route} route */
function viewOf(route) {
  return VIEWS.find(({ title }) => title.toLowerCase() === route.view) ?? VIEWS[1];
}

/**
 * @param {View} view
 * @param {Route} route
 * @param {Outline} outline
 */
function viewLink(view, route, outline) {
  const name = view.title.toLowerCase();
  const href = address({ ...NO_FILTERS, view: name, q: view.searches ? route.q : "", entry: "" });
  const number = view.number?.(outline);
  return html(
    "a",
    { id: `view-${name}`, href, "aria-current": view === viewOf(route) ? "page" : undefined },
    icon(view.picture),
    `${view.title} `,
    number ? html("span", "number", number.toLocaleString()) : null,
  );
}

function welcome() {
  const advice = isLive
    ? "What you decide, find and ask in your clients will appear here."
    : "Run “broker setup” to connect your clients, and work as you always do. What they decide, " +
      "find and ask will be here when you next run “broker view”.";
  return [
    viewHeading("Memory", "0 entries"),
    emptyState("focus", "Nothing is remembered yet", advice),
  ];
}

/** @param {string} chosen */
function offerProjects(chosen) {
  const ids = memory.projects.map(({ id }) => id);
  const values = [...new Set([...(ids.length === 1 ? [] : [ALL_PROJECTS]), ...ids, chosen])];
  const options = values.map((value) => html("option", { value }, opening(projectName(value), 60)));
  // Replacing them would close the menu under the reader's pointer.
  const isSame = (/** @type {Node} */ option, /** @type {number} */ at) =>
    option.isEqualNode(projectMenu.options[at]);
  if (options.length !== projectMenu.length || !options.every(isSame)) {
    projectMenu.replaceChildren(...options);
  }
  projectMenu.value = chosen;
}

export function wireControls() {
  let pause = 0;
  function search() {
    if (viewOf(currentRoute()).searches) adjust({ q: searchField.value });
    else go({ q: searchField.value, view: "timeline" });
  }
  searchField.addEventListener("input", () => {
    clearTimeout(pause);
    if (isLive) pause = window.setTimeout(search, TYPING_PAUSE_MS);
    else search();
  });
  projectMenu.addEventListener("change", () => {
    go({ ...NO_FILTERS, q: searchField.value, project: projectMenu.value });
  });
  drawer.addEventListener("close", () => !drawer.open && closeEntry());
  // The article fills the drawer, so a press on the drawer itself is one on its backdrop.
  drawer.addEventListener("mousedown", (event) => {
    if (event.target === drawer && event.offsetX < 0) closeEntry();
  });
  byId("skip", HTMLElement).addEventListener("click", () => content.focus());
}
