// Asks for what an action needs. It is a dialog of its own, so that the page behind it can change
// while a person types. A sandboxed frame submits no `form`, so it has none.

import { button, byId, html } from "../dom.js";
import { messageOf } from "../notices.js";
import { opening } from "../words.js";
import { Attempt, perform } from "./performing.js";
/** @import { Entry } from "../memory.js" */
/** @import { Action, Field } from "./catalogue.js" */

/** What was typed and not yet stored, by action, entry and field. */
const drafts = /** @type {Map<string, string>} */ (new Map());

/**
 * @param {Action} action
 * @param {Entry} entry Whole.
 * @param {Field[]} fields
 */
export function openForm(action, entry, fields) {
  const dialog = byId("form", HTMLDialogElement);
  /** @param {Field} field */
  const draftKey = (field) => `${action.label} ${entry.id} ${field.name}`;
  const inputs = fields.map((field) => fieldInput(field, draftKey(field)));
  const attempt = new Attempt(entry);
  const failure = html("p", { class: "failure", role: "alert" });
  const confirm = button("button primary", submit, action.label);

  async function submit() {
    if (confirm.ariaDisabled || !inputs.every((input) => input.reportValidity())) return;
    [confirm.ariaDisabled, failure.textContent] = ["true", ""];
    const values = Object.fromEntries(inputs.map(({ name, value }) => [name, value]));
    try {
      await perform(action, attempt, values, () => {
        for (const field of fields) drafts.delete(draftKey(field));
        if (confirm.isConnected) dialog.close();
      });
    } catch (error) {
      failure.textContent = messageOf(error);
    }
    confirm.ariaDisabled = null;
  }

  const body = html(
    "div",
    "stack",
    html("h2", { id: "form-title" }, action.label),
    html("p", { class: "support", dir: "auto" }, opening(entry.text)),
    fields.map(({ label }, at) => html("label", "", html("span", "", label), inputs[at])),
    failure,
    html(
      "div",
      "actions",
      confirm,
      button("button", () => dialog.close(), "Cancel"),
    ),
  );
  body.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit();
  });
  const opener = document.activeElement;
  // The browser gives the focus back only to a control that has not been drawn again meanwhile.
  dialog.onclose = () => {
    const isLost =
      document.activeElement === document.body || dialog.contains(document.activeElement);
    if (opener && isLost) document.getElementById(opener.id)?.focus();
  };
  dialog.replaceChildren(body);
  dialog.showModal();
}

/**
 * @param {Field} field
 * @param {string} draftKey
 */
function fieldInput({ name, value, required, options }, draftKey) {
  if (options) {
    const choices = options.map(([value, label]) => html("option", { value }, opening(label, 60)));
    return html("select", { name, required: options.length === 0 ? "" : undefined }, choices);
  }
  const input = html("textarea", { name, rows: 3, dir: "auto" });
  input.required = Boolean(required);
  input.value = drafts.get(draftKey) ?? value ?? "";
  input.addEventListener("input", () => drafts.set(draftKey, input.value));
  return input;
}
