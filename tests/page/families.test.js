// Large trees and long lineages open on the entry that matters.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, drawerPart, entry, homeWith, idsIn, isInSight, open } from "./support/browser.js";
import { call, connect } from "./support/client.js";
import { ProjectRecord, short } from "./support/record.js";
import { story } from "./support/story.js";

const SCREENS = { wide: {}, narrow: PHONE };

const trees = [17, 29].flatMap((size) => [1, 3].map((branches) => treeOf(size, branches)));
const lineage = new ProjectRecord("lineage");
/** @type {string[]} */
const steps = [];
while (steps.length < 60) {
  const links = { supersedes: steps.slice(-1) };
  steps.push(lineage.add("decision", "code", `Allow ${steps.length} retries`, { links }));
}
const notes = story();
const home = homeWith([...trees.map(({ record }) => record), lineage, ...notes.records]);
const client = await connect(home, { name: "claude-code", cwd: home.path });
await call(client, "reflect", { question: "What are we not seeing?", project: "musing" });
await client.close();
const address = home.view();

for (const [screen, options] of Object.entries(SCREENS)) {
  test(`a tree opens on its root, under its root's problem, on a ${screen} screen`, async (t) => {
    const page = await open(t, address, options);
    for (const { record, root } of trees) {
      await page.goto(`${address}#/thoughts?project=${record.name}`);
      await page.locator(`.grid:has(.wire) ${entry(root)}`).waitFor();
      assert.ok(await isInSight(page.locator(entry(root))), String(record.name));
      assert.match(await page.locator(".panel h2").innerText(), /^The first problem/);
    }
  });

  test(`a long lineage opens on the decision that stands, on a ${screen} screen`, async (t) => {
    const page = await open(t, `${address}#/decisions?project=lineage`, options);
    await page.locator(`.grid:has(.wire) ${entry(steps[59])}`).waitFor();
    assert.ok(await isInSight(page.locator(`${entry(steps[59])}:visible`).first()));
  });
}

test("a search opens a tree on its match, still under its root's problem", async (t) => {
  const page = await open(t, `${address}#/thoughts?project=tree-29-1&q=Thought+27`);
  const match = page.locator(".grid:has(.wire) .card", { has: page.locator('mark:text-is("27")') });
  assert.ok(await isInSight(match));
  assert.match(await page.locator(".panel h2").innerText(), /^The first problem/);
});

test("a reflection is headed by its question", async (t) => {
  const page = await open(t, `${address}#/thoughts?project=musing`);
  assert.match(await page.locator(".panel h2").innerText(), /^What are we not seeing\?/);
  await page.getByLabel("Project").selectOption("fieldnotes");
  await page.getByRole("heading", { name: "What does keeping everything cost?" }).waitFor();
  assert.equal(await page.getByText("No problem stated").count(), 0);
});

test("a superseded decision names the next step, and what stands now", async (t) => {
  const page = await open(t, `${address}#/decisions?entry=${short(steps[0])}`);
  await drawerPart(page, "Superseded by").locator(entry(steps[1])).waitFor();
  await drawerPart(page, "What stands now").locator(entry(steps[59])).waitFor();
});

test("on a phone the challenged decision comes before its history", async (t) => {
  const { crdt, fields, lastWrite } = notes.ids;
  const page = await open(t, `${address}#/overview?project=fieldnotes`, PHONE);
  assert.ok(await isInSight(page.locator(`.mention${entry(crdt)}`)));
  await page.goto(`${address}#/decisions?project=fieldnotes`);
  await page.locator(`.card${entry(lastWrite)}`).waitFor();
  const lineageIds = [crdt, fields, lastWrite].map(short);
  const shown = await idsIn(page, "main [data-entry]:visible");
  assert.equal(
    shown.find((id) => lineageIds.includes(String(id))),
    short(crdt),
  );
});

/**
 * A project with one tree, whose later thoughts restate the problem.
 * @param {number} size
 * @param {number} branches How many thoughts follow each.
 */
function treeOf(size, branches) {
  const record = new ProjectRecord(`tree-${size}-${branches}`);
  /** @type {string[]} */
  const thoughts = [];
  for (let at = 0; at < size; at++) {
    const follows = at === 0 ? [] : thoughts[Math.floor((at - 1) / branches)];
    const detail = at === 0 ? "The first problem" : "A later problem";
    const fields = { detail, thought: { origin: "caller" }, links: { follows } };
    thoughts.push(record.add("thought", "code", `Thought ${at}`, fields));
  }
  return { record, root: thoughts[0] };
}
