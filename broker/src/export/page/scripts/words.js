// What the page calls things, and how it writes numbers and dates.

export const KINDS = {
  decision: "Decision",
  finding: "Finding",
  question: "Question",
  handoff: "Handoff",
  focus: "Focus",
  thought: "Thought",
  reflection: "Reflection",
  resolution: "Resolution",
};

export const STATUSES = {
  standing: "Standing",
  challenged: "Challenged",
  superseded: "Superseded",
  retired: "Retired",
  open: "Open",
  resolved: "Resolved",
};

/** @type {Record<Kind, Status[]>} */
export const STATUSES_OF = {
  decision: ["standing", "challenged", "superseded", "retired"],
  finding: ["standing", "superseded", "retired"],
  question: ["open", "resolved"],
  handoff: ["open", "resolved"],
  focus: ["open", "resolved"],
  thought: ["open", "resolved"],
  reflection: ["open", "resolved"],
  resolution: ["standing"],
};

/** Why a decision needs review. */
export const REASONS = {
  challenged: "Challenged",
  rivals: "Has a rival",
  conflict: "In conflict",
  files_gone: "Files gone",
  abandoned: "Branch abandoned",
};

/** In the order that an entry lists them: what bears on its status comes first. */
export const RELATIONS = {
  challengedBy: "Challenged by",
  rival: "Rival of",
  conflicts_with: "Conflicts with",
  supersededBy: "Superseded by",
  retiredBy: "Retired by",
  answeredBy: "Answered by",
  resolvedBy: "Resolved by",
  endedBy: "Ended by",
  supersedes: "Supersedes",
  challenges: "Challenges",
  answers: "Answers",
  resolves: "Resolves",
  retires: "Retires",
  raises: "Raises",
  ends: "Ends",
  weighs: "Weighs",
  onceChallengedBy: "Once challenged by",
  weighedBy: "Weighed by",
  raisedBy: "Raised by",
  follows: "Follows",
  followedBy: "Followed by",
  cites: "Cites",
  citedBy: "Cited by",
};

/** @typedef {keyof typeof KINDS} Kind */
/** @typedef {keyof typeof STATUSES} Status */
/** @typedef {keyof typeof REASONS} Reason */
/** @typedef {keyof typeof RELATIONS} Relation */

const DAY = 24 * 60 * 60 * 1000;
const UNDATED = "undated";

/** Each writes a time in the reader's own zone and manner, as far as the time is known. */
export const DATES = {
  short: dateWriter({ month: "short", day: "numeric" }),
  medium: dateWriter({ dateStyle: "medium" }),
  day: dateWriter({ dateStyle: "full" }),
  clock: dateWriter({ timeStyle: "short" }, null),
  moment: dateWriter({ dateStyle: "medium", timeStyle: "short" }, { dateStyle: "medium" }),
};

/**
 * An import stores no date as the start of 1970.
 * @param {number} time
 */
function isDated(time) {
  return time !== 0;
}

/**
 * The time in the reader's zone. An import stores a bare date as its midnight in UTC, and it is
 * that date everywhere.
 * @param {number} time
 */
export function localDate(time) {
  const date = new Date(time);
  if (time % DAY !== 0) return date;
  return new Date(date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate());
}

/** @param {{ oldest: number, newest: number }} times */
export function periodOf({ oldest, newest }) {
  if (!isDated(newest)) return UNDATED;
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
  return format.formatRange(localDate(oldest), localDate(newest));
}

/**
 * The form of an id that people and models see.
 * @param {string} id
 */
export function shortId(id) {
  return id.slice(0, 10);
}

/**
 * @param {Intl.DateTimeFormatOptions} options
 * @param {Intl.DateTimeFormatOptions | null} forBareDates Null writes nothing for them.
 * @returns {(time: number) => string}
 */
function dateWriter(options, forBareDates = options) {
  const exact = new Intl.DateTimeFormat(undefined, options);
  const bare = forBareDates && new Intl.DateTimeFormat(undefined, forBareDates);
  return (time) => {
    if (time % DAY !== 0) return exact.format(time);
    if (!bare) return "";
    return isDated(time) ? bare.format(localDate(time)) : UNDATED;
  };
}

/**
 * `1 entry`, `1,200 entries`.
 * @param {number} number
 * @param {string} one
 * @param {string} [many]
 */
export function count(number, one, many = `${one}s`) {
  return `${number.toLocaleString()} ${number === 1 ? one : many}`;
}

/**
 * A stored word such as `more_extreme`, as a person would write it.
 * @param {string} word
 */
export function spaced(word) {
  return word.replaceAll("_", " ");
}

/**
 * The start of `text`, so that a list never lays out more than it can show.
 * @param {string} text
 */
export function opening(text, length = 280) {
  if (text.length <= length) return text;
  return `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…`;
}
