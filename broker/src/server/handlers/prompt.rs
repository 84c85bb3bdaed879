//! Which decisions a prompt brings up. Noise is worse than silence here, so it goes by words and
//! cues alone: no similarity of the embedding model tells a chore from a change of course.

use crate::{
    memory::{Memory, Slot, entry::Kind, projects::Scope},
    search::{Matter, Searcher},
};

const MOST_CANDIDATES: usize = 3;
/// Beside one that scores twice as much, a candidate only distracts.
const SHARE_OF_BEST: f32 = 0.5;

/// Best first, and usually none. What the conversation has seen is left for the caller to drop, so
/// that a weaker candidate does not take its place.
pub fn candidates(searcher: &Searcher, memory: &Memory, scope: &Scope, prompt: &str) -> Vec<Slot> {
    let governs = |slot: Slot| memory[slot].is(Kind::Decision) && scope.code.governs(memory, slot);
    let matter = Matter::of_text(prompt, None);
    let nearest = searcher.nearest(memory, scope, &matter, MOST_CANDIDATES, governs);
    let least = nearest.first().map_or(0.0, |&(_, best)| best * SHARE_OF_BEST);
    let close = nearest.into_iter().filter(|&(_, score)| score >= least).map(|(slot, _)| slot);
    searcher.with_evidence(memory, scope, prompt, close.collect())
}
