//! The catalog's stored rows. Those from an earlier broker stay packed until they are needed, so
//! that a start does next to nothing for the projects that nobody asks about.

use std::{
    borrow::Cow,
    ops::{Index, IndexMut},
    sync::{Arc, OnceLock},
};

use protocol::EntryId;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Archive, Head, Row};

/// In order of arrival.
#[derive(Default)]
pub struct Rows {
    rows: Vec<OnceLock<Arc<Row>>>,
    /// The first rows, and where their entries are.
    packed: Option<(Packed, Arc<Archive>)>,
}

/// Each row's arrival number and stored head.
#[derive(Default, Serialize, Deserialize)]
pub struct Packed {
    starts: Vec<usize>,
    /// Saved apart, because serde would copy them one by one.
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

impl Rows {
    pub(super) fn from_packed(packed: Packed, archive: Arc<Archive>) -> Self {
        let mut rows = Self::default();
        rows.reserve(packed.starts.len());
        rows.rows.resize_with(packed.starts.len(), OnceLock::new);
        Self { packed: Some((packed, archive)), ..rows }
    }

    /// With some to spare, so that the first commits need not move every row.
    pub(super) fn reserve(&mut self, rows: usize) {
        self.rows.reserve(rows + rows / 8);
    }

    pub(super) fn push(&mut self, row: Row) {
        self.rows.push(Arc::new(row).into());
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Each row that it passes is unpacked for good.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Row> + ExactSizeIterator {
        (0..self.len()).map(|position| &self[position])
    }

    /// A row's arrival number and id, without unpacking it.
    pub fn key(&self, position: usize) -> (u64, EntryId) {
        match self.unpacked(position) {
            Some(row) => (row.arrival, row.head.id),
            // A head starts with its id.
            None => self.packed().0.decode(position),
        }
    }

    /// How many have an arrival number up to this one.
    pub fn count_through(&self, arrival: u64) -> usize {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            if self.key(middle).0 <= arrival { low = middle + 1 } else { high = middle }
        }
        low
    }

    pub(super) fn shared(&self, position: usize) -> &Arc<Row> {
        self.rows[position].get_or_init(|| Arc::new(self.unpack(position)))
    }

    /// No bookkeeping applies to a row that is still packed.
    pub(super) fn unpacked(&self, position: usize) -> Option<&Row> {
        self.rows[position].get().map(Arc::as_ref)
    }

    /// As [`Self::iter`], for a walk over all rows, which must not fill the memory.
    pub(super) fn glance(&self) -> impl Iterator<Item = Cow<'_, Row>> {
        (0..self.len()).map(|position| {
            self.unpacked(position).map_or_else(|| Cow::Owned(self.unpack(position)), Cow::Borrowed)
        })
    }

    /// Each row as it arrived, before any bookkeeping.
    pub(super) fn untouched(&self) -> impl Iterator<Item = Row> {
        self.glance().map(|row| row.into_owned().untouched())
    }

    fn unpack(&self, position: usize) -> Row {
        let (packed, archive) = self.packed();
        let (arrival, head) = packed.decode(position);
        Row::archived(head, arrival, archive)
    }

    fn packed(&self) -> &(Packed, Arc<Archive>) {
        self.packed.as_ref().expect("only a packed row can be absent")
    }
}

impl Index<usize> for Rows {
    type Output = Row;

    fn index(&self, position: usize) -> &Row {
        self.shared(position)
    }
}

impl IndexMut<usize> for Rows {
    fn index_mut(&mut self, position: usize) -> &mut Row {
        let _ = &self[position];
        Arc::make_mut(self.rows[position].get_mut().expect("it was just unpacked"))
    }
}

impl Packed {
    pub(super) fn push(&mut self, arrival: u64, head: &Head) {
        self.starts.push(self.bytes.len());
        let config = bincode::config::standard();
        bincode::serde::encode_into_std_write((arrival, head), &mut self.bytes, config)
            .expect("a head is plain data");
    }

    fn decode<T: DeserializeOwned>(&self, position: usize) -> T {
        let bytes = &self.bytes[self.starts[position]..];
        let decoded = bincode::serde::decode_from_slice(bytes, bincode::config::standard());
        decoded.expect("this program packed it").0
    }
}
