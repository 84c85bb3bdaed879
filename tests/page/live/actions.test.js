// Each action and its undo, checked in the store.

import assert from "node:assert/strict";
import { test } from "node:test";
import { buttonIn, cardOf, entry, shows, switchTo } from "../support/browser.js";
import { call } from "../support/client.js";
import { done, expand, formOf, openEntry, openReview, undo, until } from "../support/live.js";
import { TEXTS } from "../support/review.js";
/** @import { Home } from "../support/programs.js" */

/** @type {[keyof typeof TEXTS, string, string, string][]} */
const SETTLINGS = [
  ["challenged", "Reaffirm", "reaffirmed", "standing"],
  ["gone", "Reaffirm", "reaffirmed", "standing"],
  ["abandoned", "Reaffirm", "reaffirmed", "standing"],
  ["sqlite", "Reaffirm", "reaffirmed", "standing"],
  ["challenged", "Retire", "retired", "retired"],
  ["abandoned", "Retire", "retired", "retired"],
  ["question", "Answer", "answered", "resolved"],
];

for (const [key, action, deed, status] of SETTLINGS) {
  test(`${action} settles “${TEXTS[key]}”, and Undo brings it back`, async (t) => {
    const { home, frame, ids } = await openReview(t);
    const before = everything(home);
    await buttonIn(cardOf(frame, ids[key]), action).click();
    await formOf(frame, action).getByRole("textbox").fill("We measured it");
    await buttonIn(formOf(frame, action), action).click();
    await done(frame, deed);
    const stored = home.json("show", ids[key]);
    assert.deepEqual([stored.status, stored.why], [status, undefined]);
    assert.match(JSON.stringify(stored.links), /We measured it/);
    assert.equal(await cardOf(frame, ids[key]).count(), 0);

    await undo(frame, deed);
    assert.deepEqual(everything(home), before);
    await cardOf(frame, ids[key]).waitFor();
  });
}

for (const [kept, other] of /** @type {const} */ ([
  ["push", "events"],
  ["tantivy", "sqlite"],
])) {
  test(`keeping “${TEXTS[kept]}” retires the other, and Undo brings it back`, async (t) => {
    const { home, frame, ids } = await openReview(t);
    const before = everything(home);
    await buttonIn(cardOf(frame, ids[kept]), "Keep this one").click();
    await done(frame, "retired the rivals of");
    const stored = home.json("show", ids[kept]);
    assert.deepEqual([stored.status, stored.why], ["standing", undefined]);
    assert.equal(home.json("show", ids[other]).status, "retired");
    await undo(frame, "retired the rivals of");
    assert.deepEqual(everything(home), before);
  });
}

test("a question takes no empty answer, and Cancel stores nothing", async (t) => {
  const { home, host, frame, ids } = await openReview(t);
  await buttonIn(cardOf(frame, ids.question), "Answer").click();
  await buttonIn(formOf(frame, "Answer"), "Answer").click();
  await frame.locator("textarea:invalid:focus").fill("Perhaps");
  await buttonIn(frame, "Cancel").click();
  await formOf(frame, "Answer").waitFor({ state: "hidden" });
  assert.ok(host.calls.every(({ name }) => name === "page_read"));
  assert.equal(home.json("show", ids.question).status, "open");
});

test("Correct rewords an entry, and Undo brings the old words back", async (t) => {
  const { home, frame, ids } = await openReview(t);
  const wording = () => {
    const { text, detail, alternatives } = home.json("show", ids.plain);
    return [text, detail, alternatives];
  };
  const before = wording();
  await expand(frame);
  await buttonIn(await openEntry(frame, ids.plain), "Correct").click();
  const form = formOf(frame, "Correct");
  await form.getByLabel("Text").fill("Store photos by SHA-256");
  await form.getByLabel("Why").fill("");
  await form.getByLabel("Turned down").fill("File names\n\nRow ids\n");
  await buttonIn(form, "Correct").click();
  await done(frame, "corrected");
  assert.deepEqual(wording(), ["Store photos by SHA-256", "", ["File names", "Row ids"]]);
  await shows(frame.getByRole("dialog", { name: "by SHA-256" }), "Corrected", TEXTS.plain);
  await undo(frame, "corrected");
  assert.deepEqual(wording(), before);
});

test("correcting a long entry keeps all that was not edited", async (t) => {
  const { home, frame } = await openReview(t);
  const [text, because] = ["A long rule. ", "A long reason. "].map((s) => s.repeat(900).trim());
  home.broker("add", "decision", text, "--because", because);
  const [{ id }] = home.json("log").entries;
  await expand(frame);
  await buttonIn(await openEntry(frame, id), "Correct").click();
  await formOf(frame, "Correct").getByLabel("Turned down").fill("A short rule");
  await buttonIn(formOf(frame, "Correct"), "Correct").click();
  await done(frame, "corrected");
  const stored = home.json("show", id);
  assert.deepEqual([stored.text, stored.detail], [text, because]);
  assert.deepEqual(stored.alternatives, ["A short rule"]);
});

for (const [key, action, deed, pin] of /** @type {const} */ ([
  ["plain", "Pin", "pinned", "project"],
  ["pinned", "Pin everywhere", "pinned everywhere", "everywhere"],
  ["pinned", "Unpin", "unpinned", undefined],
])) {
  test(`${action} is stored, and so is its undo`, async (t) => {
    const { home, frame, ids } = await openReview(t);
    const before = home.json("show", ids[key]).pin;
    await expand(frame);
    await buttonIn(await openEntry(frame, ids[key]), action).click();
    await done(frame, deed);
    assert.equal(home.json("show", ids[key]).pin, pin);
    await undo(frame, deed);
    assert.equal(home.json("show", ids[key]).pin, before);
  });
}

for (const [label, project] of /** @type {const} */ ([
  ["docs-site", "docs-site"],
  ["Unfiled", null],
])) {
  test(`Move takes an entry to ${label}, and Undo brings it back`, async (t) => {
    const { home, frame, ids } = await openReview(t);
    await expand(frame);
    await buttonIn(await openEntry(frame, ids.plain), "Move").click();
    await frame.getByLabel("To the project").selectOption({ label });
    await buttonIn(formOf(frame, "Move"), "Move").click();
    await done(frame, "moved");
    assert.equal(home.json("show", ids.plain).project, project);
    await undo(frame, "moved");
    assert.equal(home.json("show", ids.plain).project, "fieldnotes");
  });
}

test("Forget hides an entry, and Undo brings it back", async (t) => {
  const { home, frame, ids } = await openReview(t);
  await expand(frame);
  await buttonIn(await openEntry(frame, ids.plain), "Forget").click();
  await done(frame, "forgot");
  assert.deepEqual(forgottenIn(home), [ids.plain]);
  assert.equal(await frame.locator(`.row${entry(ids.plain)}`).count(), 0);
  await undo(frame, "forgot");
  assert.deepEqual(forgottenIn(home), []);
  assert.equal(home.json("show", ids.plain).text, TEXTS.plain);
});

test("Restore brings back what was forgotten elsewhere, and Undo hides it again", async (t) => {
  const { home, frame, ids } = await openReview(t);
  home.broker("forget", ids.plain, "--yes");
  await expand(frame);
  await switchTo(frame, "forgotten");
  await buttonIn(cardOf(frame, ids.plain), "Restore").click();
  await done(frame, "restored");
  assert.deepEqual(forgottenIn(home), []);
  assert.equal(home.json("show", ids.plain).status, "standing");
  await undo(frame, "restored");
  assert.deepEqual(forgottenIn(home), [ids.plain]);
});

test("the model is told of each deed and each undo, and no turn is started", async (t) => {
  const { host, frame, ids } = await openReview(t);
  await buttonIn(cardOf(frame, ids.push), "Keep this one").click();
  await undo(frame, "retired the rivals of");
  await until(() => host.heard.contexts.length === 2);
  const [first, second] = host.heard.contexts.map(({ content }) => content[0].text);
  assert.match(first, new RegExp(`retired the rivals of the decision ${ids.push}`));
  assert.ok(second.startsWith(first), "an update replaces the last, so it must repeat it");
  assert.match(second.slice(first.length), new RegExp(`took back .* ${ids.push}`));
  assert.deepEqual(host.heard.messages, []);
});

test("where the host takes no context, the model's next result tells it, once", async (t) => {
  const { host, frame, ids } = await openReview(t, { capabilities: { serverTools: {} } });
  assert.equal(await buttonIn(frame, "Discuss this").count(), 0);
  await buttonIn(cardOf(frame, ids.push), "Keep this one").click();
  await done(frame, "retired the rivals of");
  const notes = async () => String((await call(host.client, "get_focus_history", {})).notes);
  assert.match(await notes(), new RegExp(`retired the rivals of the decision ${ids.push}`));
  assert.doesNotMatch(await notes(), /retired the rivals/);
  assert.deepEqual(host.heard.contexts, []);
});

test("Discuss this puts an entry into the chat, and changes nothing", async (t) => {
  const { home, host, frame, ids } = await openReview(t);
  const before = everything(home);
  await buttonIn(cardOf(frame, ids.challenged), "Discuss this").click();
  await until(() => host.heard.messages.length > 0);
  const [{ role, content }] = host.heard.messages;
  assert.equal(role, "user");
  assert.ok(content[0].text.includes(ids.challenged) && content[0].text.includes(TEXTS.challenged));
  assert.deepEqual(everything(home), before);
});

/**
 * Every visible entry, with its status and links.
 * @param {Home} home
 */
function everything(home) {
  return home.json("log", "--limit", "100").entries;
}

/** @param {Home} home */
function forgottenIn(home) {
  return home.json("log", "--forgotten").entries.map((/** @type {{ id: string }} */ { id }) => id);
}
