// What both pages must show of the project in review.js.

import assert from "node:assert/strict";
import { cardOf, drawerPart, entry, shows, switchTo } from "./browser.js";
import { TEXTS } from "./review.js";
import { TEAMMATE } from "./team.js";
/** @import { Frame, Page } from "playwright-core" */
/** @typedef {Record<keyof typeof TEXTS, string>} Ids */

/**
 * The review view has a card for each thing that needs a person, and for nothing else.
 * @param {Page | Frame} page
 * @param {Ids} ids
 */
export async function showsEvidence(page, ids) {
  /** @type {[keyof Ids, ...(string | RegExp)[]][]} */
  const cards = [
    ["challenged", "Challenged by", TEXTS.finding],
    ["push", "Has a rival", TEXTS.events],
    ["events", "Has a rival", TEXTS.push],
    ["sqlite", "Conflicts with", TEXTS.tantivy],
    ["tantivy", "Conflicts with", TEXTS.sqlite],
    ["gone", "Files gone", /Removed in commit [0-9a-f]{7,}: src\/thumbnails\.ts/],
    ["abandoned", "Branch abandoned", "Its branch encryption is gone"],
    ["question"],
  ];
  for (const [key, ...evidence] of cards) {
    await shows(cardOf(page, ids[key]), TEXTS[key], ...evidence);
  }
  assert.equal(await page.locator(".review-card").count(), cards.length);
}

/**
 * Pins, people, branches, files gone and corrections, in the lists and in the drawer.
 * @param {Page | Frame} page
 * @param {Ids & { teammates: string }} ids
 */
export async function showsMarks(page, ids) {
  await switchTo(page, "overview");
  await shows(page.locator('.panel:has(h2:has-text("Pinned"))'), TEXTS.pinned);
  await switchTo(page, "timeline");
  /** @type {[string, string, string, string][]} */
  const marks = [
    [ids.pinned, "Pinned", "Why", "Logs leave the device."],
    [ids.teammates, TEAMMATE.person, "Record", `Teammate${TEAMMATE.person}`],
    [ids.unmerged, "unmerged branch printing", "Record", "Branchprinting"],
    [ids.abandoned, "Branch abandoned", "Record", "Branchencryption"],
    [ids.gone, "Files gone", "Files", "src/thumbnails.ts (gone)"],
    [ids.corrected, "Corrected", "Corrections", "Keep a tombstone for 9 days"],
  ];
  for (const [id, mark, heading, detail] of marks) {
    const row = page.locator(`.row${entry(id)}`);
    await shows(row, mark);
    await row.click();
    await shows(drawerPart(page, heading), detail);
    await page.getByRole("button", { name: "Close" }).click();
    await page.getByRole("dialog").waitFor({ state: "hidden" });
  }
}
