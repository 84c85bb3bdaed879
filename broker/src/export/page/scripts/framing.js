// Fits the live page into its host: colours, height, and compact or whole.

import { byId } from "./dom.js";
import { askHost, host, notifyHost } from "./host.js";

/** @type {string[]} */
let hostVariables = [];
let reportedHeight = 0;
/** @type {string | undefined} */
let followedMode;

export function followHost() {
  const { dataset, style } = document.documentElement;
  const { theme, styles, displayMode } = host.context;
  if (theme) dataset.theme = theme;
  for (const name of hostVariables) style.removeProperty(name);
  // Only the protocol's own families, so that none replaces a variable of ours.
  hostVariables = Object.keys(styles?.variables ?? {}).filter((name) =>
    /^--(color|font)-/.test(name),
  );
  for (const name of hostVariables) style.setProperty(name, styles?.variables?.[name] ?? "");
  if (displayMode === "fullscreen" && followedMode !== displayMode) setCompact(false);
  followedMode = displayMode;
  reportHeight();
}

export function reportHeight() {
  const { height: fixed, maxHeight = Infinity } = host.context.containerDimensions ?? {};
  const content = Math.ceil(document.body.getBoundingClientRect().height);
  const height = fixed ?? Math.min(content, maxHeight);
  if (height !== reportedHeight) notifyHost("ui/notifications/size-changed", { height });
  reportedHeight = height;
}

export function isCompact() {
  return document.documentElement.hasAttribute("data-compact");
}

/** @param {boolean} compact */
export function setCompact(compact) {
  document.documentElement.toggleAttribute("data-compact", compact);
  byId("expand", HTMLElement).textContent = compact ? "Show the whole memory" : "Show less";
}

/** @param {"inline" | "fullscreen"} mode */
export function requestDisplay(mode) {
  if (!host.context.availableDisplayModes?.includes(mode)) return;
  // The page is usable in whatever room it gets.
  askHost("ui/request-display-mode", { mode }).then(
    (granted) => (host.context.displayMode = granted?.mode),
    () => {},
  );
}
