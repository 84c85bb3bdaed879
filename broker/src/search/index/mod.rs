//! The inverted index, one shard for each project, and BM25 over it.

mod packed;
mod saving;
mod shard;

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use super::{
    batch::{Batch, SMALLEST_SEGMENT},
    segment::Segment,
    vocabulary::{Term, Vocabulary},
};
use crate::memory::{
    Memory, Node, Slot,
    projects::{ProjectKey, Scope},
};
use shard::{Shard, sorted};

/// BM25 as it measures best on short notes: repeats add little, and length costs little.
const K1: f32 = 0.9;
const B: f32 = 0.4;
/// Bounds the work of a write, however large the project.
pub const PROPOSAL_BUDGET: usize = 1500;
/// When more than one entry in this many matches, the matches are visited as they lie in memory.
/// That is several times quicker than going through a large project once for each word. The few
/// matches of a write are exempt, since hardly any of their entries is looked at.
const DENSE: usize = 32;

#[derive(Default)]
pub struct Index {
    pub vocabulary: Vocabulary,
    epoch: u64,
    /// How many of the memory's rewordings are taken in.
    reworded: usize,
    shards: BTreeMap<ProjectKey, Shard>,
    /// Whether it has looked for what an earlier broker saved.
    has_tried_restoring: bool,
    /// By slot. All zero between queries.
    scores: Vec<f32>,
}

/// The state of one shard when a batch was taken from its backlog.
pub struct Mark {
    project: ProjectKey,
    entries: usize,
    epoch: u64,
    reworded: usize,
}

impl Index {
    pub fn backlog(&mut self, memory: &Memory, scope: &Scope) -> usize {
        self.follow(memory);
        let members: usize = scope.lists(memory).map(|lists| lists.members().len()).sum();
        members - self.entries(scope)
    }

    /// Brings what is indexed already up to date.
    fn follow(&mut self, memory: &Memory) {
        if self.epoch != memory.epoch() {
            *self = Self { epoch: memory.epoch(), ..Self::default() };
        }
        let rewordings = sorted(&memory.reworded()[self.reworded..]);
        self.reworded = memory.reworded().len();
        if !rewordings.is_empty() {
            for (project, shard) in &mut self.shards {
                let indexed = &memory.lists()[project].members()[..shard.entries];
                shard.reword(&mut self.vocabulary, memory, indexed, &rewordings);
            }
        }
    }

    pub fn catch_up(&mut self, memory: &Memory, scope: &Scope, mut most: usize) {
        if self.backlog(memory, scope) == 0 {
            return;
        }
        for (&project, lists) in scope.pick(memory.lists()) {
            let shard = self.shards.entry(project).or_default();
            let waiting = &lists.members()[shard.entries..];
            let step = &waiting[..waiting.len().min(most)];
            if !step.is_empty() {
                shard.add(&mut self.vocabulary, memory, step);
                shard.entries += step.len();
                most -= step.len();
            }
        }
    }

    /// The backlog of a project that has too much of it to index under the locks.
    pub fn large_backlog(&mut self, memory: &Memory, scope: &Scope) -> Option<(Mark, Batch)> {
        self.follow(memory);
        scope.pick(memory.lists()).find_map(|(&project, lists)| {
            let mark = self.mark(project);
            let waiting = &lists.members()[mark.entries..];
            (waiting.len() >= 2 * SMALLEST_SEGMENT).then(|| (mark, Batch::of(memory, waiting)))
        })
    }

    /// Takes in the segments of a batch, unless the index has gone on without them.
    pub fn append(&mut self, memory: &Memory, mark: &Mark, segments: Vec<Segment>) {
        self.follow(memory);
        let now = self.mark(mark.project);
        if (now.epoch, now.entries) != (mark.epoch, mark.entries) {
            return;
        }
        let shard = self.shards.entry(mark.project).or_default();
        for segment in segments {
            shard.entries += segment.entries;
            shard.append(&mut self.vocabulary, segment);
        }
        let batch = &memory.lists()[&mark.project].members()[mark.entries..shard.entries];
        let meanwhile = sorted(&memory.reworded()[mark.reworded..]);
        shard.reword(&mut self.vocabulary, memory, batch, &meanwhile);
    }

    fn mark(&self, project: ProjectKey) -> Mark {
        let entries = self.shards.get(&project).map_or(0, |shard| shard.entries);
        Mark { project, entries, epoch: self.epoch, reworded: self.reworded }
    }

    pub fn entries(&self, scope: &Scope) -> usize {
        self.each_shard(scope).map(|shard| shard.entries).sum()
    }

    /// How many entries in scope hold `term`.
    pub fn frequency(&self, scope: &Scope, term: Term) -> usize {
        self.each_shard(scope).map(|shard| shard.frequency(term)).sum()
    }

    fn each_shard(&self, scope: &Scope) -> impl Iterator<Item = &Shard> {
        scope.pick(&self.shards).map(|(_, shard)| shard)
    }

    /// Scores the visible entries that hold any of the weighted `terms`, in no order.
    pub fn score(
        &mut self,
        memory: &Memory,
        scope: &Scope,
        terms: &[(Term, f32)],
        budget: usize,
        admits: impl Fn(Slot) -> bool,
    ) -> Vec<(Slot, f32)> {
        let mut scored = Vec::new();
        self.each_match(memory, scope, terms, budget, |project, slot, score| {
            if admits(slot) && is_in(project, &memory[slot]) {
                scored.push((slot, score));
            }
        });
        scored
    }

    /// The best `most` of what [`Self::score`] gives, without a look at the entries that lose.
    pub fn best(
        &mut self,
        memory: &Memory,
        scope: &Scope,
        terms: &[(Term, f32)],
        budget: usize,
        most: usize,
        admits: impl Fn(Slot) -> bool,
    ) -> Vec<(Slot, f32)> {
        let mut best = Best::new(memory, most, admits);
        self.each_match(memory, scope, terms, budget, |project, slot, score| {
            best.offer(project, slot, score);
        });
        best.scored
    }

    /// At most `budget` postings are read, those of the rarest terms and the newest entries first.
    pub fn each_match(
        &mut self,
        memory: &Memory,
        scope: &Scope,
        terms: &[(Term, f32)],
        mut budget: usize,
        mut visit: impl FnMut(ProjectKey, Slot, f32),
    ) {
        let entries = self.entries(scope) as f32;
        let words: usize = self.each_shard(scope).map(|shard| shard.total_length).sum();
        let per_word = K1 * B * entries / words.max(1) as f32;
        let mut terms: Vec<_> = terms
            .iter()
            .map(|&(term, weight)| (self.frequency(scope, term), term, weight))
            .collect();
        terms.sort_unstable_by_key(|&(frequency, term, _)| (frequency, term));
        let plan = |(frequency, term, weight): (usize, Term, f32)| {
            let rarity = (1.0 + (entries - frequency as f32 + 0.5) / (frequency as f32 + 0.5)).ln();
            let most = budget;
            budget = budget.saturating_sub(frequency);
            (term, weight * rarity * (K1 + 1.0), most)
        };
        let plan: Vec<_> = terms.into_iter().map(plan).collect();

        self.scores.resize(memory.slots().len(), 0.0);
        let (scores, mut touched) =
            (self.scores.as_mut_slice(), Vec::with_capacity(PROPOSAL_BUDGET));
        for (&project, shard) in scope.pick(&self.shards) {
            for &(term, weight, most) in plan.iter().filter(|(_, _, most)| *most > 0) {
                for postings in shard.newest(term, most) {
                    for posting in postings.iter().rev() {
                        let (count, length) = (f32::from(posting.count), f32::from(posting.length));
                        let score = &mut scores[posting.slot.0 as usize];
                        if *score == 0.0 {
                            touched.push(posting.slot);
                        }
                        *score += weight * count / (count + K1 * (1.0 - B) + per_word * length);
                    }
                }
            }
            if touched.len() > PROPOSAL_BUDGET.max(scores.len() / DENSE) {
                touched.clear();
                let scores = scores.iter().enumerate().rev();
                touched.extend(
                    scores.filter(|(_, score)| **score != 0.0).map(|(at, _)| Slot(at as u32)),
                );
            }
            for slot in touched.drain(..) {
                visit(project, slot, std::mem::take(&mut scores[slot.0 as usize]));
            }
        }
    }
}

/// The best matches so far, best first. Of equals, the newer comes first.
pub struct Best<'a, F> {
    pub scored: Vec<(Slot, f32)>,
    memory: &'a Memory,
    most: usize,
    admits: F,
}

impl<'a, F: Fn(Slot) -> bool> Best<'a, F> {
    pub fn new(memory: &'a Memory, most: usize, admits: F) -> Self {
        Self { scored: Vec::new(), memory, most, admits }
    }

    pub fn offer(&mut self, project: ProjectKey, slot: Slot, score: f32) {
        let Self { scored, memory, most, admits } = self;
        let is_ahead = |&(other, its_score): &(Slot, f32)| {
            its_score.total_cmp(&score).then_with(|| memory[other].compare(&memory[slot])).is_gt()
        };
        let has_lost = scored.len() >= *most && scored.last().is_none_or(is_ahead);
        // `admits` goes first, because it can often say no without reading the node.
        if !has_lost && admits(slot) && is_in(project, &memory[slot]) {
            scored.insert(scored.partition_point(is_ahead), (slot, score));
            scored.truncate(*most);
        }
    }
}

/// An entry that was filed elsewhere stays in its old shard.
pub fn is_in(project: ProjectKey, node: &Node) -> bool {
    node.project == project && node.is_visible()
}

/// Keeps the best `most`, best first. Of equals, the newer comes first.
pub fn keep_best(memory: &Memory, scored: &mut Vec<(Slot, f32)>, most: usize) {
    let better = |a: &(Slot, f32), b: &(Slot, f32)| {
        b.1.total_cmp(&a.1).then_with(|| memory[b.0].compare(&memory[a.0]))
    };
    // Scores alone rule out nearly all, with no look at an entry.
    if scored.len() > most {
        let (_, &mut (_, least), _) =
            scored.select_nth_unstable_by(most, |a, b| b.1.total_cmp(&a.1));
        scored.retain(|(_, score)| score.total_cmp(&least).is_ge());
        scored.select_nth_unstable_by(most, better);
        scored.truncate(most);
    }
    scored.sort_unstable_by(better);
}
