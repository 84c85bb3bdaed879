//! `store.index`: the catalog's snapshot and every row's checksum, so that a start need not read the store.
//!
//! It is only a cache. A broker writes it as it stops, and the next one deletes it as it starts. It
//! counts only for the very file that it describes and the very program that wrote it, so its
//! layout is free to change.

use std::{
    env,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::ensure;
use protocol::os;
use serde::{Deserialize, Serialize};

use super::{Fingerprint, checksums::Checksums};
use crate::{
    blocks,
    memory::{Catalog, catalog::Snapshot},
    parallel,
};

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
    pub fingerprint: Fingerprint,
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
        if blocks::read_value::<Header>(&mut file)? != header {
            return None;
        }
        let lookups = blocks::read(&mut file)?;
        // Most of a start goes into these two.
        let (heads, lookups) = parallel::join(
            || blocks::read(&mut file),
            || blocks::decode::<(Checksums, Snapshot, Fingerprint)>(&lookups),
        );
        let (checksums, mut catalog, fingerprint) = lookups?;
        catalog.heads.bytes = heads?;
        Some(Self { checksums, catalog, fingerprint })
    }
}

/// The store must be closed. The index is not synced: one that is cut short is ignored.
pub fn write(
    store: &Path,
    program: Stamp,
    catalog: &Catalog,
    checksums: &Checksums,
    fingerprint: Fingerprint,
) -> anyhow::Result<()> {
    let rows = catalog.rows();
    let arrivals = checksums.after(0).iter().map(|&(arrival, _)| arrival);
    ensure!(arrivals.eq((0..rows.len()).map(|row| rows.key(row).0)), "its rows do not match");
    let (snapshot, mut file) = (catalog.snapshot(), File::create(path(store))?);
    blocks::write_value(&mut file, &Header { program, store: Stamp::of(store)? })?;
    blocks::write_value(&mut file, &(checksums, &snapshot, fingerprint))?;
    blocks::write(&mut file, &snapshot.heads.bytes)
}

fn path(store: &Path) -> PathBuf {
    store.with_extension("index")
}
