//! Which entries bear on a problem or a question.
//!
//! A brief may show what is merely near, because its reader can judge that. A provocation attacks
//! its target unseen, so that must share more with the problem than a word by chance.

use crate::{
    memory::{
        Memory, Slot, Status,
        entry::{Kind, Rel},
        projects::Scope,
    },
    search::{Closeness, Matter, Searcher},
};

const MOST_DECISIONS: usize = 5;
const MOST_FINDINGS: usize = 4;
const MOST_ABANDONED: usize = 3;
const MOST_CONCLUDED: usize = 2;
/// How many of the nearest entries are looked at.
const MOST_CANDIDATES: usize = 16;
/// Beside one that scores twice as much, a decision is a bystander.
const BEARING_SHARE: f32 = 0.5;
/// Below this share of the best score, a match is by chance.
const NEAR_SHARE: f32 = 0.3;

pub struct Finder<'a> {
    searcher: &'a Searcher,
    memory: &'a Memory,
    scope: &'a Scope,
    text: &'a str,
    closeness: Option<&'a Closeness>,
}

/// Decisions that govern, best first.
pub struct Decisions {
    /// Surely on the matter. Those under review come first.
    pub bearing: Vec<Slot>,
    pub near: Vec<Slot>,
}

/// An entry that is over, and what ended or concluded it.
pub struct Outcome {
    pub of: Slot,
    pub by: Option<Slot>,
}

impl Decisions {
    pub fn all(&self) -> Vec<Slot> {
        distinct(self.bearing.iter().chain(&self.near).copied(), MOST_DECISIONS)
    }
}

impl<'a> Finder<'a> {
    /// `closeness` is that of the entries to `text`.
    pub fn new(
        searcher: &'a Searcher,
        memory: &'a Memory,
        scope: &'a Scope,
        text: &'a str,
        closeness: Option<&'a Closeness>,
    ) -> Self {
        Self { searcher, memory, scope, text, closeness }
    }

    /// A finding that fits stands for the decisions that it challenges.
    pub fn decisions(&self) -> Decisions {
        let Self { memory, scope, .. } = *self;
        let behind = |slot: Slot| {
            let is_live = move |&decision: &Slot| memory.challengers(decision).contains(&slot);
            let challenged = memory.targets(slot, Rel::Challenges).filter(is_live);
            std::iter::once(slot)
                .chain(challenged)
                .filter(|&slot| memory[slot].is(Kind::Decision) && scope.code.governs(memory, slot))
        };
        let ranked = self.nearest(|slot| behind(slot).next().is_some());
        let bearing = self.surely_about(within(&ranked, BEARING_SHARE));
        let mut bearing = distinct(bearing.into_iter().flat_map(behind), MOST_DECISIONS);
        bearing.sort_by_key(|&slot| memory[slot].status != Status::Challenged);
        let near = within(&ranked, NEAR_SHARE).into_iter().flat_map(behind).collect();
        Decisions { bearing, near }
    }

    /// `decisions`, then what challenges them, then other findings on the matter.
    pub fn with_findings(&self, decisions: Vec<Slot>) -> Vec<Slot> {
        let memory = self.memory;
        let ranked = self.nearest(|slot| memory[slot].is(Kind::Finding) && memory[slot].in_force());
        let others = self.surely_about(within(&ranked, NEAR_SHARE));
        let challengers = decisions.iter().flat_map(|&slot| memory.challengers(slot));
        let all = decisions.iter().copied().chain(memory.visible(challengers)).chain(others);
        distinct(all, decisions.len() + MOST_FINDINGS)
    }

    /// What was tried on the matter and given up, and what the `bearing` decisions replaced.
    pub fn abandoned(&self, bearing: &[Slot]) -> Vec<Outcome> {
        let Self { memory, scope, .. } = *self;
        let is_given_up = |slot: Slot| {
            let node = &memory[slot];
            node.is(Kind::Decision)
                && node.is_visible()
                && !scope.code.governs(memory, slot)
                && (!node.in_force() || scope.code.is_set_aside(memory, slot))
        };
        let fitting = self.surely_about(within(&self.nearest(is_given_up), NEAR_SHARE));
        let replaced = bearing.iter().flat_map(|&slot| memory.targets(slot, Rel::Supersedes));
        let all = fitting.into_iter().chain(replaced.filter(|&slot| is_given_up(slot)));
        let outcome = |of| Outcome { of, by: memory.ending(of) };
        distinct(all, MOST_ABANDONED).into_iter().map(outcome).collect()
    }

    /// Earlier reflections on `question` that came to something.
    pub fn concluded(&self, question: &str) -> Vec<Outcome> {
        let memory = self.memory;
        let conclusion = |slot: Slot| {
            let all = memory.sources(slot, Rel::Resolves).chain(memory.sources(slot, Rel::Answers));
            memory.visible(all).max_by_key(|&conclusion| memory[conclusion].order())
        };
        // A model's answer is the text, and the question is then the detail.
        let has_answer = |slot: Slot| {
            memory[slot].is(Kind::Reflection)
                && (!memory[slot].entry().detail.is_empty() || conclusion(slot).is_some())
        };
        let finder = Finder { text: question, closeness: None, ..*self };
        let same = finder.surely_about(within(&finder.nearest(has_answer), BEARING_SHARE));
        same.into_iter().take(MOST_CONCLUDED).map(|of| Outcome { of, by: conclusion(of) }).collect()
    }

    fn nearest(&self, admits: impl Fn(Slot) -> bool) -> Vec<(Slot, f32)> {
        let matter = Matter::of_text(self.text, self.closeness);
        let admits = |slot: Slot| self.memory[slot].is_visible() && admits(slot);
        self.searcher.nearest(self.memory, self.scope, &matter, MOST_CANDIDATES, admits)
    }

    /// Those that share rare words with the text, or most of its words.
    fn surely_about(&self, mut slots: Vec<Slot>) -> Vec<Slot> {
        let Self { searcher, memory, scope, text, .. } = *self;
        let evident = searcher.with_evidence(memory, scope, text, slots.clone());
        slots.retain(|slot| {
            evident.contains(slot) || searcher.is_about(text, memory[*slot].entry())
        });
        slots
    }
}

/// Those that score at least `share` of the best.
fn within(ranked: &[(Slot, f32)], share: f32) -> Vec<Slot> {
    let least = ranked.first().map_or(0.0, |&(_, best)| best * share);
    ranked.iter().filter(|&&(_, score)| score >= least).map(|&(slot, _)| slot).collect()
}

fn distinct(slots: impl Iterator<Item = Slot>, most: usize) -> Vec<Slot> {
    let mut kept = Vec::new();
    for slot in slots {
        if kept.len() < most && !kept.contains(&slot) {
            kept.push(slot);
        }
    }
    kept
}
