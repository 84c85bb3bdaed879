// Addresses, history and the header.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, brightness, entry, homeWith, idsIn, isInSight, open } from "./support/browser.js";
import { drawerPart, shows, summarySays, switchTo } from "./support/browser.js";
import { large } from "./support/large.js";
import { ProjectRecord } from "./support/record.js";
import { Repository } from "./support/repository.js";
import { story } from "./support/story.js";

const { records, ids } = story();
const garden = new ProjectRecord("garden");
garden.on(1, 9);
garden.add("focus", "desktop", "Watering");
const address = homeWith([...records, garden]).view();
const long = homeWith([large(200).record]).view();

const home = homeWith([]);
const [fromFirst, fromSecond] = ["first", "second"]
  .map((name) => {
    const { path } = new Repository(home, name);
    home.broker("add", "decision", `Decided in the ${name}`);
    return path;
  })
  .map((path) => {
    home.directory = path;
    return home.view();
  });

test("Back returns to the place in the timeline", async (t) => {
  const page = await open(t, `${long}#/timeline`);
  await page.getByRole("button", { name: "Show more" }).click();
  const row = page.locator(".row").nth(50);
  await row.evaluate((element) => element.scrollIntoView({ block: "center" }));
  const before = await row.boundingBox();
  await page.keyboard.press("3");
  await summarySays(page, "80 decisions");
  await page.goBack();
  await summarySays(page, "200 entries");
  assert.equal((await idsIn(page, ".row")).length, 60);
  assert.deepEqual(await row.boundingBox(), before);

  await row.click();
  await page.getByRole("dialog").waitFor();
  await page.goBack();
  await page.getByRole("dialog").waitFor({ state: "hidden" });
  assert.ok(await isInSight(row));
});

test("Back does not reopen a drawer that was closed", async (t) => {
  const page = await open(t, address);
  await switchTo(page, "timeline");
  await page.locator(`.row${entry(ids.crdt)}`).click();
  await drawerPart(page, "Challenged by").getByRole("link").click();
  await page.getByRole("dialog", { name: "A year of edits" }).waitFor();
  await page.getByRole("button", { name: "Close" }).click();
  await page.waitForFunction(() => !location.hash.includes("entry"));
  await page.goBack();
  await page.locator("#view-overview[aria-current]").waitFor();
  assert.equal(await page.getByRole("dialog").count(), 0);
});

test("the chosen theme outlasts a reload", async (t) => {
  const page = await open(t, address);
  await page.getByRole("button", { name: "Switch to the dark theme" }).click();
  await page.reload();
  await page.getByRole("button", { name: "Switch to the light theme" }).waitFor();
  assert.ok((await brightness(page)) < 50);
});

test("an address means the same wherever the page was written", async (t) => {
  const page = await open(t, fromFirst);
  assert.equal(await page.locator("h1").innerText(), "first");
  const bookmark = await page.evaluate(() => location.hash);
  assert.equal(await (await open(t, fromSecond + bookmark)).locator("h1").innerText(), "first");
  for (const written of [fromFirst, fromSecond]) {
    await summarySays(await open(t, `${written}#/timeline`), "2 entries");
  }
});

test("All projects has each project's focus, and calls none the current one", async (t) => {
  const page = await open(t, address);
  assert.equal(await page.locator("h1").innerText(), "All projects");
  assert.equal(await page.getByText("Current focus").count(), 0);
  await shows(page.locator(".focus li", { hasText: "Watering" }), "garden");
  await shows(page.locator(".focus li", { hasText: "Offline sync" }), "fieldnotes");
});

test("on a phone each of the header's controls is at least 44 px each way", async (t) => {
  const page = await open(t, address, PHONE);
  const sizes = await page.locator("header :is(a, button, input, select)").evaluateAll((controls) =>
    controls.map((control) => {
      const { width, height } = control.getBoundingClientRect();
      return { id: control.id, least: Math.min(width, height) };
    }),
  );
  assert.equal(sizes.length, 9);
  assert.deepEqual(
    sizes.filter(({ least }) => least < 44),
    [],
  );
});

test("/ goes from the project menu to the search field", async (t) => {
  const page = await open(t, address);
  await page.getByLabel("Project").press("/");
  await page.locator("#search:focus").waitFor();
  assert.equal(await page.getByRole("searchbox").inputValue(), "");
});
