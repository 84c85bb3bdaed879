//! Recall through the real tools: `cargo bench --bench recall -- FOLDER [--model DIR]`.
//!
//! For each set the folder holds `SET.notes.jsonl` (`store`, `id`, `text`) and `SET.queries.jsonl`
//! (`store`, `query`, `relevant`). Each store becomes a project.

#[path = "../tests/support/mod.rs"]
mod support;

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use clap::Parser;
use serde_json::{Value, json};

use support::{Sandbox, each, text};

#[derive(Parser)]
struct Args {
    folder: Option<PathBuf>,
    /// A folder with an embedding model to install first
    #[arg(long)]
    model: Option<PathBuf>,
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let args = Args::parse();
    let Some(folder) = args.folder else {
        return println!(
            "recall: give a data folder, as in `cargo bench --bench recall -- FOLDER`"
        );
    };
    let names = fs::read_dir(&folder).unwrap().map(|file| file.unwrap().file_name());
    let mut sets: Vec<String> = names
        .filter_map(|name| Some(name.to_str()?.strip_suffix(".notes.jsonl")?.into()))
        .collect();
    sets.sort();
    println!(
        "| Set | Notes | Queries | recall@5 | recall@10 | MRR@10 |\n|---|---|---|---|---|---|"
    );
    for set in sets {
        let read = |part: &str| lines(&folder.join(format!("{set}.{part}.jsonl")));
        let (notes, queries) = (read("notes"), read("queries"));
        let [at_5, at_10, mrr] = measure(&notes, &queries, args.model.as_deref());
        println!(
            "| {set} | {} | {} | {at_5:.3} | {at_10:.3} | {mrr:.3} |",
            notes.len(),
            queries.len()
        );
    }
}

fn measure(notes: &[Value], queries: &[Value], model: Option<&Path>) -> [f64; 3] {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let mut note_of = HashMap::new();
    for note in notes {
        note_of.insert(
            client.find(text(&note["text"]), json!({"project": note["store"]})),
            &note["id"],
        );
    }
    if let Some(model) = model.map(|path| std::path::absolute(path).unwrap()) {
        sandbox.broker(&["model", "install", "--from", model.to_str().unwrap()]).ok();
        sandbox.broker(&["model", "wait"]).ok();
    }

    let mut sums = [0.0; 3];
    for query in queries {
        let result = client
            .call("search_context", json!({"query": query["query"], "project": query["store"]}));
        let relevant = query["relevant"].as_array().unwrap();
        let is_relevant = |id: &str| relevant.contains(note_of[id]);
        let hits: Vec<bool> = each(&result["hits"], "id").into_iter().map(is_relevant).collect();
        let recall =
            |k| hits.iter().take(k).filter(|&&hit| hit).count() as f64 / relevant.len() as f64;
        sums[0] += recall(5);
        sums[1] += recall(10);
        sums[2] += hits.iter().position(|&hit| hit).map_or(0.0, |rank| 1.0 / (rank + 1) as f64);
    }
    sums.map(|sum| sum / queries.len() as f64)
}

fn lines(path: &Path) -> Vec<Value> {
    fs::read_to_string(path)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}
