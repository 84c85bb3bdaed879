//! A real BERT, small enough to generate. It knows a few subjects, each by several words.

use std::{fs, path::Path};

use serde_json::{Map, Value, json};

pub const SUBJECTS: [&str; 5] = [
    "queue broker rabbitmq jobs",
    "money cents prices",
    "login sessions cookies",
    "pictures thumbnails images",
    "zebra giraffe",
];
const WIDTH: usize = 32;
const POSITIONS: usize = 64;

/// Writes the three files of a model whose words are `subjects`.
pub fn write(directory: &Path, subjects: &[&str]) {
    let groups = ["[UNK] [CLS] [SEP]"].iter().chain(subjects).zip(1_usize..);
    let words: Vec<_> = groups
        .flat_map(|(group, subject)| group.split(' ').map(move |word| (word, subject)))
        .collect();
    let vocab: Map<_, _> =
        words.iter().zip(0..).map(|((word, _), id)| ((*word).into(), id.into())).collect();
    let tokenizer =
        json!({"normalizer": {"lowercase": true}, "model": {"type": "WordPiece", "vocab": vocab}});
    let config = json!({
        "model_type": "bert", "vocab_size": words.len(), "hidden_size": WIDTH,
        "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 2 * WIDTH,
        "max_position_embeddings": POSITIONS, "type_vocab_size": 2, "layer_norm_eps": 1e-12,
    });
    fs::create_dir_all(directory).unwrap();
    fs::write(directory.join("config.json"), config.to_string()).unwrap();
    fs::write(directory.join("tokenizer.json"), tokenizer.to_string()).unwrap();
    fs::write(directory.join("model.safetensors"), weights(&words)).unwrap();
}

fn weights(words: &[(&str, usize)]) -> Vec<u8> {
    // The rows of a Hadamard matrix put the subjects at right angles.
    let row = |subject: usize| {
        (0..WIDTH).map(move |at| (-1.0_f32).powi((at & subject).count_ones() as i32))
    };
    let mut file = Tensors::default();
    let word_vectors = words.iter().flat_map(|&(_, subject)| row(subject)).collect();
    file.add("embeddings.word_embeddings.weight", &[words.len(), WIDTH], word_vectors);
    file.noise("embeddings.position_embeddings.weight", &[POSITIONS, WIDTH], 0.0, 0.02);
    file.noise("embeddings.token_type_embeddings.weight", &[2, WIDTH], 0.0, 0.02);
    file.norm("embeddings");
    for layer in (0..2).map(|layer| format!("encoder.layer.{layer}")) {
        for (part, shape, spread) in [
            ("attention.self.query", [WIDTH, WIDTH], 0.3),
            ("attention.self.key", [WIDTH, WIDTH], 0.3),
            ("attention.self.value", [WIDTH, WIDTH], 0.2),
            ("attention.output.dense", [WIDTH, WIDTH], 0.03),
            ("intermediate.dense", [2 * WIDTH, WIDTH], 0.3),
            ("output.dense", [WIDTH, 2 * WIDTH], 0.03),
        ] {
            file.noise(&format!("{layer}.{part}.weight"), &shape, 0.0, spread);
            file.noise(&format!("{layer}.{part}.bias"), &shape[..1], 0.0, 0.05);
        }
        file.norm(&format!("{layer}.attention.output"));
        file.norm(&format!("{layer}.output"));
    }
    let table = Value::Object(file.table).to_string();
    [&(table.len() as u64).to_le_bytes(), table.as_bytes(), &file.data].concat()
}

#[derive(Default)]
struct Tensors {
    table: Map<String, Value>,
    data: Vec<u8>,
    /// A generator of our own, since reference vectors depend on its exact numbers.
    state: u32,
}

impl Tensors {
    fn add(&mut self, name: &str, shape: &[usize], values: Vec<f32>) {
        let start = self.data.len();
        self.data.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        let listed =
            json!({"dtype": "F32", "shape": shape, "data_offsets": [start, self.data.len()]});
        self.table.insert(name.into(), listed);
    }

    fn noise(&mut self, name: &str, shape: &[usize], middle: f32, spread: f32) {
        let next = |_| {
            self.state = self.state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            middle + spread * ((self.state >> 16) as f32 / 32_768.0 - 1.0)
        };
        let values = (0..shape.iter().product()).map(next).collect();
        self.add(name, shape, values);
    }

    fn norm(&mut self, owner: &str) {
        self.noise(&format!("{owner}.LayerNorm.weight"), &[WIDTH], 1.0, 0.05);
        self.noise(&format!("{owner}.LayerNorm.bias"), &[WIDTH], 0.0, 0.05);
    }
}
