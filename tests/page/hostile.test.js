// Stored text stays text, and no shape of links breaks the drawing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { SMALL_PHONE, VIEWS, entry, homeWith, idsIn, open } from "./support/browser.js";
import { scrollsSideways, switchTo } from "./support/browser.js";
import { readDiagrams } from "./support/drawing.js";
import { MARKUP, markedUp } from "./support/marked.js";
import { ProjectRecord, short } from "./support/record.js";

const { marked, decision, unbroken, reversed } = markedUp();

const tangled = new ProjectRecord("tangled");
const ring = [1, 1, -2].map((next) =>
  tangled.add("decision", "code", "In a ring", { links: { supersedes: tangled.nextId(next) } }),
);
tangled.add("decision", "code", "", {
  links: { supersedes: [tangled.nextId(), tangled.nextId(99)] },
});
const [first, apart] = ["First", "Apart"].map((text) => tangled.add("decision", "code", text));
const second = tangled.add("decision", "code", "Second", { links: { supersedes: first } });
tangled.on(300, 0);
const joined = tangled.add("decision", "code", "Written on a slow clock", {
  links: { supersedes: [first, second, apart] },
});

const home = homeWith([marked, tangled]);
const address = home.view();

test("markup in any field is shown as it was written, in every view", async (t) => {
  const page = await open(t, address);
  await page.getByLabel("Project").selectOption({ label: `${MARKUP.slice(0, 60)}…` });
  await page.getByRole("heading", { name: MARKUP, level: 1 }).waitFor();
  for (const view of VIEWS) {
    await switchTo(page, view);
    assert.ok((await page.locator("main").textContent())?.includes(MARKUP), view);
    assert.equal(await page.locator("img, script").count(), 2, view);
  }
  await page.getByRole("searchbox").fill("<img (1)");
  await page.locator(`.row${entry(decision)}:has(mark)`).click();
  assert.equal(await page.locator("#detail-title").textContent(), MARKUP);
  assert.equal(await page.locator('a:not([href^="#"])').count(), 0);
});

test("the policy refuses markup and scripts, should the page's own code ever slip", async (t) => {
  const page = await open(t, address);
  // Chromium reports the refusals on the console, and Firefox as errors.
  page.removeAllListeners("console");
  page.removeAllListeners("pageerror");
  await assert.rejects(
    page.evaluate("document.body.innerHTML = '<b>'"),
    /TrustedHTML|Sink type mismatch/,
  );
  const refusal = page.evaluate(
    () =>
      new Promise((resolve) => {
        document.addEventListener("securitypolicyviolation", ({ effectiveDirective }) => {
          if (effectiveDirective === "img-src") resolve(effectiveDirective);
        });
        new Image().src = "data:image/gif,";
      }),
  );
  assert.equal(await refusal, "img-src");
});

test("a very long word neither widens the page nor is lost", async (t) => {
  const page = await open(t, address, SMALL_PHONE);
  for (const view of VIEWS) {
    await switchTo(page, view);
    assert.equal(await scrollsSideways(page), false, view);
  }
  await page.goto(`${address}#/overview?entry=${short(unbroken)}`);
  assert.equal(await page.locator("dialog p.prose").textContent(), "🧾".repeat(15_000));
  assert.equal(await scrollsSideways(page), false);
});

test("text cannot reverse itself, and Chinese is found", async (t) => {
  const page = await open(t, `${address}#/timeline?q=${encodeURIComponent("缓存")}`);
  assert.deepEqual(await idsIn(page, ".row"), [short(reversed)]);
  assert.match(await page.locator(".row .headline").innerText(), /^safe\ufffdgnp/);
});

test("rings, joins and wrong clocks are drawn with no wire under a card", async (t) => {
  const page = await open(t, `${address}#/decisions?project=tangled`);
  const { wires, collisions } = await readDiagrams(page);
  assert.deepEqual(collisions, []);
  assert.equal((await idsIn(page, ".card")).length, 8);
  for (const [from, to] of [
    [first, joined],
    [second, joined],
    [apart, joined],
    [ring[1], ring[0]],
  ]) {
    assert.ok(wires.includes(`${short(from)} superseded by ${short(to)}`), String(wires));
  }
});
