//! A model's word pieces, sorted so that all those that start a text are found in one descent.

use std::{collections::HashMap, fmt, ops::Range};

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, SeqAccess, Visitor},
};
use unicode_script::{Script, UnicodeScript};

/// English vocabularies hold up to 500 stray pieces of a script that the model never learned.
const PIECES_OF_A_KNOWN_SCRIPT: usize = 600;

/// Two allocations however many pieces there are, so that none lingers in the heap.
#[derive(Default)]
pub struct Vocabulary {
    spellings: String,
    pieces: Vec<Piece>,
}

pub struct Piece {
    spelling: Range<usize>,
    pub id: u32,
    /// The logarithm of its probability, in a Unigram vocabulary.
    pub score: f64,
}

impl Vocabulary {
    /// The pieces that are `mark` and then the start of `text`, shortest first, each with the
    /// number of bytes of `text` that it covers.
    pub fn starting<'a>(
        &'a self,
        mark: &'a str,
        text: &'a str,
    ) -> impl Iterator<Item = (usize, &'a Piece)> {
        let mut candidates = &self.pieces[..];
        let descent = mark.bytes().chain(text.bytes()).enumerate().map_while(move |(at, byte)| {
            let byte_of = |piece: &Piece| self.spelling(piece).as_bytes().get(at).copied();
            candidates =
                &candidates[candidates.partition_point(|piece| byte_of(piece) < Some(byte))..];
            candidates =
                &candidates[..candidates.partition_point(|piece| byte_of(piece) == Some(byte))];
            Some((at + 1, candidates.first()?))
        });
        descent
            .filter(|(length, piece)| piece.spelling.len() == *length && *length > mark.len())
            .map(|(length, piece)| (length - mark.len(), piece))
    }

    pub fn id(&self, spelling: &str) -> Option<u32> {
        let found = self.pieces.binary_search_by(|piece| self.spelling(piece).cmp(spelling));
        found.ok().map(|index| self.pieces[index].id)
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// The scripts that have enough pieces for the model to have been trained on them.
    pub fn scripts(&self) -> Vec<Script> {
        let mut counts = HashMap::<Script, usize>::new();
        for piece in &self.pieces {
            if let Some(script) = self.spelling(piece).chars().find_map(script) {
                *counts.entry(script).or_default() += 1;
            }
        }
        let enough = PIECES_OF_A_KNOWN_SCRIPT.min(self.pieces.len() / 10);
        counts.into_iter().filter(|&(_, count)| count >= enough).map(|(script, _)| script).collect()
    }

    fn spelling(&self, piece: &Piece) -> &str {
        &self.spellings[piece.spelling.clone()]
    }

    fn push(&mut self, spelling: &str, id: u32, score: f64) {
        let start = self.spellings.len();
        self.spellings.push_str(spelling);
        self.pieces.push(Piece { spelling: start..self.spellings.len(), id, score });
    }
}

/// Digits, punctuation and accents belong to no script.
pub fn script(c: char) -> Option<Script> {
    if c.is_ascii() {
        return c.is_ascii_alphabetic().then_some(Script::Latin);
    }
    Some(c.script())
        .filter(|script| !matches!(script, Script::Common | Script::Inherited | Script::Unknown))
}

impl<'de> Deserialize<'de> for Vocabulary {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Self { spellings, mut pieces } = deserializer.deserialize_any(Self::default())?;
        pieces.sort_unstable_by_key(|piece| &spellings[piece.spelling.clone()]);
        Ok(Self { spellings, pieces })
    }
}

impl<'de> Visitor<'de> for Vocabulary {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("pieces with their ids (WordPiece) or their scores (Unigram)")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut ids: A) -> Result<Self, A::Error> {
        while let Some((spelling, id)) = ids.next_entry::<String, _>()? {
            self.push(&spelling, id, 0.0);
        }
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut scores: A) -> Result<Self, A::Error> {
        while let Some((spelling, score)) = scores.next_element::<(String, _)>()? {
            self.push(&spelling, self.pieces.len() as u32, score);
        }
        Ok(self)
    }
}
