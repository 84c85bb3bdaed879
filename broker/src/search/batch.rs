//! A large backlog of one project, which is indexed on every core and under no lock.

use std::sync::Arc;

use super::{segment::Segment, vocabulary::Vocabulary};
use crate::{
    memory::{
        Memory, Slot,
        catalog::{self, Row},
    },
    parallel::{self, cores},
};

/// Each segment stems its words anew, which fewer entries would not repay.
pub const SMALLEST_SEGMENT: usize = if cfg!(test) { 2 } else { 2048 };
/// Bounds the memory that a batch needs beside the index.
const LARGEST_SEGMENT: usize = 1 << 16;

pub struct Batch {
    slots: Vec<Slot>,
    rows: Vec<Arc<Row>>,
}

impl Batch {
    /// It may hold only the first of `slots`.
    pub fn of(memory: &Memory, slots: &[Slot]) -> Self {
        let slots = slots[..slots.len().min(cores() * LARGEST_SEGMENT)].to_vec();
        Self { rows: slots.iter().map(|&slot| memory[slot].row.clone()).collect(), slots }
    }

    /// In the order of the entries. Those that were on disk stay there.
    pub fn segments(&self) -> Vec<Segment> {
        let size = self.slots.len().div_ceil(cores()).max(SMALLEST_SEGMENT);
        let parts = Vec::from_iter(self.slots.chunks(size).zip(self.rows.chunks(size)));
        parallel::map("indexer", &parts, |(slots, rows)| {
            Segment::of(&Vocabulary::default(), slots.iter().copied().zip(catalog::glance(rows)))
        })
    }
}
