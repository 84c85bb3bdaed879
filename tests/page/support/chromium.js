// The system's Chromium, set up the same way on every machine.

import { chromium } from "playwright-core";
import { setting } from "./programs.js";

/** @type {import("playwright-core").BrowserContextOptions} */
export const USUAL = {
  viewport: { width: 1360, height: 900 },
  locale: "en-US",
  timezoneId: "UTC",
  reducedMotion: "reduce",
  offline: true,
};

export function launch() {
  const args = ["--disable-gpu", "--disable-quic", "--disable-lcd-text"];
  return chromium.launch({ executablePath: setting("CHROMIUM"), args });
}
