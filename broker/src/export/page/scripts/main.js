// Starts the page: as a file that stands alone, or live inside a client.

import { afterEachAction } from "./actions/performing.js";
import { byId } from "./dom.js";
import { followHost, isCompact, reportHeight, requestDisplay, setCompact } from "./framing.js";
import { connectToHost, toolAnswer } from "./host.js";
import { onKey } from "./keyboard.js";
import { ALL_PROJECTS, memory } from "./memory.js";
import { messageOf, showFault, showNotice } from "./notices.js";
import { NO_FILTERS, adjust, heldProject, startRouting } from "./route.js";
import { refresh, show, wireControls } from "./screen.js";
import { snapshot } from "./source.js";
import { watchMemory } from "./sources/live.js";
import { offerThemes } from "./theme.js";
import { DATES, shortId } from "./words.js";

/** @param {string | null} selected */
function startAlone(selected) {
  byId("written", HTMLElement).textContent =
    `The memory as it was on ${DATES.moment(memory.written)}`;
  offerThemes();
  startRouting({ project: heldProject(selected ?? ALL_PROJECTS) }, show);
  show();
}

async function startLive() {
  document.documentElement.dataset.live = "";
  setCompact(true);
  startRouting({ view: "review" }, show);
  afterEachAction(() => refresh().catch(showFault));
  byId("expand", HTMLElement).addEventListener("click", () => {
    setCompact(!isCompact());
    requestDisplay(isCompact() ? "inline" : "fullscreen");
    if (isCompact()) adjust({ ...NO_FILTERS, view: "review" });
  });
  await connectToHost({ context: followHost, result: openAt });
  new ResizeObserver(reportHeight).observe(document.body);
  watchMemory(refresh);
}

/** @param {Parameters<typeof toolAnswer>[0]} result That of `show_memory`. */
function openAt(result) {
  try {
    const { view, project, entry } = toolAnswer(result).opensAt;
    if (view !== "review") setCompact(false);
    adjust({ ...NO_FILTERS, view, project, entry: shortId(entry) });
  } catch (error) {
    showNotice("alert", [`This is not the page that was asked for. ${messageOf(error)}`]);
  }
}

addEventListener("keydown", onKey);
wireControls();
if (snapshot) startAlone(snapshot.selected);
else startLive().catch(showFault);
