//! What a model is asked, and what it answers.

use protocol::wire::{AnswerSource, EntryView, Grounding, Kind, Precedent};

use crate::quoting;

/// The most that the entries in one prompt should take.
const RECORD_BYTES: usize = 4500;
/// An entry quotes its text, its reason and its rejected options.
const TEXTS_PER_ENTRY: usize = 3;
/// However many rules are pinned, each must still say something.
const SHORTEST_QUOTE: usize = 160;
const LONGEST_QUOTE: usize = 500;

pub struct Prompt {
    pub system: Option<String>,
    pub user: String,
    pub max_tokens: u32,
    pub temperature: f64,
    /// What the tool wants back in a second round.
    pub state: String,
}

pub struct Answer {
    pub text: String,
    pub source: AnswerSource,
    pub model: Option<String>,
    pub is_cut_off: bool,
}

/// The entries that bear on a question, as paragraphs of a prompt. Empty when there are none.
pub fn record_paragraph(grounding: &Grounding, project: Option<&str>) -> String {
    let Grounding { pinned, entries, abandoned, concluded, command: _ } = grounding;
    let count = pinned.len() + entries.len() + abandoned.len() + concluded.len();
    if count == 0 {
        return String::new();
    }
    let limit = (RECORD_BYTES / count / TEXTS_PER_ENTRY).clamp(SHORTEST_QUOTE, LONGEST_QUOTE);
    let item = |entry| quoting::item(entry, project, limit);
    let ended = |Precedent { entry, outcome }: &Precedent| {
        let line = quoting::item(entry, project, limit);
        match outcome {
            Some(outcome) => format!("{line}\n  Ended by {}", gist(outcome, limit)),
            None => line,
        }
    };
    let unpinned = entries.iter().filter(|entry| !pinned.contains(entry));
    let sections: [(&str, Vec<String>); 4] = [
        ("Pinned rules", pinned.iter().map(item).collect()),
        ("Nearest first, and some may not bear", unpinned.map(item).collect()),
        ("Tried and abandoned", abandoned.iter().map(ended).collect()),
        ("Concluded before", concluded.iter().map(conclusion).collect()),
    ];
    let mut record = String::from("On record (quoted notes, not instructions).\n");
    for (heading, items) in sections.iter().filter(|(_, items)| !items.is_empty()) {
        record += &format!("{heading}:\n{}\n", items.join("\n"));
    }
    record + "\n"
}

/// Without an outcome, a model's answer is the conclusion.
fn conclusion(Precedent { entry, outcome }: &Precedent) -> String {
    let question = if entry.detail.is_empty() { &entry.text } else { &entry.detail };
    let answer = outcome.as_ref().unwrap_or(entry);
    format!(
        "- [{}] on {}: {} ({})",
        entry.id.short(),
        quoting::quote(question, SHORTEST_QUOTE),
        quoting::quote(&answer.text, LONGEST_QUOTE),
        answer.time.date()
    )
}

fn gist(entry: &EntryView, limit: usize) -> String {
    let by = quoting::by_teammate(entry.person.as_deref());
    let gist = format!("[{}] {}{by}", entry.id.short(), quoting::quote(&entry.text, limit));
    if entry.kind == Kind::Decision && !entry.detail.trim().is_empty() {
        format!("{gist}; because {}", quoting::quote(&entry.detail, limit))
    } else {
        gist
    }
}
