//! `store.wal`, the write-ahead log. A small commit is durable once it is here, which takes one
//! page where redb would write eight. A checkpoint later moves many such commits into redb at once.
//!
//! The file is a ring of frames, each on pages of its own, so that a torn write spoils no earlier
//! one. Frames from before the last checkpoint do no harm, since an id is only ever stored once.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;
use protocol::os;
use redb::{StorageBackend, backends::FileBackend};

const PAGE: usize = 4096;
/// Tests take a short log, so that checkpoints fall between their writes.
pub const LOG_BYTES: usize = if cfg!(test) { 8 * PAGE } else { 64 * PAGE };
/// A larger commit gains little from being written twice.
const LARGEST_FRAME: usize = 8 * PAGE;
/// The length of a frame's lines, and their checksum.
const HEADER: usize = 8;

/// Each row's bytes under its arrival number, oldest first.
pub type Rows = Arc<Vec<(u64, Arc<[u8]>)>>;

pub struct Wal {
    path: PathBuf,
    /// Absent until the first write, and after a failed one.
    ring: Mutex<Option<Ring>>,
    /// What is in the log and not yet in redb.
    rows: Mutex<Rows>,
}

struct Ring {
    file: Box<dyn StorageBackend>,
    used: usize,
}

impl Wal {
    pub fn beside(store: &Path) -> Self {
        Self { path: store.with_extension("wal"), ring: Mutex::default(), rows: Mutex::default() }
    }

    /// A log on any backend, which must hold [`LOG_BYTES`].
    #[cfg(test)]
    pub fn use_backend(&self, file: impl StorageBackend) {
        *self.ring.lock() = Some(Ring { file: Box::new(file), used: 0 });
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn rows(&self) -> Rows {
        self.rows.lock().clone()
    }

    /// Whether these rows are now synced to the log. If not, they belong in a checkpoint.
    pub fn append(&self, rows: &[(u64, &[u8])]) -> bool {
        let Some(frame) = frame(rows) else { return false };
        let mut ring = self.ring.lock();
        // A file that holds the only copy of a row must not be made anew.
        if ring.is_none() && self.rows().is_empty() {
            *ring = self.create().inspect_err(|_| drop(fs::remove_file(&self.path))).ok();
        }
        let Some(Ring { file, used }) = &mut *ring else { return false };
        if *used + frame.len() > LOG_BYTES {
            return false;
        }
        if let Err(error) = file.write(*used as u64, &frame).and_then(|()| file.sync_data()) {
            tracing::warn!("cannot write {}: {error}", self.path.display());
            *ring = None;
            return false;
        }
        *used += frame.len();
        self.hold(rows);
        true
    }

    /// It is written in full, so that no later sync has to record a change of its size.
    fn create(&self) -> io::Result<Ring> {
        let mut file = File::create(&self.path)?;
        (0..LOG_BYTES / PAGE).try_for_each(|_| file.write_all(&[0; PAGE]))?;
        file.sync_all()?;
        os::sync_dir(self.path.parent().unwrap_or(&self.path))?;
        Ok(Ring { file: Box::new(FileBackend::new(file)), used: 0 })
    }

    /// Keeps rows that the file holds, until the next checkpoint.
    pub fn hold(&self, rows: &[(u64, &[u8])]) {
        let rows = rows.iter().map(|&(arrival, bytes)| (arrival, Arc::from(bytes)));
        Arc::make_mut(&mut self.rows.lock()).extend(rows);
    }

    /// Starts over, once redb holds every row.
    pub fn clear(&self) {
        *self.rows.lock() = Rows::default();
        if let Some(ring) = &mut *self.ring.lock() {
            ring.used = 0;
        }
    }

    /// Takes no more rows until those that it holds are in redb.
    pub fn suspend(&self) {
        *self.ring.lock() = None;
    }

    /// Must follow a checkpoint.
    pub fn remove(&self) -> io::Result<()> {
        self.suspend();
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }
}

/// `None` when the rows are too large for one.
fn frame(rows: &[(u64, &[u8])]) -> Option<Vec<u8>> {
    let length = rows.iter().map(|(_, bytes)| bytes.len() + 1).sum::<usize>();
    if HEADER + length > LARGEST_FRAME {
        return None;
    }
    let lines = rows.iter().flat_map(|&(_, bytes)| [bytes, b"\n"]).collect::<Vec<_>>().concat();
    let header = [length as u32, crc32fast::hash(&lines)].map(u32::to_le_bytes);
    let mut frame = [header.as_flattened(), &lines].concat();
    frame.resize(frame.len().next_multiple_of(PAGE), 0);
    Some(frame)
}

/// The rows of every whole frame in a log's contents.
pub fn rows_in(contents: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines_at = |start: usize| {
        let (length, rest) = contents[start..].split_first_chunk()?;
        let (checksum, rest) = rest.split_first_chunk()?;
        let lines = rest.get(..u32::from_le_bytes(*length) as usize)?;
        (crc32fast::hash(lines) == u32::from_le_bytes(*checksum)).then_some(lines)
    };
    let frames = (0..contents.len()).step_by(PAGE).filter_map(lines_at);
    frames.flat_map(|lines| lines.split(|&byte| byte == b'\n')).filter(|row| !row.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_torn_frame_loses_only_its_own_rows() {
        let long = vec![b'x'; PAGE];
        let commits: [&[(u64, &[u8])]; 3] = [&[(1, b"a"), (2, b"b")], &[(3, &long)], &[(4, b"d")]];
        let mut contents = commits.map(|rows| frame(rows).unwrap()).concat();
        assert_eq!(Vec::from_iter(rows_in(&contents)), [&b"a"[..], b"b", &long, b"d"]);

        contents[2 * PAGE..3 * PAGE].fill(0);
        assert_eq!(Vec::from_iter(rows_in(&contents)), [b"a", b"b", b"d"]);
        assert_eq!(Vec::from_iter(rows_in(&contents[..PAGE + 5])), [b"a", b"b"]);
    }
}
