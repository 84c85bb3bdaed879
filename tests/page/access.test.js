// The page by keyboard, under axe's accessibility rules, in both themes and on a phone.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { PHONE, VIEWS, entry, homeWith, open, scrollsSideways } from "./support/browser.js";
import { summarySays, switchTo } from "./support/browser.js";
import { story } from "./support/story.js";
/** @import { BrowserContextOptions, Page } from "playwright-core" */

const { records, ids } = story();
const address = homeWith(records).view("--project", "fieldnotes");

/** @type {Record<string, BrowserContextOptions>} */
const SETTINGS = { light: {}, dark: { colorScheme: "dark" }, narrow: PHONE };

for (const [name, options] of Object.entries(SETTINGS)) {
  test(`every view fits the screen and breaks no accessibility rule when ${name}`, async (t) => {
    const page = await open(t, address, options);
    await page.evaluate(axe.source);
    for (const view of VIEWS) {
      await switchTo(page, view);
      await audit(page, view);
    }
    await page.getByRole("searchbox").fill("paragraph");
    await page.locator(`.row${entry(ids.crdt)}:has(mark)`).click();
    await page.getByRole("dialog").waitFor();
    await audit(page, "an entry");
  });
}

test("the keyboard alone finds an entry, follows its link and returns", async (t) => {
  const page = await open(t, address);
  await page.keyboard.press("3");
  await summarySays(page, "12 decisions");
  await page.keyboard.press("2");
  await summarySays(page, "34 entries");
  await page.keyboard.type("/body.ts");
  await summarySays(page, "3 of 34 entries");
  for (const key of ["Enter", "j", "j", "j", "k", "j", "Enter"]) await page.keyboard.press(key);
  await page.getByRole("dialog", { name: "as a CRDT" }).waitFor();
  for (const key of ["j", "Enter"]) await page.keyboard.press(key);
  await page.getByRole("dialog", { name: "A year of edits" }).waitFor();
  await page.keyboard.press("Escape");
  await page.locator(`.row${entry(ids.crdt)}:focus`).waitFor();
  await page.waitForURL((url) => !url.hash.includes("entry"));
});

test("a filter keeps the keyboard's focus when it rebuilds the view", async (t) => {
  const page = await open(t, `${address}#/timeline`);
  await page.getByRole("button", { name: "Finding" }).press("Space");
  await page.locator('#filter-finding[aria-pressed="true"]:focus').waitFor();
  assert.equal(await page.getByRole("status").textContent(), "6 of 34 entries");
});

test("the theme follows the system until it is switched", async (t) => {
  const page = await open(t, address, { colorScheme: "dark" });
  const brightness = () =>
    page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));
  assert.ok((await brightness()) < 50);
  await page.getByRole("button", { name: "Switch to the light theme" }).click();
  assert.ok((await brightness()) > 200);
});

/**
 * @param {Page} page
 * @param {string} place
 */
async function audit(page, place) {
  /** @type {axe.AxeResults} */
  const { violations } = await page.evaluate("axe.run({ preload: false })");
  const broken = violations.flatMap(({ id, nodes }) =>
    nodes.map(({ target }) => `${id} ${target}`),
  );
  assert.deepEqual(broken, [], `${place}: ${broken.join("\n")}`);
  assert.equal(await scrollsSideways(page), false, place);
}
