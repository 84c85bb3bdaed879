// Puts a family on a grid. Links decide the columns, never clocks: what came of an entry stands to
// its right. The main line keeps to one row, and each side branch takes the first free row below.

import { groupBy, linked } from "../memory.js";
import { ONWARD } from "./family.js";
/** @import { Entry } from "../memory.js" */

/** @typedef {{ entry: Entry, column: number, row: number }} Cell */
/** @typedef {{ from: Cell, to: Cell, relation: (typeof ONWARD)[number] | "rival" }} Wire */

/**
 * @param {Entry[]} members
 * @returns {{ cells: Cell[], wires: Wire[] }} The cells are in reading order.
 */
export function layOut(members) {
  const oldestFirst = [...members].sort((a, b) => a.time - b.time);
  const cells = oldestFirst.map((entry) => ({ entry, column: 0, row: 0 }));
  const onward = wiresBetween(cells, ONWARD);
  const parents = assignColumns(cells, onward);
  const inOrder = assignRows(cells, onward, parents);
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
      linked(from.entry, relation)
        .sort((a, b) => a.time - b.time)
        .flatMap((entry) => cellOf.get(entry) ?? [])
        .filter((to) => to !== from)
        .map((to) => ({ from, to, relation })),
    ),
  );
}

/**
 * Returns the wire by which each cell hangs from the column before it.
 * @param {Cell[]} cells
 * @param {Wire[]} wires
 */
function assignColumns(cells, wires) {
  const incoming = groupBy(wires, (wire) => wire.to);
  const waiting = new Set(cells);
  /** @type {Map<Cell, Wire>} */
  const parents = new Map();
  /** @param {Cell} cell */
  const isReady = (cell) => !incoming.get(cell)?.some((wire) => waiting.has(wire.from));
  while (waiting.size > 0) {
    // Imported links can form a ring, in which no cell is ready. Then the oldest goes first.
    const candidates = [...waiting];
    const cell = candidates.find(isReady) ?? candidates[0];
    for (const wire of incoming.get(cell) ?? []) {
      if (waiting.has(wire.from) || wire.from.column < cell.column) continue;
      cell.column = wire.from.column + 1;
      parents.set(cell, wire);
    }
    waiting.delete(cell);
  }
  return parents;
}

/**
 * Returns the cells, each before those that hang from it.
 * @param {Cell[]} cells
 * @param {Wire[]} wires
 * @param {Map<Cell, Wire>} parents
 */
function assignRows(cells, wires, parents) {
  const hanging = wires.filter((wire) => parents.get(wire.to) === wire);
  const children = groupBy(hanging, (wire) => wire.from);
  /** @type {Cell[]} */
  const inOrder = [];
  /** The first free row of each column. */
  const free = cells.map(() => 0);
  /** @type {(cell: Cell) => number} */
  const rowForMainLine = (cell) => {
    const next = children.get(cell)?.[0].to;
    return Math.max(free[cell.column], next ? rowForMainLine(next) : 0);
  };
  /** @type {(cell: Cell, highest: number) => void} */
  const place = (cell, highest) => {
    cell.row = Math.max(highest, rowForMainLine(cell));
    free[cell.column] = cell.row + 1;
    inOrder.push(cell);
    for (const wire of children.get(cell) ?? []) place(wire.to, cell.row);
  };
  for (const cell of cells) {
    if (!parents.has(cell)) place(cell, 0);
  }
  return inOrder;
}
