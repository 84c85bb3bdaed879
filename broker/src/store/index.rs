//! `store.index`: every row's head and checksum, so that a start need not read the store.
//!
//! It is only a cache. A broker writes it as it stops, and the next one deletes it as it starts. It
//! counts only for the very file that it describes and the very program that wrote it, so its
//! layout is free to change.

use std::{
    env,
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    sync::mpsc,
    thread,
    time::SystemTime,
};

use anyhow::ensure;
use protocol::os;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::checksums::Checksums;
use crate::memory::{Catalog, catalog::Head};

/// The file is a header and then blocks of rows, so that it is never held whole.
const ROWS_IN_A_BLOCK: usize = 512;
const BLOCKS_AHEAD: usize = 16;

/// An arrival number, a checksum and a head.
type IndexRow = (u64, u32, Head);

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
    file: File,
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
        let header: Header = read_block(&mut file)?;
        let holds = Some(header.program) == program && header.store == Stamp::of(store).ok()?;
        holds.then_some(Self { rows: header.rows, last_arrival: header.last_arrival, file })
    }

    /// They end early if the file is damaged. Another thread decodes them meanwhile.
    pub fn into_rows(mut self) -> impl Iterator<Item = IndexRow> {
        let (sender, blocks) = mpsc::sync_channel::<Vec<IndexRow>>(BLOCKS_AHEAD);
        let _ = thread::Builder::new().name("loader".into()).spawn(move || {
            while read_block(&mut self.file).is_some_and(|block| sender.send(block).is_ok()) {}
        });
        blocks.into_iter().flatten()
    }
}

/// The store must be closed. The index is not synced: one that is cut short is ignored.
pub fn write(
    store: &Path,
    program: Stamp,
    catalog: &Catalog,
    checksums: &Checksums,
) -> anyhow::Result<()> {
    let (rows, last_arrival) = (catalog.rows().len(), catalog.last_arrival());
    let arrivals = checksums.after(0).iter().map(|&(arrival, _)| arrival);
    ensure!(arrivals.eq(catalog.rows().iter().map(|row| row.arrival)), "its rows do not match");
    let mut file = File::create(path(store))?;
    write_block(&mut file, &Header { program, store: Stamp::of(store)?, rows, last_arrival })?;
    let blocks = catalog.rows().chunks(ROWS_IN_A_BLOCK);
    for (rows, checksums) in blocks.zip(checksums.after(0).chunks(ROWS_IN_A_BLOCK)) {
        let rows = rows.iter().zip(checksums);
        let rows = rows.map(|(row, &(arrival, checksum))| (arrival, checksum, row.stored_head()));
        write_block(&mut file, &Vec::<IndexRow>::from_iter(rows))?;
    }
    Ok(())
}

/// Its length, its checksum, and then the value.
fn write_block(file: &mut File, value: &impl Serialize) -> anyhow::Result<()> {
    let bytes = bincode::serde::encode_to_vec(value, bincode::config::standard())?;
    let (length, checksum) = (u32::try_from(bytes.len())?, crc32fast::hash(&bytes));
    Ok(file.write_all(&[&length.to_le_bytes(), &checksum.to_le_bytes(), &bytes[..]].concat())?)
}

fn read_block<T: DeserializeOwned>(file: &mut File) -> Option<T> {
    let mut number = || {
        let mut bytes = [0; 4];
        file.read_exact(&mut bytes).ok().map(|()| u32::from_le_bytes(bytes))
    };
    let (length, checksum) = (number()?, number()?);
    let mut bytes = Vec::with_capacity(usize::from(u16::MAX).min(length as usize));
    file.take(length.into()).read_to_end(&mut bytes).ok()?;
    let decode = || bincode::serde::decode_from_slice(&bytes, bincode::config::standard()).ok();
    (crc32fast::hash(&bytes) == checksum).then(decode)?.map(|(value, _)| value)
}

fn path(store: &Path) -> PathBuf {
    store.with_extension("index")
}
