//! From words to terms: stop words go, and the forms of one word become one term.
//!
//! A word's script chooses its stemmer. The Latin script names no one language, and gets English.

use std::{hash::BuildHasher, num::NonZeroU64, panic::catch_unwind, sync::LazyLock};

use foldhash::{HashMap, HashSet};
use rust_stemmers::{Algorithm, Stemmer};
use serde::{Deserialize, Serialize};

use super::words::{self, Shape};

const STOP_WORDS: &str = "a about above after again against all am an and any are aren't as at be \
    because been before being below between both but by can can't cannot could couldn't did didn't \
    do does doesn't doing don't down during each few for from further had hadn't has hasn't have \
    haven't having he her here hers herself him himself his how i i'd i'll i'm i've if in into is \
    isn't it its itself just me more most my myself no nor not now of off on once only or other \
    our ours ourselves out over own same she should shouldn't so some such than that the their \
    theirs them themselves then there these they they're this those through to too under until up \
    very was wasn't we we'd we'll we're we've were weren't what when where which while who whom \
    why will with won't would wouldn't you you're your yours yourself";

/// The commonest Russian, Greek and Arabic ones, as they are after folding.
const OTHER_STOP_WORDS: &str = "а без бы был была были было в во вот все вы да для до его ее если \
    есть еще же за и из или их к как когда ли мне мы на не нет но о об он она они от по при с со \
    так то только ты у уже что чтобы это этот я \
    απο για δεν ειναι ενα η θα και με μια να ο οι που σε στη στην στο τα τη την τησ το τον του των \
    أن أو إلى التي الذي على عن في لا ما مع من هذا هذه هل و";

/// Words that any decision might use, whatever its matter. A small store has too few entries to
/// show by itself that they are common.
const FILLER_WORDS: &str = "\
    actually add adopt already also always another anything approach avoid based best better \
    case change choose chose chosen continue could current day decide decision default drop \
    easier easy either else enough even every everything everywhere existing fine first five fix \
    four get give go good help hour however implement inside instead introduce issue keep know \
    last later less let like little look made make many may might minute month move much must \
    need never new next nothing now often old one option per pick please possible prefer problem \
    put rather really reason reasoning rely remove replace require run say second see seem set \
    shall simple simpler since single six small solution something start stay stick still stop \
    support sure switch take ten thank thing think three today try turn two use via want way \
    week well whether without work write year yet";

static STOP: LazyLock<HashSet<&str>> =
    LazyLock::new(|| STOP_WORDS.split(' ').chain(OTHER_STOP_WORDS.split(' ')).collect());
static FILLER: LazyLock<HashSet<u64>> =
    LazyLock::new(|| FILLER_WORDS.split(' ').map(stem).collect());

/// A hash of a word's stem, whose lowest two bits are flags. It is never zero, which keeps the
/// vocabulary a third smaller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Term(NonZeroU64);

const IS_FILLER: u64 = 1;
const IS_REJECTED: u64 = 2;

impl Term {
    /// The same word, as it occurs in an option that was turned down.
    pub fn rejected(self) -> Self {
        Self(self.0 | IS_REJECTED)
    }

    pub fn is_filler(self) -> bool {
        self.0.get() & IS_FILLER != 0
    }
}

/// Every word that was indexed, with its term. Stemming is most of the cost of indexing.
#[derive(Default, Serialize, Deserialize)]
pub struct Vocabulary {
    /// By the word's hash, which spares each lookup a second trip to memory.
    terms: HashMap<u64, Option<Term>>,
    /// The words themselves, each after a space.
    words: String,
}

impl Vocabulary {
    /// A stop word has no term.
    pub fn learn(&mut self, word: &str) -> Option<Term> {
        self.learn_as(word, || analyse(word))
    }

    pub fn extend(&mut self, other: &Self) {
        for word in other.words.split(' ').skip(1) {
            self.learn_as(word, || other.term(word));
        }
    }

    fn learn_as(&mut self, word: &str, term: impl FnOnce() -> Option<Term>) -> Option<Term> {
        *self.terms.entry(hash(word)).or_insert_with(|| {
            self.words.extend([" ", word]);
            term()
        })
    }

    /// What [`Self::learn`] gave, if it has seen the word.
    pub fn get(&self, word: &str) -> Option<Option<Term>> {
        self.terms.get(&hash(word)).copied()
    }

    /// Visits the terms of any text, and keeps nothing of it.
    pub fn read(&self, text: &str, mut visit: impl FnMut(Term, Shape)) {
        words::split(text, |word, shape| {
            if shape != Shape::Tail
                && let Some(term) = self.term(word)
            {
                visit(term, shape);
            }
        });
    }

    pub fn term(&self, word: &str) -> Option<Term> {
        self.get(word).unwrap_or_else(|| analyse(word))
    }

    /// The terms of the indexed words that start with `start`.
    pub fn completions(&self, start: &str) -> Vec<Term> {
        let start = format!(" {start}");
        let longer = self
            .words
            .match_indices(&start)
            .filter_map(|(at, _)| self.words[at + 1..].split(' ').next());
        longer.filter_map(|word| self.term(word)).collect()
    }
}

fn analyse(word: &str) -> Option<Term> {
    let stem = (!STOP.contains(word)).then(|| stem(word))?;
    NonZeroU64::new(stem << 2 | if FILLER.contains(&stem) { IS_FILLER } else { 0 }).map(Term)
}

pub fn stem(word: &str) -> u64 {
    let mut languages = word.chars().map(language);
    let first = languages.next().flatten();
    match first {
        Some(algorithm) if languages.all(|language| language == first) => {
            // The Greek stemmer panics on a few words, which must not cost a project its index.
            let stem = catch_unwind(|| Stemmer::create(algorithm).stem(word)).unwrap_or_default();
            // A word that is all ending must not meet every other such word.
            hash(if stem.is_empty() { word } else { &stem })
        }
        _ => hash(word),
    }
}

fn language(letter: char) -> Option<Algorithm> {
    match letter {
        'a'..='z' => Some(Algorithm::English),
        '\u{3b1}'..='\u{3c9}' => Some(Algorithm::Greek),
        '\u{430}'..='\u{44f}' => Some(Algorithm::Russian),
        '\u{621}'..='\u{652}' => Some(Algorithm::Arabic),
        '\u{b82}'..='\u{bcd}' => Some(Algorithm::Tamil),
        _ => None,
    }
}

pub fn hash(text: &str) -> u64 {
    foldhash::quality::FixedState::default().hash_one(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_that_breaks_its_stemmer_stays_whole() {
        assert_eq!(stem("ισαισαμε"), hash("ισαισαμε"));
    }

    #[test]
    fn no_stemmer_panics_on_any_word_of_its_script() {
        let mut rng = fastrand::Rng::with_seed(1);
        for script in ['α'..='ω', 'а'..='я', '\u{621}'..='\u{652}', '\u{b82}'..='\u{bcd}'] {
            for _ in 0..20_000 {
                let word: String = (0..rng.usize(1..9)).map(|_| rng.char(script.clone())).collect();
                assert_ne!(stem(&word), hash(""), "{word}");
            }
        }
    }
}
