//! The order in which a person reads entries: the dated ones newest first, and then the undated
//! ones as their sources have them.

use std::{cmp::Reverse, iter};

use protocol::{EntryId, Time};

use super::{Memory, Node, Slot, projects::Newest};

/// Wider than any number in a file's name.
const NUMBER_DIGITS: usize = 20;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Position {
    Dated(Reverse<(Time, EntryId)>),
    /// By the source's path, and then by arrival, since a file is imported from top to bottom.
    InSource(String, u64, EntryId),
    Undated(u64, EntryId),
}

impl Position {
    pub fn of(node: &Node) -> Self {
        if node.time.known().is_some() {
            return Self::Dated(Reverse(node.order()));
        }
        match &node.entry().source {
            Some(source) => Self::InSource(pad_numbers(&source.path), node.arrival, node.id),
            None => Self::Undated(node.arrival, node.id),
        }
    }
}

pub fn sort(memory: &Memory, slots: &mut [Slot]) {
    memory.load(slots.iter().copied().filter(|&slot| memory[slot].time.known().is_none()));
    slots.sort_by_cached_key(|&slot| Position::of(&memory[slot]));
}

/// The entries of `list` that come after `last`. Only a reader who gets as far as the undated
/// ones pays for sorting them.
pub fn after<'a>(
    memory: &'a Memory,
    list: Newest<'a>,
    last: Option<Slot>,
) -> impl Iterator<Item = Slot> + 'a {
    // The undated ones are stored as the start of 1970, which is at the old end of every list.
    let is_after_1970 = move |slot: &Slot| memory[*slot].time.millis() > 0;
    let dated = list.clone().after(last.map(|last| memory[last].order())).take_while(is_after_1970);
    let rest = iter::once_with(move || {
        let mut rest: Vec<Slot> = list.rev().take_while(|slot| !is_after_1970(slot)).collect();
        if let Some(last) = last.map(|last| Position::of(&memory[last])) {
            rest.retain(|&slot| Position::of(&memory[slot]) > last);
        }
        sort(memory, &mut rest);
        rest
    });
    dated.chain(rest.flatten())
}

/// Makes numbers compare as numbers, so that `2.md` comes before `10.md`.
fn pad_numbers(path: &str) -> String {
    let letters: Vec<char> = path.chars().collect();
    let runs = letters.chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit());
    let pad = |run: &[char]| {
        let width = if run[0].is_ascii_digit() { NUMBER_DIGITS } else { 0 };
        format!("{:0>width$}", String::from_iter(run))
    };
    runs.map(pad).collect()
}
