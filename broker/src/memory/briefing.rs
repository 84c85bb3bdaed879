//! What a client should know first. The lists here are longer than will fit, most important
//! first, and the reader shows what it has room for.

use std::cmp::Reverse;

use foldhash::HashMap;
use protocol::{
    Time,
    wire::{Briefing, Caller, Kind, Status},
};

use super::{
    Memory, Refusal, Slot, focus, lookup,
    projects::{RECENTLY, Scope},
    shelf::List,
    views::Extent,
};

/// Thoughts and reflections are no facts, so no briefing holds them.
const BRIEFED: [Kind; 4] = [Kind::Decision, Kind::Finding, Kind::Question, Kind::Handoff];
const MOST_ENTRIES: usize = 36;
const MOST_ENTRIES_ON_A_PAGE: usize = 80;
const MOST_OF_A_KIND: usize = 16;
const NEWEST_OF_A_KIND: usize = 10;

/// The lanes take turns in this order, so that no long list crowds the others out.
const TURNS: [List; 8] = [
    List::UnderReview,
    List::InForce(Kind::Handoff),
    List::InForce(Kind::Decision),
    List::InForce(Kind::Question),
    List::InForce(Kind::Decision),
    List::InForce(Kind::Finding),
    List::InForce(Kind::Question),
    List::InForce(Kind::Decision),
];

/// How well entries' words fit the query or the focus, from 0 to 1.
pub struct Relevance {
    pub scores: Vec<(Slot, f32)>,
    /// A query outweighs the focus's topic, and the focus's own words do not.
    pub is_query: bool,
}

pub struct Briefer<'a> {
    pub memory: &'a Memory,
    pub scope: &'a Scope,
    pub caller: &'a Caller,
    pub now: Time,
}

impl Briefer<'_> {
    /// What matters for the focus or the query.
    pub fn current(&self, relevance: &Relevance) -> Briefing {
        let scores = self.scores(relevance);
        let mut lanes: HashMap<List, _> = HashMap::default();
        for list in TURNS {
            lanes.entry(list).or_insert_with(|| self.lane(list, &scores).into_iter().peekable());
        }
        let mut chosen = Vec::new();
        // First what matters, and each lane's best in any case. Then whatever else is new.
        for must_matter in [true, false] {
            for (turn, list) in TURNS.iter().cycle().take(TURNS.len() * MOST_OF_A_KIND).enumerate()
            {
                let is_first = turn < TURNS.len() && !TURNS[..turn].contains(list);
                let is_due = |&(_, matters): &(Slot, bool)| matters || is_first || !must_matter;
                let next = lanes.get_mut(list).and_then(|lane| lane.next_if(is_due));
                chosen.extend(next.map(|(slot, _)| slot));
            }
        }
        chosen.truncate(MOST_ENTRIES);
        self.assemble(self.current_focus(), chosen)
    }

    fn scores(&self, relevance: &Relevance) -> HashMap<Slot, f32> {
        let Self { memory, scope, caller, now } = *self;
        let (for_words, for_topic) = if relevance.is_query { (2.0, 0.2) } else { (0.9, 1.0) };
        let by_words = relevance.scores.iter().map(|&(slot, score)| (slot, score * for_words));
        let mut scores: HashMap<Slot, f32> = by_words.collect();
        let Some(topic) =
            focus::working(memory, scope, caller, now).and_then(|it| memory[it].topic)
        else {
            return scores;
        };
        for kind in BRIEFED {
            let on_topic = || scope.newest(memory, List::OnTopic(kind, topic));
            for (age, slot) in on_topic().take(MOST_OF_A_KIND).enumerate() {
                *scores.entry(slot).or_default() += for_topic * 0.5 / (age + 1) as f32;
            }
            // A topic's first decision is what the later ones build on.
            if let Some(first) = on_topic().next_back().filter(|_| kind == Kind::Decision) {
                *scores.entry(first).or_default() += for_topic * 0.2;
            }
        }
        let on_topic = scores.iter_mut().filter(|(slot, _)| memory[**slot].topic == Some(topic));
        on_topic.for_each(|(_, score)| *score += for_topic);
        scores
    }

    /// The best of one list, each with whether it matters now or is merely the newest.
    fn lane(&self, list: List, scores: &HashMap<Slot, f32>) -> Vec<(Slot, bool)> {
        let Self { memory, scope, now, .. } = *self;
        let belongs = |slot: &Slot| {
            let node = &memory[*slot];
            match list {
                List::InForce(kind) => {
                    node.is(kind) && node.in_force() && node.status != Status::Challenged
                }
                _ => node.status == Status::Challenged,
            }
        };
        let newest = scope.newest(memory, list).without_strays(scope, now);
        let newest = newest.take(10 * NEWEST_OF_A_KIND).filter(belongs).take(NEWEST_OF_A_KIND);
        let mut slots: Vec<Slot> = scores.keys().copied().filter(belongs).chain(newest).collect();
        let score = |slot: Slot| scores.get(&slot).copied().unwrap_or_default();
        slots.sort_by_key(|&slot| Reverse((score(slot).to_bits(), memory[slot].order())));
        slots.dedup();
        let matters = |slot: Slot| {
            let is_pending = matches!(list, List::InForce(Kind::Handoff | Kind::Question));
            let is_recent = now.since(memory[slot].entry.time) < RECENTLY;
            list == List::UnderReview || score(slot) > 0.0 || (is_pending && is_recent)
        };
        slots.into_iter().take(MOST_OF_A_KIND).map(|slot| (slot, matters(slot))).collect()
    }

    /// The newest of each kind, on any topic.
    pub fn recent(&self) -> Briefing {
        let Self { memory, scope, now, .. } = *self;
        let kinds = BRIEFED.into_iter().chain([Kind::Resolution]).map(List::InForce);
        let newest = |list| scope.newest(memory, list).without_strays(scope, now);
        let mut lanes: Vec<_> =
            std::iter::once(List::UnderReview).chain(kinds).map(newest).collect();
        let mut chosen = Vec::new();
        for _ in 0..NEWEST_OF_A_KIND {
            for slot in lanes.iter_mut().filter_map(Iterator::next) {
                if !chosen.contains(&slot) && !self.concludes_a_musing(slot) {
                    chosen.push(slot);
                }
            }
        }
        self.assemble(self.current_focus(), chosen)
    }

    fn concludes_a_musing(&self, slot: Slot) -> bool {
        let mut resolved = self.memory.targets(slot, super::entry::Rel::Resolves);
        resolved.any(|it| self.memory[it].is_speculative())
    }

    /// Everything in force and the focus history, page by page. The cursor is `entry.focus`: the
    /// last of each that was shown, or nothing.
    pub fn all(&self, cursor: Option<&str>) -> Result<Briefing, Refusal> {
        let Self { memory, scope, .. } = *self;
        let (entry, focus) =
            cursor.unwrap_or(".").split_once('.').ok_or_else(lookup::bad_cursor)?;
        let place = |id: &str| (!id.is_empty()).then(|| lookup::place_of(memory, id)).transpose();
        let after = place(entry)?;
        let entries = scope.newest_of(memory, BRIEFED.map(List::InForce)).after(after);
        let mut briefing = self.assemble(
            focus::current(memory, scope),
            entries.take(MOST_ENTRIES_ON_A_PAGE).collect(),
        );

        let left = |list| scope.newest(memory, list).after(after).len() as u32;
        briefing.totals = BRIEFED.map(|kind| (kind, left(List::InForce(kind)))).into();
        briefing.under_review = left(List::UnderReview);
        let focus = Some(focus).filter(|id| !id.is_empty());
        let history = super::listing::focus_history(memory, scope, 50, focus)?.earlier;
        briefing.totals.push((Kind::Focus, history.total));
        briefing.earlier_foci = history.hits.into_iter().map(|hit| hit.entry).collect();
        Ok(briefing)
    }

    fn current_focus(&self) -> Option<Slot> {
        focus::current_at(self.memory, self.scope, self.now)
    }

    fn assemble(&self, focus: Option<Slot>, entries: Vec<Slot>) -> Briefing {
        let Self { memory, scope, caller, now } = *self;
        let view = |slot| memory.view(slot, Extent::RESULT);
        let own = focus::own(memory, scope, caller, now).filter(|&own| Some(own) != focus);
        let count = |list| scope.count(memory, list) as u32;
        Briefing {
            focus: focus.map(view),
            own_focus: own.map(view),
            entries: entries.into_iter().map(view).collect(),
            patterns: Vec::new(),
            totals: BRIEFED.map(|kind| (kind, count(List::InForce(kind)))).into(),
            under_review: count(List::UnderReview),
            earlier_foci: Vec::new(),
        }
    }
}
