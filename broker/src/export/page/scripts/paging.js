// Long lists are built a page at a time, which keeps every view quick however large the memory is.

import { button, html } from "./dom.js";

/**
 * Fills `list` with the first items, and offers the rest.
 * @template Item
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {number} pageSize
 * @param {(item: Item, index: number) => HTMLElement} build
 */
export function paged(list, items, pageSize, build) {
  let shown = 0;
  const more = button("button more", () => {
    const [first] = addPage();
    (first.querySelector("a") ?? first).focus();
  });

  function addPage() {
    const page = items.slice(shown, shown + pageSize).map((item, at) => build(item, shown + at));
    list.append(...page);
    shown += page.length;
    more.textContent = `Show more (${(items.length - shown).toLocaleString()} left)`;
    more.hidden = shown === items.length;
    return page;
  }

  addPage();
  return html("div", "paged", list, more);
}
