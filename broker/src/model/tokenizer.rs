//! Turns text into a model's tokens, as its `tokenizer.json` says: by WordPiece or by Unigram.
//!
//! Text that spells a special token, such as `[SEP]`, is read as ordinary text.
//!
//! The `tokenizers` crate is not used: it takes 6 to 27 times the memory, and the process keeps
//! much of that after the model is dropped. `docs/meaning.md` has the figures.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{
    GeneralCategory::{Control, Format, NonspacingMark, PrivateUse},
    GeneralCategoryGroup::Punctuation,
    UnicodeGeneralCategory,
};
use unicode_script::Script;

use super::vocabulary::{Vocabulary, script};

/// WordPiece gives up on a longer word.
const LONGEST_WORD: usize = 100;
/// How much less likely Unigram takes an unknown character to be than the rarest piece.
const UNKNOWN_PENALTY: f64 = 10.0;

pub struct Tokenizer {
    vocabulary: Vocabulary,
    method: Method,
    scripts: Vec<Script>,
    unknown: u32,
    pub start: u32,
    pub end: u32,
}

enum Method {
    WordPiece(Normalizer),
    Unigram { unknown_score: f64 },
}

#[derive(Deserialize)]
struct TokenizerFile {
    normalizer: Option<Normalizer>,
    model: ModelSection,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Normalizer {
    lowercase: bool,
    /// Follows `lowercase` when absent.
    strip_accents: Option<bool>,
    handle_chinese_chars: bool,
}

#[derive(Deserialize)]
struct ModelSection {
    #[serde(rename = "type")]
    kind: Option<String>,
    /// Early files name no type, and only Unigram ones have this.
    unk_id: Option<u32>,
    vocab: Vocabulary,
}

impl Tokenizer {
    /// Every token that it gives is below `vocabulary_size`.
    pub fn parse(json: &[u8], vocabulary_size: usize) -> Result<Self> {
        let TokenizerFile { normalizer, model } = serde_json::from_slice(json)?;
        let vocabulary = model.vocab;
        let pieces = vocabulary.pieces();
        let fits = pieces.iter().all(|piece| (piece.id as usize) < vocabulary_size);
        ensure!(fits, "it has more tokens than config.json says");
        let (method, specials) = match (model.kind.as_deref(), model.unk_id) {
            (Some("WordPiece") | None, None) => {
                (Method::WordPiece(normalizer.unwrap_or_default()), ["[UNK]", "[CLS]", "[SEP]"])
            }
            (Some("Unigram") | None, _) => {
                let rarest = pieces.iter().map(|piece| piece.score).fold(0.0, f64::min);
                let unknown_score = rarest - UNKNOWN_PENALTY;
                (Method::Unigram { unknown_score }, ["<unk>", "<s>", "</s>"])
            }
            (Some(other), _) => bail!("it is {other:?}; WordPiece and Unigram are supported"),
        };
        let [unknown, start, end] = specials
            .map(|name| vocabulary.id(name).with_context(|| format!("it lacks the token {name}")));
        let scripts = vocabulary.scripts();
        Ok(Self { vocabulary, method, scripts, unknown: unknown?, start: start?, end: end? })
    }

    /// Whether most of `text` is in scripts that the model was trained on. It counts bytes, since
    /// a Chinese character says about as much as three Latin letters.
    pub fn knows(&self, text: &str) -> bool {
        let balance = text.chars().filter_map(|c| {
            let sign = if self.scripts.contains(&script(c)?) { 1 } else { -1 };
            Some(sign * c.len_utf8() as i64)
        });
        balance.sum::<i64>() > 0
    }

    /// Without the start and end tokens.
    pub fn tokens(&self, text: &str) -> Vec<u32> {
        let mut tokens = Vec::new();
        match &self.method {
            Method::WordPiece(normalizer) => {
                for word in normalizer.space_out(text).split_whitespace() {
                    tokens.extend(self.longest_pieces(word).unwrap_or_else(|| vec![self.unknown]));
                }
            }
            Method::Unigram { unknown_score } => {
                for word in sentencepiece_form(text).split_whitespace() {
                    tokens
                        .extend(self.likeliest_pieces(&format!("\u{2581}{word}"), *unknown_score));
                }
            }
        }
        tokens
    }

    fn longest_pieces(&self, mut word: &str) -> Option<Vec<u32>> {
        if word.chars().count() > LONGEST_WORD {
            return None;
        }
        let mut tokens = Vec::new();
        while !word.is_empty() {
            let mark = if tokens.is_empty() { "" } else { "##" };
            let (length, piece) = self.vocabulary.starting(mark, word).last()?;
            tokens.push(piece.id);
            word = &word[length..];
        }
        Some(tokens)
    }

    /// Viterbi's algorithm.
    fn likeliest_pieces(&self, word: &str, unknown_score: f64) -> Vec<u32> {
        // For each end: the best score of a split up to there, its last token, and where that starts.
        let mut best: Vec<Option<(f64, u32, usize)>> = vec![None; word.len() + 1];
        for (start, c) in word.char_indices() {
            let so_far = best[start].map_or(0.0, |(score, ..)| score);
            let pieces = self.vocabulary.starting("", &word[start..]);
            let steps = pieces
                .filter(|(_, piece)| ![self.start, self.end].contains(&piece.id))
                .map(|(length, piece)| (length, piece.id, piece.score));
            for (length, id, score) in steps.chain([(c.len_utf8(), self.unknown, unknown_score)]) {
                let held = &mut best[start + length];
                if held.is_none_or(|(best_score, ..)| so_far + score > best_score) {
                    *held = Some((so_far + score, id, start));
                }
            }
        }
        let path = std::iter::successors(best[word.len()], |&(_, _, start)| best[start]);
        let mut tokens: Vec<u32> = path.map(|(_, id, _)| id).collect();
        tokens.reverse();
        tokens.dedup_by(|a, b| *a == self.unknown && *b == self.unknown);
        tokens
    }
}

impl Normalizer {
    /// BERT's normal form, with spaces around whatever is a word by itself.
    fn space_out(&self, text: &str) -> String {
        let mut text: String = text.chars().filter(|&c| !is_invisible(c)).collect();
        if self.strip_accents.unwrap_or(self.lowercase) {
            text = text.nfd().filter(|c| c.general_category() != NonspacingMark).collect();
        }
        let mut spaced = String::with_capacity(text.len());
        for c in text.chars() {
            let is_punctuation =
                c.is_ascii_punctuation() || c.general_category_group() == Punctuation;
            if is_punctuation || (self.handle_chinese_chars && is_ideograph(c)) {
                spaced.extend([' ', c, ' ']);
            } else if self.lowercase {
                spaced.extend(c.to_lowercase());
            } else {
                spaced.push(c);
            }
        }
        spaced
    }
}

/// SentencePiece's usual rules: NFKC, with controls dropped and invisible separators as spaces.
fn sentencepiece_form(text: &str) -> String {
    let separates = |c| matches!(c, '\u{200b}'..='\u{200f}' | '\u{2581}' | '\u{feff}' | '\u{fffd}');
    let kept = text.nfkc().filter(|c| c.is_whitespace() || !c.is_control());
    kept.map(|c| if separates(c) { ' ' } else { c }).collect()
}

fn is_invisible(c: char) -> bool {
    !matches!(c, '\t' | '\n' | '\r')
        && (c == '\u{fffd}' || matches!(c.general_category(), Control | Format | PrivateUse))
}

fn is_ideograph(c: char) -> bool {
    matches!(c as u32, 0x3400..=0x4dbf | 0x4e00..=0x9fff | 0xf900..=0xfaff | 0x20000..=0x2fa1f)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn check(described: Value, spellings: &[&str], rows: &[(&str, &str)]) -> Tokenizer {
        let tokenizer = Tokenizer::parse(described.to_string().as_bytes(), 99).unwrap();
        for (text, expected) in rows {
            let tokens = tokenizer.tokens(text);
            let found: Vec<_> = tokens.iter().map(|&id| spellings[id as usize]).collect();
            assert_eq!(found.join(" "), *expected, "for {text:?}");
        }
        tokenizer
    }

    #[test]
    fn word_piece_takes_the_longest_pieces() {
        let spellings: Vec<_> = "[UNK] [CLS] [SEP] cafe re red ##b ##db ##s [ ] / sep 語 a ##a \
            the of and to in"
            .split_whitespace()
            .collect();
        let vocab: serde_json::Map<_, _> =
            spellings.iter().zip(0..).map(|(piece, id)| (piece.to_string(), id.into())).collect();
        let described = json!({
            "normalizer": {"lowercase": true, "handle_chinese_chars": true},
            "model": {"type": "WordPiece", "vocab": vocab},
        });
        let rows = [
            ("Redb/CAFÉS", "red ##b / cafe ##s"),
            ("re\u{200b}d\u{0}\tredx", "red [UNK]"),
            ("a語a", "a 語 a"),
            ("[SEP]", "[ sep ]"),
            (&"a".repeat(101), "[UNK]"),
            (" \n", ""),
        ];
        let tokenizer = check(described, &spellings, &rows);
        for (text, known) in [
            ("Größe 3", true),
            ("缓存层改用redb实现", false),
            ("use 語 here", true),
            ("404", false),
        ] {
            assert_eq!(tokenizer.knows(text), known, "for {text:?}");
        }
    }

    #[test]
    fn unigram_takes_the_likeliest_pieces() {
        let spellings = ["<s>", "</s>", "<unk>", "▁", "▁ab", "▁a", "bc", "c", "s"];
        let scores = [0.0, 0.0, 0.0, -1.0, -3.0, -2.0, -2.0, -4.0, -4.0];
        let vocab: Vec<_> = spellings.iter().zip(scores).collect();
        let described = json!({"model": {"unk_id": 2, "vocab": vocab}});
        let rows = [
            ("abc ab", "▁a bc ▁ab"),
            ("ａｂ\u{200b}c", "▁ab ▁ c"),
            ("axyzc", "▁a <unk> c"),
            ("</s>", "▁ <unk> s <unk>"),
        ];
        check(described, &spellings, &rows);
    }
}
