//! Choosing what matters for the focus or the query.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::{
    Briefer, Briefing, MOST_OF_A_KIND, NEWEST_OF_A_KIND, Relevance,
    relevance::{Scores, Subject},
};
use crate::memory::{
    Slot, code::Review, entry::Kind, focus, lists::List, projects::RECENTLY, unfiled,
};

/// More than any result has room for.
const MOST_ENTRIES: usize = 36;
/// How far into a list its newest are looked for, since those under review are passed over.
const NEWEST_EXAMINED: usize = 100;
/// Unfiled entries get this many places, and those that the project's own leave of the next figure.
const PLACES_FOR_UNFILED: usize = 3;
const ENTRIES_IN_A_SHORT_BRIEFING: usize = 12;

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

struct Candidate {
    slot: Slot,
    /// Whether it matters now, and is not merely among the newest.
    matters: bool,
    /// Whether it was written on a branch that is not merged.
    is_elsewhere: bool,
}

/// The entries that one round of choosing is among.
#[derive(Clone, Copy, PartialEq)]
enum Among {
    Own,
    Peripheral,
}

/// What is known of the work at hand.
pub(super) struct Ranking<'a> {
    pub briefer: &'a Briefer<'a>,
    pub scores: Scores,
    pub pinned: Vec<Slot>,
    /// Whether the scores say what this project is doing, and not what an unfiled focus is about.
    scores_are_own: bool,
}

impl Briefer<'_> {
    pub fn current(&self, relevance: &Relevance) -> Briefing {
        let Self { memory, scope, caller, now } = *self;
        let focus = focus::working(memory, scope, caller, now);
        let ranking = Ranking {
            briefer: self,
            scores: self.scores(relevance),
            pinned: self.pinned(),
            scores_are_own: matches!(relevance.to, Subject::Query)
                || focus.is_some_and(|focus| !unfiled::is_peripheral(memory, scope, focus)),
        };
        let own = ranking.choose(Among::Own, MOST_ENTRIES);
        let places = ENTRIES_IN_A_SHORT_BRIEFING.saturating_sub(own.len()).max(PLACES_FOR_UNFILED);
        let peripheral = scope.project.as_ref().map(|_| ranking.choose(Among::Peripheral, places));
        Briefing {
            peripheral: peripheral.unwrap_or_default(),
            index: ranking.index(),
            pinned: ranking.pinned,
            ..self.assemble(self.current_focus(), own)
        }
    }
}

impl Ranking<'_> {
    pub fn score(&self, slot: Slot) -> f32 {
        self.scores.get(&slot).copied().unwrap_or_default()
    }

    /// Whether it is unfiled, and bears neither on the project nor on the work at hand.
    pub fn is_peripheral(&self, slot: Slot) -> bool {
        unfiled::is_peripheral(self.briefer.memory, self.briefer.scope, slot)
            && !(self.scores_are_own && self.scores.contains_key(&slot))
    }

    fn choose(&self, among: Among, most: usize) -> Vec<Slot> {
        let mut queues: HashMap<List, _> = HashMap::default();
        for list in TURNS {
            queues.entry(list).or_insert_with(|| self.best(list, among).into_iter().peekable());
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
        chosen.iter().take(most).map(|candidate| candidate.slot).collect()
    }

    /// The best of one list: by score, and then by age.
    fn best(&self, list: List, among: Among) -> Vec<Candidate> {
        let Briefer { memory, scope, now, .. } = *self.briefer;
        let code = &scope.code;
        let is_in_list = |slot: Slot| match (list, code.review(memory, slot)) {
            (_, Some(Review::Abandoned)) => false,
            (List::InForce(kind), None) => memory[slot].is(kind) && code.governs(memory, slot),
            (list, review) => list == List::UnderReview && review.is_some(),
        };
        let belongs = |&slot: &Slot| is_in_list(slot) && !self.pinned.contains(&slot);
        let is_among = |&slot: &Slot| self.is_peripheral(slot) == (among == Among::Peripheral);
        let is_elsewhere = |slot: &Slot| code.is_elsewhere(memory, *slot);
        let newest = match among {
            Among::Own => self.briefer.newest_stored(list),
            Among::Peripheral => self.briefer.newest_stored(list).unfiled(),
        };
        let newest =
            self.briefer.added_by_code(list).into_iter().chain(newest.despite_wrong_clocks(now));
        let (elsewhere, here): (Vec<_>, Vec<_>) =
            newest.filter(is_among).take(NEWEST_EXAMINED).filter(belongs).partition(is_elsewhere);
        let newest = [here, elsewhere]
            .into_iter()
            .flat_map(|slots| slots.into_iter().take(NEWEST_OF_A_KIND));
        let mut slots: Vec<Slot> =
            self.scores.keys().copied().filter(belongs).filter(is_among).collect();
        slots.sort_by_key(|&slot| Reverse((self.score(slot).to_bits(), memory[slot].order())));
        slots.extend(newest.filter(|slot| !self.scores.contains_key(slot)));
        slots.sort_by_key(is_elsewhere);

        let awaits_answer = matches!(list, List::InForce(Kind::Handoff | Kind::Question));
        let judge = |slot: Slot| {
            let is_recent = now.since(memory[slot].time) < RECENTLY;
            let is_pressing = list == List::UnderReview || (awaits_answer && is_recent);
            Candidate {
                slot,
                matters: is_pressing || self.score(slot) > 0.0,
                is_elsewhere: is_elsewhere(&slot),
            }
        };
        slots.into_iter().take(MOST_OF_A_KIND).map(judge).collect()
    }
}
