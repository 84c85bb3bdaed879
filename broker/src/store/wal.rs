//! `store.wal`, the write-ahead log. A small commit is durable once it is here, which takes one
//! page where redb would write eight. A checkpoint later moves many such commits into redb at once.
//!
//! The file is a ring of frames, each on pages of its own, so that a torn write spoils no earlier
//! one. A frame holds no arrival numbers. Recovery takes the entries whose ids the store lacks, and
//! numbers them in the order of the file, so frames from before the last checkpoint are passed over.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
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
    inode: Option<u64>,
    used: usize,
}

impl Wal {
    pub fn beside(store: &Path) -> Self {
        Self { path: store.with_extension("wal"), ring: Mutex::default(), rows: Mutex::default() }
    }

    /// A log on any backend, which must hold [`LOG_BYTES`].
    #[cfg(test)]
    pub fn use_backend(&self, file: impl StorageBackend) {
        *self.ring.lock() = Some(Ring { file: Box::new(file), inode: None, used: 0 });
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What an earlier broker left. It is synced first, since that broker may have died before it could.
    pub fn read_leftover(&self) -> io::Result<Option<Vec<u8>>> {
        let mut file = match File::options().read(true).write(true).open(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => opened?,
        };
        file.sync_data()?;
        let mut contents = Vec::new();
        file.read_to_end(&mut contents)?;
        Ok(Some(contents))
    }

    pub fn rows(&self) -> Rows {
        self.rows.lock().clone()
    }

    /// Whether these rows are now synced to the log. If not, they belong in a checkpoint.
    pub fn append(&self, rows: &[(u64, &[u8])]) -> bool {
        let Some(frame) = frame(rows.iter().map(|&(_, bytes)| bytes)) else { return false };
        let has_room = self.write(&frame).unwrap_or_else(|error| {
            tracing::warn!("cannot write {}: {error}", self.path.display());
            self.suspend();
            false
        });
        if has_room {
            self.hold(rows);
        }
        has_room
    }

    fn write(&self, frame: &[u8]) -> io::Result<bool> {
        let mut ring = self.ring.lock();
        // A file that holds the only copy of a row must not be made anew.
        if ring.is_none() && self.rows().is_empty() {
            *ring = Some(self.create().inspect_err(|_| drop(fs::remove_file(&self.path)))?);
        }
        let ring = ring.as_mut().filter(|ring| ring.used + frame.len() <= LOG_BYTES);
        let Some(Ring { file, inode, used }) = ring else { return Ok(false) };
        let start = *used as u64;
        if let Err(error) = file.write(start, frame).and_then(|()| file.sync_data()) {
            // The caller may be told that nothing was stored, which a recovery must not undo.
            let _ = file.write(start, &[0; HEADER]);
            return Err(error.into());
        }
        if os::inode(&self.path).ok() != *inode {
            return Err(io::Error::other("it was removed or replaced"));
        }
        *used += frame.len();
        Ok(true)
    }

    /// It is written in full, so that no later sync has to record a change of its size.
    fn create(&self) -> io::Result<Ring> {
        let mut file = File::create(&self.path)?;
        (0..LOG_BYTES / PAGE).try_for_each(|_| file.write_all(&[0; PAGE]))?;
        file.sync_all()?;
        os::sync_dir(self.path.parent().unwrap_or(&self.path))?;
        let inode = Some(os::inode(&self.path)?);
        Ok(Ring { file: Box::new(FileBackend::new(file)), inode, used: 0 })
    }

    /// Keeps rows that the file holds, until the next checkpoint.
    pub fn hold(&self, rows: &[(u64, &[u8])]) {
        let rows = rows.iter().map(|&(arrival, bytes)| (arrival, Arc::from(bytes)));
        Arc::make_mut(&mut self.rows.lock()).extend(rows);
    }

    /// Starts over, once redb holds every row.
    pub fn clear(&self) {
        *self.rows.lock() = Rows::default();
        match &mut *self.ring.lock() {
            Some(ring) => ring.used = 0,
            // It may end in a frame that was refused.
            None => drop(fs::remove_file(&self.path)),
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
fn frame<'a>(rows: impl Iterator<Item = &'a [u8]> + Clone) -> Option<Vec<u8>> {
    let length = rows.clone().map(|row| row.len() + 1).sum::<usize>();
    if HEADER + length > LARGEST_FRAME {
        return None;
    }
    let lines = rows.flat_map(|row| [row, b"\n"]).collect::<Vec<_>>().concat();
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
        let commits: [&[&[u8]]; 3] = [&[b"a", b"b"], &[&long], &[b"d"]];
        let mut contents = commits.map(|rows| frame(rows.iter().copied()).unwrap()).concat();
        assert_eq!(Vec::from_iter(rows_in(&contents)), [&b"a"[..], b"b", &long, b"d"]);

        contents[2 * PAGE..3 * PAGE].fill(0);
        assert_eq!(Vec::from_iter(rows_in(&contents)), [b"a", b"b", b"d"]);
        assert_eq!(Vec::from_iter(rows_in(&contents[..PAGE + 5])), [b"a", b"b"]);
    }
}
