//! What a client should know first. A briefing is longer than will fit, most important first, and
//! the reader shows what it has room for.

use std::cmp::Reverse;

use foldhash::HashMap;
use protocol::{EntryId, Time};

use super::{
    Caller, Memory, Refusal, Slot,
    code::Review,
    entry::{Kind, Rel},
    focus, listing,
    lists::List,
    lookup,
    projects::{RECENTLY, Scope},
};

/// Thoughts and reflections are no facts, so no briefing holds them.
pub const BRIEFED: [Kind; 4] = [Kind::Decision, Kind::Finding, Kind::Question, Kind::Handoff];
/// More than any result has room for.
const MOST_ENTRIES: usize = 36;
const MOST_ENTRIES_ON_A_PAGE: usize = 80;
const MOST_FOCI_ON_A_PAGE: usize = 50;
const MOST_OF_A_KIND: usize = 16;
const NEWEST_OF_A_KIND: usize = 10;
/// How far into a list its newest are looked for, since those under review are passed over.
const NEWEST_EXAMINED: usize = 100;

/// What the newest entry on the focus's topic gains. The second gains half of it, and so on.
const NEWEST_ON_TOPIC_BONUS: f32 = 0.5;
/// A topic's first decision is what the later ones build on.
const FIRST_ON_TOPIC_BONUS: f32 = 0.2;

/// What an entry gains by being about the package that the conversation started in. It outweighs
/// the focus, which all packages share.
const IN_PACKAGE_BONUS: f32 = 3.0;

/// The lists take turns in this order, so that no long one crowds the others out.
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

pub struct Briefing {
    pub focus: Option<Slot>,
    /// The caller's own focus, when that is another.
    pub own_focus: Option<Slot>,
    pub entries: Vec<Slot>,
    /// How many of each kind there are to show, from this page on.
    pub totals: Vec<(Kind, usize)>,
    pub under_review: usize,
    pub earlier_foci: Vec<Slot>,
    /// The decisions of abandoned branches, newest first. They are in no other list or count.
    pub abandoned: Vec<Slot>,
}

/// How well entries' words fit some text, from 0 to 1.
pub struct Relevance {
    pub scores: Vec<(Slot, f32)>,
    pub to: Subject,
    /// The entries about the package that the caller is in, when it has not asked for another thing.
    pub in_package: Vec<Slot>,
}

#[derive(Clone, Copy)]
pub enum Subject {
    Query,
    Focus,
}

impl Subject {
    /// The weights of shared words and of the focus's topic. A query outweighs the topic, and the
    /// focus's own words do not.
    fn weights(self) -> (f32, f32) {
        match self {
            Self::Query => (2.0, 0.2),
            Self::Focus => (0.9, 1.0),
        }
    }
}

struct Candidate {
    slot: Slot,
    /// Whether it matters now, and is not merely among the newest.
    matters: bool,
    /// Whether it was written on a branch that is not merged.
    is_elsewhere: bool,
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
        let mut queues: HashMap<List, _> = HashMap::default();
        for list in TURNS {
            queues.entry(list).or_insert_with(|| self.best(list, &scores).into_iter().peekable());
        }
        let turns = || TURNS.iter().cycle().take(TURNS.len() * MOST_OF_A_KIND);
        let mut chosen = Vec::new();
        // First what matters, and each list's best in any case.
        for (turn, list) in turns().enumerate() {
            let is_first = turn < TURNS.len() && !TURNS[..turn].contains(list);
            let is_due =
                |candidate: &Candidate| (candidate.matters || is_first) && !candidate.is_elsewhere;
            chosen.extend(queues.get_mut(list).and_then(|queue| queue.next_if(is_due)));
        }
        // Then whatever else is new.
        chosen.extend(turns().filter_map(|list| queues.get_mut(list)?.next()));
        let entries = chosen.iter().take(MOST_ENTRIES).map(|candidate| candidate.slot);
        self.assemble(self.current_focus(), entries.collect())
    }

    fn scores(&self, relevance: &Relevance) -> HashMap<Slot, f32> {
        let Self { memory, scope, caller, now } = *self;
        let (for_words, for_topic) = relevance.to.weights();
        let by_words = relevance.scores.iter().map(|&(slot, score)| (slot, score * for_words));
        let mut scores: HashMap<Slot, f32> = by_words.collect();
        for &slot in &relevance.in_package {
            *scores.entry(slot).or_default() += IN_PACKAGE_BONUS;
        }
        let focus = focus::working(memory, scope, caller, now);
        let Some(topic) = focus.and_then(|focus| memory[focus].topic) else { return scores };

        let on_topic = |kind| scope.newest(memory, List::OnTopic(kind, topic));
        for kind in BRIEFED {
            for (rank, slot) in
                (1..).zip(on_topic(kind).despite_wrong_clocks(now).take(MOST_OF_A_KIND))
            {
                *scores.entry(slot).or_default() += for_topic * NEWEST_ON_TOPIC_BONUS / rank as f32;
            }
        }
        if let Some(first) = on_topic(Kind::Decision).next_back() {
            *scores.entry(first).or_default() += for_topic * FIRST_ON_TOPIC_BONUS;
        }
        for (&slot, score) in &mut scores {
            if memory[slot].topic == Some(topic) {
                *score += for_topic;
            }
        }
        scores
    }

    /// The best of one list: by score, and then by age.
    fn best(&self, list: List, scores: &HashMap<Slot, f32>) -> Vec<Candidate> {
        let Self { memory, now, .. } = *self;
        let code = &self.scope.code;
        let belongs = |&slot: &Slot| match (list, code.review(memory, slot)) {
            (_, Some(Review::Abandoned)) => false,
            (List::InForce(kind), None) => memory[slot].is(kind) && code.governs(memory, slot),
            (list, review) => list == List::UnderReview && review.is_some(),
        };
        let is_elsewhere = |slot: &Slot| code.is_elsewhere(memory, *slot);
        let newest = self.added_by_code(list).into_iter().chain(self.newest(list));
        let (elsewhere, here): (Vec<_>, Vec<_>) =
            newest.take(NEWEST_EXAMINED).filter(belongs).partition(is_elsewhere);
        let newest = [here, elsewhere]
            .into_iter()
            .flat_map(|slots| slots.into_iter().take(NEWEST_OF_A_KIND));
        let score = |slot: Slot| scores.get(&slot).copied().unwrap_or_default();
        let mut slots: Vec<Slot> = scores.keys().copied().filter(belongs).collect();
        slots.sort_by_key(|&slot| Reverse((score(slot).to_bits(), memory[slot].order())));
        slots.extend(newest.filter(|slot| !scores.contains_key(slot)));
        slots.sort_by_key(is_elsewhere);

        let awaits_answer = matches!(list, List::InForce(Kind::Handoff | Kind::Question));
        let judge = |slot: Slot| {
            let is_recent = now.since(memory[slot].time) < RECENTLY;
            let is_pressing = list == List::UnderReview || (awaits_answer && is_recent);
            Candidate {
                slot,
                matters: is_pressing || score(slot) > 0.0,
                is_elsewhere: is_elsewhere(&slot),
            }
        };
        slots.into_iter().take(MOST_OF_A_KIND).map(judge).collect()
    }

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
        self.assemble(self.current_focus(), chosen)
    }

    fn newest(&self, list: List) -> impl Iterator<Item = Slot> {
        let Self { memory, scope, now, .. } = *self;
        scope.newest(memory, list).without_old_unfiled(scope, now).despite_wrong_clocks(now)
    }

    /// What the checkout adds to a list, newest first: entries whose successor has not reached the
    /// reader's branch, and decisions whose files are gone.
    fn added_by_code(&self, list: List) -> Vec<Slot> {
        let (memory, code) = (self.memory, &self.scope.code);
        let mut slots = match list {
            List::InForce(kind) => code
                .still_governing(memory)
                .into_iter()
                .filter(|&slot| memory[slot].is(kind))
                .collect(),
            _ => Vec::from_iter(
                code.with_changed_files(memory)
                    .filter(|&slot| code.review(memory, slot) == Some(Review::FilesGone)),
            ),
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
            own_focus: None,
            totals: BRIEFED.map(|kind| (kind, count(kind))).into(),
            under_review: entries
                .iter()
                .filter(|&&slot| code.review(memory, slot).is_some())
                .count(),
            entries: entries.into_iter().take(MOST_ENTRIES_ON_A_PAGE).collect(),
            earlier_foci: Vec::new(),
            abandoned: Vec::new(),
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
            earlier_foci: Vec::new(),
            abandoned: self.abandoned(),
        }
    }
}
