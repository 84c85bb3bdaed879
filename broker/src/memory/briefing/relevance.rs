//! How much each entry has to do with the work at hand.

use foldhash::HashMap;

use super::{BRIEFED, Briefer, MOST_OF_A_KIND};
use crate::memory::{Slot, entry::Kind, focus, lists::List};

/// What the newest entry on the focus's topic gains. The second gains half of it, and so on.
const NEWEST_ON_TOPIC_BONUS: f32 = 0.5;
/// A topic's first decision is what the later ones build on.
const FIRST_ON_TOPIC_BONUS: f32 = 0.2;

/// What an entry gains by being about the package that the conversation started in. It outweighs
/// the focus, which all packages share.
const IN_PACKAGE_BONUS: f32 = 3.0;

/// An entry that has nothing to do with the work is absent.
pub type Scores = HashMap<Slot, f32>;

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

impl Briefer<'_> {
    pub(super) fn scores(&self, relevance: &Relevance) -> Scores {
        let Self { memory, scope, caller, now } = *self;
        let (for_words, for_topic) = relevance.to.weights();
        let by_words = relevance.scores.iter().map(|&(slot, score)| (slot, score * for_words));
        let mut scores: Scores = by_words.collect();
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
}
