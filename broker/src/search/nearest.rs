//! The one ranking of entries by how near they are to a matter: by words, cues, topic and shared
//! files, and by meaning when a model is installed.
//!
//! It orders candidates for a model to judge, and does not say that any of them is right.

use foldhash::HashSet;
use protocol::text::floor_boundary;

use super::{
    Closeness,
    index::{Best, Index, PROPOSAL_BUDGET, is_in, keep_best},
    meaning::fusion,
    vocabulary::{Term, Vocabulary},
    words::Shape,
};
use crate::memory::{Memory, Slot, entry::Entry, governing, projects::Scope};

/// Of each text. A pasted log that goes on beyond this adds only chance matches.
pub const READ_BYTES: usize = 4096;
/// A long text may read more of the index than a short one.
const POSTINGS_PER_TERM: usize = 30;
/// Reasons, cues and the topic say less about the matter than the statement, whose words weigh 1.
const SIDE_WEIGHT: f32 = 0.5;
/// Words such as "keep" and "month" are enough to settle a close call.
const FILLER_WEIGHT: f32 = 0.3;
/// Added to a score that runs from 0 to 1. One file holds several matters, so words come first.
const SHARED_FILE: f32 = 0.4;

/// What entries are ranked against.
pub struct Matter<'a> {
    /// Each with the weight of its words.
    texts: Vec<(&'a str, f32)>,
    files: &'a [String],
    closeness: Option<&'a Closeness>,
}

impl<'a> Matter<'a> {
    /// `closeness` is that of the entries to `text`.
    pub fn of_text(text: &'a str, closeness: Option<&'a Closeness>) -> Self {
        Self { texts: vec![(text, 1.0)], files: &[], closeness }
    }

    pub fn of_entry(entry: &'a Entry, closeness: Option<&'a Closeness>) -> Self {
        let sides = [&entry.detail].into_iter().chain(&entry.alternatives);
        let sides = sides.chain(&entry.cues).chain(&entry.topic);
        let mut texts = vec![(entry.text.as_str(), 1.0)];
        texts.extend(sides.map(|text| (text.as_str(), SIDE_WEIGHT)));
        Self { texts, files: &entry.files, closeness }
    }

    /// Each term once. One that is repeated counts for more, up to twice as much.
    fn terms(&self, vocabulary: &Vocabulary) -> Vec<(Term, f32)> {
        let mut uses = Vec::with_capacity(64);
        for &(text, weight) in &self.texts {
            vocabulary.read(&text[..floor_boundary(text, READ_BYTES)], |term, shape| {
                let is_filler = term.is_filler() && shape != Shape::Name;
                uses.push((term, if is_filler { weight * FILLER_WEIGHT } else { weight }));
            });
        }
        uses.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        let weigh = |same: &[(Term, f32)]| {
            let ((term, weight), count) = (same[0], same.len() as f32);
            (term, weight * 2.0 * count / (count + 1.0))
        };
        uses.chunk_by(|a, b| a.0 == b.0).map(weigh).collect()
    }
}

/// The best `most` of the entries in scope that `admits` accepts, nearest first. Scores compare
/// only within one answer.
pub fn rank(
    index: &mut Index,
    memory: &Memory,
    scope: &Scope,
    matter: &Matter,
    most: usize,
    admits: impl Fn(Slot) -> bool,
) -> Vec<(Slot, f32)> {
    let terms = matter.terms(&index.vocabulary);
    let budget = PROPOSAL_BUDGET.max(terms.len() * POSTINGS_PER_TERM);
    let mut tied = HashSet::default();
    if !matter.files.is_empty() {
        tied.extend(governing::any(memory, scope, matter.files).filter(|&slot| admits(slot)));
    }
    let mut scored = Vec::new();
    if let Some(closeness) = matter.closeness {
        let by_words = index.score(memory, scope, &terms, budget, &admits);
        let is_eligible = |slot: Slot| scope.sees(&memory[slot]) && admits(slot);
        scored = fusion::fuse(memory, by_words, closeness, is_eligible);
    } else {
        // Only a file can lift an entry that loses by words.
        let mut best = Best::new(memory, most, &admits);
        index.each_match(memory, scope, &terms, budget, |project, slot, score| {
            if !tied.contains(&slot) {
                best.offer(project, slot, score);
            } else if is_in(project, &memory[slot]) {
                scored.push((slot, score));
            }
        });
        scored.append(&mut best.scored);
    }
    lift(&mut scored, tied);
    keep_best(memory, &mut scored, most);
    scored
}

fn lift(scored: &mut Vec<(Slot, f32)>, mut tied: HashSet<Slot>) {
    let best = scored.iter().map(|&(_, score)| score).reduce(f32::max).unwrap_or(1.0);
    for (slot, score) in scored.iter_mut() {
        if tied.remove(slot) {
            *score += SHARED_FILE * best;
        }
    }
    scored.extend(tied.into_iter().map(|slot| (slot, SHARED_FILE * best)));
}
