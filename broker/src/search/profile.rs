//! What a text is about, as weighted terms that can be compared.

use protocol::text::floor_boundary;

use super::{
    vocabulary::{Term, Vocabulary},
    words::Shape,
};

/// The start of a text says what it is about.
const READ_BYTES: usize = 1500;

/// Sorted by term, each term once.
#[derive(Clone, Default)]
pub struct Profile(Vec<(Term, f32)>);

impl Profile {
    /// Each text comes with the weight of its words. Filler has none.
    pub fn of<'a>(
        vocabulary: &Vocabulary,
        texts: impl IntoIterator<Item = (&'a str, f32)>,
    ) -> Self {
        Self(Vec::with_capacity(16)).and(vocabulary, texts)
    }

    pub fn of_text(vocabulary: &Vocabulary, text: &str) -> Self {
        Self::of(vocabulary, [(text, 1.0)])
    }

    pub fn and<'a>(
        self,
        vocabulary: &Vocabulary,
        texts: impl IntoIterator<Item = (&'a str, f32)>,
    ) -> Self {
        let mut terms = self.0;
        for (text, weight) in texts {
            vocabulary.read(&text[..floor_boundary(text, READ_BYTES)], |term, shape| {
                if shape == Shape::Name || !term.is_filler() {
                    terms.push((term, weight * worth(shape)));
                }
            });
        }
        terms.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        terms.dedup_by_key(|&mut (term, _)| term);
        Self(terms)
    }

    pub fn terms(&self) -> &[(Term, f32)] {
        &self.0
    }

    pub fn has(&self, term: Term) -> bool {
        self.weight(term).is_some()
    }

    fn weight(&self, term: Term) -> Option<f32> {
        self.0.binary_search_by_key(&term, |&(term, _)| term).ok().map(|at| self.0[at].1)
    }

    pub fn scaled(mut self, mut by: impl FnMut(Term) -> f32) -> Self {
        self.0.iter_mut().for_each(|(term, weight)| *weight *= by(*term));
        self
    }

    pub fn without(&self, other: &Self) -> Self {
        Self(self.0.iter().copied().filter(|&(term, _)| !other.has(term)).collect())
    }

    /// The cosine of the two, from 0 to 1.
    pub fn cosine(&self, other: &Self) -> f32 {
        let length = |profile: &Self| {
            profile.0.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt()
        };
        let products =
            self.0.iter().filter_map(|&(term, weight)| Some(weight * other.weight(term)?));
        products.sum::<f32>() / (length(self) * length(other)).max(f32::EPSILON)
    }

    /// The weight of this one's terms that `other` has too.
    pub fn shared_with(&self, other: &Self) -> f32 {
        self.0.iter().filter(|&&(term, _)| other.has(term)).map(|(_, weight)| weight).sum()
    }

    /// The share of this one that `other` has too, from 0 to 1.
    pub fn covered_by(&self, other: &Self) -> f32 {
        self.shared_with(other) / self.shared_with(self).max(f32::EPSILON)
    }
}

/// A name is mostly the option that was chosen, which two matters can share. Pairs overlap, and a
/// compound comes both whole and split, so each counts for less than a word.
fn worth(shape: Shape) -> f32 {
    match shape {
        Shape::Plain => 1.0,
        Shape::Name => 0.7,
        Shape::Pair | Shape::Tail => 0.6,
        Shape::Whole => 0.3,
        Shape::Hump => 0.2,
    }
}
