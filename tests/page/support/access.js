// Checks a page as people without a mouse, or without sight, meet it.

import assert from "node:assert/strict";
import axe from "axe-core";
import { PHONE, SMALL_PHONE, scrollsSideways } from "./browser.js";
/** @import { BrowserContextOptions, Frame, Locator, Page } from "playwright-core" */

/** More than any view of the tests' projects has stops. */
const MOST_TABS = 150;

/** @type {Record<string, BrowserContextOptions>} */
export const SETTINGS = {
  "wide and light": {},
  "wide and dark": { colorScheme: "dark" },
  "390 px and light": PHONE,
  "390 px and dark": { ...PHONE, colorScheme: "dark" },
  "320 px": SMALL_PHONE,
};

/**
 * Fails when a rule of axe is broken, or the page is wider than the screen.
 * @param {Page | Frame} page
 * @param {string} place
 */
export async function audit(page, place) {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(`${axe.source}; null`);
  /** @type {string[]} */
  const broken = await page.evaluate(async () => {
    /** @type {axe.AxeResults} */
    const { violations } = await /** @type {any} */ (window).axe.run({
      preload: false,
      resultTypes: ["violations"],
    });
    return violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id} ${target}`));
  });
  assert.deepEqual(broken, [], `${place}: ${broken.join("\n")}`);
  assert.equal(await scrollsSideways(page), false, place);
}

/**
 * Presses Tab, or Shift and Tab, until `target` has the focus and shows it.
 * @param {Locator} target
 */
export async function tabTo(target) {
  for (let presses = 0; presses < MOST_TABS; presses++) {
    const key = await target.evaluate((element) => {
      const focused = /** @type {Element} */ (document.activeElement);
      if (element.matches(":focus-visible")) return null;
      const isBehind = element.compareDocumentPosition(focused) & Node.DOCUMENT_POSITION_FOLLOWING;
      return isBehind ? "Shift+Tab" : "Tab";
    });
    if (!key) return;
    await target.page().keyboard.press(key);
  }
  assert.fail(`Tab does not reach ${target}`);
}

/**
 * Goes to a view, audits it, and opens and closes its first entry.
 * @param {Frame} frame
 * @param {string} view
 */
export async function visitByKeyboard(frame, view) {
  const { keyboard } = frame.page();
  await tabTo(frame.locator(`#view-${view}`));
  await keyboard.press("Enter");
  await frame.locator(`#view-${view}[aria-current]`).waitFor();
  await audit(frame, view);
  await tabTo(frame.locator("main [data-entry]:not([tabindex]):visible").first());
  await keyboard.press("Enter");
  await frame.locator("#detail-title:focus").waitFor({ state: "attached" });
  // The page hears of the closing a frame later, and a key before that could open the entry again.
  await frame.locator("#detail").evaluate((drawer) => {
    drawer.removeAttribute("data-closed");
    drawer.addEventListener("close", () => drawer.setAttribute("data-closed", ""), { once: true });
  });
  await keyboard.press("Escape");
  await frame.locator("#detail[data-closed]").waitFor({ state: "attached" });
  await frame.locator("main [data-entry]:focus").waitFor();
}
