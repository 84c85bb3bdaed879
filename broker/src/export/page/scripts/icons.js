// The page's icons, each one stroked path on a grid of 16.

import { svg } from "./dom.js";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5Z";

const ICONS = {
  focus: `${RING}M8 6a2 2 0 1 0 0 4 2 2 0 0 0 0-4Z`,
  decision: "M8 1.5 14.5 8 8 14.5 1.5 8ZM5.8 8.1l1.6 1.6 2.8-3.2",
  finding: "M7 2.25a4.75 4.75 0 1 0 0 9.5 4.75 4.75 0 0 0 0-9.5ZM10.5 10.5 14 14",
  question: "M4.9 5.4a3.1 3.1 0 1 1 4.7 2.7C8.6 8.7 8 9.2 8 10.4M8 13.4v.1",
  handoff: "M2.5 5h11M11 2.5 13.5 5 11 7.5M13.5 11h-11M5 8.5 2.5 11 5 13.5",
  thought: "M9 1.5 3 9h4.5L7 14.5 13 7H8.5Z",
  reflection: "M8 1.5v13M5.5 4.5v7h-4ZM10.5 4.5v7h4Z",
  resolution: "M2.75 8.5 6.25 12l7-8",
  overview: "M2 2h5v7H2ZM10 2h4v3h-4ZM10 8h4v6h-4ZM2 12h5v2H2Z",
  timeline: `${RING}M8 4.5V8l2.5 1.5`,
  patterns: "M1.5 8h2.5l2-5 4 10 2-5h2.5",
  review: "M8 2 14.5 13.5h-13ZM8 6.5v3M8 11.5v.1",
  pin: "M5.5 2h5l-.7 4.5L12.5 9.5h-9L6.2 6.5ZM8 9.5v5",
  forgotten: "M2 2.5h12v3H2ZM3 5.5v8h10v-8M6.5 8.5h3",
  close: "M3.5 3.5l9 9M12.5 3.5l-9 9",
  theme: `${RING}M8 2v12M8 5l3-2M8 8.5l5.3-3.5M8 12l6-4`,
};

/** @typedef {keyof typeof ICONS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const attributes = { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: ICONS[name] }));
}
