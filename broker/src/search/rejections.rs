//! Whether a new decision chooses an option that an earlier one turned down for the same matter.

use std::cell::LazyCell;

use super::{
    index::Index,
    profile::Profile,
    related::MOST_PROPOSED,
    vocabulary::Vocabulary,
    words::{self, Shape},
};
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
const MOST_WORDS_IN_A_NAME: usize = 3;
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

/// An option that a decision turned down, as a line of code would name it.
pub struct RejectedOption<'a> {
    pub text: &'a str,
    /// The words that set it apart from what was chosen.
    words: Vec<String>,
}

impl<'a> RejectedOption<'a> {
    /// `None` when it has no name, or is a whole sentence, whose words turn up by chance.
    pub fn new(text: &'a str, decision: &str) -> Option<Self> {
        let (vocabulary, chosen) = (Vocabulary::default(), plain_words(&affirmed(decision)));
        let is_telling =
            |word: &String| vocabulary.term(word).is_some_and(|term| !term.is_filler());
        let mut words = plain_words(without_reason(text));
        let is_distinct = words.iter().any(|word| is_telling(word) && !chosen.contains(word));
        // `serde_json` against `serde_yaml` needs both its parts, and "Queue in Redis" only the last.
        if without_reason(text).trim().contains(' ') {
            words.retain(|word| is_telling(word) && !chosen.contains(word));
        }
        (is_distinct && words.len() <= MOST_WORDS_IN_A_NAME).then_some(Self { text, words })
    }

    pub fn is_named_in(&self, line: &str) -> bool {
        let held = plain_words(line);
        self.words.iter().all(|word| held.contains(word))
    }
}

/// Compounds count by their parts, so that `native-tls` is found in `native_tls::Connector`.
fn plain_words(text: &str) -> Vec<String> {
    let mut plain = Vec::new();
    words::split(text, |word, shape| {
        if !matches!(shape, Shape::Whole | Shape::Hump) {
            plain.push(word.to_owned());
        }
    });
    plain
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

pub fn without_reason(option: &str) -> &str {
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
