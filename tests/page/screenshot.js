// Takes the picture that the docs show, of the live page in the test host, and writes it to the
// path given.

import { Host } from "./support/host.js";
import { closeBrowsers, newPage } from "./support/launch.js";
import { Home } from "./support/programs.js";
import { story } from "./support/story.js";

const home = new Home(story().records);
const page = await newPage({ viewport: { width: 860, height: 1600 }, deviceScaleFactor: 1.5 });
const host = await Host.start(home, page);
try {
  const frame = await host.show({ input: { project: "fieldnotes" } });
  await frame.locator("#summary", { hasText: "fieldnotes" }).waitFor();
  await frame.waitForFunction(() => Math.abs(innerHeight - document.body.offsetHeight) <= 1);
  await page.locator("iframe").screenshot({ path: process.argv[2] });
} finally {
  await closeBrowsers();
  await host.client.close();
  home.remove();
}
