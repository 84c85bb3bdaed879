//! Ties a decision to each file of an old commit, moves on, and compares what we say with git.

use std::{collections::HashMap, path::Path};

use serde_json::{Value, json};

use crate::{
    support::{Sandbox, text},
    truth::{Fate, Git},
};

/// The whole first-parent history is cut into spans of this many commits, so that none is chosen.
const SPAN: usize = 300;

#[derive(Debug)]
pub struct File {
    #[expect(dead_code, reason = "it is printed")]
    name: String,
    ours: Fate,
    /// By one diff for each commit of the span.
    stepwise: Fate,
    /// By one diff from the span's first commit to its last.
    end_to_end: Fate,
}

impl File {
    pub fn is_disputed(&self) -> bool {
        self.ours != self.stepwise || self.ours != self.end_to_end
    }
}

pub fn replay(repository: &Path) -> Vec<File> {
    let (sandbox, source) = (Sandbox::new(), std::path::absolute(repository).unwrap());
    let root = sandbox.directory("clone");
    let git = Git { sandbox: &sandbox, root: &root };
    git.run(&["clone", "-q", "--shared", "--no-checkout", source.to_str().unwrap(), "."]);
    let listed = git.run(&["rev-list", "--first-parent", "--reverse", "HEAD"]);
    let commits: Vec<&str> = listed.lines().collect();
    git.run(&["remote", "remove", "origin"]);
    let spans = commits.windows(SPAN + 1).step_by(SPAN);
    spans.flat_map(|span| replay_span(&git, span)).collect()
}

fn replay_span(git: &Git, span: &[&str]) -> Vec<File> {
    let (old, new) = (span[0], span[SPAN]);
    let (stepwise, end_to_end) = (git.fates(span), git.fates(&[old, new]));

    let machine = Sandbox::new();
    git.run(&["checkout", "-qf", "-B", "main", old]);
    let mut client = machine.code(git.root);
    let decide = |(number, path): (usize, &String)| {
        client.decide_with(&format!("Rule {number}"), json!({"files": [path]}))
    };
    let ids: Vec<String> = stepwise.keys().enumerate().map(decide).collect();
    git.run(&["reset", "-q", "--hard", new]);
    // This command waits for the look to end.
    machine.broker_in(git.root, &["check"]).ok();
    let log = machine.broker_in(git.root, &["log", "--json", "-n", &ids.len().to_string()]).json();
    let entries: HashMap<&str, &Value> = log["entries"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| (text(&entry["id"]), entry))
        .collect();

    let compare = |((path, stepwise), id): ((String, Fate), &String)| {
        let entry = entries[id.as_str()];
        let ours = match text(&entry["files"][0]) {
            _ if entry["why"] == "files_gone" => Fate::Gone,
            now if now == path => Fate::Kept,
            now => Fate::Moved(now.to_owned()),
        };
        let name = format!("{old:.10}..{new:.10} {path}");
        File { name, ours, stepwise, end_to_end: end_to_end[&path].clone() }
    };
    stepwise.into_iter().zip(&ids).map(compare).collect()
}

pub fn print_scores(name: &str, files: &[File]) {
    let agreed = || files.iter().filter(|file| file.stepwise == file.end_to_end);
    let disagreed = files.len() - agreed().count();
    println!("\n{name}: {} files, and git's two answers differ on {disagreed}\n", files.len());
    println!(
        "| Truth | Moved and followed | Gone and flagged | Others flagged |\n|---|---|---|---|"
    );
    print_row("Commit by commit", files.iter().map(|file| (&file.stepwise, &file.ours)));
    print_row("End to end", files.iter().map(|file| (&file.end_to_end, &file.ours)));
    print_row("Where both agree", agreed().map(|file| (&file.stepwise, &file.ours)));
}

fn print_row<'a>(name: &str, truths_and_ours: impl Iterator<Item = (&'a Fate, &'a Fate)>) {
    let (mut moved, mut gone, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for (truth, ours) in truths_and_ours {
        let is_flagged = *ours == Fate::Gone;
        if matches!(truth, Fate::Moved(_)) {
            moved.push(ours == truth);
        }
        if *truth == Fate::Gone { gone.push(is_flagged) } else { others.push(is_flagged) }
    }
    println!("| {name} | {} | {} | {} |", share(&moved), share(&gone), share(&others));
}

fn share(cases: &[bool]) -> String {
    let count = cases.iter().filter(|&&is_so| is_so).count();
    let percent = 100.0 * count as f64 / cases.len().max(1) as f64;
    format!("{count} of {} ({percent:.1}%)", cases.len())
}
