// With 10,000 entries the page holds them all, and builds only what is in sight.

import assert from "node:assert/strict";
import { test } from "node:test";
import { VIEWS, entry, homeWith, idsIn, open, summarySays, switchTo } from "./support/browser.js";
import { large } from "./support/large.js";
import { short } from "./support/record.js";

const { record, chain } = large();
const address = homeWith([record]).view();

test("no view builds more than a few thousand elements", async (t) => {
  const page = await open(t, address);
  await summarySays(page, /^10,000 entries/);
  for (const view of VIEWS) {
    await switchTo(page, view);
    const elements = await page.locator("*").count();
    assert.ok(elements < 3000, `${view} has ${elements} elements`);
  }
});

test("search reaches the oldest entry", async (t) => {
  const page = await open(t, address);
  await page.getByRole("searchbox").fill("n1.");
  await summarySays(page, "1 of 10,000 entries");
  assert.deepEqual(await idsIn(page, ".row"), [short(chain[0])]);
});

test("the timeline grows a page at a time, and the keyboard's focus moves on", async (t) => {
  const page = await open(t, `${address}#/timeline`);
  await page.getByRole("button", { name: "Show more (9,970 left)" }).click();
  const shown = await idsIn(page, ".row");
  assert.equal(new Set(shown).size, 60);
  assert.deepEqual(await idsIn(page, ":focus"), [shown[30]]);
});

test("a long lineage is drawn around the match, and can be drawn further", async (t) => {
  const page = await open(t, `${address}#/decisions?q=${short(chain[500])}`);
  await page.locator(".wire").first().waitFor({ state: "attached" });
  const box = await page.locator(entry(chain[500])).boundingBox();
  assert.ok(box && box.x > 0 && box.x + box.width < 1360, "the match is in sight");
  assert.ok(await page.locator(entry(chain[999])).isVisible(), "what stands is named");
  await page.getByRole("button", { name: "Draw more (976 left)" }).click();
  await page.getByRole("button", { name: "Draw more (952 left)" }).waitFor();
  assert.deepEqual(await idsIn(page, ".card"), chain.slice(476, 524).map(short));
});
