// A family as cards on a grid, joined by wires. CSS sizes the cards, and the wires follow them.

import { button, html, svg } from "../dom.js";
import { memory } from "../memory.js";
import { showFault } from "../notices.js";
import { byline, entryLink, headline, kindLabel, marks, statusPill } from "../parts.js";
import { matchReasons } from "../search.js";
import { source } from "../source.js";
import { RELATIONS, opening, shortId } from "../words.js";
import { familyAround, isWhole } from "./family.js";
import { layOut } from "./layout.js";
import { drawWire } from "./wires.js";
/** @import { Entry } from "../memory.js" */
/** @import { Cell, Wire } from "./layout.js" */

export const CARDS_AT_A_TIME = 24;

/**
 * Draws the first members of `family`, scrolled to the very first, and offers the rest.
 * @param {Entry[]} family
 * @param {string} query
 * @returns {HTMLElement}
 */
export function diagram(family, query, limit = CARDS_AT_A_TIME) {
  const { cells, wires } = layOut(family.slice(0, limit));
  const cards = new Map(cells.map((cell) => [cell.entry, card(cell, wires, query)]));
  const cardOf = (/** @type {Entry} */ entry) => /** @type {HTMLElement} */ (cards.get(entry));
  const canvas = svg("svg", { class: "wires", "aria-hidden": "true" });
  const grid = html("div", "grid", canvas, [...cards.values()]);
  const scroller = html("div", "scroller", grid);

  let isPlaced = false;
  new ResizeObserver(() => {
    const stacked = getComputedStyle(grid).display === "flex";
    const drawn = wires.map((wire) =>
      drawWire(wire, cardOf(wire.from.entry), cardOf(wire.to.entry), stacked),
    );
    canvas.replaceChildren(...drawn);
    if (isPlaced) return;
    isPlaced = true;
    const { offsetLeft, offsetWidth } = cardOf(family[0]);
    const centred = offsetLeft + (offsetWidth - scroller.clientWidth) / 2;
    if (!scroller.contains(document.activeElement)) scroller.scrollLeft = centred;
  }).observe(grid);

  async function drawMore() {
    const wanted = cells.length + CARDS_AT_A_TIME;
    const first = (await source.entry(family[0].id, wanted)) ?? family[0];
    const drawnIds = new Set(cells.map(({ entry }) => entry.id));
    const further = familyAround(first).filter(({ id }) => !drawnIds.has(id));
    if (further.length === 0) {
      whole.lastChild?.replaceWith(html("p", "quiet", "Open a card to follow it further."));
      return;
    }
    const kept = [...drawnIds].flatMap((id) => memory.entries.get(id) ?? []);
    const larger = diagram([...new Set([first, ...kept, ...further])], query, wanted);
    whole.replaceWith(larger);
    /** @type {HTMLElement | null} */
    const firstNew = larger.querySelector(`[data-entry="${shortId(further[0].id)}"]`);
    firstNew?.focus();
  }

  const left = family.length - cells.length;
  const label = isWhole(family)
    ? left > 0 && `Draw more (${left.toLocaleString()} left)`
    : "Draw more";
  const more = label && button("button more", () => drawMore().catch(showFault), label);
  const whole = html("div", "diagram", scroller, more);
  return whole;
}

/**
 * @param {Cell} cell
 * @param {Wire[]} wires
 * @param {string} query
 */
function card(cell, wires, query) {
  const { entry, row, column, indent } = cell;
  const element = entryLink(
    entry,
    "card",
    html("span", "card-top", kindLabel(entry), statusPill(entry)),
    headline(entry, query),
    matchReasons(entry, query),
    byline(entry, ...marks(entry)),
    html("span", "unseen", spokenWires(cell, wires)),
  );
  element.style.gridArea = `${row + 1} / ${column + 1}`;
  element.style.setProperty("--indent", String(indent));
  return element;
}

/**
 * What the wires into a card say, for those who cannot see them.
 * @param {Cell} cell
 * @param {Wire[]} wires
 */
function spokenWires(cell, wires) {
  const incoming = wires.filter((wire) => wire.to === cell);
  return incoming
    .map(({ from, relation }) => `${opening(from.entry.text, 60)}: ${RELATIONS[relation]} this.`)
    .join(" ");
}
