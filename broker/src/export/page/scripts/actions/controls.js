// An entry's actions: buttons in the live page, and in a file the commands that do the same.

import { button, html } from "../dom.js";
import { host } from "../host.js";
import { showFault, showNotice } from "../notices.js";
import { isLive, source } from "../source.js";
import { shortId } from "../words.js";
import { openForm } from "./form.js";
import { discuss, performAtOnce } from "./performing.js";
/** @import { Entry } from "../memory.js" */
/** @import { Action } from "./catalogue.js" */

/**
 * @param {Entry} entry
 * @param {Action[]} actions
 * @param {string} area Tells these controls from those of the same entry elsewhere in the page.
 */
export function actionControls(entry, actions, area) {
  const id = shortId(entry.id);
  if (!isLive) {
    const rows = actions.map(({ label, command }) => [
      html("dt", "", label),
      html("dd", "", html("code", "command", command(id, entry))),
    ]);
    return html("dl", "commands", ...rows);
  }
  /** @type {(label: string, act: () => Promise<void>) => HTMLElement} */
  const control = (label, act) => {
    const name = `${area}-${id}-${label.replaceAll(" ", "-")}`;
    const element = button({ id: name, class: "button" }, () => once(element, act), label);
    return element;
  };
  return html(
    "div",
    "actions",
    actions.map((action) => control(action.label, () => begin(action, entry))),
    host.offers.message && !entry.forgotten && control("Discuss this", () => discuss(entry)),
  );
}

/**
 * A second click does nothing while the first is under way.
 * @param {HTMLElement} control
 * @param {() => Promise<void>} act
 */
async function once(control, act) {
  if (control.ariaDisabled) return;
  control.ariaDisabled = "true";
  await act().catch(showFault);
  control.ariaDisabled = null;
}

/**
 * The entry is copied, because an undo needs it as it was.
 * @param {Action} action
 * @param {Entry} entry
 */
async function begin(action, entry) {
  const now = { ...((action.startsFromEntry && (await source.entry(entry.id))) || entry) };
  if (!action.applies(now)) {
    showNotice("alert", [`The ${now.kind} has changed meanwhile, so nothing was done.`]);
  } else if (action.startsFromEntry && action.fields && now.clipped) {
    const command = html("code", "command", action.command(shortId(now.id), now));
    showNotice("alert", ["It is too long to edit here. In a terminal, run ", command]);
  } else if (action.fields) {
    openForm(action, now, action.fields(now));
  } else {
    await performAtOnce(action, now);
  }
}
