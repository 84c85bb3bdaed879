//! The BERT encoder: tokens in, one unit vector out.

use std::{
    fs::{self, File},
    iter,
    path::Path,
};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{
    folder::CONFIG,
    matrix::{self, View},
    weights::{Reader, Tensor, Weights, read_at},
};

/// Fewer would leave little room for text beside a prefix and the special tokens.
const FEWEST_POSITIONS: usize = 32;

/// What matters here of `config.json`.
#[derive(Deserialize)]
pub struct Config {
    pub vocab_size: usize,
    pub hidden_size: usize,
    pub max_position_embeddings: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    intermediate_size: usize,
    type_vocab_size: usize,
    layer_norm_eps: f32,
}

pub struct Bert {
    pub config: Config,
    weights: Weights,
    /// Where the word vectors start in the file.
    words_offset: u64,
    positions: Tensor,
    segments: Tensor,
    input_norm: Affine,
    layers: Vec<Layer>,
}

struct Layer {
    query: Affine,
    key: Affine,
    value: Affine,
    attended: Affine,
    attended_norm: Affine,
    widen: Affine,
    narrow: Affine,
    output_norm: Affine,
}

struct Affine {
    weight: Tensor,
    bias: Tensor,
}

impl Config {
    pub fn read(directory: &Path) -> Result<Self> {
        Self::parse(&fs::read(directory.join(CONFIG))?).context(CONFIG)
    }

    fn parse(json: &[u8]) -> Result<Self> {
        let all: serde_json::Value = serde_json::from_slice(json)?;
        for (key, supported) in [
            ("model_type", "bert"),
            ("hidden_act", "gelu"),
            ("position_embedding_type", "absolute"),
        ] {
            let found = &all[key];
            let is_supported = found.is_null() || found == supported;
            ensure!(is_supported, "its {key} is {found}, and only \"{supported}\" is supported");
        }
        let config: Self = serde_json::from_value(all)?;
        let sizes = [config.hidden_size, config.intermediate_size, config.type_vocab_size];
        let is_sound = !sizes.contains(&0)
            && config.hidden_size.is_multiple_of(config.num_attention_heads)
            && config.max_position_embeddings >= FEWEST_POSITIONS;
        ensure!(is_sound, "its sizes do not make a usable encoder");
        Ok(config)
    }
}

impl Bert {
    pub fn load(config: Config, file: &File) -> Result<Self> {
        let (width, wide) = (config.hidden_size, config.intermediate_size);
        let mut reader = Reader::new(file)?;
        let table = |name| format!("embeddings.{name}_embeddings.weight");
        let words_offset = reader.locate(&table("word"), &[config.vocab_size, width])?.start;
        let positions =
            reader.read(&table("position"), &[config.max_position_embeddings, width])?;
        let segments = reader.read(&table("token_type"), &[config.type_vocab_size, width])?;
        let mut affine = |name: &str, shape: &[usize]| -> Result<Affine> {
            let weight = reader.read(&format!("{name}.weight"), shape)?;
            Ok(Affine { weight, bias: reader.read(&format!("{name}.bias"), &shape[..1])? })
        };
        let input_norm = affine("embeddings.LayerNorm", &[width])?;
        let layers = (0..config.num_hidden_layers).map(|layer| {
            let mut part =
                |name, shape: &[usize]| affine(&format!("encoder.layer.{layer}.{name}"), shape);
            Ok(Layer {
                query: part("attention.self.query", &[width, width])?,
                key: part("attention.self.key", &[width, width])?,
                value: part("attention.self.value", &[width, width])?,
                attended: part("attention.output.dense", &[width, width])?,
                attended_norm: part("attention.output.LayerNorm", &[width])?,
                widen: part("intermediate.dense", &[wide, width])?,
                narrow: part("output.dense", &[width, wide])?,
                output_norm: part("output.LayerNorm", &[width])?,
            })
        });
        let layers = layers.collect::<Result<_>>()?;
        let weights = reader.finish();
        Ok(Self { config, weights, words_offset, positions, segments, input_norm, layers })
    }

    /// The mean of the tokens' final states, scaled to length 1. `file` is the one that was loaded.
    pub fn encode(&self, tokens: &[u32], file: &File) -> Result<Vec<f32>> {
        let mut states = self.look_up(tokens, file)?;
        for layer in &self.layers {
            let attended = self.attend(layer, &states, tokens.len());
            self.add_dense(&mut states, &layer.attended, &attended);
            self.normalise(&mut states, &layer.attended_norm);
            let mut widened = self.dense(&layer.widen, &states);
            matrix::gelu(&mut widened);
            self.add_dense(&mut states, &layer.narrow, &widened);
            self.normalise(&mut states, &layer.output_norm);
        }
        let sums = states.chunks(tokens.len()).map(|row| row.iter().sum()).collect();
        matrix::unit(sums).context("its weights give no usable vector")
    }

    fn look_up(&self, tokens: &[u32], file: &File) -> Result<Vec<f32>> {
        let width = self.config.hidden_size;
        let positions = self.weights.get(&self.positions).chunks(width);
        let first_segment = self.weights.get(&self.segments);
        let mut states = vec![0.0; width * tokens.len()];
        let mut word = vec![0.0_f32; width];
        for (column, (&token, position)) in iter::zip(tokens, positions).enumerate() {
            let offset = self.words_offset + u64::from(token) * size_of_val(&word[..]) as u64;
            read_at(file, offset, bytemuck::cast_slice_mut(&mut word))?;
            for (row, states) in states.chunks_mut(tokens.len()).enumerate() {
                states[column] = word[row] + position[row] + first_segment[row];
            }
        }
        self.normalise(&mut states, &self.input_norm);
        Ok(states)
    }

    fn attend(&self, layer: &Layer, states: &[f32], tokens: usize) -> Vec<f32> {
        let [queries, keys, values] =
            [&layer.query, &layer.key, &layer.value].map(|part| self.dense(part, states));
        let head_width = self.config.hidden_size / self.config.num_attention_heads;
        let scale = (head_width as f32).sqrt().recip();
        let mut attended = vec![0.0; states.len()];
        // A row for each token attended to, and a column for each token that attends.
        let mut shares = vec![0.0; tokens * tokens];
        for (head, attended) in attended.chunks_mut(head_width * tokens).enumerate() {
            let [queries, keys, values] = [&queries, &keys, &values]
                .map(|all| View::new(&all[head * attended.len()..][..attended.len()], tokens));
            shares.fill(0.0);
            matrix::add_product(&mut shares, scale, keys.transposed(), queries);
            matrix::softmax_columns(&mut shares, tokens);
            matrix::add_product(attended, 1.0, values, View::new(&shares, tokens));
        }
        attended
    }

    fn dense(&self, part: &Affine, states: &[f32]) -> Vec<f32> {
        let tokens = states.len() / self.config.hidden_size;
        let mut output = vec![0.0; self.weights.get(&part.bias).len() * tokens];
        self.add_dense(&mut output, part, states);
        output
    }

    fn add_dense(&self, sum: &mut [f32], part: &Affine, input: &[f32]) {
        let (weight, biases) = (self.weights.get(&part.weight), self.weights.get(&part.bias));
        let tokens = sum.len() / biases.len();
        for (row, bias) in sum.chunks_mut(tokens).zip(biases) {
            row.iter_mut().for_each(|value| *value += bias);
        }
        let weight = View::new(weight, weight.len() / biases.len());
        matrix::add_product(sum, 1.0, weight, View::new(input, tokens));
    }

    fn normalise(&self, states: &mut [f32], norm: &Affine) {
        let (gains, biases) = (self.weights.get(&norm.weight), self.weights.get(&norm.bias));
        matrix::normalise_columns(states, gains, biases, self.config.layer_norm_eps);
    }
}
