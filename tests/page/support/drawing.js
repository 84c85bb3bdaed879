// Reads diagrams as an eye would: by where their lines run, not by what the scripts meant.

/** @import { Frame, Page } from "playwright-core" */

/**
 * Each wire as `from label to`, by the cards that its ends touch, and whatever is drawn over a card.
 * @param {Page | Frame} page
 */
export async function readDiagrams(page) {
  await page.locator(".wire").first().waitFor({ state: "attached" });
  return page.evaluate(() => {
    const cards = [...document.querySelectorAll(".grid .card")].map((card) => ({
      id: card.getAttribute("data-entry"),
      box: card.getBoundingClientRect(),
    }));
    /** @type {(point: { x: number, y: number }, reach: number) => typeof cards} */
    const cardsAt = ({ x, y }, reach) =>
      cards.filter(({ box }) => {
        const across = x > box.left - reach && x < box.right + reach;
        return across && y > box.top - reach && y < box.bottom + reach;
      });

    const collisions = cards.filter(({ box }) => cardsAt(box, 1).length > 1).map(({ id }) => id);
    const wires = [...document.querySelectorAll(".wire")].map((wire) => {
      const path = /** @type {SVGPathElement} */ (wire.querySelector("path"));
      /** @param {number} length */
      const along = (length) =>
        path.getPointAtLength(length).matrixTransform(path.getScreenCTM() ?? undefined);
      for (let length = 0; length < path.getTotalLength(); length += 8) {
        collisions.push(...cardsAt(along(length), -2).map(({ id }) => id));
      }
      const [from, to] = [0, path.getTotalLength()].map((end) => cardsAt(along(end), 4)[0]?.id);
      return `${from} ${wire.textContent} ${to}`;
    });
    return { wires, collisions };
  });
}
