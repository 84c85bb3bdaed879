//! Whether a new decision chooses what was turned down for the same matter: an option that an
//! earlier decision rejected, or a decision that has since been retired or superseded.

use std::cell::LazyCell;

use super::{
    choice::{self, affirmed, without_reason},
    index::{Index, PROPOSAL_BUDGET},
    profile::Profile,
    related::MOST_PROPOSED,
    vocabulary::{Term, Vocabulary},
    words::{self, Shape},
};
use crate::memory::{
    Memory, Slot, TopicKey,
    entry::{Entry, Kind, Rel},
    lists::List,
    projects::Scope,
};

/// A choice that covers less of an option than this is another choice.
const MIN_OPTION_COVERAGE: f32 = 0.35;
/// The choice must cover most of what set the option apart from what was chosen then.
const MIN_DISTINCTIVE_COVERAGE: f32 = 0.55;
/// An option that makes up this much of a statement is its matter, and no means to another end.
const MOSTLY_THE_OPTION: f32 = 0.5;
/// A decision is made again when the new one holds this much of it. Two words of three are a
/// different choice for the same matter.
const MIN_REPEAT_COVERAGE: f32 = 0.75;
const MOST_WORDS_IN_A_NAME: usize = 3;

pub struct Rejection {
    pub decision: Slot,
    pub ground: Ground,
}

pub enum Ground {
    /// The decision turned this option down.
    TurnedDown(String),
    /// The decision made the same choice, and this entry retired or superseded it.
    EndedBy(Slot),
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

/// Looks among the decisions that `admits` accepts, in force or not.
pub fn find(
    index: &mut Index,
    memory: &Memory,
    scope: &Scope,
    new: &Entry,
    admits: impl Fn(Slot) -> bool,
) -> Vec<Rejection> {
    let chosen = choice::chosen(&index.vocabulary, &new.text);
    let mut propose = |terms: &[(Term, f32)], admits: &dyn Fn(Slot) -> bool| {
        index.best(memory, scope, terms, PROPOSAL_BUDGET, MOST_PROPOSED, admits)
    };
    let as_options = Vec::from_iter(chosen.terms().iter().map(|&(term, _)| (term.rejected(), 1.0)));
    let rejecting = propose(&as_options, &admits);
    let count = |list| scope.newest(memory, list).len();
    let mut ended = Vec::new();
    if count(List::Visible(Kind::Decision)) > count(List::InForce(Kind::Decision)) {
        ended = propose(chosen.terms(), &|slot| admits(slot) && !scope.code.governs(memory, slot));
    }

    let vocabulary = &index.vocabulary;
    let rejections = rejecting.into_iter().filter_map(|(decision, _)| {
        let option = turned_down(vocabulary, memory[decision].entry(), new, &chosen)?;
        Some(Rejection { decision, ground: Ground::TurnedDown(option.clone()) })
    });
    let repeats = ended.into_iter().filter_map(|(decision, _)| {
        let ending = memory.ending(decision).filter(|&by| memory[by].id != new.id)?;
        repeats(vocabulary, memory[decision].entry(), memory[ending].entry(), new, &chosen)
            .then_some(Rejection { decision, ground: Ground::EndedBy(ending) })
    });
    rejections.chain(repeats).collect()
}

fn turned_down<'a>(
    vocabulary: &Vocabulary,
    old: &'a Entry,
    new: &Entry,
    chosen: &Profile,
) -> Option<&'a String> {
    let old_choice = LazyCell::new(|| choice::chosen(vocabulary, &old.text));
    old.alternatives.iter().find(|text| {
        let option = choice::option(vocabulary, text);
        if option.covered_by(chosen) < MIN_OPTION_COVERAGE {
            return false;
        }
        // "Queue in Redis", beside the choice "Queue in Postgres", is the option Redis.
        let distinctive = option.without(&old_choice);
        distinctive.covered_by(chosen) >= MIN_DISTINCTIVE_COVERAGE
            && ((option.terms().len() > 1 && chosen.covered_by(&option) >= MOSTLY_THE_OPTION)
                || is_same_matter(vocabulary, old, new, &distinctive))
            && !choice::may_forbid(&new.text, &[without_reason(text), &old.text])
    })
}

/// Whether `new` makes the choice of `old` again, which `ending` retired or superseded.
fn repeats(
    vocabulary: &Vocabulary,
    old: &Entry,
    ending: &Entry,
    new: &Entry,
    chosen: &Profile,
) -> bool {
    let old_choice = choice::chosen(vocabulary, &old.text);
    let is_same_choice = if ending.kind == Kind::Decision {
        // What both chose is their matter, and the rest is what was given up.
        let successor = choice::chosen(vocabulary, &ending.text);
        let given_up = old_choice.without(&successor);
        given_up.covered_by(chosen) >= MIN_DISTINCTIVE_COVERAGE
            && old_choice.covered_by(chosen) > successor.covered_by(chosen)
            && is_same_matter(vocabulary, old, new, &given_up)
    } else {
        old_choice.covered_by(chosen) >= MIN_REPEAT_COVERAGE
    };
    let mut has_its_names = true;
    vocabulary.read(&affirmed(&old.text), |term, shape| {
        has_its_names &= shape != Shape::Name || chosen.has(term);
    });
    let is_repeated_whole = old.text.trim() == new.text.trim() && old.text != ending.text;
    (is_repeated_whole || (is_same_choice && has_its_names))
        && !new.links.contains(&Rel::Supersedes.to(old.id))
        && !choice::may_forbid(&new.text, &[&old.text])
}

/// Choosing Redis as a cache does not go back on turning it down as a queue.
fn is_same_matter(vocabulary: &Vocabulary, old: &Entry, new: &Entry, option: &Profile) -> bool {
    let topic = |entry: &Entry| entry.topic.as_deref().map(TopicKey::of);
    let [old_head, old_reason, new_head, new_reason] =
        [&old.text, &old.detail, &new.text, &new.detail]
            .map(|text| Profile::of_text(vocabulary, text).without(option));
    let shares = |one: &Profile, other: &Profile| one.shared_with(other) > 0.0;
    new_head.terms().is_empty()
        || old_head.terms().len() <= 1
        || shares(&old_head, &new_head)
        || shares(&old_head, &new_reason)
        || shares(&old_reason, &new_head)
        || (topic(old).is_some() && topic(old) == topic(new))
        || new.links.iter().any(|link| link.to == old.id)
}
