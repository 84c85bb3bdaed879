// Light or dark. The page follows the system until the reader switches, and then remembers that.

import { byId } from "./dom.js";
import { icon } from "./icons.js";

const THEME_KEY = "thinking-partner-theme";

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
  const follow = () =>
    apply((chosenTheme() ?? (systemIsDark.matches ? "dark" : "light")) === "dark");
  toggle.addEventListener("click", () => {
    apply(root.dataset.theme !== "dark");
    // Switching back to the system's theme means following it again.
    const differs = (root.dataset.theme === "dark") !== systemIsDark.matches;
    chooseTheme(differs ? root.dataset.theme : undefined);
  });
  systemIsDark.addEventListener("change", follow);
  follow();
}

// A sandboxed frame has no storage, and says so by throwing.

function chosenTheme() {
  try {
    return localStorage.getItem(THEME_KEY);
  } catch {
    return null;
  }
}

/** @param {string | undefined} theme */
function chooseTheme(theme) {
  try {
    if (theme) localStorage.setItem(THEME_KEY, theme);
    else localStorage.removeItem(THEME_KEY);
  } catch {
    // The choice then lasts as long as the page.
  }
}
