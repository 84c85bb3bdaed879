// The live page by keyboard and under axe's rules, in both themes and on a phone.

import assert from "node:assert/strict";
import { test } from "node:test";
import { SETTINGS, audit, tabTo, visitByKeyboard } from "../support/access.js";
import { VIEWS, buttonIn, cardOf, homeWith } from "../support/browser.js";
import { done, formOf, openLive, openReview } from "../support/live.js";
import { story } from "../support/story.js";
/** @import { Locator } from "playwright-core" */

const { records, ids: storyIds } = story();
const storyHome = homeWith(records);
storyHome.broker("forget", storyIds.scans, "--yes");

for (const [name, browser] of Object.entries(SETTINGS)) {
  /** @type {import("../support/live.js").Options} */
  const options = {
    browser,
    context: { theme: browser.colorScheme === "dark" ? "dark" : "light" },
  };

  test(`every view works by keyboard, fits and breaks no accessibility rule: ${name}`, async (t) => {
    const { frame } = await openLive(t, storyHome, {
      ...options,
      input: { project: "fieldnotes" },
    });
    await press(buttonIn(frame, "Show the whole memory"));
    for (const view of [...VIEWS, "forgotten"]) await visitByKeyboard(frame, view);
  });

  test(`so do the compact page, its forms, its notices and an entry: ${name}`, async (t) => {
    const { home, host, frame, ids } = await openReview(t, options);
    const { keyboard } = frame.page();
    await audit(frame, "compact");
    await press(buttonIn(cardOf(frame, ids.question), "Answer"));
    await frame.locator("textarea:focus").waitFor();
    await keyboard.type("No: 1/2 of them just ask");
    host.spoilNext("page_act", "refuse");
    await press(buttonIn(formOf(frame, "Answer"), "Answer"));
    await frame.getByText("did not allow").waitFor();
    await audit(frame, "a form that failed");
    await keyboard.press("Enter");
    await done(frame, "answered");
    assert.equal(home.json("log").entries[0].text, "No: 1/2 of them just ask");
    await audit(frame, "a notice");
    await frame.locator("button:focus", { hasText: "Undo" }).waitFor();
    await keyboard.press("Enter");
    await frame.getByText("Undone:").waitFor();

    await press(cardOf(frame, ids.gone).getByRole("link"));
    await frame.locator("#detail-title:focus").waitFor();
    await audit(frame, "an entry");
    for (const action of ["Correct", "Move"]) {
      await press(buttonIn(frame.locator("#detail"), action));
      await formOf(frame, action).waitFor();
      await audit(frame, action);
      await keyboard.press("Escape");
      await frame.locator("#detail button:focus", { hasText: action }).waitFor();
    }
  });
}

test("closing a form gives the focus back to its button, even if that was drawn again", async (t) => {
  const { home, frame, ids } = await openReview(t);
  await press(cardOf(frame, ids.gone).getByRole("link"));
  const correct = buttonIn(frame.locator("#detail"), "Correct");
  await correct.evaluate((button) => button.classList.add("first-drawn"));
  await press(correct);
  await formOf(frame, "Correct").waitFor();
  home.broker("add", "question", "Was this written while the form was open?");
  await frame.locator(".first-drawn").waitFor({ state: "detached" });
  await frame.page().keyboard.press("Escape");
  await frame.locator("#detail button:focus", { hasText: "Correct" }).waitFor();
});

/** @param {Locator} control */
async function press(control) {
  await tabTo(control);
  await control.page().keyboard.press("Enter");
}
