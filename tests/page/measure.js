// Prints what the page costs with 10,000 entries: the median of five runs of each step.
// It counts the processor time of the page's main thread, which a busy machine distorts least.

import { statSync } from "node:fs";
import { closeBrowsers, newPage } from "./support/launch.js";
import { large } from "./support/large.js";
import { Home } from "./support/programs.js";

const STEPS = {
  opening: "",
  timeline: "#/timeline",
  "first search": "#/timeline?q=cache",
  "later search": "#/timeline?q=cache+n12",
  decisions: "#/decisions",
  thoughts: "#/thoughts",
};

const home = new Home([large().record]);
try {
  const address = home.view();
  console.log(`size: ${(statSync(new URL(address)).size / 1e6).toFixed(1)} MB`);
  /** @type {number[][]} */
  const runs = [];
  while (runs.length < 5) runs.push(await timeSteps(address));
  Object.keys(STEPS).forEach((step, at) => {
    const median = runs.map((times) => times[at]).sort((a, b) => a - b)[2];
    console.log(`${step}: ${Math.round(median)} ms`);
  });
} finally {
  await closeBrowsers();
  home.remove();
}

/** @param {string} address */
async function timeSteps(address) {
  const page = await newPage();
  const tools = await page.context().newCDPSession(page);
  await tools.send("Performance.enable", { timeDomain: "threadTicks" });
  const totals = [];
  for (const hash of Object.values(STEPS)) {
    await page.goto(address + hash);
    await page.evaluate(
      "new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted)))",
    );
    const { metrics } = await tools.send("Performance.getMetrics");
    totals.push(1000 * Number(metrics.find(({ name }) => name === "TaskDuration")?.value));
  }
  await page.close();
  return totals.map((total, at, all) => total - (all[at - 1] ?? 0));
}
