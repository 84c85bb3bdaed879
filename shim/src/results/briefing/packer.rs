//! Filling a briefing with the broker's candidates, most important first, as far as they fit.

use std::cmp::Reverse;

use protocol::{
    text,
    wire::{Briefing, BriefingScope, EntryView, Kind, ReviewReason, Status},
};
use serde_json::{Map, Value};

use super::{
    BriefingRequest, BriefingResult, Context, FIRST_PAGE, PERCENT_FOR_PERIPHERAL,
    SHORTEST_PIN_BYTES, bytes_for_pins, item_size,
    items::{BarePin, ChangeItem, IndexStrings, PatternItem, PinItem, Review, headline},
    too_many_pins,
};
use crate::results::{
    budget::{Fitted, RESULT_BYTES, fit, size},
    envelope::Envelope,
    index::IndexPlan,
    record::{Headline, Record, Texts},
};

const FOCUS_BYTES: usize = 900;
/// The length of the list that repeats some entries for one client.
const MOST_REPEATED: usize = 3;
/// On a page of `all`, earlier foci get this much ahead of the other entries.
const FOCUS_HISTORY_BYTES: usize = 4000;
/// Room for `omitted`, `nextCursor` and the key `topicsLeftOut`.
const RESERVED_BYTES: usize = 180;
/// Room for the key `recentResolutions`, which appears only with its first item.
const RESOLUTIONS_KEY_BYTES: usize = 24;
/// The broker leads with the best of each kind. These come before patterns and the long tail.
const LEADING_ENTRIES: usize = 6;
/// What a long entry leaves for each leading one after it.
const BYTES_PER_LEADING_ENTRY: usize = 350;
/// A leading entry cut shorter than this would say too little.
const SHORTEST_LEADING_ENTRY: usize = 500;
/// After this many entries have failed to fit, the briefing counts as full.
const MOST_MISSES: usize = 3;
/// Room for the review item that may come with a page's first entry, which must always fit.
const REVIEW_BYTES: usize = 1000;
/// An entry's fixed fields and the start of its texts take this much.
const SHORTEST_SHARE: usize = 280;
const PERCENT_FOR_PINS_IN_A_LISTING: usize = 20;
const MOST_ABANDONED: usize = 10;
const ROOM_KEPT_FROM_CHANGES_PERCENT: usize = 35;

pub fn pack(briefing: &Briefing, envelope: Envelope, request: &BriefingRequest) -> BriefingResult {
    let mut packer = Packer::new(briefing, envelope, request);
    packer.add_pins();
    packer.add_changes();
    packer.add_abandoned();
    packer.reserve_index();
    match request.scope {
        _ if request.is_for_files => packer.pack_evenly(),
        BriefingScope::All => packer.pack_page(),
        BriefingScope::Current | BriefingScope::Recent => packer.pack_best(),
    }
    packer.finish()
}

struct Packer<'a> {
    briefing: &'a Briefing,
    request: &'a BriefingRequest<'a>,
    result: BriefingResult,
    room: usize,
    /// The most that one entry may take.
    entry_bytes: usize,
    shown: Vec<(&'a EntryView, Fitted)>,
    /// The pinned decisions that are shown in full.
    pins: Vec<&'a EntryView>,
    index: Option<IndexPlan<'a, IndexStrings>>,
}

impl<'a> Packer<'a> {
    fn new(briefing: &'a Briefing, envelope: Envelope, request: &'a BriefingRequest) -> Self {
        let project = envelope.project.as_deref();
        let budget = if request.is_for_now() { briefing.bytes as usize } else { RESULT_BYTES };
        let focus_bytes = FOCUS_BYTES.min(budget / 5);
        let focus = |focus: &EntryView| fit(&Record::new(focus, project), focus_bytes);
        let has_findings = briefing.entries.iter().any(|entry| entry.kind == Kind::Finding);
        let repeats_decisions = request.client == "code" && briefing.focus.is_some();
        let repeats_findings = request.client == "desktop" && has_findings;
        let context = Context {
            current_focus: briefing.focus.as_ref().map(focus),
            your_focus: briefing.own_focus.as_ref().map(|own| fit(&focus(own), focus_bytes / 2)),
            changes: briefing.changes.as_ref().map(|_| Vec::new()),
            focus_history: (request.scope == BriefingScope::All).then(Vec::new),
            implementation_relevant: repeats_decisions.then(Vec::new),
            implementation_findings: repeats_findings.then(Vec::new),
            index: (request.scope == BriefingScope::Current || request.is_for_files).then(Vec::new),
            ..Context::default()
        };
        let result = BriefingResult { envelope, context, next_cursor: None };
        let room = budget.saturating_sub(size(&result) + RESERVED_BYTES);
        Self {
            briefing,
            request,
            result,
            room,
            entry_bytes: budget / 3,
            shown: Vec::new(),
            pins: Vec::new(),
            index: None,
        }
    }

    /// In full in the briefing for now. Elsewhere the other lists hold them, where they belong.
    fn add_pins(&mut self) {
        let pins = &self.briefing.pinned;
        let is_for_now = self.request.is_for_now();
        let mut share = if is_for_now {
            bytes_for_pins(self.briefing, self.room)
        } else {
            self.room * PERCENT_FOR_PINS_IN_A_LISTING / 100
        };
        for (shown, pin) in pins.iter().enumerate() {
            let review = Review::new(pin).filter(|_| is_for_now);
            let each = (share / (pins.len() - shown)).min(self.entry_bytes);
            let whole = listed(pin, self.result.envelope.project.as_deref());
            // The reasons go before any of the rule does.
            let record = if !is_for_now {
                fit(&PinItem::new(pin), SHORTEST_SHARE)
            } else if size(&whole) <= each {
                fit(&whole, each)
            } else {
                fit(&BarePin::new(pin), each.max(SHORTEST_PIN_BYTES))
            };
            let bytes = item_size(&record) + review.as_ref().map_or(0, item_size);
            let Some(left) = share.checked_sub(bytes) else {
                let before = size(&self.result.envelope);
                if is_for_now {
                    self.result.envelope.add_note(too_many_pins(pins.len() - shown));
                }
                self.room = self.room.saturating_sub(size(&self.result.envelope) - before);
                return;
            };
            (share, self.room) = (left, self.room - bytes);
            self.result.context.pinned.push(record);
            self.result.context.needs_review.extend(review);
            self.pins.extend(is_for_now.then_some(pin));
        }
    }

    fn reserve_index(&mut self) {
        let style = IndexStrings { project: self.result.envelope.project.clone() };
        self.index =
            Some(IndexPlan::reserve(&self.briefing.index, &self.pins, style, &mut self.room));
    }

    fn pack_best(&mut self) {
        let Briefing { entries, peripheral, bytes, .. } = self.briefing;
        let share = (*bytes as usize * PERCENT_FOR_PERIPHERAL / 100).min(self.room / 3);
        let kept = self.room - share;
        self.room = share;
        let unplaced = self.add_until_full(peripheral, share.max(SHORTEST_SHARE));
        self.room += kept;

        let (leading, rest) = entries.split_at(entries.len().min(LEADING_ENTRIES));
        for (rank, entry) in leading.iter().enumerate() {
            let reserved = BYTES_PER_LEADING_ENTRY * (leading.len() - rank - 1);
            let limit = self.room.saturating_sub(reserved);
            self.add(entry, limit.max(SHORTEST_LEADING_ENTRY).min(self.entry_bytes));
        }
        self.add_patterns();
        let mut misses = 0;
        for entry in rest {
            if !self.add(entry, self.entry_bytes) {
                misses += 1;
            }
            if misses > MOST_MISSES {
                break;
            }
        }
        self.add_until_full(unplaced, self.entry_bytes);
    }

    fn pack_evenly(&mut self) {
        let entries = &self.briefing.entries;
        for (shown, entry) in entries.iter().enumerate() {
            let share = self.room / (entries.len() - shown);
            self.add(entry, share.clamp(SHORTEST_SHARE, self.entry_bytes));
        }
    }

    fn add_abandoned(&mut self) {
        let abandoned = self.briefing.abandoned.iter().take(MOST_ABANDONED);
        for review in abandoned.filter_map(Review::new) {
            let Some(left) = self.room.checked_sub(item_size(&review)) else { break };
            self.room = left;
            self.result.context.needs_review.push(review);
        }
    }

    /// Skips nothing, so that the cursor reaches every entry once.
    fn pack_page(&mut self) {
        let Briefing { entries, earlier_foci, .. } = self.briefing;
        self.add_patterns();
        let for_entries = if entries.is_empty() {
            0
        } else {
            self.room.saturating_sub(FOCUS_HISTORY_BYTES).max(self.room / 2)
        };
        self.room -= for_entries;
        self.add_until_full(earlier_foci, FOCUS_BYTES);
        self.room += for_entries;
        self.add_until_full(entries, self.entry_bytes.min(self.room.saturating_sub(REVIEW_BYTES)));
    }

    /// Returns those that found no room.
    fn add_until_full(&mut self, entries: &'a [EntryView], limit: usize) -> &'a [EntryView] {
        &entries[entries.iter().take_while(|entry| self.add(entry, limit)).count()..]
    }

    /// Shows the entry, cut to `limit`, if there is room for it and for what comes with it.
    fn add(&mut self, entry: &'a EntryView, limit: usize) -> bool {
        let record = fit(&listed(entry, self.result.envelope.project.as_deref()), limit);
        let review = Review::new(entry);
        let repeat = self.repeat_list(entry).is_some().then(|| headline(entry));

        let key_bytes = if entry.kind == Kind::Resolution { RESOLUTIONS_KEY_BYTES } else { 0 };
        let bytes = key_bytes
            + item_size(&record)
            + review.as_ref().map_or(0, item_size)
            + repeat.as_ref().map_or(0, item_size);
        let refund = self.index.as_ref().map_or(0, |index| index.reserved_for(entry.id));
        let Some(left) = (self.room + refund).checked_sub(bytes) else { return false };
        self.room = left;
        if let Some(index) = &mut self.index {
            index.remove(entry.id);
        }
        self.result.context.needs_review.extend(review);
        if let Some(list) = self.repeat_list(entry) {
            list.extend(repeat);
        }
        self.shown.push((entry, record));
        true
    }

    /// The list that repeats `entry` for this client, if there is one and it is not full.
    fn repeat_list(&mut self, entry: &EntryView) -> Option<&mut Vec<Headline>> {
        let context = &mut self.result.context;
        let list = match entry.kind {
            Kind::Finding => context.implementation_findings.as_mut()?,
            Kind::Decision => {
                let list = context.implementation_relevant.as_mut()?;
                let focus = self.briefing.focus.as_ref()?;
                if entry.topic.as_ref()?.to_lowercase() != focus.text.to_lowercase() {
                    return None;
                }
                list
            }
            _ => return None,
        };
        (list.len() < MOST_REPEATED).then_some(list)
    }

    /// They were asked for, so they come before other entries, but leave room for what stands.
    fn add_changes(&mut self) {
        let (Some(changes), Some(shown)) =
            (&self.briefing.changes, &mut self.result.context.changes)
        else {
            return;
        };
        let kept = self.room * ROOM_KEPT_FROM_CHANGES_PERCENT / 100;
        for change in changes.latest.iter().map(ChangeItem::new) {
            match self.room.checked_sub(item_size(&change)) {
                Some(left) if left >= kept => self.room = left,
                _ => break,
            }
            shown.push(change);
        }
    }

    fn add_patterns(&mut self) {
        for pattern in self.briefing.patterns.iter().map(PatternItem::new) {
            if let Some(left) = self.room.checked_sub(item_size(&pattern)) {
                self.room = left;
                self.result.context.patterns.push(pattern);
            }
        }
    }

    fn finish(mut self) -> BriefingResult {
        if let (Some(plan), Some(lines)) = (self.index.take(), &mut self.result.context.index) {
            let index = plan.finish(self.room);
            (*lines, self.result.context.topics_left_out) = (index.lines, index.topics_left_out);
        }
        let mut omitted = self.omitted();
        if omitted.values().any(|count| count != 0) {
            self.result.next_cursor = Some(self.next_cursor());
        }
        if let (Some(all), Some(shown)) = (&self.briefing.changes, &self.result.context.changes) {
            omitted.insert("changes".into(), (all.total as usize - shown.len()).into());
        }
        // What is merely set aside comes after what bears on the work.
        self.result
            .context
            .needs_review
            .sort_by_key(|review| review.why == ReviewReason::Abandoned);
        self.result.context.omitted = Some(omitted);
        let is_peripheral = |id| self.briefing.peripheral.iter().any(|entry| entry.id == id);
        self.shown
            .sort_by_key(|(entry, _)| (is_peripheral(entry.id), Reverse((entry.time, entry.id))));
        for (entry, record) in self.shown {
            self.result.context.list_of(entry.kind).push(record);
        }
        self.result
    }

    fn omitted(&self) -> Map<String, Value> {
        let project = self.result.envelope.project.as_deref();
        let pins = self.pins.iter().filter(|pin| pin.is_in_scope_of(project));
        let shown = || self.shown.iter().map(|(entry, _)| entry).chain(pins.clone());
        let mut omitted = Map::new();
        for &(kind, total) in &self.briefing.totals {
            if let Some(key) = omitted_key(kind) {
                let count = shown().filter(|entry| entry.kind == kind).count();
                omitted.insert(key.into(), (total as usize).saturating_sub(count).into());
            }
        }
        let reviews = self.result.context.needs_review.len();
        let unreviewed = (self.briefing.under_review as usize + self.briefing.abandoned.len())
            .saturating_sub(reviews);
        if unreviewed > 0 {
            omitted.insert("needsReview".into(), unreviewed.into());
        }
        omitted
    }

    /// The last entry and the last focus that were shown. Other scopes lead to the start of `all`.
    fn next_cursor(&self) -> String {
        if self.request.scope != BriefingScope::All {
            return FIRST_PAGE.into();
        }
        let before = self.request.cursor.and_then(|cursor| cursor.split_once('.'));
        let (entry_before, focus_before) = before.unwrap_or_default();
        let (mut last_entry, mut last_focus) = (entry_before.to_owned(), focus_before.to_owned());
        for (entry, _) in &self.shown {
            let last = if entry.kind == Kind::Focus { &mut last_focus } else { &mut last_entry };
            *last = entry.id.short();
        }
        format!("{last_entry}.{last_focus}")
    }
}

fn omitted_key(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Decision => Some("decisions"),
        Kind::Finding => Some("findings"),
        Kind::Handoff => Some("handoffs"),
        Kind::Question => Some("questions"),
        Kind::Focus => Some("foci"),
        Kind::Resolution | Kind::Thought | Kind::Reflection => None,
    }
}

/// An entry without what its place in a briefing says already.
fn listed<'a>(entry: &'a EntryView, project: Option<&str>) -> Record<'a> {
    let mut record = Record::new(entry, project);
    // A list holds only what is in force.
    if matches!(entry.status, Status::Standing | Status::Open) {
        record.status = None;
    }
    // A handoff's questions have a list of their own.
    if let Texts::Handoff { open_questions, .. } = &mut record.texts {
        for question in open_questions {
            *question = text::headline(question);
        }
    }
    record
}
