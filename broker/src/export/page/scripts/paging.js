// Long lists are built a page at a time, which keeps every view quick however large the memory is.

import { button, html } from "./dom.js";
import { showFault } from "./notices.js";
import { place, savePlace } from "./route.js";
import { source } from "./source.js";
/** @import { Entry } from "./memory.js" */
/** @import { Query } from "./source.js" */

/**
 * Fills `list` with the first items, and offers the rest.
 * @template Item
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {number} pageSize
 * @param {(item: Item) => HTMLElement} build
 */
export function paged(list, items, pageSize, build) {
  let shown = 0;
  const more = button("button more", () => focusWithin(addPage()[0]));

  function addPage() {
    const page = items.slice(shown, shown + pageSize).map(build);
    list.append(...page);
    shown += page.length;
    offerMore(more, items.length - shown);
    return page;
  }

  addPage();
  return html("div", "paged", list, more);
}

/**
 * Fetches as many pages as the reader had open here, and makes a button that fetches the next.
 * @param {Query} query
 * @param {(entries: Entry[]) => HTMLElement[]} add Puts a page in place, and gives what is new.
 */
export async function fetchPages(query, add) {
  let [total, shown, pages] = [0, 0, 0];
  /** @type {string | undefined} */
  let cursor;
  let isFetching = false;
  const more = button("button more", async () => {
    if (isFetching) return;
    isFetching = true;
    try {
      focusWithin((await addPage())[0]);
      place.pages = Math.max(place.pages, pages);
      savePlace();
    } catch (error) {
      showFault(error);
    }
    isFetching = false;
  });

  async function addPage() {
    const page = await source.list({ ...query, cursor });
    if (pages === 0) total = page.total;
    [cursor, shown, pages] = [page.next ?? undefined, shown + page.entries.length, pages + 1];
    offerMore(more, cursor ? Math.max(total - shown, 1) : 0);
    return add(page.entries);
  }

  do await addPage();
  while (cursor && pages < place.pages);
  return { total, more };
}

/**
 * Appends an element for each entry.
 * @param {HTMLElement} list
 * @param {(entry: Entry) => HTMLElement} build
 */
export function appendTo(list, build) {
  return (/** @type {Entry[]} */ entries) => {
    const items = entries.map(build);
    list.append(...items);
    return items;
  };
}

/**
 * @param {HTMLElement} more
 * @param {number} left
 */
function offerMore(more, left) {
  more.textContent = `Show more (${left.toLocaleString()} left)`;
  more.hidden = left === 0;
}

/** @param {HTMLElement | undefined} item */
function focusWithin(item) {
  (item?.querySelector("a") ?? item)?.focus();
}
