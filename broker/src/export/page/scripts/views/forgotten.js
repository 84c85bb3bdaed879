// The entries that can be restored. Only the live page has them.

import { viewHeading, emptyState, panel } from "../parts.js";
import { count } from "../words.js";
import { reviewList } from "./review.js";
/** @import { Route } from "../route.js" */

/** @param {Route} route */
export async function forgotten({ project }) {
  const { total, list } = await reviewList({ project, set: "forgotten", limit: 20 });
  const advice = "What you forget is hidden from every client, and waits here to be restored.";
  return [
    viewHeading("Forgotten", count(total, "entry", "entries")),
    total > 0
      ? panel(["Hidden from every client"], list)
      : emptyState("forgotten", "Nothing is forgotten", advice),
  ];
}
