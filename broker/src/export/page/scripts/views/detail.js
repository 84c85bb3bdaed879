// One entry in full, with its links in both directions.

import { allActions } from "../actions/catalogue.js";
import { actionControls } from "../actions/controls.js";
import { button, html } from "../dom.js";
import { icon } from "../icons.js";
import { richText } from "../markdown.js";
import { linkedIds, linksOf, lookUp, projectName } from "../memory.js";
import { paged } from "../paging.js";
import { kindLabel, marks, mention, statusPill } from "../parts.js";
import { NO_FILTERS, address } from "../route.js";
import { isLive } from "../source.js";
import { DATES, KINDS, RELATIONS, count, shortId, spaced } from "../words.js";
import { codeEvidence } from "./review.js";
/** @import { Child } from "../dom.js" */
/** @import { Entry, Wording } from "../memory.js" */
/** @import { Kind } from "../words.js" */

/** A text longer than this reads better as a paragraph than as a title. */
const LONGEST_TITLE = 200;

/** @type {Partial<Record<Kind, string>>} */
const DETAIL_TITLES = {
  decision: "Why",
  finding: "In the code",
  thought: "Problem",
  reflection: "Question",
};

/**
 * @param {Entry} entry
 * @param {() => void} close
 */
export function entryDetail(entry, close) {
  const { kind, text, thought, reflection } = entry;
  const isTitle = text.trim() !== "" && text.length <= LONGEST_TITLE;
  const title = {
    id: "detail-title",
    class: isTitle ? "prose" : "unseen",
    tabindex: -1,
    dir: "auto",
  };
  const closer = button(
    { id: "close", class: "icon-button", "aria-label": "Close" },
    close,
    icon("close"),
  );

  const links = linksOf(entry);
  const shownLinks = links.reduce((sum, { others }) => sum + others.length, 0);
  const unshown = entry.outside + entry.links.length - shownLinks;
  const outside = isLive
    ? `And ${count(unshown, "more link")}.`
    : `${count(unshown, "link")} to entries that this page does not hold.`;
  const actions = actionControls(entry, allActions(entry), "drawer");
  /** @param {string | null | undefined} text */
  const prose = (text) => text && html("p", { class: "prose", dir: "auto" }, richText(entry, text));
  const options = entry.alternatives.map((option) => richText(entry, option));
  return html(
    "article",
    { "data-kind": kind },
    html("div", "detail-top", kindLabel(entry), statusPill(entry), marks(entry), closer),
    html("h2", title, isTitle ? richText(entry, text) : KINDS[kind]),
    !isTitle && prose(text),
    isLive && actions,
    codeEvidence(entry).map((words) => html("p", { class: "evidence", dir: "auto" }, words)),
    part(DETAIL_TITLES[kind] ?? "Context", prose(entry.detail)),
    part("In answer to", prose(thought?.provocation)),
    part("Assumption under attack", prose(thought?.assumption)),
    part("Context", prose(reflection?.context)),
    part("Turned down", textList("rejected", options)),
    part("What stands now", standingNow(entry)),
    links.map(({ relation, others }) => part(RELATIONS[relation], linkList(others))),
    unshown > 0 && html("p", "quiet", outside),
    part(
      "Files",
      textList(
        "files",
        entry.files.map((file) => fileName(entry, file)),
      ),
    ),
    part("Corrections", textList("corrections", (entry.earlier ?? []).map(correction))),
    part("Record", facts(entry)),
    !isLive && part("To change it", actions),
  );
}

/**
 * The end of a line of successors, when that is more than one step away.
 * @param {Entry} entry
 */
function standingNow(entry) {
  const next = linkedIds(entry, "supersededBy");
  const further = lookUp([entry.lead]).filter(({ id }) => !next.includes(id));
  return entry.status === "superseded" && further.length > 0 && linkList(further);
}

/**
 * @param {Entry} entry
 * @param {string} file
 */
function fileName(entry, file) {
  return entry.filesGone?.includes(file) ? [html("s", "", file), " (gone)"] : [file];
}

/** @param {Wording} wording */
function correction({ until, client, text, detail, alternatives, files, topic }) {
  const replaced = {
    Text: text,
    Context: detail,
    Topic: topic,
    "Turned down": alternatives?.join("; "),
    Files: files?.join(", "),
  };
  const lines = Object.entries(replaced).filter(([, was]) => was !== undefined);
  return [
    html("p", "quiet", `Until ${client} corrected it on ${DATES.moment(until)}`),
    ...lines.map(([name, was]) => html("p", "prose", `${name}: ${was || "none"}`)),
  ];
}

/**
 * @param {string} title
 * @param {Child} content
 */
function part(title, content) {
  return content && html("section", "", html("h3", "", title), content);
}

/**
 * @param {string} look
 * @param {Child[][]} texts
 */
function textList(look, texts) {
  const items = texts.map((text) => html("li", { dir: "auto" }, text));
  return items.length > 0 && html("ul", look, items);
}

/** @param {Entry[]} others */
function linkList(others) {
  return paged(html("ul", "mentions"), others, 20, (other) => mention(other));
}

/** @param {Entry} entry */
function facts(entry) {
  const { project, topic, thought, reflection } = entry;
  const onTopic = address({ ...NO_FILTERS, view: "timeline", project, topic, entry: "" });
  /** @type {[string, Child][]} */
  const rows = [
    ["Written", DATES.moment(entry.time)],
    ["Teammate", entry.person],
    ["By", entry.client],
    ["For", entry.to],
    ["Project", projectName(project)],
    ["Topic", topic && html("a", { href: onTopic }, topic)],
    ["Branch", entry.branch],
    ["Source", entry.sourceFile],
    ["Machine", entry.device],
    ["Origin", thought?.origin ?? reflection?.source],
    ["Technique", spaced(thought?.technique ?? "")],
    ["Direction", spaced(thought?.direction ?? "")],
    ["Model", reflection?.model],
    ["Answer", reflection?.truncated && "Cut off at the model's limit"],
    ["Id", html("code", "", shortId(entry.id))],
  ];
  const known = rows.filter(([, value]) => value);
  const pairs = known.flatMap(([name, value]) => [html("dt", "", name), html("dd", "", value)]);
  return html("dl", "", pairs);
}
