// Shortcuts. Everything that they do can also be reached with Tab and Enter.

import { byId } from "./dom.js";
import { isCompact } from "./framing.js";

/** @param {KeyboardEvent} event */
export function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const act = shortcut(event.key, event.target);
  if (!act) return;
  event.preventDefault();
  act();
}

/**
 * @param {string} key
 * @param {EventTarget | null} target
 */
function shortcut(key, target) {
  const search = byId("search", HTMLInputElement);
  if (target === search) return key === "Enter" || key === "ArrowDown" ? () => step(1) : null;
  if (byId("form", HTMLDialogElement).open) return null;
  // In a menu the other keys choose an option.
  if (target instanceof HTMLSelectElement && key !== "/") return null;
  if (key === "j") return () => step(1);
  if (key === "k") return () => step(-1);
  if (byId("detail", HTMLDialogElement).open || isCompact()) return null;
  if (key === "/") return () => (search.focus(), search.select());
  const view = /^\d$/.test(key) && byId("views", HTMLElement).children[Number(key)];
  return view instanceof HTMLElement ? () => view.click() : null;
}

/**
 * Moves the keyboard's focus to the next or previous entry, or to the button that shows more.
 * @param {1 | -1} direction
 */
function step(direction) {
  const area = document.querySelector("dialog[open]") ?? byId("content", HTMLElement);
  /** @type {NodeListOf<HTMLElement>} */
  const found = area.querySelectorAll("[data-entry]:not([tabindex]), .more:not([hidden])");
  const stops = [...found].filter((stop) => stop.checkVisibility());
  const at = stops.findIndex((stop) => stop === document.activeElement);
  stops[at < 0 ? 0 : at + direction]?.focus();
}
