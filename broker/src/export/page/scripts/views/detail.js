// One entry in full, with its links in both directions.

import { button, html } from "../dom.js";
import { icon } from "../icons.js";
import { linksOf, projectName } from "../memory.js";
import { paged } from "../paging.js";
import { kindLabel, mention, statusPill } from "../parts.js";
import { NO_FILTERS, address } from "../route.js";
import { DATES, KINDS, RELATIONS, count, spaced } from "../words.js";
/** @import { Child } from "../dom.js" */
/** @import { Entry } from "../memory.js" */
/** @import { Kind, Status } from "../words.js" */

/** A text longer than this reads better as a paragraph than as a title. */
const LONGEST_TITLE = 200;

/** @type {Partial<Record<Kind, string>>} */
const DETAIL_TITLES = {
  decision: "Why",
  finding: "In the code",
  thought: "Problem",
  reflection: "Question",
};

/** @type {Partial<Record<`${Status} ${Kind}`, string>>} */
const SETTLED_BY = {
  "challenged decision": "To reaffirm it",
  "open question": "To answer it",
  "open handoff": "To close it",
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
  const closer = button({ class: "icon-button", "aria-label": "Close" }, close, icon("close"));

  const outside = `${count(entry.outside, "link")} to entries that this page does not hold.`;
  return html(
    "article",
    { "data-kind": kind },
    html("div", "detail-top", kindLabel(entry), statusPill(entry), closer),
    html("h2", title, isTitle ? text : KINDS[kind]),
    !isTitle && prose(text),
    part(DETAIL_TITLES[kind] ?? "Context", prose(entry.detail)),
    part("In answer to", prose(thought?.provocation)),
    part("Assumption under attack", prose(thought?.assumption)),
    part("Context", prose(reflection?.context)),
    part("Turned down", textList("rejected", entry.alternatives)),
    linksOf(entry).map(({ relation, others }) => part(RELATIONS[relation], linkList(others))),
    entry.outside > 0 && html("p", "quiet", outside),
    part("Files", textList("files", entry.files)),
    part("Record", facts(entry)),
    settling(entry),
  );
}

/**
 * @param {string} title
 * @param {Child} content
 */
function part(title, content) {
  return content && html("section", "", html("h3", "", title), content);
}

/** @param {string | null | undefined} text */
function prose(text) {
  return text && html("p", { class: "prose", dir: "auto" }, text);
}

/**
 * @param {string} look
 * @param {string[]} texts
 */
function textList(look, texts) {
  const items = texts.map((text) => html("li", { dir: "auto" }, text));
  return items.length > 0 && html("ul", look, items);
}

/** @param {Entry[]} others */
function linkList(others) {
  return paged(html("ul", "mentions"), others, 20, (other) => mention(other));
}

/**
 * The page changes nothing, so it offers the command that does.
 * @param {Entry} entry
 */
function settling({ id, kind, status }) {
  const purpose = SETTLED_BY[`${status} ${kind}`];
  return purpose && part(purpose, html("code", "command", `broker resolve ${id} "…"`));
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
    ["Machine", entry.device],
    ["Origin", thought?.origin ?? reflection?.source],
    ["Technique", spaced(thought?.technique ?? "")],
    ["Direction", spaced(thought?.direction ?? "")],
    ["Model", reflection?.model],
    ["Answer", reflection?.truncated && "Cut off at the model's limit"],
    ["Id", html("code", "", entry.id)],
  ];
  const known = rows.filter(([, value]) => value);
  const pairs = known.flatMap(([name, value]) => [html("dt", "", name), html("dd", "", value)]);
  return html("dl", "", pairs);
}
