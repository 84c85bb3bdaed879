// Prints how long the page takes with 10,000 entries: the median of five runs of each step.

import { statSync } from "node:fs";
import { USUAL, launch } from "./support/chromium.js";
import { large } from "./support/large.js";
import { Home } from "./support/programs.js";

/** From the start of the load, or from a change of address, until the frame after it is painted. */
const timeInPage = (/** @type {string} */ hash) =>
  new Promise((resolve) => {
    const start = hash ? performance.now() : 0;
    const painted = () =>
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    if (!hash) return void painted();
    addEventListener("hashchange", painted, { once: true });
    location.hash = hash;
  });

const STEPS = {
  opening: "",
  timeline: "#/timeline",
  "first search": "#/timeline?q=cache",
  "later search": "#/timeline?q=cache+n12",
  decisions: "#/decisions",
  thoughts: "#/thoughts",
};

const home = new Home([large().record]);
const browser = await launch();
try {
  const address = home.view();
  console.log(`size: ${(statSync(new URL(address)).size / 1e6).toFixed(1)} MB`);
  /** @type {number[][]} */
  const runs = [];
  while (runs.length < 5) {
    const page = await browser.newPage(USUAL);
    await page.goto(address);
    const times = [];
    for (const hash of Object.values(STEPS)) times.push(await page.evaluate(timeInPage, hash));
    runs.push(times);
    await page.close();
  }
  Object.keys(STEPS).forEach((step, at) => {
    const median = runs.map((times) => times[at]).sort((a, b) => a - b)[2];
    console.log(`${step}: ${Math.round(median)} ms`);
  });
} finally {
  await browser.close();
  home.remove();
}
