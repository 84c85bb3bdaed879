//! The index: every decision in force, in the order in which each deserves a line.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::{Briefer, current::Ranking};
use crate::memory::{
    Slot, TopicKey,
    entry::{Kind, Rel},
    lists::List,
};

/// More than any briefing has room for.
const MOST_LINES: usize = 240;
const MOST_PERIPHERAL_LINES: usize = 6;
const MOST_TOPICS: usize = 24;
/// In a larger record than these two together, the decisions between them need a score for a line.
/// The oldest are examined because later decisions build on them.
const NEWEST_EXAMINED: usize = 1200;
const OLDEST_EXAMINED: usize = 600;

/// These are on the scale of the scores, where the focus's topic counts 1.
const ON_OWN_BRANCH_BONUS: f32 = 0.8;
const UNDER_REVIEW_BONUS: f32 = 0.5;
/// For each sign that a decision was weighed: an option turned down, a file, a link to or from it.
const BONUS_PER_SIGN_OF_WEIGHT: f32 = 0.1;
const MOST_SIGNS_OF_WEIGHT: usize = 6;
/// What a decision loses for each better one on its topic, so that every topic gets a line early.
const PENALTY_PER_LINE_ON_TOPIC: f32 = 0.05;

const DECISIONS: List = List::InForce(Kind::Decision);

#[derive(Default)]
pub struct Index {
    pub lines: Vec<Slot>,
    /// The topics that have most decisions beyond `lines`: one decision on each, and their number.
    pub topics_beyond: Vec<(Slot, usize)>,
}

impl Index {
    pub fn of(decisions: impl Iterator<Item = Slot>) -> Self {
        Self { lines: decisions.take(MOST_LINES).collect(), topics_beyond: Vec::new() }
    }
}

impl Ranking<'_> {
    pub(super) fn index(&self) -> Index {
        let Briefer { memory, scope, .. } = *self.briefer;
        let (peripheral, own): (Vec<_>, Vec<_>) =
            self.examined().into_iter().partition(|&slot| self.is_peripheral(slot));
        let (elsewhere, here): (Vec<_>, Vec<_>) =
            own.into_iter().partition(|&slot| scope.code.is_elsewhere(memory, slot));
        let peripheral = peripheral.into_iter().take(MOST_PERIPHERAL_LINES);
        let ranked = self.by_worth(here).chain(self.by_worth(elsewhere)).chain(peripheral);
        // A pin that finds no room among the pins must not fare worse than other decisions.
        let index = Index::of(self.pinned.iter().copied().chain(ranked));
        Index { topics_beyond: self.topics_beyond(&index.lines), ..index }
    }

    /// Those with a score first, and then newest first.
    fn examined(&self) -> Vec<Slot> {
        let Briefer { memory, scope, .. } = *self.briefer;
        let mut slots: Vec<Slot> = self.scores.keys().copied().collect();
        slots.sort_by_key(|&slot| Reverse(memory[slot].order()));
        slots.extend(self.briefer.added_by_code(DECISIONS));
        let mut stored = self.briefer.newest_stored(DECISIONS);
        slots.extend(stored.by_ref().take(NEWEST_EXAMINED));
        slots.extend(stored.rev().take(OLDEST_EXAMINED));
        let mut taken: HashSet<Slot> = self.pinned.iter().copied().collect();
        slots.retain(|&slot| {
            memory[slot].is(Kind::Decision)
                && scope.code.governs(memory, slot)
                && taken.insert(slot)
        });
        slots
    }

    fn by_worth(&self, slots: Vec<Slot>) -> impl Iterator<Item = Slot> {
        let memory = self.briefer.memory;
        memory.load(slots.iter().copied());
        let own_branch = self.briefer.caller.side_branch();
        let worth = |slot| (slot, self.worth(slot, own_branch));
        let mut ranked: Vec<(Slot, f32)> = slots.into_iter().map(worth).collect();
        let best_first = |one: &(Slot, f32), other: &(Slot, f32)| other.1.total_cmp(&one.1);
        ranked.sort_by(best_first);
        let mut lines_on_topic: HashMap<Option<TopicKey>, f32> = HashMap::default();
        for (slot, worth) in &mut ranked {
            let lines = lines_on_topic.entry(memory[*slot].topic).or_default();
            *worth -= *lines * PENALTY_PER_LINE_ON_TOPIC;
            *lines += 1.0;
        }
        ranked.sort_by(best_first);
        ranked.into_iter().map(|(slot, _)| slot)
    }

    fn worth(&self, slot: Slot, own_branch: Option<&str>) -> f32 {
        let Briefer { memory, scope, .. } = *self.briefer;
        let entry = memory[slot].entry();
        let signs = entry.alternatives.len().min(3)
            + usize::from(!entry.files.is_empty())
            + entry.linked(Rel::Supersedes).count()
            + memory.links_to(entry.id).count();
        let mut worth =
            self.score(slot) + signs.min(MOST_SIGNS_OF_WEIGHT) as f32 * BONUS_PER_SIGN_OF_WEIGHT;
        if own_branch == Some(&entry.author.branch) {
            worth += ON_OWN_BRANCH_BONUS;
        }
        if scope.code.review(memory, slot).is_some() {
            worth += UNDER_REVIEW_BONUS;
        }
        worth
    }

    fn topics_beyond(&self, lines: &[Slot]) -> Vec<(Slot, usize)> {
        let Briefer { memory, scope, .. } = *self.briefer;
        let mut topics: HashMap<TopicKey, (Slot, usize)> = HashMap::default();
        let projects = scope.pick(memory.lists());
        for (_, lists) in projects.filter(|(key, _)| key.is_some() || scope.project.is_none()) {
            for (topic, decisions) in lists.topics(Kind::Decision) {
                topics.entry(topic).or_insert((decisions[0], 0)).1 += decisions.len();
            }
        }
        for &slot in lines.iter().chain(&self.briefer.abandoned()) {
            if let Some((_, count)) = memory[slot].topic.and_then(|topic| topics.get_mut(&topic)) {
                *count = count.saturating_sub(1);
            }
        }
        let mut topics: Vec<_> = topics.into_values().filter(|&(_, count)| count > 0).collect();
        topics.sort_by_key(|&(slot, count)| (Reverse(count), slot));
        topics.truncate(MOST_TOPICS);
        topics
    }
}
