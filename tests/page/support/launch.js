// The system's Chromium or Firefox, set up the same way on every machine.

import { chromium, firefox } from "playwright-core";
import { setting } from "./programs.js";
/** @import { Browser, BrowserContextOptions } from "playwright-core" */

/** @type {BrowserContextOptions} */
const USUAL = {
  viewport: { width: 1360, height: 900 },
  locale: "en-US",
  timezoneId: "UTC",
  colorScheme: "light",
  reducedMotion: "reduce",
  offline: true,
};

const IN_FIREFOX = process.env.TEST_BROWSER === "firefox";

/** @type {Map<string, Promise<Browser>>} */
const running = new Map();

/**
 * A blank page that shares nothing with any other. Its browser runs until `closeBrowsers`.
 * @param {BrowserContextOptions} options
 */
export async function newPage(options = {}) {
  const { colorScheme, ...rest } = { ...USUAL, ...options };
  if (!IN_FIREFOX) {
    const browser = await once("chromium", launchChromium);
    return browser.newPage({ ...rest, colorScheme });
  }
  // Firefox cannot emulate a colour scheme for one page, so each scheme has its own browser.
  const browser = await once(`firefox ${colorScheme}`, () => launchFirefox(colorScheme));
  return browser.newPage(rest);
}

export async function closeBrowsers() {
  for (const browser of running.values()) await (await browser).close();
  running.clear();
}

/**
 * @param {string} name
 * @param {() => Promise<Browser>} launch
 */
function once(name, launch) {
  const browser = running.get(name) ?? launch();
  running.set(name, browser);
  return browser;
}

function launchChromium() {
  const args = ["--disable-gpu", "--disable-quic", "--disable-lcd-text"];
  return chromium.launch({ executablePath: setting("CHROMIUM"), args });
}

/**
 * This channel drives an ordinary Firefox, through WebDriver BiDi.
 * Playwright stays at 1.64, since later releases send a command that Firefox ESR 153 lacks.
 * @param {BrowserContextOptions["colorScheme"]} colorScheme
 */
function launchFirefox(colorScheme) {
  return firefox.launch({
    channel: "moz-firefox",
    executablePath: setting("FIREFOX"),
    firefoxUserPrefs: {
      // `offline` covers pages only, and this keeps the browser's own services at home.
      "network.dns.disabled": true,
      // The driver cannot emulate `reducedMotion`.
      "ui.prefersReducedMotion": 1,
      "layout.css.prefers-color-scheme.content-override": colorScheme === "dark" ? 0 : 1,
    },
  });
}
