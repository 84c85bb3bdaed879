//! Whether a new decision chooses an option that an earlier one turned down for the same matter.

use std::cell::LazyCell;

use super::{index::Index, profile::Profile, related::MOST_PROPOSED, vocabulary::Vocabulary};
use crate::memory::{
    Memory, Node, Slot, TopicKey,
    entry::{Entry, Kind},
    projects::Scope,
};

const MOST_REJECTIONS: usize = 3;
/// A choice that covers less of an option than this is another choice.
const MIN_OPTION_COVERAGE: f32 = 0.35;
/// The choice must cover most of what set the option apart from what was chosen then.
const MIN_DISTINCTIVE_COVERAGE: f32 = 0.55;
/// Two plain words shared with an option show the same matter by themselves.
const SAME_MATTER_WEIGHT: f32 = 1.9;
/// The choice is stated at the start of a text.
const WORDS_READ: usize = 200;
/// After these, a sentence names what it does not choose.
const TURNING_AWAY: &[&str] = &[
    "avoid", "don't", "drop", "from", "instead", "never", "no", "not", "over", "rather", "remove",
    "replace", "retire", "stop", "than", "without",
];
/// After these, it is back to what it does choose.
const TURNING_BACK: &[&str] = &["and", "but", "by", "favor", "favour", "for", "to", "with"];
/// In an option, these start the reason for turning it down.
const BEFORE_A_REASON: [&str; 9] =
    [": ", " (", " - ", " \u{2014} ", " \u{2013} ", ", ", "; ", " because ", " but "];

pub struct Rejection {
    pub decision: Slot,
    /// The option that it turned down.
    pub alternative: String,
}

pub fn find(index: &mut Index, memory: &Memory, scope: &Scope, new: &Entry) -> Vec<Rejection> {
    let chosen = profile(&index.vocabulary, &affirmed(&new.text));
    let wanted: Vec<_> = chosen.terms().iter().map(|&(term, _)| (term.rejected(), 1.0)).collect();
    let is_decision = |node: &Node| node.is(Kind::Decision) && node.entry.id != new.id;
    let proposed = index.propose(memory, scope, &wanted, MOST_PROPOSED, is_decision);

    let rejection = |slot: Slot| {
        let option = turned_down(&index.vocabulary, &memory[slot].entry, new, &chosen)?;
        Some(Rejection { decision: slot, alternative: option.clone() })
    };
    proposed.into_iter().filter_map(rejection).take(MOST_REJECTIONS).collect()
}

fn turned_down<'a>(
    vocabulary: &Vocabulary,
    old: &'a Entry,
    new: &Entry,
    chosen: &Profile,
) -> Option<&'a String> {
    let old_choice = LazyCell::new(|| profile(vocabulary, &affirmed(&old.text)));
    old.alternatives.iter().find(|option| {
        // "Queue in Redis", beside the choice "Queue in Postgres", is the option Redis.
        // Inside a sentence, a capital marks a name, such as Go, that would otherwise be filler.
        let option = profile(vocabulary, &format!("use {}", without_reason(option)));
        if option.covered_by(chosen) < MIN_OPTION_COVERAGE {
            return false;
        }
        let distinctive = option.without(&old_choice);
        distinctive.covered_by(chosen) >= MIN_DISTINCTIVE_COVERAGE
            && (option.shared_with(chosen) >= SAME_MATTER_WEIGHT
                || is_same_matter(vocabulary, old, new, &distinctive))
    })
}

/// Choosing Redis as a cache does not go back on turning it down as a queue.
fn is_same_matter(vocabulary: &Vocabulary, old: &Entry, new: &Entry, option: &Profile) -> bool {
    let topic = |entry: &Entry| entry.topic.as_deref().map(TopicKey::of);
    let [old_head, old_reason, new_head, new_reason] =
        [&old.text, &old.detail, &new.text, &new.detail]
            .map(|text| profile(vocabulary, text).without(option));
    let shares = |one: &Profile, other: &Profile| one.shared_with(other) > 0.0;
    new_head.terms().is_empty()
        || old_head.terms().len() <= 1
        || shares(&old_head, &new_head)
        || shares(&old_head, &new_reason)
        || shares(&old_reason, &new_head)
        || (topic(old).is_some() && topic(old) == topic(new))
        || new.links.iter().any(|link| link.to == old.id)
}

fn profile(vocabulary: &Vocabulary, text: &str) -> Profile {
    Profile::of(vocabulary, [(text, 1.0)])
}

fn without_reason(option: &str) -> &str {
    let reason = BEFORE_A_REASON.iter().filter_map(|mark| option.find(mark)).min();
    &option[..reason.unwrap_or(option.len())]
}

/// The text without what it turns away from, as in "Postgres rather than Redis".
fn affirmed(text: &str) -> String {
    let is_among =
        |words: &[&str], word: &str| words.iter().any(|listed| listed.eq_ignore_ascii_case(word));
    let mut is_away = false;
    let is_affirmed = |word: &&str| {
        is_away = is_among(TURNING_AWAY, word) || (is_away && !is_among(TURNING_BACK, word));
        let is_affirmed = !is_away;
        is_away &= !word.ends_with([',', ';', ':', '.']);
        is_affirmed
    };
    text.split_whitespace().take(WORDS_READ).filter(is_affirmed).collect::<Vec<_>>().join(" ")
}
