// Opens pages in Chromium. Any error, breach of the page's policy or request fails the test.

import assert from "node:assert/strict";
import { after } from "node:test";
import { USUAL, launch } from "./chromium.js";
import { Home } from "./programs.js";
import { short } from "./record.js";
/** @import { TestContext } from "node:test" */
/** @import { BrowserContextOptions, Page } from "playwright-core" */
/** @import { ProjectRecord } from "./record.js" */

export const VIEWS = ["overview", "timeline", "decisions", "thoughts", "patterns"];
export const PHONE = { viewport: { width: 320, height: 640 } };

const browser = await launch();
after(() => browser.close());

/**
 * A home that lasts until the file's tests are over.
 * @param {ProjectRecord[]} records
 */
export function homeWith(records) {
  const home = new Home(records);
  after(() => home.remove());
  return home;
}

/**
 * @param {TestContext} t
 * @param {string} address
 * @param {BrowserContextOptions} options
 */
export async function open(t, address, options = {}) {
  const page = await browser.newPage({ ...USUAL, ...options });
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => {
    if (request.url() !== address.split("#")[0]) faults.push(`asked for ${request.url()}`);
  });
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  return page;
}

/**
 * @param {Page} page
 * @param {string} view
 */
export async function switchTo(page, view) {
  await page.locator(`#view-${view}`).click();
  await page.locator(`#view-${view}[aria-current]`).waitFor();
}

/**
 * Waits until the line beside the view's title says `text`.
 * @param {Page} page
 * @param {string | RegExp} text
 */
export function summarySays(page, text) {
  return page
    .locator("#summary")
    .and(page.getByText(text, { exact: true }))
    .waitFor();
}

/**
 * The selector of the links to an entry.
 * @param {string} id
 */
export function entry(id) {
  return `[data-entry="${short(id)}"]`;
}

/**
 * The ids of the entries that `selector` finds, in the page's order.
 * @param {Page} page
 * @param {string} selector
 */
export function idsIn(page, selector) {
  return page.locator(selector).evaluateAll((all) => all.map((one) => one.dataset.entry));
}

/** @param {Page} page */
export function scrollsSideways(page) {
  return page.evaluate(() =>
    [document.documentElement, ...document.querySelectorAll("dialog[open]")].some(
      (area) => area.scrollWidth > area.clientWidth,
    ),
  );
}
