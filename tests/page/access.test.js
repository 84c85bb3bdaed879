// The page by keyboard, under axe's accessibility rules, in both themes and on a phone.

import assert from "node:assert/strict";
import { test } from "node:test";
import { SETTINGS, audit, tabTo, visitByKeyboard } from "./support/access.js";
import { VIEWS, brightness, entry, homeWith, open, summarySays } from "./support/browser.js";
import { needsReview } from "./support/review.js";
import { story } from "./support/story.js";

const { records, ids } = story();
const address = homeWith(records).view("--project", "fieldnotes");
const repository = homeWith([]);
const reviewIds = await needsReview(repository);

for (const [name, options] of Object.entries(SETTINGS)) {
  test(`every view works by keyboard, fits and breaks no accessibility rule: ${name}`, async (t) => {
    const page = await open(t, address, options);
    for (const view of VIEWS) await visitByKeyboard(page.mainFrame(), view);
    await page.keyboard.type("/paragraph");
    await tabTo(page.locator(`.row${entry(ids.crdt)}:has(mark)`));
    await audit(page, "a search");
    await page.keyboard.press("Enter");
    await page.getByRole("dialog").waitFor();
    await audit(page, "an entry");
  });

  test(`so does the evidence from a repository: ${name}`, async (t) => {
    const page = await open(t, `${repository.view()}#/review`, options);
    await audit(page, "review");
    await page.locator(entry(reviewIds.gone)).press("Enter");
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
  assert.ok((await brightness(page)) < 50);
  await page.getByRole("button", { name: "Switch to the light theme" }).click();
  assert.ok((await brightness(page)) > 200);
});
