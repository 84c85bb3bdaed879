//! The result of `get_context`: the broker's candidates, most important first, as far as they fit.

use std::cmp::Reverse;

use protocol::{
    text,
    wire::{Briefing, BriefingScope, EntryView, Kind, Pattern, Status},
};
use serde_json::{Value, json};

use super::{
    RESULT_BYTES,
    budget::{shrunk, size},
    envelope, records,
};
use crate::link::Aside;

/// The cursor that leads to the start of `all`.
pub const FIRST_PAGE: &str = "all";
const CURRENT_BYTES: usize = 6000;
const FOCUS_BYTES: usize = 900;
const MOST_CHALLENGERS: usize = 3;
const MOST_REPEATED: usize = 3;
/// On a page of `all`, earlier foci get this much ahead of the other entries.
const FOCUS_HISTORY_BYTES: usize = 4000;
/// Room for `omitted` and `nextCursor`.
const RESERVED_BYTES: usize = 140;

/// Each kind's list, and its key in `omitted`.
const LISTS: [(Kind, &str, &str); 5] = [
    (Kind::Decision, "recentDecisions", "decisions"),
    (Kind::Finding, "recentDiscoveries", "findings"),
    (Kind::Handoff, "conversationBridges", "handoffs"),
    (Kind::Question, "openQuestions", "questions"),
    (Kind::Focus, "focusHistory", "foci"),
];

pub struct Asked<'a> {
    pub scope: BriefingScope,
    pub cursor: Option<&'a str>,
    pub client: &'a str,
}

pub fn result(briefing: &Briefing, aside: &mut Aside, asked: &Asked) -> Value {
    let unfiled = briefing.focus.iter().chain(&briefing.entries).filter(|it| it.project.is_none());
    if let Some(topic) =
        unfiled.filter_map(|it| it.topic.as_deref()).next().filter(|_| aside.project.is_some())
    {
        aside.notes.push(format!(
            "Entries marked unfiled belong to no project yet. If {:?} is this project's work, \
             set_focus on that topic files them here.",
            text::one_line(topic, 80)
        ));
    }
    let project = aside.project.as_deref();
    let mut packer = Packer::new(briefing, envelope("Context retrieved", aside), project, asked);
    match asked.scope {
        BriefingScope::All => packer.pack_page(briefing),
        _ => packer.pack_best(briefing),
    }
    packer.finish(briefing)
}

struct Packer<'a> {
    result: Value,
    project: Option<&'a str>,
    asked: &'a Asked<'a>,
    room: usize,
    /// The most that one entry may take.
    entry_bytes: usize,
    /// The old list that repeats some entries for one client, with their kind and their topic.
    second_list: Option<(&'static str, Kind, Option<String>)>,
    shown: Vec<(&'a EntryView, Value)>,
}

impl<'a> Packer<'a> {
    fn new(
        briefing: &Briefing,
        mut result: Value,
        project: Option<&'a str>,
        asked: &'a Asked,
    ) -> Self {
        let focus = |focus: &EntryView| shrunk(records::record(focus, project), FOCUS_BYTES);
        let mut context = json!({"currentFocus": briefing.focus.as_ref().map(focus)});
        if let Some(own) = &briefing.own_focus {
            context["yourFocus"] = shrunk(focus(own), FOCUS_BYTES / 2);
        }
        let lists =
            LISTS.iter().filter(|list| list.0 != Kind::Focus || asked.scope == BriefingScope::All);
        for key in ["needsReview"].into_iter().chain(lists.map(|list| list.1)).chain(["patterns"]) {
            context[key] = json!([]);
        }
        let has_findings = briefing.entries.iter().any(|entry| entry.kind == Kind::Finding);
        let second_list = match (asked.client, &briefing.focus) {
            ("code", Some(focus)) => {
                Some(("implementationRelevant", Kind::Decision, Some(focus.text.to_lowercase())))
            }
            ("desktop", _) if has_findings => Some(("implementationFindings", Kind::Finding, None)),
            _ => None,
        };
        if let Some((key, ..)) = second_list {
            context[key] = json!([]);
        }
        result["context"] = context;
        let budget =
            if asked.scope == BriefingScope::Current { CURRENT_BYTES } else { RESULT_BYTES };
        let room = budget.saturating_sub(size(&result) + RESERVED_BYTES);
        Self {
            result,
            project,
            asked,
            room,
            entry_bytes: budget / 3,
            second_list,
            shown: Vec::new(),
        }
    }

    fn pack_best(&mut self, briefing: &'a Briefing) {
        // Patterns come after the first of each kind, and before the long tail.
        let (first, rest) = briefing.entries.split_at(briefing.entries.len().min(6));
        for (rank, entry) in first.iter().enumerate() {
            // A long entry leaves some room for each of those that matter as much.
            let reserved = 350 * (first.len() - rank - 1);
            self.add(entry, self.room.saturating_sub(reserved).clamp(500, self.entry_bytes));
        }
        self.add_patterns(&briefing.patterns);
        let mut misses = 0;
        for entry in rest {
            misses += usize::from(!self.add(entry, self.entry_bytes));
            if misses > 3 {
                break;
            }
        }
    }

    /// Skips nothing, so that the cursor reaches every entry once.
    fn pack_page(&mut self, briefing: &'a Briefing) {
        self.add_patterns(&briefing.patterns);
        let others = match briefing.entries.is_empty() {
            true => 0,
            false => self.room.saturating_sub(FOCUS_HISTORY_BYTES).max(self.room / 2),
        };
        self.room -= others;
        let _ = briefing.earlier_foci.iter().all(|focus| self.add(focus, FOCUS_BYTES));
        self.room += others;
        let entry_bytes = self.entry_bytes.min(self.room.saturating_sub(1000));
        let _ = briefing.entries.iter().all(|entry| self.add(entry, entry_bytes));
    }

    /// Shows the entry, cut to `limit`, if there is room for it and for what comes with it.
    fn add(&mut self, entry: &'a EntryView, limit: usize) -> bool {
        let mut record = records::record(entry, self.project);
        // A list holds only what is in force, and a handoff's questions have a list of their own.
        if matches!(entry.status, Status::Standing | Status::Open) && entry.kind != Kind::Focus {
            record.as_object_mut().map(|fields| fields.shift_remove("status"));
        }
        for question in
            record.get_mut("open_questions").and_then(Value::as_array_mut).into_iter().flatten()
        {
            *question = json!(text::headline(question.as_str().unwrap_or_default()));
        }
        let record = shrunk(record, limit);
        let headline = || json!({"id": entry.id.short(), "headline": text::headline(&entry.text)});
        let mut additions = Vec::new();
        if entry.status == Status::Challenged {
            additions.push(("needsReview", review(entry, headline())));
        }
        if let Some((key, kind, topic)) = &self.second_list
            && entry.kind == *kind
            && (topic.is_none() || *topic == entry.topic.as_deref().map(str::to_lowercase))
            && self.result["context"][key].as_array().is_some_and(|it| it.len() < MOST_REPEATED)
        {
            additions.push((*key, headline()));
        }
        let key_bytes = if entry.kind == Kind::Resolution { 24 } else { 0 };
        let bytes = size(&record)
            + 1
            + key_bytes
            + additions.iter().map(|it| size(&it.1) + 1).sum::<usize>();
        let Some(left) = self.room.checked_sub(bytes) else { return false };
        self.room = left;
        additions.into_iter().for_each(|(key, item)| self.push(key, item));
        self.shown.push((entry, record));
        true
    }

    fn add_patterns(&mut self, patterns: &[Pattern]) {
        for pattern in patterns {
            let ids: Value = pattern.entries.iter().map(|entry| entry.id.short()).collect();
            let pattern = json!({"kind": pattern.kind, "summary": pattern.summary, "entries": ids});
            if let Some(left) = self.room.checked_sub(size(&pattern) + 1) {
                self.room = left;
                self.push("patterns", pattern);
            }
        }
    }

    fn push(&mut self, key: &str, item: Value) {
        match &mut self.result["context"][key] {
            Value::Array(list) => list.push(item),
            absent => *absent = json!([item]),
        }
    }

    fn finish(mut self, briefing: &Briefing) -> Value {
        let mut omitted = json!({});
        let count = |is: &dyn Fn(&EntryView) -> bool| {
            self.shown.iter().filter(|it| is(it.0)).count() as u32
        };
        for (kind, total) in &briefing.totals {
            if let Some((_, _, key)) = LISTS.iter().find(|list| list.0 == *kind) {
                omitted[key] = json!(total.saturating_sub(count(&|entry| entry.kind == *kind)));
            }
        }
        let unreviewed =
            briefing.under_review.saturating_sub(count(&|it| it.status == Status::Challenged));
        if unreviewed > 0 {
            omitted["needsReview"] = json!(unreviewed);
        }
        let is_whole = omitted.as_object().into_iter().flatten().all(|(_, count)| count == 0);
        let cursor = (!is_whole).then(|| self.next_cursor());

        let mut shown = std::mem::take(&mut self.shown);
        shown.sort_by_key(|(entry, _)| Reverse((entry.time, entry.id)));
        for (entry, record) in shown {
            let list = LISTS.iter().find(|list| list.0 == entry.kind);
            self.push(list.map_or("recentResolutions", |list| list.1), record);
        }
        self.result["context"]["omitted"] = omitted;
        if let Some(cursor) = cursor {
            self.result["nextCursor"] = json!(cursor);
        }
        self.result
    }

    /// The last entry and the last focus that were shown. Other scopes lead to the start of `all`.
    fn next_cursor(&self) -> String {
        if self.asked.scope != BriefingScope::All {
            return FIRST_PAGE.into();
        }
        let before =
            self.asked.cursor.and_then(|cursor| cursor.split_once('.')).unwrap_or_default();
        let last = |is_focus: bool, before: &str| {
            let last =
                self.shown.iter().rev().find(|(entry, _)| (entry.kind == Kind::Focus) == is_focus);
            last.map_or(before.to_owned(), |(entry, _)| entry.id.short())
        };
        format!("{}.{}", last(false, before.0), last(true, before.1))
    }
}

fn review(decision: &EntryView, mut item: Value) -> Value {
    let describe = |it: &protocol::wire::Mention| json!({"id": it.id.short(), "kind": it.kind, "headline": it.headline});
    item["challengedBy"] = decision.challengers().take(MOST_CHALLENGERS).map(describe).collect();
    if let more @ 1.. = decision.challengers().skip(MOST_CHALLENGERS).count() {
        item["omitted"] = json!(more);
    }
    item
}
