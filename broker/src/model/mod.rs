//! The embedding model: installing it, and turning text into vectors with it. It knows nothing of
//! entries, and a damaged model is always an error, never a crash.

mod bert;
mod download;
mod folder;
mod install;
mod matrix;
mod recipe;
mod tokenizer;
mod vocabulary;
mod weights;

use std::{
    fs::{self, File},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};

use self::{
    bert::{Bert, Config},
    folder::{Stamp, TOKENIZER, WEIGHTS},
    tokenizer::Tokenizer,
};
pub use self::{
    folder::{FolderStamp, Installed},
    install::{install, remove},
    recipe::Recipe,
};

/// A longer query is judged by its start, which bounds the time that a search takes.
const QUERY_TOKENS: usize = 48;
/// Far more than those tokens take, so that a huge query is not tokenised whole.
const QUERY_BYTES: usize = 4096;
/// Enough for the longest entry that a tool takes. A longer import is sampled evenly.
const MOST_PASSAGES: usize = 128;

pub struct Model {
    pub recipe: Recipe,
    tokenizer: Tokenizer,
    bert: Bert,
    /// Opened for each use, since Windows cannot replace a folder that has an open file in it.
    weights_path: PathBuf,
    weights_stamp: Stamp,
    /// The directions of an empty query and an empty passage, at right angles to each other.
    blanks: Vec<Vec<f32>>,
}

/// As much text as the model reads at once.
pub struct Passage(Vec<u32>);

impl Model {
    /// Notices files that make no sense. Only [`Installed::check`] notices a changed weight.
    pub fn load(installed: &Installed) -> Result<Self> {
        let config = Config::read(&installed.directory)?;
        ensure!(config.hidden_size == usize::from(installed.width), "its manifest is wrong");
        let tokenizer = Tokenizer::parse(&fs::read(installed.path(TOKENIZER))?, config.vocab_size)
            .context(TOKENIZER)?;
        let weights_path = installed.path(WEIGHTS);
        let weights_stamp = Stamp::of(&weights_path)?;
        let bert = Bert::load(config, &File::open(&weights_path)?).context(WEIGHTS)?;
        let recipe = Recipe::of(&installed.name);
        let mut model =
            Self { recipe, tokenizer, bert, weights_path, weights_stamp, blanks: Vec::new() };
        for prefix in [recipe.passage_prefix, recipe.query_prefix] {
            let blank = model.frame(&model.tokenizer.tokens(prefix), &[]);
            let direction = model.without_blanks(model.encode(&blank).context(WEIGHTS)?);
            model.blanks.extend(direction);
        }
        Ok(model)
    }

    /// Whether `text` is in a script that the model was trained on. If not, its vector is noise.
    pub fn knows(&self, text: &str) -> bool {
        self.tokenizer.knows(text)
    }

    pub fn query(&self, text: &str) -> Passage {
        let (prefix, tokens, read) = self.query_tokens(text);
        self.frame(&prefix, &tokens[..read])
    }

    /// How much of `query` goes into its vector, from 0 to 1.
    pub fn share_read(&self, query: &str) -> f32 {
        let (_, tokens, read) = self.query_tokens(query);
        read as f32 / tokens.len().max(1) as f32
    }

    /// The prefix's tokens, the text's, and how many of those are read.
    fn query_tokens(&self, text: &str) -> (Vec<u32>, Vec<u32>, usize) {
        let prefix = self.tokenizer.tokens(self.recipe.query_prefix);
        let tokens = self.tokenizer.tokens(protocol::text::clip(text, QUERY_BYTES).as_ref());
        let read = tokens.len().min(self.room(QUERY_TOKENS, &prefix));
        (prefix, tokens, read)
    }

    /// Splits `text` into overlapping passages of one length, or none if its script is unknown.
    pub fn passages(&self, text: &str) -> Vec<Passage> {
        if !self.knows(text) {
            return Vec::new();
        }
        let prefix = self.tokenizer.tokens(self.recipe.passage_prefix);
        let tokens = self.tokenizer.tokens(text);
        let room = self.room(self.recipe.passage_tokens, &prefix);
        windows(tokens.len(), room).map(|window| self.frame(&prefix, &tokens[window])).collect()
    }

    /// A vector of length 1, or none if the passage says nothing to the model.
    ///
    /// What the model makes of any text at all is taken out. Left in, it puts every short text
    /// close to every other, and no similarity is low enough to mean "unrelated".
    pub fn embed(&self, passage: &Passage) -> Result<Option<Vec<f32>>> {
        let vector =
            self.encode(passage).map_err(|cause| folder::damaged(&self.weights_path, cause))?;
        Ok(self.without_blanks(vector))
    }

    fn without_blanks(&self, mut vector: Vec<f32>) -> Option<Vec<f32>> {
        for blank in &self.blanks {
            let shared = matrix::dot(&vector, blank);
            vector.iter_mut().zip(blank).for_each(|(value, blank)| *value -= shared * blank);
        }
        matrix::unit(vector)
    }

    /// The model's own vector, as other implementations give it.
    pub fn encode(&self, passage: &Passage) -> Result<Vec<f32>> {
        let file = File::open(&self.weights_path)?;
        ensure!(Stamp::of(&self.weights_path)? == self.weights_stamp, "it changed while in use");
        self.bert.encode(&passage.0, &file)
    }

    /// How many tokens of text fit when `limit` must also hold the frame.
    fn room(&self, limit: usize, prefix: &[u32]) -> usize {
        limit.min(self.bert.config.max_position_embeddings) - prefix.len() - 2
    }

    fn frame(&self, prefix: &[u32], tokens: &[u32]) -> Passage {
        Passage([&[self.tokenizer.start], prefix, tokens, &[self.tokenizer.end]].concat())
    }
}

/// The fewest windows, none longer than `room`, that cover `length` and overlap by an eighth of it.
fn windows(length: usize, room: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let overlap = (room / 8).min(length);
    let count = (length - overlap).div_ceil(room - overlap).clamp(1, MOST_PASSAGES);
    let size = ((length - overlap).div_ceil(count) + overlap).min(room);
    (0..count).map(move |index| {
        let start = (length - size) * index / (count - 1).max(1);
        start..start + size
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_cover_a_text_of_any_length() {
        for length in 0..2000 {
            let windows: Vec<_> = windows(length, 64).collect();
            assert_eq!((windows[0].start, windows[windows.len() - 1].end), (0, length));
            assert!(windows.iter().all(|window| window.len() <= 64));
            assert!(windows.windows(2).all(|pair| pair[1].start + 8 <= pair[0].end));
            assert_eq!(windows.len() == 1, length <= 64);
        }
        assert_eq!(windows(1 << 30, 64).count(), MOST_PASSAGES);
    }
}
