//! The inverted index, one shard for each project, and BM25 over it.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{
    vocabulary::{Term, Vocabulary},
    words::Shape,
};
use crate::memory::{
    Memory, Node, Slot,
    entry::{Entry, Role},
    projects::{ProjectKey, Scope},
};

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
    /// By slot. All zero between queries.
    scores: Vec<f32>,
}

#[derive(Default)]
struct Shard {
    /// How many of the project's members are indexed.
    entries: usize,
    total_length: usize,
    postings: HashMap<Term, Vec<Posting>>,
}

#[derive(Clone, Copy)]
struct Posting {
    slot: Slot,
    count: u16,
    /// The entry's length in words, kept here so that scoring reads nothing else.
    length: u16,
}

impl Index {
    pub fn backlog(&mut self, memory: &Memory, scope: &Scope) -> usize {
        if self.epoch != memory.epoch() {
            *self = Self { epoch: memory.epoch(), ..Self::default() };
        }
        self.follow_rewordings(memory);
        let members: usize = scope.lists(memory).map(|lists| lists.members().len()).sum();
        members - self.entries(scope)
    }

    fn follow_rewordings(&mut self, memory: &Memory) {
        let mut rewordings: Vec<_> = memory.reworded()[self.reworded..].iter().collect();
        self.reworded = memory.reworded().len();
        rewordings.sort_by_key(|(slot, _)| *slot);
        for of_one_entry in rewordings.chunk_by(|(one, _), (other, _)| one == other) {
            let slot = of_one_entry[0].0;
            for (project, shard) in &mut self.shards {
                if memory.lists()[project].members()[..shard.entries].contains(&slot) {
                    // It was indexed in one of the wordings that it lost.
                    for (_, lost) in of_one_entry {
                        shard.remove(&mut self.vocabulary, slot, lost);
                    }
                    shard.add(&mut self.vocabulary, slot, &memory[slot].entry);
                }
            }
        }
    }

    pub fn catch_up(&mut self, memory: &Memory, scope: &Scope, mut most: usize) {
        if self.backlog(memory, scope) == 0 {
            return;
        }
        for (&project, lists) in scope.pick(memory.lists()) {
            let shard = self.shards.entry(project).or_default();
            for &slot in lists.members()[shard.entries..].iter().take(most) {
                shard.add(&mut self.vocabulary, slot, &memory[slot].entry);
                shard.entries += 1;
                most -= 1;
            }
        }
    }

    pub fn entries(&self, scope: &Scope) -> usize {
        self.each_shard(scope).map(|shard| shard.entries).sum()
    }

    /// How many entries in scope hold `term`.
    pub fn frequency(&self, scope: &Scope, term: Term) -> usize {
        self.each_shard(scope).filter_map(|shard| shard.postings.get(&term)).map(Vec::len).sum()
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
        terms.sort_by_key(|&(frequency, term, _)| (frequency, term));
        let plan = |(frequency, term, weight): (usize, Term, f32)| {
            let rarity = (1.0 + (entries - frequency as f32 + 0.5) / (frequency as f32 + 0.5)).ln();
            let most = budget;
            budget = budget.saturating_sub(frequency);
            (term, weight * rarity * (K1 + 1.0), most)
        };
        let plan: Vec<_> = terms.into_iter().map(plan).collect();

        self.scores.resize(memory.slots().len(), 0.0);
        let mut touched = Vec::new();
        for (&project, shard) in scope.pick(&self.shards) {
            for (term, weight, most) in plan.iter().filter(|(_, _, most)| *most > 0) {
                for posting in shard.postings.get(term).into_iter().flatten().rev().take(*most) {
                    let (count, length) = (f32::from(posting.count), f32::from(posting.length));
                    let score = &mut self.scores[posting.slot.0 as usize];
                    if *score == 0.0 {
                        touched.push(posting.slot);
                    }
                    *score += weight * count / (count + K1 * (1.0 - B) + per_word * length);
                }
            }
            if touched.len() > PROPOSAL_BUDGET.max(self.scores.len() / DENSE) {
                touched.clear();
                let scores = self.scores.iter().enumerate().rev();
                touched.extend(
                    scores.filter(|(_, score)| **score != 0.0).map(|(at, _)| Slot(at as u32)),
                );
            }
            for slot in touched.drain(..) {
                visit(project, slot, std::mem::take(&mut self.scores[slot.0 as usize]));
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
        if !has_lost && is_in(project, &memory[slot]) && admits(slot) {
            scored.insert(scored.partition_point(is_ahead), (slot, score));
            scored.truncate(*most);
        }
    }
}

/// An entry that was filed elsewhere stays in its old shard.
pub fn is_in(project: ProjectKey, node: &Node) -> bool {
    node.project == project && node.is_visible()
}

impl Shard {
    fn add(&mut self, vocabulary: &mut Vocabulary, slot: Slot, entry: &Entry) {
        let (terms, length) = terms_of(vocabulary, entry);
        let narrow = |n: usize| u16::try_from(n).unwrap_or(u16::MAX);
        for same in terms.chunk_by(Term::eq) {
            let postings = self.postings.entry(same[0]).or_default();
            // Doubling would leave a third of the index empty.
            if postings.len() == postings.capacity() {
                postings.reserve_exact(1 + postings.len() / 4);
            }
            postings.push(Posting { slot, count: narrow(same.len()), length: narrow(length) });
        }
        self.total_length += usize::from(narrow(length));
    }

    fn remove(&mut self, vocabulary: &mut Vocabulary, slot: Slot, entry: &Entry) {
        let mut length = 0;
        for term in terms_of(vocabulary, entry).0 {
            let postings = self.postings.entry(term).or_default();
            if let Some(position) = postings.iter().rposition(|posting| posting.slot == slot) {
                length = postings.remove(position).length;
            }
        }
        self.total_length = self.total_length.saturating_sub(length.into());
    }
}

/// Its terms, sorted and with repeats, and its length in words.
fn terms_of(vocabulary: &mut Vocabulary, entry: &Entry) -> (Vec<Term>, usize) {
    let (mut terms, mut length) = (Vec::with_capacity(64), 0);
    for text in searchable(entry) {
        vocabulary.learn(text, |term, shape| {
            terms.push(term);
            length += usize::from(!matches!(shape, Shape::Whole | Shape::Tail));
        });
    }
    for option in &entry.alternatives {
        vocabulary.learn(option, |term, _| terms.push(term.rejected()));
    }
    terms.sort_unstable();
    (terms, length)
}

/// The texts of an entry that a search looks at, the main one first.
pub fn searchable(entry: &Entry) -> impl Iterator<Item = &str> {
    let texts = entry.texts().map(|(role, text)| (role, text.as_str()));
    let searched = texts.filter(|&(role, text)| {
        !matches!(role, Role::Label | Role::Provenance) && !entry.repeats(role, text)
    });
    searched.map(|(_, text)| text)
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
