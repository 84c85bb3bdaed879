// Opens the live page in the test host, and works its controls.

import { blankPage, buttonIn, entry, switchTo } from "./browser.js";
import { Host } from "./host.js";
import { Home } from "./programs.js";
import { needsReview } from "./review.js";
/** @import { TestContext } from "node:test" */
/** @import { BrowserContextOptions, Frame } from "playwright-core" */
/** @import { Showing } from "./host.js" */

/** @typedef {Showing & { browser?: BrowserContextOptions }} Options */

/**
 * @param {TestContext} t
 * @param {Home} home
 * @param {Options} options
 */
export async function openLive(t, home, { browser = {}, ...showing } = {}) {
  const page = await blankPage(t, browser);
  const host = await Host.start(home, page);
  t.after(() => host.client.close());
  const frame = await host.show(showing);
  await frame.locator("h1").waitFor();
  return { host, frame };
}

/**
 * The live page of a fresh copy of the project in review.js, with all its cards in sight.
 * @param {TestContext} t
 * @param {Options} options
 */
export async function openReview(t, options = {}) {
  const home = new Home([]);
  try {
    const ids = await needsReview(home);
    const opened = await openLive(t, home, { input: { project: "fieldnotes" }, ...options });
    await opened.frame.locator("#summary", { hasText: "fieldnotes" }).waitFor();
    await opened.frame.getByRole("button", { name: "Show more (2 left)" }).click();
    await opened.frame.locator(".review-card").nth(7).waitFor();
    return { home, ids, ...opened };
  } finally {
    // After the host's client has closed, since a call from that would start the broker again.
    t.after(() => home.remove());
  }
}

/** @param {Frame} frame */
export async function expand(frame) {
  await buttonIn(frame, "Show the whole memory").click();
  await frame.getByRole("navigation").waitFor();
}

/**
 * Opens an entry from the timeline, and returns the drawer.
 * @param {Frame} frame
 * @param {string} id
 */
export async function openEntry(frame, id) {
  await switchTo(frame, "timeline");
  await frame.locator(`.row${entry(id)}`).click();
  return frame.locator("#detail");
}

/**
 * The form of an action.
 * @param {Frame} frame
 * @param {string} action
 */
export function formOf(frame, action) {
  return frame.getByRole("dialog", { name: action, exact: true });
}

/**
 * Waits until the page says that it has done `deed`, and returns that notice.
 * @param {Frame} frame
 * @param {string} deed Such as "retired".
 */
export async function done(frame, deed) {
  const notice = frame.getByRole("status").filter({ hasText: new RegExp(`^You ${deed} `) });
  await notice.waitFor();
  return notice;
}

/**
 * @param {Frame} frame
 * @param {string} deed
 */
export async function undo(frame, deed) {
  await buttonIn(await done(frame, deed), "Undo").click();
  await frame.getByText(`Undone: you ${deed} `).waitFor();
}

/**
 * Waits for something that the browser cannot see.
 * @param {() => unknown} holds
 */
export async function until(holds) {
  const deadline = Date.now() + 30_000;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error(`Never came true: ${holds}`);
    await new Promise((resume) => setTimeout(resume, 20));
  }
}
