// Decision records that were imported: their dates, their order and their Markdown.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { VIEWS, drawerPart, homeWith, open, summarySays, switchTo } from "./support/browser.js";
import { ProjectRecord } from "./support/record.js";

const dated = new ProjectRecord("records");
dated.add("decision", "adr", "Has a date", { time: "2024-03-01T00:00:00Z" });
dated.add("decision", "adr", "Has no date", { time: "1970-01-01T00:00:00Z" });
const partlyDated = homeWith([dated]).view();

const FRUITS = ["quince", "apple", "mango", "banana", "plum", "cherry", "fig"];
const home = homeWith([]);
mkdirSync(join(home.path, "adr"));
FRUITS.forEach((fruit, at) => {
  const context = "## Context\n\nIt is **very** sweet, and `ripe`.";
  const record = `# ${at + 1}. Pick ${fruit}\n\n${context}\n\n## Decision\n\nWe eat **${fruit}**.\n`;
  writeFileSync(join(home.path, "adr", `000${at + 1}-${fruit}.md`), record);
});
home.broker("import", "adr", "--project", "fruit");
const undated = home.view();

for (const timezoneId of ["America/Los_Angeles", "Pacific/Kiritimati"]) {
  test(`a bare date is that date in ${timezoneId}, and no date is undated`, async (t) => {
    const page = await open(t, partlyDated, { timezoneId });
    assert.equal(
      await page.evaluate("Intl.DateTimeFormat().resolvedOptions().timeZone"),
      timezoneId,
    );
    await summarySays(page, "2 entries from 1 client, Mar 1, 2024");
    for (const view of ["overview", "decisions", "timeline"]) {
      await switchTo(page, view);
      const shown = await page.locator("main").innerText();
      assert.match(shown, /Mar(ch)? 1, 2024/i, view);
      assert.match(shown, /undated/i, view);
      assert.doesNotMatch(shown, /1969|1970|Feb|\d:\d\d/i, view);
    }
    await page.locator(".row", { hasText: "Has no date" }).click();
    await page.getByRole("dialog").getByText("undated").waitFor();
  });
}

test("undated records come in their source's order", async (t) => {
  const page = await open(t, undated);
  for (const view of ["timeline", "decisions"]) {
    await switchTo(page, view);
    const headlines = await page.locator("main .headline").allInnerTexts();
    assert.deepEqual(
      headlines.map((text) => /Pick (\w+)/.exec(text)?.[1]),
      FRUITS,
      view,
    );
  }
});

test("imported Markdown shows as emphasis and code, never as its marks", async (t) => {
  const page = await open(t, undated);
  for (const view of VIEWS) {
    await switchTo(page, view);
    assert.doesNotMatch(await page.locator("main").innerText(), /\*\*|`/, view);
  }
  await page.getByRole("searchbox").fill("quince sweet");
  await summarySays(page, "1 of 7 entries");
  assert.doesNotMatch(await page.locator(".row").innerText(), /\*\*|`/);
  await page.locator(".row").click();
  assert.equal(await drawerPart(page, "Why").locator("strong").innerText(), "very");
  assert.equal(await drawerPart(page, "Why").locator("code").innerText(), "ripe");
  assert.doesNotMatch(await page.getByRole("dialog").innerText(), /\*\*|`/);
});
