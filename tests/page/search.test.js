// What search finds, and how a hit shows why.

import assert from "node:assert/strict";
import { test } from "node:test";
import { entry, homeWith, idsIn, isInSight, open, summarySays } from "./support/browser.js";
import { ProjectRecord, short } from "./support/record.js";

const record = new ProjectRecord("searched");
const rich = record.add("decision", "code", "Keep one file", {
  detail: `${"Backups stay simple. ".repeat(40)}Ask the Zürich office.`,
  alternatives: ["Postgres", "A folder of notes"],
  files: ["src/vault.ts"],
  topic: "Persistence",
});
const outage = record.add("finding", "code", "The server was down for an hour");
const reflection = record.add("reflection", "code", "Perhaps the lock is at fault", {
  detail: "Why is it slow?",
  reflection: { source: "sampling" },
});
record.add("resolution", "code", "It was the antivirus", { links: { resolves: reflection } });
const address = homeWith([record]).view();

test("the page's own labels are not searched", async (t) => {
  const page = await open(t, `${address}#/timeline?q=down`);
  await summarySays(page, "1 of 4 entries");
  assert.deepEqual(await idsIn(page, ".row"), [short(outage)]);
});

test("a hit shows each word that it was found by", async (t) => {
  const page = await open(t, address);
  for (const [query, ...marked] of [
    ["zurich", "Zürich"],
    ["postgres", "Postgres"],
    ["vault", "vault"],
    ["persistence", "Persistence"],
    ["keep postgres vault", "Keep", "Postgres", "vault"],
    [rich, rich],
  ]) {
    for (const view of ["timeline", "decisions"]) {
      await page.goto(`${address}#/${view}?${new URLSearchParams({ q: query })}`);
      await page.locator(`#view-${view}[aria-current]`).waitFor();
      const marks = page.locator(`main ${entry(rich)} mark`);
      assert.deepEqual(await marks.allInnerTexts(), marked, view);
      for (const mark of await marks.all()) assert.ok(await isInSight(mark), `${view} ${query}`);
    }
  }
});

test("a reflection is found by its conclusion", async (t) => {
  const page = await open(t, `${address}#/thoughts?q=antivirus`);
  await page.locator(`${entry(reflection)} mark`, { hasText: "antivirus" }).waitFor();
});

test("an entry is found by its full id, and by its short one", async (t) => {
  for (const id of [outage, short(outage)]) {
    const page = await open(t, `${address}#/timeline?q=${id}`);
    assert.deepEqual(await idsIn(page, ".row"), [short(outage)]);
  }
});
