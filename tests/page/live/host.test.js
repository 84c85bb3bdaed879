// The live page follows its host, and survives one that fails it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { brightness, buttonIn, cardOf, scrollsSideways, shows } from "../support/browser.js";
import { done, expand, formOf, openReview, until } from "../support/live.js";
/** @import { Home } from "../support/programs.js" */

const ANSWER = "Only up to its last sync";

test("its theme and colours are the host's, whatever the system's are", async (t) => {
  const { host, frame } = await openReview(t, { context: { theme: "dark" } });
  assert.ok((await brightness(frame)) < 50);
  await host.change({ theme: "light" });
  await until(async () => (await brightness(frame)) > 200);
  const variables = /** @type {any} */ ({ "--color-text-primary": "rgb(1, 2, 3)" });
  await host.change({ styles: { variables } });
  await frame.waitForFunction(() => getComputedStyle(document.body).color === "rgb(1, 2, 3)");
});

test("it asks for the height of its content, within what the host allows", async (t) => {
  const { host, frame, ids } = await openReview(t);
  const asked = () => host.heard.sizes.at(-1)?.height;
  const content = () =>
    frame.evaluate(() => Math.ceil(document.body.getBoundingClientRect().height));
  const fits = async () => asked() === (await content());
  await until(fits);
  const wide = asked();
  await host.change({ containerDimensions: { width: 390, maxHeight: 4000 } });
  await until(async () => asked() > wide && (await fits()));
  assert.equal(await scrollsSideways(frame), false);
  const narrow = asked();
  await buttonIn(cardOf(frame, ids.push), "Keep this one").click();
  await until(async () => asked() < narrow && (await fits()));

  await host.change({ containerDimensions: { maxHeight: 300 } });
  await until(() => asked() === 300);
  await host.change({ containerDimensions: { height: 500 } });
  await until(() => asked() === 500);
  await buttonIn(cardOf(frame, ids.question), "Answer").click();
  await formOf(frame, "Answer").waitFor();
});

test("it expands in place when the host has no full screen", async (t) => {
  const { host, frame } = await openReview(t, { context: { availableDisplayModes: ["inline"] } });
  await expand(frame);
  assert.deepEqual(host.heard.modes, []);
});

test("it answers the host's teardown", async (t) => {
  const { host } = await openReview(t);
  assert.deepEqual(await host.tearDown(), {});
});

for (const [mishap, words, storedAtFirst] of /** @type {const} */ ([
  ["refuse", "The user did not allow this call", 0],
  ["drop", "did not answer", 0],
  ["lose", "The connection was closed", 1],
])) {
  test(`when the host should ${mishap} a call, the words are kept and stored once`, async (t) => {
    const { home, host, frame, ids } = await openReview(t);
    await frame.page().clock.install();
    const form = formOf(frame, "Answer");
    await buttonIn(cardOf(frame, ids.question), "Answer").click();
    await form.getByRole("textbox").fill(ANSWER);
    host.spoilNext("page_act", mishap);
    await buttonIn(form, "Answer").click();
    if (mishap === "drop") await frame.page().clock.fastForward("01:00");
    await shows(form.getByRole("alert"), words);
    assert.equal(await form.getByRole("textbox").inputValue(), ANSWER);
    assert.equal(resolutions(home).length, storedAtFirst);
    assert.deepEqual(host.heard.contexts, []);

    await buttonIn(form, "Answer").click();
    await done(frame, "answered");
    assert.deepEqual(resolutions(home), [ANSWER]);
  });
}

test("a lost click can be tried again, and is stored once", async (t) => {
  const { home, host, frame, ids } = await openReview(t);
  host.spoilNext("page_act", "lose");
  await buttonIn(cardOf(frame, ids.push), "Keep this one").click();
  await buttonIn(frame.getByRole("alert"), "Try again").click();
  const notice = await done(frame, "retired the rivals of");
  assert.equal(resolutions(home).length, 1);

  host.spoilNext("page_act", "lose");
  await buttonIn(notice, "Undo").click();
  await buttonIn(frame.getByRole("alert"), "Try again").click();
  await frame.getByText("Undone:").waitFor();
  assert.deepEqual(resolutions(home), []);
});

test("the server's refusal is shown, and the words outlast the form", async (t) => {
  const { home, frame, ids } = await openReview(t);
  const form = formOf(frame, "Answer");
  await buttonIn(cardOf(frame, ids.question), "Answer").click();
  await form.getByRole("textbox").fill(ANSWER);
  home.broker("forget", ids.question, "--yes");
  await buttonIn(form, "Answer").click();
  await shows(form.getByRole("alert"), "forgotten");
  await buttonIn(form, "Cancel").click();
  home.broker("restore", ids.question);
  await buttonIn(cardOf(frame, ids.question), "Answer").click();
  assert.equal(await form.getByRole("textbox").inputValue(), ANSWER);
  assert.deepEqual(resolutions(home), []);
});

test("a failed read is shown until one succeeds", async (t) => {
  const { host, frame, ids } = await openReview(t);
  host.spoilNext("page_read", "refuse");
  await shows(frame.getByRole("alert"), "The memory could not be read");
  await cardOf(frame, ids.challenged).waitFor();
  await frame.getByRole("alert").waitFor({ state: "detached" });
});

/** @param {Home} home */
function resolutions(home) {
  const { entries } = home.json("log", "--kind", "resolution");
  return entries.map((/** @type {{ text: string }} */ { text }) => text);
}
