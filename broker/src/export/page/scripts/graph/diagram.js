// A family as cards on a grid, joined by wires. CSS sizes the cards, and the wires follow them.

import { button, html, svg } from "../dom.js";
import { byline, entryLink, headline, kindLabel, statusPill } from "../parts.js";
import { RELATIONS, opening } from "../words.js";
import { layOut } from "./layout.js";
import { drawWire } from "./wires.js";
/** @import { Entry } from "../memory.js" */
/** @import { Cell, Wire } from "./layout.js" */

const CARDS_AT_A_TIME = 24;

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

  new ResizeObserver(() => {
    const stacked = getComputedStyle(grid).display === "flex";
    const drawn = wires.map((wire) =>
      drawWire(wire, cardOf(wire.from.entry), cardOf(wire.to.entry), stacked),
    );
    canvas.replaceChildren(...drawn);
    const { offsetLeft, offsetWidth } = cardOf(family[0]);
    scroller.scrollLeft = offsetLeft + (offsetWidth - scroller.clientWidth) / 2;
  }).observe(grid);

  function drawMore() {
    const larger = diagram(family, query, limit + CARDS_AT_A_TIME);
    whole.replaceWith(larger);
    /** @type {HTMLElement | null} */
    const firstNew = larger.querySelector(`[data-entry="${family[limit].id}"]`);
    firstNew?.focus();
  }

  const left = family.length - limit;
  const more =
    left > 0 && button("button more", drawMore, `Draw more (${left.toLocaleString()} left)`);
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
    byline(entry),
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
