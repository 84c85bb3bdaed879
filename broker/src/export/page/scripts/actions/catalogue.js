// What a person can do to an entry: how the live page does and undoes it, and the command for it.

import { isInForce, linkedIds, memory, projectName } from "../memory.js";
import { shortId } from "../words.js";
/** @import { Entry } from "../memory.js" */

/**
 * The arguments of the tool `page_act`. It acts on the entry at hand unless `ids` are given.
 * @typedef {{ action: "resolve" | "retire" | "amend" | "forget", ids?: string[], [field: string]: unknown }} Act
 */

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {string} [value]
 * @property {boolean} [required]
 * @property {[value: string, label: string][]} [options]
 */

/**
 * @typedef {object} Action
 * @property {string} label
 * @property {string} done What the person has then done, in the past tense.
 * @property {(entry: Entry) => unknown} applies
 * @property {(id: string, entry: Entry) => string} command It holds no stored text.
 * @property {(entry: Entry) => Field[]} [fields] Without them it takes one click.
 * @property {(values: Record<string, string>, entry: Entry) => Act} act
 * @property {(done: Done, before: Entry) => Act} undo
 * @property {boolean} [startsFromEntry] Whether it needs the entry whole, and as it is now.
 */

/** @typedef {{ act: Act, key: string, written: string }} Done `written` is what was stored. */

/** @type {Action} */
const CHOOSE = {
  label: "Keep this one",
  done: "retired the rivals of",
  startsFromEntry: true,
  applies: (entry) => isInForce(entry) && rivalsOf(entry).length > 0,
  command: (id, entry) =>
    `broker resolve ${rivalsOf(entry).map(shortId)} "Chose ${id} instead" --retire`,
  act: (_, entry) => ({
    action: "retire",
    ids: rivalsOf(entry),
    text: `Chose ${shortId(entry.id)} instead`,
  }),
  undo: forgetResolution,
};

/** @type {Action} */
const REAFFIRM = {
  label: "Reaffirm",
  done: "reaffirmed",
  applies: (entry) => entry.kind === "decision" && isInForce(entry),
  command: (id) => `broker resolve ${id} "Why it still holds"`,
  fields: () => [{ name: "text", label: "Why it still holds (optional)" }],
  act: ({ text }) => ({ action: "resolve", text: text.trim() || "Reaffirmed" }),
  undo: forgetResolution,
};

/** @type {Action} */
const RETIRE = {
  label: "Retire",
  done: "retired",
  applies: (entry) => isFact(entry) && isInForce(entry),
  command: (id) => `broker resolve ${id} "Why it no longer holds" --retire`,
  fields: () => [{ name: "text", label: "Why it no longer holds (optional)" }],
  act: ({ text }) => ({ action: "retire", text: text.trim() || "Retired" }),
  undo: forgetResolution,
};

/** @type {Action} */
const ANSWER = {
  label: "Answer",
  done: "answered",
  applies: (entry) => entry.kind === "question" && isInForce(entry),
  command: (id) => `broker resolve ${id} "The answer"`,
  fields: () => [{ name: "text", label: "The answer", required: true }],
  act: ({ text }) => ({ action: "resolve", text }),
  undo: forgetResolution,
};

/** @type {Action} */
const CLOSE_HANDOFF = {
  label: "Mark as done",
  done: "closed",
  applies: (entry) => entry.kind === "handoff" && isInForce(entry),
  command: (id) => `broker resolve ${id} "Done"`,
  act: () => ({ action: "resolve", text: "Done" }),
  undo: forgetResolution,
};

/** @type {Action} */
const CORRECT = {
  label: "Correct",
  done: "corrected",
  startsFromEntry: true,
  applies: () => true,
  command: (id) => `broker amend ${id} --text "The right wording"`,
  fields(entry) {
    const { text, reasoning, alternatives } = wordingOf(entry);
    const why = entry.kind === "decision" ? "Why" : "In the code";
    return [
      { name: "text", label: "Text", value: text, required: true },
      { name: "reasoning", label: why, value: reasoning },
      { name: "alternatives", label: "Turned down, one a line", value: alternatives?.join("\n") },
    ].filter(({ value }) => value !== undefined);
  },
  // Only what was edited is sent, so that another client's correction of the rest survives.
  act({ text, reasoning, alternatives }, entry) {
    const before = wordingOf(entry);
    const options = alternatives?.split("\n").filter((option) => option.trim());
    return {
      action: "amend",
      text: text === before.text ? undefined : text,
      reasoning: reasoning === before.reasoning ? undefined : reasoning,
      alternatives: alternatives === before.alternatives?.join("\n") ? undefined : options,
    };
  },
  undo({ act }, before) {
    const changed = Object.entries(wordingOf(before)).filter(([field]) => act[field] !== undefined);
    return { action: "amend", ...Object.fromEntries(changed) };
  },
};

/** @type {Action} */
const MOVE = {
  label: "Move",
  done: "moved",
  applies: (entry) => !entry.person,
  command: (id) => `broker amend ${id} --move-to PROJECT`,
  fields(entry) {
    const others = memory.projects.filter(({ id }) => id && id !== entry.project);
    /** @type {Field["options"]} */
    const options = others.map(({ id }) => [id, projectName(id)]);
    if (entry.project) options.push(["", projectName("")]);
    return [{ name: "project", label: "To the project", options }];
  },
  act: ({ project }) => ({ action: "amend", move_to: project }),
  undo: ({ key }) => ({ action: "amend", undoes: key }),
};

/** @type {Action} */
const FORGET = {
  label: "Forget",
  done: "forgot",
  applies: () => true,
  command: (id) => `broker forget ${id}`,
  act: () => ({ action: "forget" }),
  undo: () => ({ action: "amend", restore: true }),
};

/** @type {Action} */
const RESTORE = {
  label: "Restore",
  done: "restored",
  applies: () => true,
  command: (id) => `broker restore ${id}`,
  act: () => ({ action: "amend", restore: true }),
  undo: () => ({ action: "forget" }),
};

const SETTLING = [CHOOSE, REAFFIRM, RETIRE, ANSWER, CLOSE_HANDOFF];
const KEEPING = [
  CORRECT,
  pinning("project", "Pin", "pinned"),
  pinning("everywhere", "Pin everywhere", "pinned everywhere"),
  pinning("none", "Unpin", "unpinned"),
  MOVE,
  FORGET,
];

/**
 * Those that settle what waits for a person.
 * @param {Entry} entry
 */
export function settlingActions(entry) {
  return entry.forgotten ? [RESTORE] : SETTLING.filter((action) => action.applies(entry));
}

/** @param {Entry} entry */
export function allActions(entry) {
  const keeping = KEEPING.filter((action) => !entry.forgotten && action.applies(entry));
  return [...settlingActions(entry), ...keeping];
}

/**
 * @param {"project" | "everywhere" | "none"} pin
 * @param {string} label
 * @param {string} done
 * @returns {Action}
 */
function pinning(pin, label, done) {
  return {
    label,
    done,
    applies: (entry) =>
      entry.kind === "decision" &&
      isInForce(entry) &&
      (entry.pin ?? "none") !== pin &&
      !(pin === "everywhere" && entry.person),
    command: (id) => `broker amend ${id} --pin ${pin}`,
    act: () => ({ action: "amend", pin }),
    undo: (_, before) => ({ action: "amend", pin: before.pin ?? "none" }),
  };
}

/**
 * @param {Done} done
 * @returns {Act}
 */
function forgetResolution({ written }) {
  return { action: "forget", ids: [written] };
}

/** @param {Entry} entry */
function wordingOf(entry) {
  return {
    text: entry.text,
    reasoning: isFact(entry) ? entry.detail : undefined,
    alternatives: entry.kind === "decision" ? entry.alternatives : undefined,
  };
}

/** @param {Entry} entry */
function rivalsOf(entry) {
  return [...new Set(linkedIds(entry, "rival", "conflicts_with"))];
}

/** @param {Entry} entry */
function isFact({ kind }) {
  return kind === "decision" || kind === "finding";
}
