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

/** In the order that an entry lists them: what bears on its status comes first. */
export const RELATIONS = {
  challengedBy: "Challenged by",
  rival: "Rival of",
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
/** @typedef {keyof typeof RELATIONS} Relation */

/** Each writes a time in the reader's own zone and manner. */
export const DATES = {
  short: dateWriter({ month: "short", day: "numeric" }),
  medium: dateWriter({ dateStyle: "medium" }),
  day: dateWriter({ dateStyle: "full" }),
  clock: dateWriter({ timeStyle: "short" }),
  moment: dateWriter({ dateStyle: "medium", timeStyle: "short" }),
};

/**
 * @param {number} start
 * @param {number} end
 */
export function periodOf(start, end) {
  return new Intl.DateTimeFormat(undefined, { dateStyle: "medium" }).formatRange(start, end);
}

/** @param {Intl.DateTimeFormatOptions} options */
function dateWriter(options) {
  return new Intl.DateTimeFormat(undefined, options).format;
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
