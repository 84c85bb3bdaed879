//! Reading git's own files, which are small.

use std::{fs::File, io::Read, path::Path};

use crate::encoding;

/// A larger one is read this far.
pub(super) const MOST_BYTES_READ: u64 = 256 * 1024;

pub(super) fn read(path: &Path) -> Option<String> {
    // Opening a pipe would block.
    if !path.is_file() {
        return None;
    }
    let mut bytes = Vec::with_capacity(1024);
    File::open(path).ok()?.take(MOST_BYTES_READ).read_to_end(&mut bytes).ok()?;
    Some(encoding::decode_lossy(&bytes).into_owned())
}
