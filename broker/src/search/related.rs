//! Which standing decisions are on the same matter as a new text. A false alarm costs trust, so
//! the ranking only proposes, and each proposal must then share enough of what it says.
//!
//! `docs/performance.md` says on which data the thresholds were set.

use std::cell::LazyCell;

use super::{
    index::{Index, keep_best},
    profile::Profile,
    vocabulary::Vocabulary,
};
use crate::memory::{
    Memory, Slot,
    entry::{Entry, Kind},
    projects::Scope,
};

pub const MOST_PROPOSED: usize = 6;

/// [`similarity`] is scaled so that this much means the same matter.
const RELATED_THRESHOLD: f32 = 1.0;
/// Weighting words by rarity seldom does more than double two entries' similarity.
const MIN_UNWEIGHTED_SIMILARITY: f32 = 0.5;
/// The cosine at which two statements are on the same matter.
const STATEMENT_COSINE: f32 = 0.42;
/// The same for whole entries. It is lower because reasons are worded more freely.
const WHOLE_COSINE: f32 = 0.3;
/// One plain word weighs 1, and sharing no more than that is chance.
const MIN_SHARED_WEIGHT: f32 = 1.3;

/// Options and reasons say less about an entry's matter than its statement, whose words weigh 1.
const ALTERNATIVE_WEIGHT: f32 = 0.6;
const REASON_WEIGHT: f32 = 0.45;
/// Bounds the work on an entry with a long list.
const ALTERNATIVES_READ: usize = 8;

/// Added to a project's size, so that in a small one no word looks common.
pub const ASSUMED_ENTRIES: usize = 40;
/// A word counts in full when the share of entries that hold it is under e^-2.5, about 8%.
const FULL_RARITY: f32 = 2.5;
/// Even a word that every entry holds counts for something.
const MIN_RARITY: f32 = 0.1;

/// A question is about an entry that covers this share of it. One word of two is not enough.
const ABOUT_COVERAGE: f32 = 0.6;

#[derive(Clone)]
struct Terms {
    /// The decision or finding itself.
    statement: Profile,
    /// With its reasons and the options that it turned down.
    whole: Profile,
    is_decision: bool,
}

/// Those of `proposed` that are surely on the same matter as `entry`, closest first.
pub fn among(
    index: &Index,
    memory: &Memory,
    scope: &Scope,
    entry: &Entry,
    proposed: impl Iterator<Item = Slot>,
) -> Vec<Slot> {
    let new = Terms::of(&index.vocabulary, entry);
    let weighted = LazyCell::new(|| new.clone().weighted_by_rarity(index, scope));
    let judge = |slot: Slot| {
        let candidate = Terms::of(&index.vocabulary, memory[slot].entry());
        // Weighting is costly, so skip candidates that it could not lift over the threshold.
        if similarity(&new, &candidate) < MIN_UNWEIGHTED_SIMILARITY {
            return None;
        }
        let score = similarity(&weighted, &candidate.weighted_by_rarity(index, scope));
        (score >= RELATED_THRESHOLD).then_some((slot, score))
    };
    let mut related = proposed.filter_map(judge).collect();
    keep_best(memory, &mut related, MOST_PROPOSED);
    related.into_iter().map(|(slot, _)| slot).collect()
}

pub fn is_about(vocabulary: &Vocabulary, question: &str, entry: &Entry) -> bool {
    let [question, statement, reason] =
        [question, &entry.text, &entry.detail].map(|text| Profile::of_text(vocabulary, text));
    question.covered_by(&statement).max(question.covered_by(&reason)) >= ABOUT_COVERAGE
}

fn similarity(new: &Terms, old: &Terms) -> f32 {
    let by_statement = new.statement.cosine(&old.statement) / STATEMENT_COSINE;
    let shared = old.statement.shared_with(&new.whole).max(new.statement.shared_with(&old.whole));
    if shared >= MIN_SHARED_WEIGHT {
        by_statement.max(new.whole.cosine(&old.whole) / WHOLE_COSINE)
    } else if new.is_decision {
        // One shared word is enough between two decisions that say little else.
        by_statement
    } else {
        0.0
    }
}

impl Terms {
    fn of(vocabulary: &Vocabulary, entry: &Entry) -> Self {
        let statement = Profile::of(vocabulary, [(entry.text.as_str(), 1.0)]);
        let alternatives = entry.alternatives.iter().take(ALTERNATIVES_READ);
        let alternatives = alternatives.map(|option| (option.as_str(), ALTERNATIVE_WEIGHT));
        let reason = (entry.detail.as_str(), REASON_WEIGHT);
        let whole = statement.clone().and(vocabulary, alternatives.chain([reason]));
        Self { statement, whole, is_decision: entry.kind == Kind::Decision }
    }

    /// A word that most of a project's entries use does not tell them apart, so it counts for less.
    fn weighted_by_rarity(self, index: &Index, scope: &Scope) -> Self {
        let entries = (index.entries(scope) + ASSUMED_ENTRIES) as f32;
        let rarity = |term| {
            let share = index.frequency(scope, term).max(1) as f32 / entries;
            (-share.ln() / FULL_RARITY).clamp(MIN_RARITY, 1.0)
        };
        Self { statement: self.statement.scaled(rarity), whole: self.whole.scaled(rarity), ..self }
    }
}
