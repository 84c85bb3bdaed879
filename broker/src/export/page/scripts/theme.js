// Light or dark. The page follows the system until the reader switches.

import { byId } from "./dom.js";
import { icon } from "./icons.js";

export function offerThemes() {
  const root = document.documentElement;
  const toggle = byId("theme", HTMLButtonElement);
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

  /** @param {boolean} dark */
  function apply(dark) {
    root.dataset.theme = dark ? "dark" : "light";
    toggle.title = `Switch to the ${dark ? "light" : "dark"} theme`;
  }

  toggle.append(icon("theme"));
  toggle.addEventListener("click", () => apply(root.dataset.theme !== "dark"));
  systemIsDark.addEventListener("change", () => apply(systemIsDark.matches));
  apply(systemIsDark.matches);
}
