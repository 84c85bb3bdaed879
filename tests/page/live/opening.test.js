// What the live page shows, and what it fetches to show it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { VIEWS, buttonIn, cardOf, entry, homeWith, idsIn, shows } from "../support/browser.js";
import { isInSight, summarySays, switchTo } from "../support/browser.js";
import { call, connect } from "../support/client.js";
import { readDiagrams } from "../support/drawing.js";
import { showsEvidence, showsMarks } from "../support/evidence.js";
import { large } from "../support/large.js";
import { done, expand, formOf, openEntry, openLive, openReview, until } from "../support/live.js";
import { MARKUP, markedUp } from "../support/marked.js";
import { short } from "../support/record.js";
import { TEXTS } from "../support/review.js";
import { story } from "../support/story.js";
import { teammateDecides } from "../support/team.js";

const notes = story();
const notesHome = homeWith(notes.records);
const { marked, decision } = markedUp();
const markedHome = homeWith([marked]);
const [smallHome, largeHome] = [100, 10_000].map((size) => homeWith([large(size).record]));
const emptyHome = homeWith([]);

test("it opens compact on what needs you, each with its evidence", async (t) => {
  const { host, frame, ids } = await openReview(t);
  assert.equal(await frame.locator("h1").innerText(), "What needs you");
  await summarySays(frame, "fieldnotes · 7 decisions to review · 1 open question");
  await showsEvidence(frame, ids);
  assert.equal(await frame.getByRole("navigation").count(), 0);
  assert.deepEqual(host.heard.modes, []);
});

test("the result stands alone, and the page itself holds no entry", async (t) => {
  const { host } = await openReview(t);
  const result = JSON.stringify(host.opening?.result.content);
  for (const text of [TEXTS.challenged, TEXTS.gone, TEXTS.question]) {
    assert.ok(result.includes(text), text);
    assert.ok(!host.opening?.html.includes(text), text);
  }
});

test("the page's tools are kept from the model, and all from a client without pages", async (t) => {
  const { host } = await openLive(t, notesHome);
  /** @type {(tools: { name: string }[]) => string[]} */
  const ours = (tools) =>
    tools.map(({ name }) => name).filter((name) => /^(page|show)_/.test(name));
  assert.deepEqual(ours(host.modelTools), ["show_memory"]);
  assert.deepEqual(ours(host.tools).sort(), ["page_act", "page_read", "show_memory"]);
  const plain = await connect(notesHome, { name: "claude-code", cwd: notesHome.path });
  t.after(() => plain.close());
  assert.deepEqual(ours((await plain.listTools()).tools), []);
});

test("it expands to every view, and shrinks again", async (t) => {
  const { host, frame } = await openLive(t, notesHome, { input: { project: "fieldnotes" } });
  await expand(frame);
  await switchTo(frame, "overview");
  await shows(frame.locator(".focus"), "Offline sync");
  await switchTo(frame, "timeline");
  await summarySays(frame, "34 entries");
  await switchTo(frame, "decisions");
  const { wires, collisions } = await readDiagrams(frame);
  assert.deepEqual(collisions, []);
  assert.ok(wires.includes(`${short(notes.ids.fields)} superseded by ${short(notes.ids.crdt)}`));
  await switchTo(frame, "thoughts");
  await frame.getByRole("heading", { name: "Two devices changed the same paragraph" }).waitFor();
  await switchTo(frame, "patterns");
  await shows(frame.locator(".panel", { hasText: "Troubled file" }), "src/sync/merge.ts");
  await frame.getByRole("searchbox").fill("tombstone");
  await shows(frame.locator("li:only-child .row:has(mark)"), "Keep a tombstone");

  await buttonIn(frame, "Show less").click();
  await frame.getByRole("heading", { name: "What needs you" }).waitFor();
  await until(() => host.heard.modes.length === 2);
  assert.deepEqual(host.heard.modes, [{ mode: "fullscreen" }, { mode: "inline" }]);
  assert.equal(await frame.getByRole("navigation").count(), 0);
});

test("the model can open it at a view and an entry", async (t) => {
  const input = { view: "decisions", id: short(notes.ids.crdt) };
  const { frame } = await openLive(t, notesHome, { input });
  await frame.getByRole("dialog", { name: "as a CRDT" }).waitFor();
  await buttonIn(frame, "Close").click();
  await summarySays(frame, "12 decisions");
});

test("it shows pins, people, branches, files gone and corrections", async (t) => {
  const { home, frame, ids } = await openReview(t);
  const teammates = teammateDecides(home);
  await expand(frame);
  await showsMarks(frame, { ...ids, teammates });
});

test("an empty memory says so, and shows its first entry when that comes", async (t) => {
  const { frame } = await openLive(t, emptyHome);
  await frame.getByText("Nothing is remembered yet").waitFor();
  emptyHome.broker("add", "question", "Is anybody there?");
  await shows(frame.locator(".review-card"), "Is anybody there?");
});

test("another client's write appears, and spares what is being typed", async (t) => {
  const { home, frame, ids } = await openReview(t);
  await buttonIn(cardOf(frame, ids.question), "Answer").click();
  await frame.getByLabel("The answer").pressSequentially("Only up to");
  const other = await connect(home, { name: "codex", cwd: home.directory });
  const { question } = await call(other, "log_question", { question: "Who pays for storage?" });
  await call(other, "resolve", { id: ids.challenged, resolution: "Snapshots mend it" });
  await other.close();
  await shows(cardOf(frame, question.id), "Who pays for storage?");
  await cardOf(frame, ids.challenged).waitFor({ state: "detached" });
  await frame.page().keyboard.type(" its last sync");
  assert.equal(await frame.getByLabel("The answer").inputValue(), "Only up to its last sync");
});

test("stored markup stays text in every view, form, notice and message", async (t) => {
  const { host, frame } = await openLive(t, markedHome, { input: { id: short(decision) } });
  await buttonIn(frame, "Close").click();
  await expand(frame);
  for (const view of VIEWS) {
    await switchTo(frame, view);
    assert.ok((await frame.locator("main").textContent())?.includes(MARKUP), view);
    assert.equal(await frame.locator("img, script").count(), 2, view);
  }
  const drawer = await openEntry(frame, decision);
  await buttonIn(drawer, "Discuss this").click();
  await until(() => host.heard.messages.length > 0);
  assert.ok(host.heard.messages[0].content[0].text.endsWith(JSON.stringify(MARKUP)));
  await buttonIn(drawer, "Correct").click();
  const form = formOf(frame, "Correct");
  assert.equal(await form.getByLabel("Text").inputValue(), MARKUP);
  await form.getByLabel("Text").fill(`${MARKUP} again`);
  await buttonIn(form, "Correct").click();
  await shows(await done(frame, "corrected"), MARKUP.slice(0, 60));
  assert.equal(await frame.locator("#detail-title").textContent(), `${MARKUP} again`);
  assert.equal(markedHome.json("show", decision).text, `${MARKUP} again`);
  assert.equal(await frame.locator("img, script").count(), 2);
  assert.equal(await frame.locator('a:not([href^="#"])').count(), 0);
  await until(() => host.heard.contexts.length > 0);
  assert.doesNotMatch(JSON.stringify(host.heard.contexts), /script/);
});

test("a store a hundred times as large opens with about as many bytes", async (t) => {
  const fetched = [];
  for (const home of [smallHome, largeHome]) {
    const { host, frame } = await openLive(t, home, { input: { project: "large" } });
    await frame.locator(".review-card").nth(9).waitFor();
    // The second poll comes when the opening is over.
    const polls = () => host.calls.filter((one) => one.arguments?.query === "version");
    await until(() => polls().length > 1);
    const opening = Buffer.byteLength(JSON.stringify(host.opening));
    fetched.push({ opening, calls: host.calls.reduce((sum, { bytes }) => sum + bytes, 0) });
  }
  t.diagnostic(`bytes for 100 and 10,000 entries: ${JSON.stringify(fetched)}`);
  const [few, many] = fetched;
  assert.ok(many.opening < 1.25 * few.opening, "the page and the tool's result");
  assert.ok(many.calls < 1.25 * few.calls, "the page's own calls");
});

test("a large store's timeline comes a page at a time, and search reaches its end", async (t) => {
  const input = { project: "large", view: "timeline" };
  const { frame } = await openLive(t, largeHome, { input });
  await frame.getByRole("button", { name: "Show more (9,970 left)" }).click();
  await frame.getByRole("button", { name: "Show more (9,940 left)" }).waitFor();
  assert.equal(new Set(await idsIn(frame, ".row")).size, 60);
  await frame.getByRole("searchbox").fill("n1");
  await frame.locator(`.row${entry(large(10).chain[0])}`).waitFor();
});

test("a long lineage opens on a search's match, and names what stands", async (t) => {
  const { chain } = large();
  const input = { project: "large", view: "decisions" };
  const { frame } = await openLive(t, largeHome, { input });
  await summarySays(frame, "4,000 decisions");
  await frame.getByRole("searchbox").fill(short(chain[500]));
  await frame.locator(`.mention${entry(chain[999])}`).waitFor();
  await frame.locator(`.grid:has(.wire) ${entry(chain[500])}`).waitFor();
  assert.ok(await isInSight(frame.locator(entry(chain[500]))));
});

test("nothing offers to purge, and the page's tool cannot", async (t) => {
  const { home, host, frame, ids } = await openReview(t);
  await expand(frame);
  await buttonIn(await openEntry(frame, ids.plain), "Forget").waitFor();
  assert.doesNotMatch(await frame.locator("#detail").innerText(), /purge/i);
  home.broker("forget", ids.pinned, "--yes");
  await buttonIn(frame, "Close").click();
  await switchTo(frame, "forgotten");
  assert.deepEqual(await cardOf(frame, ids.pinned).getByRole("button").allInnerTexts(), [
    "Restore",
  ]);
  const described = host.tools.map(({ name, inputSchema }) => ({ name, inputSchema }));
  assert.doesNotMatch(JSON.stringify(described), /purge/i);
  const purge = { key: "1", action: "purge", ids: [ids.plain] };
  await assert.rejects(call(host.client, "page_act", purge), /purge/);
  assert.equal(home.json("show", ids.plain).text, TEXTS.plain);
});
