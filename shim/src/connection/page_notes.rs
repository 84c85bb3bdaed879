//! What a person did in the page, kept for the model's next result when the host cannot tell it.

use std::collections::HashSet;

use protocol::{EntryId, text};

/// With the length of each, this leaves most of a result to its own tool.
const MOST_NOTES: usize = 8;
const NOTE_BYTES: usize = 300;

#[derive(Default)]
pub struct PageNotes {
    /// Oldest first.
    waiting: Vec<String>,
    /// So that a repeated action is told once.
    actions: HashSet<EntryId>,
}

impl PageNotes {
    pub fn add(&mut self, action: EntryId, sentence: &str) {
        if self.actions.insert(action) {
            self.waiting.push(text::one_line(sentence, NOTE_BYTES));
        }
    }

    pub fn take(&mut self) -> Vec<String> {
        let mut notes = std::mem::take(&mut self.waiting);
        let left_out = notes.len().saturating_sub(MOST_NOTES);
        if left_out > 0 {
            let changes = text::count(left_out, "earlier change", "earlier changes");
            notes.splice(..left_out, [format!("The user made {changes} in the page, too.")]);
        }
        notes
    }
}
