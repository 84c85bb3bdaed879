//! Reading from a decision's words what it chooses, and what it turns down.

use std::sync::LazyLock;

use super::{
    profile::Profile,
    vocabulary::Vocabulary,
    words::{self, Shape},
};

/// The choice is stated at the start of a text.
const WORDS_READ: usize = 200;
/// After these, a sentence names what it does not choose.
const TURNING_AWAY: &[&str] = &[
    "abandon", "avoid", "don't", "drop", "from", "instead", "neither", "never", "no", "nor", "not",
    "over", "rather", "remove", "replace", "retire", "stop", "than", "without", "won't",
];
/// After these, it is back to what it does choose.
const TURNING_BACK: &[&str] = &["and", "but", "by", "favor", "favour", "for", "to", "with"];
/// With one of these, a sentence may name an option only to keep it out, wherever the word stands:
/// "Ban floats", "Floats are banned", "The build fails on floats".
const FORBIDDING: &str = "against ban block cannot can't deny deprecate delete disable disallow \
    discourage eliminate exclude fail forbid forbidden guard lint nobody none off out outlaw \
    prevent prohibit purge refuse reject rid skip strip unsupported warn";
/// In an option, these start the reason for turning it down.
const BEFORE_A_REASON: [&str; 9] =
    [": ", " (", " - ", " \u{2014} ", " \u{2013} ", ", ", "; ", " because ", " but "];

static FORBIDDING_STEMS: LazyLock<Vec<u64>> =
    LazyLock::new(|| FORBIDDING.split(' ').map(super::vocabulary::stem).collect());

pub fn chosen(vocabulary: &Vocabulary, decision: &str) -> Profile {
    Profile::of_text(vocabulary, &affirmed(decision))
}

pub fn option(vocabulary: &Vocabulary, alternative: &str) -> Profile {
    // Inside a sentence, a capital marks a name, such as Go, that would otherwise be filler.
    Profile::of_text(vocabulary, &format!("use {}", without_reason(alternative)))
}

/// Whether `decision` may be forbidding what it names. A word that the `earlier` texts use too is
/// part of their matter, as "delete" is in "Soft delete".
pub fn may_forbid(decision: &str, earlier: &[&str]) -> bool {
    let mut found = forbidding_words(decision);
    for text in earlier {
        if !found.is_empty() {
            let known = forbidding_words(text);
            found.retain(|word| !known.contains(word));
        }
    }
    !found.is_empty()
}

fn forbidding_words(text: &str) -> Vec<u64> {
    let mut found = Vec::new();
    for chunk in text.split_whitespace().take(WORDS_READ) {
        // The parts of a compound such as "opt-out" forbid nothing.
        let mut is_first = true;
        words::split(chunk, |word, shape| {
            if std::mem::take(&mut is_first) && shape == Shape::Plain {
                found.push(super::vocabulary::stem(word));
            }
        });
    }
    found.retain(|stem| FORBIDDING_STEMS.contains(stem));
    found
}

pub fn without_reason(option: &str) -> &str {
    let reason = BEFORE_A_REASON.iter().filter_map(|mark| option.find(mark)).min();
    &option[..reason.unwrap_or(option.len())]
}

/// The text without what it turns away from, as in "Postgres rather than Redis".
pub fn affirmed(text: &str) -> String {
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
