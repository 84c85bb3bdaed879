//! Reads a source file whole, up to a limit.

use std::{fs::File, io::Read, path::Path};

const MEBIBYTE: u64 = 1024 * 1024;
/// A file is parsed in memory, at several times its size.
const MAX_MEBIBYTES: u64 = 512;

#[derive(Debug, thiserror::Error)]
#[error(
    "it holds {mebibytes} MiB, and the limit is {MAX_MEBIBYTES} MiB a file; split it and import \
     each part"
)]
pub struct TooLarge {
    mebibytes: u64,
}

pub fn load(path: &Path) -> anyhow::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    check_size(size)?;
    // A pipe does not know its size.
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(MAX_MEBIBYTES * MEBIBYTE + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}

/// With line feeds only.
pub fn load_text(path: &Path) -> anyhow::Result<String> {
    let text = crate::files::decode(load(path)?)?.replace("\r\n", "\n").replace('\r', "\n");
    // After a `#`, a space pasted from a web page would hide the heading.
    Ok(text.replace('\u{a0}', " "))
}

pub fn check_size(bytes: u64) -> Result<(), TooLarge> {
    let mebibytes = bytes.div_ceil(MEBIBYTE);
    if mebibytes > MAX_MEBIBYTES { Err(TooLarge { mebibytes }) } else { Ok(()) }
}
