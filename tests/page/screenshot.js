// Takes the picture that the docs show, and writes it to the path given.

import { USUAL, launch } from "./support/chromium.js";
import { Home } from "./support/programs.js";
import { story } from "./support/story.js";

const home = new Home(story().records);
const browser = await launch();
try {
  const page = await browser.newPage({ ...USUAL, viewport: { width: 1360, height: 1104 } });
  await page.goto(`${home.view()}#/overview?project=fieldnotes`);
  await page.locator(".wire").first().waitFor({ state: "attached" });
  await page.screenshot({ path: process.argv[2] });
} finally {
  await browser.close();
  home.remove();
}
