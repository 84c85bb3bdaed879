//! What a client should know first. A briefing is longer than will fit, most important first, and
//! the reader shows what it has room for.

mod current;
mod index;
mod pins;
mod relevance;

use std::cmp::Reverse;

pub use pins::pinned;
use protocol::{EntryId, Time};

pub use self::{
    index::Index,
    relevance::{Relevance, Subject},
};
use super::{
    Caller, Memory, Refusal, Slot,
    code::Review,
    entry::{Kind, Rel},
    focus, listing,
    lists::List,
    lookup,
    projects::{Newest, Scope},
};

/// Thoughts and reflections are no facts, so no briefing holds them.
pub const BRIEFED: [Kind; 4] = [Kind::Decision, Kind::Finding, Kind::Question, Kind::Handoff];
const MOST_ENTRIES_ON_A_PAGE: usize = 80;
const MOST_FOCI_ON_A_PAGE: usize = 50;
const MOST_OF_A_KIND: usize = 16;
const NEWEST_OF_A_KIND: usize = 10;
/// Whether an unfiled entry bears on a project takes reading it, so only the newest are examined.
const UNFILED_EXAMINED: usize = 100;

#[derive(Default)]
pub struct Briefing {
    pub focus: Option<Slot>,
    /// The caller's own focus, when that is another.
    pub own_focus: Option<Slot>,
    pub pinned: Vec<Slot>,
    pub entries: Vec<Slot>,
    /// Unfiled entries that do not bear on the project. They rank below `entries`.
    pub peripheral: Vec<Slot>,
    pub index: Index,
    /// How many of each kind there are to show, from this page on.
    pub totals: Vec<(Kind, usize)>,
    pub under_review: usize,
    pub earlier_foci: Vec<Slot>,
    /// The decisions of abandoned branches, newest first. They are in no other list or count.
    pub abandoned: Vec<Slot>,
}

pub struct Briefer<'a> {
    pub memory: &'a Memory,
    pub scope: &'a Scope,
    pub caller: &'a Caller,
    pub now: Time,
}

impl Briefer<'_> {
    /// The newest of each kind, on any topic.
    pub fn recent(&self) -> Briefing {
        let kinds = BRIEFED.into_iter().chain([Kind::Resolution]).map(List::InForce);
        let is_listed = |&slot: &Slot| !self.scope.code.is_set_aside(self.memory, slot);
        let newest =
            |list| self.added_by_code(list).into_iter().chain(self.newest(list)).filter(is_listed);
        let mut queues: Vec<_> = [List::UnderReview].into_iter().chain(kinds).map(newest).collect();
        let mut chosen = Vec::new();
        for _ in 0..NEWEST_OF_A_KIND {
            for slot in queues.iter_mut().filter_map(Iterator::next) {
                if !chosen.contains(&slot) && !self.concludes_speculation(slot) {
                    chosen.push(slot);
                }
            }
        }
        Briefing { pinned: self.pinned(), ..self.assemble(self.current_focus(), chosen) }
    }

    fn newest(&self, list: List) -> impl Iterator<Item = Slot> {
        self.newest_stored(list).despite_wrong_clocks(self.now)
    }

    fn newest_stored(&self, list: List) -> Newest<'_> {
        let Self { memory, scope, now, .. } = *self;
        let newest = scope.newest(memory, list).without_old_unfiled(scope, now);
        if scope.project.is_some() { newest.with_few_unfiled(UNFILED_EXAMINED) } else { newest }
    }

    /// What the checkout adds to a list, newest first: entries whose successor has not reached the
    /// reader's branch, and decisions that conflict or whose files are gone.
    fn added_by_code(&self, list: List) -> Vec<Slot> {
        let (memory, code) = (self.memory, &self.scope.code);
        let mut slots = match list {
            List::InForce(kind) => code
                .still_governing(memory)
                .into_iter()
                .filter(|&slot| memory[slot].is(kind))
                .collect(),
            _ => code.standing_under_review(memory),
        };
        slots.retain(|&slot| self.scope.sees(&memory[slot]));
        slots.sort_by_key(|&slot| Reverse(memory[slot].order()));
        slots
    }

    /// A list as the reader's checkout leaves it, from `position` on, and how long it then is.
    fn listed(&self, list: List, position: Option<(Time, EntryId)>) -> (Vec<Slot>, usize) {
        let (memory, code) = (self.memory, &self.scope.code);
        let is_due = |&slot: &Slot| position.is_none_or(|position| memory[slot].order() < position);
        let is_in_list = |&slot: &Slot| match list {
            List::InForce(kind) => memory[slot].is(kind),
            _ => !memory.challengers(slot).is_empty(),
        };
        let set_aside = self.abandoned().into_iter().filter(is_due).filter(is_in_list).count();
        let mut slots = self.added_by_code(list);
        slots.retain(is_due);
        let stored = self.scope.newest(memory, list).after(position);
        let total = (slots.len() + stored.len()).saturating_sub(set_aside);
        slots.extend(
            stored.filter(|&slot| !code.is_set_aside(memory, slot)).take(MOST_ENTRIES_ON_A_PAGE),
        );
        (slots, total)
    }

    fn abandoned(&self) -> Vec<Slot> {
        let (memory, code) = (self.memory, &self.scope.code);
        let is_abandoned = |&slot: &Slot| code.review(memory, slot) == Some(Review::Abandoned);
        let mut slots: Vec<Slot> = code.elsewhere(memory).filter(is_abandoned).collect();
        slots.sort_by_key(|&slot| Reverse(memory[slot].order()));
        slots
    }

    /// These entries and nothing else, as the answer to a question about files.
    pub fn only(&self, entries: Vec<Slot>) -> Briefing {
        let (memory, code) = (self.memory, &self.scope.code);
        let count = |kind| entries.iter().filter(|&&slot| memory[slot].is(kind)).count();
        Briefing {
            focus: self.current_focus(),
            pinned: self.pinned(),
            totals: BRIEFED.map(|kind| (kind, count(kind))).into(),
            under_review: entries
                .iter()
                .filter(|&&slot| code.review(memory, slot).is_some())
                .count(),
            index: Index::of(
                entries.iter().copied().filter(|&slot| memory[slot].is(Kind::Decision)),
            ),
            entries: entries.into_iter().take(MOST_ENTRIES_ON_A_PAGE).collect(),
            ..Briefing::default()
        }
    }

    fn concludes_speculation(&self, slot: Slot) -> bool {
        let mut resolved = self.memory.targets(slot, Rel::Resolves);
        resolved.any(|target| self.memory[target].is_speculative())
    }

    /// Everything in force and the focus history, page by page. The cursor is `entry.focus`: the
    /// last of each that was shown, or nothing.
    pub fn all(&self, cursor: Option<&str>) -> Result<Briefing, Refusal> {
        let Self { memory, scope, .. } = *self;
        let (entry, focus) = cursor.unwrap_or(".").split_once('.').ok_or(Refusal::BadCursor)?;
        let [entry, focus] = [entry, focus].map(|id| (!id.is_empty()).then_some(id));
        let position = lookup::position(memory, entry)?;
        let lists = BRIEFED.map(|kind| (kind, self.listed(List::InForce(kind), position)));
        let mut entries: Vec<Slot> =
            lists.iter().flat_map(|(_, (slots, _))| slots).copied().collect();
        entries.sort_by_key(|&slot| Reverse(memory[slot].order()));
        entries.truncate(MOST_ENTRIES_ON_A_PAGE);
        let history = listing::earlier_foci(memory, scope, MOST_FOCI_ON_A_PAGE, focus)?;

        let totals = lists.map(|(kind, (_, total))| (kind, total));
        Ok(Briefing {
            totals: totals.into_iter().chain([(Kind::Focus, history.total)]).collect(),
            under_review: self.listed(List::UnderReview, position).1,
            abandoned: if cursor.is_none() { self.abandoned() } else { Vec::new() },
            pinned: if cursor.is_none() { self.pinned() } else { Vec::new() },
            earlier_foci: history.slots,
            ..self.assemble(focus::current(memory, scope), entries)
        })
    }

    fn current_focus(&self) -> Option<Slot> {
        focus::current_at(self.memory, self.scope, self.now)
    }

    fn assemble(&self, focus: Option<Slot>, entries: Vec<Slot>) -> Briefing {
        let Self { memory, scope, caller, now } = *self;
        Briefing {
            focus,
            own_focus: focus::own(memory, scope, caller, now).filter(|&own| Some(own) != focus),
            entries,
            totals: BRIEFED.map(|kind| (kind, self.listed(List::InForce(kind), None).1)).into(),
            under_review: self.listed(List::UnderReview, None).1,
            abandoned: self.abandoned(),
            ..Briefing::default()
        }
    }

    fn pinned(&self) -> Vec<Slot> {
        pinned(self.memory, self.scope, self.now)
    }
}
