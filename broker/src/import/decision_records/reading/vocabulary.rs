//! Looks words up in `vocabulary.toml`.

use std::{collections::BTreeMap, sync::LazyLock};

use foldhash::HashMap;
use serde::Deserialize;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// What a section or a field is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Title,
    Status,
    // Dates, the most telling first.
    Decided,
    Date,
    Created,
    Updated,
    // Statements of the decision, the most telling first.
    Decision,
    Outcome,
    Summary,
    Options,
    Alternatives,
    Links,
    Reasoning,
    History,
    Apparatus,
}

/// Later stages win, because a record often keeps the lines of its earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Proposed,
    Accepted,
    Rejected,
    Withdrawn,
    Superseded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    Supersedes,
    SupersededBy,
    Amends,
}

/// The other kinds of word. The file says what each is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Word {
    LeadIn,
    Connective,
    Partial,
    Nothing,
    Chosen,
    Negation,
    Option,
    Criterion,
    Collection,
    Unsettled,
    Series,
    Template,
    Placeholder,
    Ambiguous,
    Credit,
}

#[derive(Deserialize)]
pub struct Vocabulary {
    roles: Phrases<Role>,
    pub stages: Phrases<Stage>,
    pub links: Phrases<Relation>,
    pub trailing_links: Phrases<Relation>,
    words: Phrases<Word>,
}

pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    toml_edit::de::from_str(include_str!("vocabulary.toml")).expect("a tested vocabulary")
});

/// The meanings of each phrase, by its normal form.
#[derive(Deserialize)]
#[serde(from = "BTreeMap<T, Vec<String>>", bound = "T: Copy + Ord + Deserialize<'de>")]
pub struct Phrases<T> {
    meanings: HashMap<String, Vec<T>>,
    most_words: usize,
}

impl<T: Copy> From<BTreeMap<T, Vec<String>>> for Phrases<T> {
    fn from(lists: BTreeMap<T, Vec<String>>) -> Self {
        let mut all = Self { meanings: HashMap::default(), most_words: 0 };
        for (meaning, phrases) in lists {
            for phrase in phrases {
                all.most_words = all.most_words.max(words(&phrase).count());
                all.meanings.entry(normal(&phrase)).or_default().push(meaning);
            }
        }
        all
    }
}

impl<T: Copy> Phrases<T> {
    /// The meaning of the longest phrase that `text` starts with, and what follows the phrase.
    pub fn leading<'a>(&self, text: &'a str) -> Option<(T, &'a str)> {
        self.prefixes(text).last()
    }

    /// The meaning of `text`, if it is one phrase and no more.
    pub fn exact(&self, text: &str) -> Option<T> {
        self.leading(text).filter(|(_, rest)| is_blank(rest)).map(|(meaning, _)| meaning)
    }

    fn prefixes<'a>(&self, text: &'a str) -> impl Iterator<Item = (T, &'a str)> {
        let mut phrase = String::new();
        words(text).take(self.most_words).flat_map(move |(word, rest)| {
            phrase.extend([if phrase.is_empty() { "" } else { " " }, &fold(word)]);
            self.meanings.get(&phrase).into_iter().flatten().map(move |&meaning| (meaning, rest))
        })
    }
}

impl Word {
    /// What follows such a word at the start of `text`.
    pub fn strip(self, text: &str) -> Option<&str> {
        let found = VOCABULARY.words.prefixes(text).filter(|&(word, _)| word == self);
        found.last().map(|(_, rest)| rest)
    }

    pub fn is(self, text: &str) -> bool {
        self.strip(text).is_some_and(is_blank)
    }

    pub fn is_in(self, text: &str) -> bool {
        tails(text).any(|tail| self.strip(tail).is_some())
    }
}

impl Role {
    /// The role of a heading or label. It may be numbered, or give two names, as in
    /// `2. Decision (決定)` and `Decision and rationale`.
    pub fn of(label: &str) -> Option<Self> {
        let label = label.trim_start_matches(|c: char| !c.is_alphabetic());
        let exact = |name: &str| VOCABULARY.roles.exact(name);
        exact(label).or_else(|| {
            let first = exact(label.split(['/', '(', '（']).next()?);
            let joined = || label.split_once(" and ").or_else(|| label.split_once(" & "));
            first.or_else(|| joined().and_then(|(one, other)| Some(exact(one)?.min(exact(other)?))))
        })
    }

    /// The role whose name `text` starts with, and the rest.
    pub fn leading(text: &str) -> Option<(Self, &str)> {
        VOCABULARY.roles.leading(text)
    }

    /// Whether it tells of the record, and is no part of its text.
    pub fn is_field(self) -> bool {
        self == Self::Status || self.is_date()
    }

    pub fn is_date(self) -> bool {
        (Self::Decided..=Self::Updated).contains(&self)
    }
}

/// The words of `text` in lower case, without accents and with one space between them.
pub fn normal(text: &str) -> String {
    words(text).map(|(word, _)| fold(word)).collect::<Vec<_>>().join(" ")
}

pub fn is_blank(text: &str) -> bool {
    !text.chars().any(char::is_alphanumeric)
}

/// `text` from each of its words on.
pub fn tails(text: &str) -> impl Iterator<Item = &str> {
    words(text).map(|(word, rest)| &text[text.len() - rest.len() - word.len()..])
}

/// Each word, and what follows it. In scripts that leave no spaces, each character is a word.
fn words(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    let stands_alone = |c: char| ('\u{2e80}'..='\u{9fff}').contains(&c);
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let first = text.chars().next()?;
        let continues = |c: char| {
            is_combining_mark(c)
                || (c.is_alphanumeric() && !stands_alone(c) && !stands_alone(first))
        };
        let rest = text[first.len_utf8()..].trim_start_matches(continues);
        let word = &text[..text.len() - rest.len()];
        text = rest;
        Some((word, rest))
    })
}

fn fold(word: &str) -> String {
    word.nfkd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase).collect()
}
