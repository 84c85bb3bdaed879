// Says what was done or what went wrong, above whatever the reader is looking at.

import { button, byId, html } from "./dom.js";
import { icon } from "./icons.js";
/** @import { Child } from "./dom.js" */

const MOST_NOTICES = 3;

const notices = byId("notices", HTMLElement);
/** @type {HTMLElement | undefined} */
let faultNotice;

/**
 * @param {"status" | "alert"} role
 * @param {Child[]} words
 * @param {[label: string, act: () => void]} [offer] Choosing it takes the notice away.
 */
export function showNotice(role, words, offer) {
  /** @param {() => void} [then] */
  const dismiss = (then) => () => {
    (notices.closest("dialog")?.querySelector("h2") ?? byId("content", HTMLElement)).focus();
    notice.remove();
    then?.();
  };
  const notice = html(
    "div",
    { class: "notice", role },
    html("p", "", words),
    offer && button("button", dismiss(offer[1]), offer[0]),
    button({ class: "icon-button", "aria-label": "Dismiss" }, dismiss(), icon("close")),
  );
  notices.prepend(notice);
  notices.children[MOST_NOTICES]?.remove();
  return notice;
}

/**
 * For a read that failed. It stays until one succeeds, and is not said again meanwhile.
 * @param {unknown} error
 */
export function showFault(error) {
  const words = `The memory could not be read. ${messageOf(error)}`;
  if (faultNotice?.firstChild?.textContent === words) return;
  clearFault();
  faultNotice = showNotice("alert", [words]);
}

export function hasFault() {
  return faultNotice !== undefined;
}

export function clearFault() {
  faultNotice?.remove();
  faultNotice = undefined;
}

/**
 * An open drawer makes the rest of the page inert, so the notices go into it.
 * @param {HTMLElement} area
 */
export function moveNoticesTo(area) {
  if (notices.parentElement !== area) area.prepend(notices);
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
