//! `store.index`: the catalog's snapshot and every row's checksum, so that a start need not read the store.
//!
//! It is only a cache. A broker writes it as it stops, and the next one deletes it as it starts. It
//! counts only for the very file that it describes and the very program that wrote it, so its
//! layout is free to change.

use std::{
    env,
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::ensure;
use protocol::os;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::checksums::Checksums;
use crate::memory::{Catalog, catalog::Snapshot};

#[derive(PartialEq, Serialize, Deserialize)]
struct Header {
    program: Stamp,
    store: Stamp,
}

/// Changes when a file is written to or replaced.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    bytes: u64,
    modified: SystemTime,
    inode: u64,
}

pub struct Index {
    pub checksums: Checksums,
    pub catalog: Snapshot,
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
        let mut file = File::open(path(store)).ok()?;
        fs::remove_file(path(store)).ok()?;
        let header = Header { program: program?, store: Stamp::of(store).ok()? };
        if read_value::<Header>(&mut file)? != header {
            return None;
        }
        let checksums = read_value(&mut file)?;
        let mut catalog: Snapshot = read_value(&mut file)?;
        catalog.heads.bytes = read_block(&mut file)?;
        Some(Self { checksums, catalog })
    }
}

/// The store must be closed. The index is not synced: one that is cut short is ignored.
pub fn write(
    store: &Path,
    program: Stamp,
    catalog: &Catalog,
    checksums: &Checksums,
) -> anyhow::Result<()> {
    let rows = catalog.rows();
    let arrivals = checksums.after(0).iter().map(|&(arrival, _)| arrival);
    ensure!(arrivals.eq((0..rows.len()).map(|row| rows.key(row).0)), "its rows do not match");
    let (snapshot, mut file) = (catalog.snapshot(), File::create(path(store))?);
    write_value(&mut file, &Header { program, store: Stamp::of(store)? })?;
    write_value(&mut file, checksums)?;
    write_value(&mut file, &snapshot)?;
    write_block(&mut file, &snapshot.heads.bytes)
}

fn write_value(file: &mut File, value: &impl Serialize) -> anyhow::Result<()> {
    write_block(file, &bincode::serde::encode_to_vec(value, bincode::config::standard())?)
}

/// Its length, its checksum, and then the bytes.
fn write_block(file: &mut File, bytes: &[u8]) -> anyhow::Result<()> {
    let header = [u32::try_from(bytes.len())?, crc32fast::hash(bytes)].map(u32::to_le_bytes);
    file.write_all(header.as_flattened())?;
    Ok(file.write_all(bytes)?)
}

fn read_value<T: DeserializeOwned>(file: &mut File) -> Option<T> {
    let bytes = read_block(file)?;
    Some(bincode::serde::decode_from_slice(&bytes, bincode::config::standard()).ok()?.0)
}

fn read_block(file: &mut File) -> Option<Vec<u8>> {
    let mut number = || {
        let mut bytes = [0; 4];
        file.read_exact(&mut bytes).ok().map(|()| u32::from_le_bytes(bytes))
    };
    let (length, checksum) = (u64::from(number()?), number()?);
    // A damaged length must not claim more memory than the file has bytes.
    let mut bytes = Vec::with_capacity(length.min(file.metadata().ok()?.len()) as usize);
    file.take(length).read_to_end(&mut bytes).ok()?;
    (crc32fast::hash(&bytes) == checksum).then_some(bytes)
}

fn path(store: &Path) -> PathBuf {
    store.with_extension("index")
}
