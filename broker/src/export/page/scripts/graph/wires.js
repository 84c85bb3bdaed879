// Draws the labelled arrows of a diagram. They run through the gaps, never under a card.

import { svg } from "../dom.js";
import { RELATIONS, opening, spaced } from "../words.js";
/** @import { Wire } from "./layout.js" */

/** @typedef {[x: number, y: number]} Point */
/** @typedef {{ left: number, right: number, top: number, middle: number, bottom: number }} Box */

const CORNER = 8;
/** How far above a row a wire passes. It is half the gap that `graph.css` leaves between rows. */
const GUTTER = 10;

/**
 * Where each relation meets a card, below its middle, and how far out it turns. They differ so
 * that wires of two colours never lie on each other.
 * @type {Record<Wire["relation"], { drop: number, turn: number }>}
 */
const TRACKS = {
  supersededBy: { drop: 0, turn: 18 },
  followedBy: { drop: 0, turn: 18 },
  citedBy: { drop: 0, turn: 18 },
  retiredBy: { drop: 0, turn: 18 },
  resolvedBy: { drop: 0, turn: 18 },
  challengedBy: { drop: 22, turn: 10 },
  onceChallengedBy: { drop: 22, turn: 10 },
  rival: { drop: -22, turn: 12 },
};

/**
 * @param {Wire} wire
 * @param {HTMLElement} fromCard
 * @param {HTMLElement} toCard
 * @param {boolean} stacked Whether the cards stand one under another.
 */
export function drawWire(wire, fromCard, toCard, stacked) {
  const hangs = wire.to.parent === wire.from;
  const draw = stacked ? (hangs ? descent : bracket) : wire.relation === "rival" ? bracket : arrow;
  const parts = draw(wire, boxOf(fromCard), boxOf(toCard));
  return svg("g", { class: "wire", "data-relation": wire.relation }, parts);
}

/**
 * From a card's right side to the left side of one in a later column.
 * @param {Wire} wire
 * @param {Box} from
 * @param {Box} to
 */
function arrow(wire, from, to) {
  const { drop, turn } = TRACKS[wire.relation];
  const [out, y, tip] = [from.right + turn, to.middle + drop, to.left - 2];
  const adjacent = wire.to.column === wire.from.column + 1;
  /** @type {Point[]} */
  const detour = [
    [out, to.top - GUTTER],
    [to.left - 14, to.top - GUTTER],
    [to.left - 14, y],
  ];
  const line = rounded([
    [from.right, from.middle + drop],
    [out, from.middle + drop],
    ...(adjacent ? [/** @type {Point} */ ([out, y])] : detour),
    [tip, y],
  ]);
  return [
    svg("path", { d: line }),
    svg("path", { class: "tip", d: `M${tip} ${y}l-7 -4v8Z` }),
    svg("text", { x: tip - 9, y: y - 7, "text-anchor": "end" }, wireLabel(wire)),
  ];
}

/**
 * From under a card down to a later one in the stack.
 * @param {Wire} wire
 * @param {Box} from
 * @param {Box} to
 */
function descent(wire, from, to) {
  const aside = to.left > from.left;
  const [x, end] = [from.left + (aside ? 18 : 10), aside ? to.middle : to.top - 2];
  const tip = aside ? to.left - 2 : x;
  return [
    svg("path", {
      d: rounded([
        [x, from.bottom],
        [x, end],
        [tip, end],
      ]),
    }),
    svg("path", { class: "tip", d: `M${tip} ${end}${aside ? "l-7 -4v8Z" : "l-4 -7h8Z"}` }),
    svg("text", { x: to.left + (aside ? 4 : 20), y: to.top - 9 }, wireLabel(wire)),
  ];
}

/**
 * Joins two cards by their right sides.
 * @param {Wire} wire
 * @param {...Box} boxes
 */
function bracket(wire, ...boxes) {
  const [upper, lower] = boxes.sort((a, b) => a.top - b.top);
  const { drop, turn } = TRACKS.rival;
  const [start, between, end] = [upper.middle - drop, lower.top - GUTTER, lower.middle + drop];
  const line = rounded([
    [upper.right, start],
    [upper.right + turn, start],
    [upper.right + turn, between],
    [lower.right + turn, between],
    [lower.right + turn, end],
    [lower.right, end],
  ]);
  const label = { x: lower.right + turn - 6, y: between + 4, "text-anchor": "end" };
  return [svg("path", { d: line }), svg("text", label, wireLabel(wire))];
}

/** @param {Wire} wire */
function wireLabel({ from, to, relation }) {
  if (relation === "followedBy") return opening(spaced(to.entry.thought?.direction ?? ""), 14);
  if (relation === "citedBy") return "led to";
  if (relation === "rival") return "rivals";
  if (relation === "onceChallengedBy") return "past challenge";
  if (relation !== "resolvedBy") return RELATIONS[relation].toLowerCase();
  return from.entry.kind === "decision" ? "reaffirmed by" : "concluded by";
}

/**
 * A path through `points` with its corners rounded.
 * @param {Point[]} points
 */
function rounded(points) {
  const distinct = points.filter((point, at) => String(point) !== String(points[at - 1]));
  const steps = distinct.map((point, at) => {
    const [before, after] = [distinct[at - 1], distinct[at + 1]];
    if (!before) return `M${point}`;
    return after ? `L${towards(point, before)}Q${point} ${towards(point, after)}` : `L${point}`;
  });
  return steps.join("");
}

/**
 * @param {Point} corner
 * @param {Point} neighbour
 */
function towards([x, y], [otherX, otherY]) {
  const share = Math.min(CORNER / Math.hypot(otherX - x, otherY - y), 0.5);
  return [x + (otherX - x) * share, y + (otherY - y) * share];
}

/**
 * @param {HTMLElement} card
 * @returns {Box}
 */
function boxOf({ offsetLeft: left, offsetTop: top, offsetWidth, offsetHeight }) {
  return {
    left,
    top,
    right: left + offsetWidth,
    bottom: top + offsetHeight,
    middle: top + Math.round(offsetHeight / 2),
  };
}
