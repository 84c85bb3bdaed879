//! One ranking from two: each kind of score is scaled to run from 0 to 1, and they are added by the
//! model's weight.

use foldhash::HashMap;

use super::Closeness;
use crate::{
    memory::{Memory, Slot, projects::Scope},
    search::{
        index::{Index, keep_best},
        vocabulary::Term,
        words::{self, Shape},
    },
};

/// No similarity tells a distant paraphrase from a stranger, so few are shown on meaning alone.
const MOST_GUESSES: usize = 5;
/// Lifts an entry above all others, even when it no longer stands.
const EXACT: f32 = 2.0;
/// In a longer query, an identifier that more entries hold is a subject, and not an address.
const MOST_HOLDERS: usize = 3;

/// Rescores the entries that were found `by_words`, and adds the closest of the others.
pub fn fuse(
    memory: &Memory,
    by_words: Vec<(Slot, f32)>,
    closeness: &Closeness,
    admits: impl Fn(Slot) -> bool,
) -> Vec<(Slot, f32)> {
    let Closeness { similarities, weight, floor } = closeness;
    let admitted = memory.slots().filter(|&slot| admits(slot));
    let mut close: HashMap<Slot, f32> =
        admitted.filter_map(|slot| Some((slot, *similarities.get(&memory[slot].id)?))).collect();
    // The scale always spans the floor, or in a small store a hair's difference would fill it.
    let low = close.values().copied().fold(floor / 2.0, f32::min);
    let high = close.values().copied().fold(*floor, f32::max);
    let by_meaning = |similarity: f32| weight * (similarity - low) / (high - low);

    let mut scored = by_words;
    let best = scored.iter().map(|&(_, score)| score).fold(0.0, f32::max);
    for (slot, score) in &mut scored {
        *score /= best;
        if let Some(similarity) = close.remove(slot) {
            *score = by_meaning(similarity) + (1.0 - weight) * *score;
        }
    }
    let guesses = close.into_iter().filter(|(_, similarity)| similarity >= floor);
    let mut guesses = guesses.map(|(slot, similarity)| (slot, by_meaning(similarity))).collect();
    keep_best(memory, &mut guesses, MOST_GUESSES);
    scored.append(&mut guesses);
    scored
}

/// To a model, `parse_config` and `parse_configs` mean the same. Whoever types one wants that one.
pub fn lift_exact(
    index: &mut Index,
    memory: &Memory,
    scope: &Scope,
    query: &str,
    scored: &mut [(Slot, f32)],
) {
    let is_alone = query.split_whitespace().count() == 1;
    let exact: Vec<(Term, f32)> = query
        .split_whitespace()
        .filter(|chunk| is_alone || is_code(chunk))
        .filter_map(|chunk| whole_term(index, chunk))
        .filter(|&term| is_alone || index.frequency(scope, term) <= MOST_HOLDERS)
        .map(|term| (term, 1.0))
        .collect();
    let holders: HashMap<Slot, f32> =
        index.score(memory, scope, &exact, usize::MAX, |_| true).into_iter().collect();
    let best = holders.values().copied().fold(0.0, f32::max);
    for (slot, score) in scored {
        *score += holders.get(slot).map_or(0.0, |held| EXACT + held / best);
    }
}

/// Whether it is spelt as no word of prose is: `src/db.rs`, `max_age`, `readFile`, `E0502`.
fn is_code(chunk: &str) -> bool {
    let core = chunk.trim_matches(|c: char| !c.is_alphanumeric());
    let has_hump = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    core.contains(char::is_alphabetic)
        && (core.contains(|c: char| c.is_ascii_digit() || "_/\\.:".contains(c))
            || core.as_bytes().windows(2).any(has_hump))
}

/// A chunk is indexed whole before its parts.
fn whole_term(index: &Index, chunk: &str) -> Option<Term> {
    let mut first = None;
    words::split(chunk, |word, shape| {
        let whole = || if shape == Shape::Pair { None } else { index.vocabulary.term(word) };
        first.get_or_insert_with(whole);
    });
    first?
}
