//! `store.index`: every row's head and checksum, so that a start need not read the store.
//!
//! It is only a cache. A broker writes it as it stops, and the next one deletes it as it starts. It
//! counts only for the very file that it describes and the very program that wrote it, so its
//! layout is free to change.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use bincode::{
    config::{self, Configuration, Fixint, LittleEndian},
    serde::{decode_from_slice, encode_into_std_write},
};
use protocol::os;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::checksums::Checksums;
use crate::memory::{Catalog, catalog::Head};

const ENCODING: Configuration<LittleEndian, Fixint> = config::standard().with_fixed_int_encoding();

#[derive(Serialize, Deserialize)]
struct Header {
    program: Stamp,
    store: Stamp,
    rows: usize,
    last_arrival: u64,
}

/// Changes when a file is written to or replaced.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    bytes: u64,
    modified: SystemTime,
    inode: u64,
}

pub struct Index {
    pub rows: usize,
    pub last_arrival: u64,
    bytes: Vec<u8>,
    /// Where the rows are in `bytes`.
    start: usize,
}

impl Stamp {
    fn of(path: &Path) -> io::Result<Self> {
        let file = fs::metadata(path)?;
        Ok(Self { bytes: file.len(), modified: file.modified()?, inode: os::inode(path)? })
    }

    /// Must be taken at the start, since an upgrade may replace the file of a running program.
    pub fn of_this_program() -> Option<Self> {
        Self::of(&env::current_exe().ok()?).ok()
    }
}

impl Index {
    /// Deletes the index of the closed store at `store`, and returns it if it still holds.
    pub fn take(store: &Path, program: Option<Stamp>) -> Option<Self> {
        let mut bytes = fs::read(path(store)).ok()?;
        fs::remove_file(path(store)).ok()?;
        let (contents, checksum) = bytes.split_last_chunk()?;
        if crc32fast::hash(contents) != u32::from_le_bytes(*checksum) {
            return None;
        }
        bytes.truncate(contents.len());
        let (header, start): (Header, _) = decode(&bytes)?;
        let holds = Some(header.program) == program && header.store == Stamp::of(store).ok()?;
        holds.then_some(Self { rows: header.rows, last_arrival: header.last_arrival, bytes, start })
    }

    /// Each row's arrival number, checksum and head.
    pub fn rows(&self) -> impl Iterator<Item = (u64, u32, Head)> {
        let mut rest = &self.bytes[self.start..];
        std::iter::from_fn(move || {
            let (row, used) = decode(rest)?;
            rest = &rest[used..];
            Some(row)
        })
    }
}

/// The store must be closed. The index is not synced: one that is cut short fails its checksum.
pub fn write(
    store: &Path,
    program: Stamp,
    catalog: &Catalog,
    checksums: &Checksums,
) -> anyhow::Result<()> {
    let (rows, last_arrival) = (catalog.rows().len(), catalog.last_arrival());
    let header = Header { program, store: Stamp::of(store)?, rows, last_arrival };
    let mut bytes = Vec::new();
    encode_into_std_write(header, &mut bytes, ENCODING)?;
    for (row, &(arrival, checksum)) in catalog.rows().iter().zip(checksums.after(0)) {
        anyhow::ensure!(row.arrival == arrival, "the catalog differs from the store");
        let corrected = row.history.as_ref().map(|history| Head::of(&history.original));
        let head = corrected.as_ref().unwrap_or(&row.head);
        encode_into_std_write((arrival, checksum, head), &mut bytes, ENCODING)?;
    }
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    Ok(fs::write(path(store), bytes)?)
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<(T, usize)> {
    decode_from_slice(bytes, ENCODING).ok()
}

fn path(store: &Path) -> PathBuf {
    store.with_extension("index")
}
