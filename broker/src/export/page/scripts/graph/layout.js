// Puts a family on a grid. Links decide the columns, never clocks: what came of an entry stands to
// its right. The main line keeps to one row, and each side branch takes the first free row below.
// On a narrow screen the cards stand in one stack instead, with the side branches indented.

import { groupBy } from "../memory.js";
import { ONWARD, drawn } from "./family.js";
/** @import { Entry } from "../memory.js" */

/** @typedef {{ entry: Entry, column: number, row: number, indent: number, parent?: Cell }} Cell */
/** @typedef {{ from: Cell, to: Cell, relation: (typeof ONWARD)[number] | "rival" }} Wire */

/**
 * @param {Entry[]} members
 * @returns {{ cells: Cell[], wires: Wire[] }} The cells are in reading order.
 */
export function layOut(members) {
  const oldestFirst = [...members].sort((a, b) => a.time - b.time);
  /** @type {Cell[]} */
  const cells = oldestFirst.map((entry) => ({ entry, column: 0, row: 0, indent: 0 }));
  const onward = wiresBetween(cells, ONWARD);
  assignColumns(cells, onward);
  const hanging = groupBy(
    onward.filter(({ from, to }) => to.parent === from),
    (wire) => wire.from,
  );
  /** @type {Children} */
  const childrenOf = (cell) => [...new Set(hanging.get(cell)?.map((wire) => wire.to))];
  const roots = cells.filter((cell) => !cell.parent);
  assignRows(roots, childrenOf);
  const inOrder = roots.flatMap((root) => stack(root, 0, childrenOf));
  const rivals = wiresBetween(cells, ["rival"]);
  const once = rivals.filter(({ from, to }) => inOrder.indexOf(from) < inOrder.indexOf(to));
  return { cells: inOrder, wires: [...onward, ...once] };
}

/**
 * @param {Cell[]} cells
 * @param {readonly Wire["relation"][]} relations
 * @returns {Wire[]}
 */
function wiresBetween(cells, relations) {
  const cellOf = new Map(cells.map((cell) => [cell.entry, cell]));
  return relations.flatMap((relation) =>
    cells.flatMap((from) =>
      drawn(from.entry, relation)
        .sort((a, b) => a.time - b.time)
        .flatMap((entry) => cellOf.get(entry) ?? [])
        .filter((to) => to !== from)
        .map((to) => ({ from, to, relation })),
    ),
  );
}

/**
 * Also gives each cell its parent: the one that it hangs from, in the column before.
 * @param {Cell[]} cells
 * @param {Wire[]} wires
 */
function assignColumns(cells, wires) {
  const incoming = groupBy(wires, (wire) => wire.to);
  const waiting = new Set(cells);

  /** @param {Cell} cell */
  const isReady = (cell) => !incoming.get(cell)?.some((wire) => waiting.has(wire.from));
  while (waiting.size > 0) {
    // Imported links can form a ring, in which no cell is ready. Then the oldest goes first.
    const candidates = [...waiting];
    const cell = candidates.find(isReady) ?? candidates[0];
    for (const wire of incoming.get(cell) ?? []) {
      if (waiting.has(wire.from) || wire.from.column < cell.column) continue;
      cell.column = wire.from.column + 1;
      cell.parent = wire.from;
    }
    waiting.delete(cell);
  }
}

/** @typedef {(cell: Cell) => Cell[]} Children The one on the main line comes first. */

/**
 * @param {Cell[]} roots
 * @param {Children} childrenOf
 */
function assignRows(roots, childrenOf) {
  /** @type {number[]} The first free row of each column. */
  const free = [];
  /** @type {(cell: Cell | undefined) => number} */
  const rowForMainLine = (cell) =>
    cell ? Math.max(free[cell.column] ?? 0, rowForMainLine(childrenOf(cell)[0])) : 0;
  /** @type {(cell: Cell) => void} */
  const place = (cell) => {
    cell.row = Math.max(cell.parent?.row ?? 0, rowForMainLine(cell));
    free[cell.column] = cell.row + 1;
    childrenOf(cell).forEach(place);
  };
  roots.forEach(place);
}

/**
 * `cell`, its side branches and then the rest of its line, each given its indent.
 * @param {Cell} cell
 * @param {number} indent
 * @param {Children} childrenOf
 * @returns {Cell[]}
 */
function stack(cell, indent, childrenOf) {
  cell.indent = indent;
  const [next, ...branches] = childrenOf(cell);
  const aside = branches.flatMap((branch) => stack(branch, indent + 1, childrenOf));
  return [cell, ...aside, ...(next ? stack(next, indent, childrenOf) : [])];
}
