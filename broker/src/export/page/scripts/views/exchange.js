// The latest entries on one lane for each client, with a curve wherever one took up another's.

import { html, svg } from "../dom.js";
import { icon } from "../icons.js";
import { groupBy, linked } from "../memory.js";
import { entryLink } from "../parts.js";
import { DATES, KINDS, opening } from "../words.js";
/** @import { Entry } from "../memory.js" */
/** @import { Relation } from "../words.js" */

export const MOST_STEPS = 32;
const MOST_LANES = 4;

/** @type {Relation[]} */
const TAKEN_UP = ["supersedes", "challenges", "answers", "resolves", "retires", "follows", "cites"];

/** @param {Entry[]} latest Newest first. */
export function exchange(latest) {
  const clients = [...groupBy(latest, (entry) => entry.client).keys()].slice(0, MOST_LANES);
  const steps = latest.filter((entry) => clients.includes(entry.client)).reverse();
  const lanes = [...new Set(steps.map((entry) => entry.client))];
  /** @param {Entry} entry */
  const spot = (entry) => ({ x: steps.indexOf(entry) + 0.5, y: lanes.indexOf(entry.client) + 0.5 });

  const curves = steps.flatMap((entry) =>
    linked(entry, ...TAKEN_UP)
      .filter((earlier) => steps.includes(earlier))
      .map((earlier) => {
        const challenge = linked(entry, "challenges").includes(earlier);
        const look = { class: challenge ? "challenge" : undefined, "data-kind": entry.kind };
        return svg("path", { ...look, d: curve(spot(earlier), spot(entry)) });
      }),
  );
  const rails = lanes.map((_, lane) =>
    svg("path", { class: "rail", d: `M0 ${lane + 0.5}H${steps.length}` }),
  );
  const frame = { viewBox: `0 0 ${steps.length} ${lanes.length}`, preserveAspectRatio: "none" };
  const dots = steps.map((entry, step) => {
    const dot = entryLink(entry, "dot", icon(entry.kind));
    const writer = entry.person ?? entry.client;
    dot.title = `${KINDS[entry.kind]} from ${writer}: ${opening(entry.text, 140)}`;
    dot.style.gridArea = `${lanes.indexOf(entry.client) + 1} / ${step + 1}`;
    // The timeline offers the same entries to the keyboard, without all these stops on the way.
    dot.tabIndex = -1;
    return dot;
  });

  const track = html(
    "div",
    "track",
    svg("svg", { ...frame, "aria-hidden": "true" }, rails, curves),
  );
  track.append(...dots, ...dayMarks(steps, lanes.length + 1));
  track.style.setProperty("--steps", String(steps.length));
  const names = lanes.map((client) => html("bdi", "", client || "unknown"));
  const label = { class: "scroller", tabindex: 0, role: "group", "aria-label": "Latest entries" };
  const whole = html("div", "exchange", html("div", "lanes", names), html("div", label, track));
  whole.style.setProperty("--lanes", String(lanes.length));
  return whole;
}

/**
 * Between two lanes a bend, and within one an arch over the entries between.
 * @param {{ x: number, y: number }} from
 * @param {{ x: number, y: number }} to
 */
function curve(from, to) {
  const height = from.y === to.y ? from.y - 0.62 : (from.y + to.y) / 2;
  const pull = from.y === to.y ? 0 : Math.sign(to.y - from.y) * 0.15;
  return `M${from.x} ${from.y}C${from.x} ${height + pull} ${to.x} ${height - pull} ${to.x} ${to.y}`;
}

/**
 * The date under each day's first step, where it has room.
 * @param {Entry[]} steps
 * @param {number} row
 */
function dayMarks(steps, row) {
  let free = 0;
  return [...groupBy(steps, (entry) => DATES.medium(entry.time)).values()].flatMap(([first]) => {
    const step = steps.indexOf(first);
    if (step < free) return [];
    free = step + 2;
    const mark = html("span", "day-mark", DATES.short(first.time));
    mark.style.gridArea = `${row} / ${step + 1}`;
    return [mark];
  });
}
