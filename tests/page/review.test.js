// What the static page shows of a real repository, and the commands that it offers.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { VIEWS, blankPage, cardOf, drawerPart, entry, homeWith, open } from "./support/browser.js";
import { shows, switchTo } from "./support/browser.js";
import { showsEvidence, showsMarks } from "./support/evidence.js";
import { setting } from "./support/programs.js";
import { TEXTS, needsReview } from "./support/review.js";
import { teammateDecides } from "./support/team.js";

const home = homeWith([]);
const ids = { ...(await needsReview(home)), teammates: teammateDecides(home) };
const address = home.view();

test("the review view has all that needs you, each with its evidence", async (t) => {
  const page = await open(t, address);
  await switchTo(page, "review");
  await showsEvidence(page, ids);
  await shows(cardOf(page, ids.question), `broker resolve ${ids.question}`);
  assert.equal(await page.locator("main").getByRole("button").count(), 0);
});

test("it shows pins, people, branches, files gone and corrections", async (t) => {
  await showsMarks(await open(t, address), ids);
});

test("the command shown for each action does it", async (t) => {
  const page = await open(t, address);
  /** @type {(id: string, action: string) => Promise<string>} */
  const commandFor = async (id, action) => {
    await page.goto(`${address}#/timeline?entry=${id}`);
    await shows(drawerPart(page, "Record"), id);
    const commands = drawerPart(page, "To change it");
    assert.doesNotMatch(await commands.innerText(), /purge/);
    return commands.locator(`dt:text-is("${action}") + dd`).innerText();
  };
  /** @type {(command: string) => string} */
  const run = (command) =>
    home.run("sh", ["-c", `PATH="$0:$PATH"; ${command}`, setting("PROGRAMS")]);

  /** @type {[string, string, string, string, unknown][]} */
  const cases = [
    [ids.challenged, "Reaffirm", ids.challenged, "status", "standing"],
    [ids.gone, "Retire", ids.gone, "status", "retired"],
    [ids.question, "Answer", ids.question, "status", "resolved"],
    [ids.push, "Keep this one", ids.events, "status", "retired"],
    [ids.plain, "Correct", ids.plain, "text", "The right wording"],
    [ids.plain, "Pin", ids.plain, "pin", "project"],
    [ids.plain, "Pin everywhere", ids.plain, "pin", "everywhere"],
    [ids.pinned, "Unpin", ids.pinned, "pin", undefined],
    [ids.corrected, "Move", ids.corrected, "project", "docs-site"],
  ];
  for (const [id, action, changed, field, value] of cases) {
    run((await commandFor(id, action)).replace("PROJECT", "docs-site"));
    assert.equal(home.json("show", changed)[field], value, action);
  }
  // At a terminal it would ask first.
  run(`${await commandFor(ids.sqlite, "Forget")} --yes`);
  assert.equal(home.json("log", "--forgotten").entries[0].id, ids.sqlite);
});

test("it works inside a sandboxed frame, and leaves its parent's address alone", async (t) => {
  const page = await blankPage(t, {});
  await page.setContent(
    '<!doctype html><iframe sandbox="allow-scripts" width="1200" height="800">',
  );
  const html = readFileSync(new URL(address), "utf8");
  await page.locator("iframe").evaluate((frame, text) => frame.setAttribute("srcdoc", text), html);
  await page.frameLocator("iframe").locator("h1").waitFor();
  const [frame] = page.mainFrame().childFrames();
  for (const view of VIEWS) await switchTo(frame, view);
  await frame.getByRole("searchbox").fill("CRDT");
  await frame.locator(`.row${entry(ids.challenged)}`).click();
  await drawerPart(frame, "Challenged by").getByRole("link").click();
  await frame.getByRole("dialog", { name: TEXTS.finding }).waitFor();
  await frame.getByRole("button", { name: "Close" }).click();
  await frame.getByRole("button", { name: "Switch to the dark theme" }).click();
  await frame.getByRole("button", { name: "Switch to the light theme" }).waitFor();
  assert.equal(page.url(), "about:blank");
});
