// What each view shows of a small project.

import assert from "node:assert/strict";
import { test } from "node:test";
import { SMALL_PHONE, entry, homeWith, idsIn, open, summarySays } from "./support/browser.js";
import { VIEWS, cardOf, switchTo } from "./support/browser.js";
import { readDiagrams } from "./support/drawing.js";
import { ProjectRecord, short } from "./support/record.js";
import { story } from "./support/story.js";

const { records, ids } = story();
const home = homeWith(records);
const everything = home.view();
const fieldnotes = home.view("--project", "fieldnotes");
const nothing = homeWith([]).view();

test("the overview shows the focus, what needs review and what is open", async (t) => {
  const page = await open(t, fieldnotes);
  assert.equal(await page.locator("h1").innerText(), "fieldnotes");
  assert.equal(await page.locator(".focus .headline").innerText(), "Offline sync");
  const challenged = await idsIn(page, '.panel:has(h2:has-text("Needs review")) .mention');
  assert.deepEqual(challenged.sort(), [ids.crdt, ids.push, ids.events].map(short).sort());
  const questions = await idsIn(page, '.mention[data-kind="question"]');
  assert.deepEqual(questions, [ids.compact, ids.scans].map(short));
  assert.deepEqual(await page.locator(".lanes bdi").allInnerTexts(), ["desktop", "code", "codex"]);
  await page.getByRole("link", { name: "3 to review" }).click();
  await cardOf(page, ids.crdt).locator(entry(ids.growth)).waitFor();
});

for (const [screen, options] of Object.entries({ wide: {}, narrow: SMALL_PHONE })) {
  test(`lineages are drawn from card to card on a ${screen} screen`, async (t) => {
    const page = await open(t, `${fieldnotes}#/decisions`, options);
    const { wires, collisions } = await readDiagrams(page);
    assert.deepEqual(collisions, []);
    for (const [from, label, to] of [
      [ids.lastWrite, "superseded by", ids.fields],
      [ids.fields, "superseded by", ids.crdt],
      [ids.crdt, "challenged by", ids.growth],
      [ids.fts, "past challenge", ids.size],
      [ids.fts, "reaffirmed by", ids.kept],
      [ids.cache, "retired by", ids.dropped],
      screen === "wide" ? [ids.push, "rivals", ids.events] : [ids.events, "rivals", ids.push],
    ]) {
      const wire = `${short(from)} ${label} ${short(to)}`;
      assert.ok(wires.includes(wire), `${wire} is not among ${wires}`);
    }
  });
}

test("thoughts hang from their parents, labelled with their direction", async (t) => {
  const page = await open(t, `${fieldnotes}#/thoughts`);
  const { wires } = await readDiagrams(page);
  const fromRoot = wires.filter((wire) => wire.startsWith(short(ids.thought)));
  assert.deepEqual(
    fromRoot.map((wire) => wire.slice(11, -11)),
    ["more extreme", "opposite"],
  );
  await page.getByRole("heading", { name: "Two devices changed the same paragraph" }).waitFor();
});

test("an answered provocation shows its idea, and leads to the decision that cites it", async (t) => {
  const record = new ProjectRecord("ideas");
  const thought = record.add("thought", "code", "What if nothing were compiled?", {
    detail: "Slow builds",
    thought: { origin: "technique" },
  });
  record.add("resolution", "code", "Ship the cache", { links: { resolves: thought } });
  const decision = record.add("decision", "code", "Commit the cache", {
    links: { cites: thought },
  });
  const page = await open(t, `${homeWith([record]).view()}#/decisions`);
  const { wires } = await readDiagrams(page);
  assert.deepEqual(wires, [`${short(thought)} led to ${short(decision)}`]);
  await page.locator(`.card${entry(thought)}`, { hasText: "Ship the cache" }).click();
  await page.getByText("What if nothing were compiled?").waitFor();
});

test("a pattern lists its evidence", async (t) => {
  const page = await open(t, `${everything}#/patterns?project=fieldnotes`);
  const troubled = page.locator(".panel", { hasText: "Troubled file" });
  assert.match(await troubled.locator(".lead").innerText(), /src\/sync\/merge\.ts/);
  assert.equal(await troubled.locator(entry(ids.growth)).count(), 1);
});

test("an entry's links lead both ways, and Back retraces them", async (t) => {
  const page = await open(t, fieldnotes);
  const drawer = page.getByRole("dialog");
  /** @type {(heading: string, id: string) => Promise<void>} */
  const follow = (heading, id) =>
    drawer.locator(`section:has(h3:text-is("${heading}")) ${entry(id)}`).click();
  await page.locator(`.mention${entry(ids.crdt)}`).click();
  await drawer.getByText("Three-way text merge").waitFor();
  await follow("Challenged by", ids.growth);
  await follow("Challenges", ids.crdt);
  await drawer.getByText(`broker resolve ${short(ids.crdt)} "Why it still holds"`).waitFor();
  await page.goBack();
  await page.reload();
  await drawer.getByText("loadBody() replays").waitFor();
  await page.mouse.click(20, 400);
  await drawer.waitFor({ state: "hidden" });
});

test("search takes every word, in any field, case or accent, and marks it", async (t) => {
  const page = await open(t, everything);
  await page.getByRole("searchbox").pressSequentially("THREE-WAY crdt");
  await summarySays(page, "1 of 36 entries");
  assert.deepEqual(await idsIn(page, ".row"), [short(ids.crdt)]);
  await page.locator(".row mark", { hasText: "CRDT" }).waitFor();
  for (const [query, text] of [
    ["cafe", "captive portal"],
    ["loadBody()", "A year of edits"],
    ["IndexedDB", "Turned down: IndexedDB"],
    [short(ids.cache), "Cache the last 50"],
  ]) {
    await page.getByRole("searchbox").fill(query);
    await page.locator("li:only-child .row", { hasText: text }).waitFor();
  }
});

test("filters combine, and an empty result offers a way out", async (t) => {
  const page = await open(t, `${everything}#/timeline?project=fieldnotes`);
  await page.getByRole("button", { name: "Decision" }).click();
  await summarySays(page, "12 of 34 entries");
  await page.getByLabel("Filter by status").selectOption("challenged");
  await summarySays(page, "3 of 34 entries");
  await page.getByLabel("Filter by client").selectOption("codex");
  await summarySays(page, "1 of 34 entries");
  assert.deepEqual(await idsIn(page, ".row"), [short(ids.events)]);
  await page.getByRole("searchbox").fill("router");
  await page.getByRole("button", { name: "Show 1 match in the whole page" }).click();
  await page.locator(".row", { hasText: "docs-site" }).waitFor();
});

test("the project menu narrows every view", async (t) => {
  const page = await open(t, everything);
  await summarySays(page, /^36 entries/);
  await page.getByLabel("Project").selectOption("Unfiled");
  await summarySays(page, /^1 entry/);
  for (const view of ["decisions", "thoughts", "patterns"]) {
    await switchTo(page, view);
    await page.getByRole("heading", { name: `No ${view} yet` }).waitFor();
  }
});

test("an address that names nothing in the page shows the overview", async (t) => {
  const page = await open(t, `${fieldnotes}#/constructor?project=gone&entry=%zz&kind=x`);
  await summarySays(page, /^34 entries/);
});

test("an empty memory says how to fill it", async (t) => {
  const page = await open(t, nothing);
  for (const view of VIEWS) {
    await switchTo(page, view);
    await page.getByText("broker setup").waitFor();
  }
});
