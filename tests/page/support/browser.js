// Opens pages in a browser. Any error, breach of the page's policy or request fails the test.

import assert from "node:assert/strict";
import { after } from "node:test";
import { closeBrowsers, newPage } from "./launch.js";
import { Home } from "./programs.js";
import { short } from "./record.js";
/** @import { TestContext } from "node:test" */
/** @import { BrowserContextOptions, Frame, Locator, Page } from "playwright-core" */
/** @import { ProjectRecord } from "./record.js" */

export const VIEWS = ["review", "overview", "timeline", "decisions", "thoughts", "patterns"];
export const PHONE = { viewport: { width: 390, height: 844 } };
export const SMALL_PHONE = { viewport: { width: 320, height: 640 } };

after(closeBrowsers);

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
  const page = await blankPage(t, options, address.split("#")[0]);
  await page.goto(address);
  await page.locator("h1").waitFor();
  return page;
}

/**
 * @param {TestContext} t
 * @param {BrowserContextOptions} options
 * @param {string} [file] The only address that it may ask for.
 */
export async function blankPage(t, options, file) {
  const page = await newPage(options);
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => {
    if (request.url().split("#")[0] !== file) faults.push(`asked for ${request.url()}`);
  });
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  return page;
}

/**
 * @param {Page | Frame} page
 * @param {string} view
 */
export async function switchTo(page, view) {
  await page.locator(`#view-${view}`).click();
  await page.locator(`#view-${view}[aria-current]`).waitFor();
}

/**
 * Waits until the line beside the view's title says `text`.
 * @param {Page | Frame} page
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
 * @param {Page | Frame} page
 * @param {string} selector
 */
export function idsIn(page, selector) {
  return page.locator(selector).evaluateAll((all) => all.map((one) => one.dataset.entry));
}

/** @param {Page | Frame} page */
export function scrollsSideways(page) {
  return page.evaluate(() =>
    [document.documentElement, ...document.querySelectorAll("dialog[open]")].some(
      (area) => area.scrollWidth > area.clientWidth,
    ),
  );
}

/**
 * The review card of an entry.
 * @param {Page | Frame} page
 * @param {string} id
 */
export function cardOf(page, id) {
  return page.locator(`.review-card:has(> ${entry(id)})`);
}

/**
 * @param {Page | Frame | Locator} area
 * @param {string} name
 */
export function buttonIn(area, name) {
  return area.getByRole("button", { name, exact: true });
}

/**
 * The part of the open entry that has this heading.
 * @param {Page | Frame} page
 * @param {string} heading
 */
export function drawerPart(page, heading) {
  return page.locator(`#detail[open] section:has(> h3:text-is("${heading}"))`);
}

/**
 * @param {Locator} area
 * @param {...(string | RegExp)} texts
 */
export async function shows(area, ...texts) {
  for (const hasText of texts) await area.filter({ hasText }).waitFor();
}

/**
 * Whether all of an element is on the screen, with nothing over its middle.
 * @param {Locator} locator
 */
export function isInSight(locator) {
  return locator.evaluate((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const onTop = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
    const fits = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
    return fits && element.contains(onTop);
  });
}

/**
 * How much red the background has, from 0 to 255.
 * @param {Page | Frame} page
 */
export function brightness(page) {
  return page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));
}
