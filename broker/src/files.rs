//! Reading text as people save it, and replacing a file so that a crash leaves the old or the new.

use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use protocol::os;

/// A large file is synced in pieces, because the store's commits wait for the disk meanwhile.
const SYNC_STEP: u64 = 2 << 20;

/// Replaces `path` durably. Links that lead to it and its mode survive; a new file is private.
/// A device or a pipe is written to, and stays what it is.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    replace_from(path, contents)
}

/// As [`replace`], for contents that are too large to hold.
pub fn replace_from(path: &Path, mut contents: impl Read) -> io::Result<()> {
    if is_special(path) {
        return io::copy(&mut contents, &mut File::create(path)?).map(drop);
    }
    let target = resolved(path);
    let directory = directory_of(&target);
    let mut file = tempfile::Builder::new().prefix(".partial-").tempfile_in(directory)?;
    while io::copy(&mut contents.by_ref().take(SYNC_STEP), file.as_file_mut())? == SYNC_STEP {
        file.as_file().sync_data()?;
    }
    if let Ok(old) = fs::metadata(&target) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    let (_, partial) = file.keep()?;
    os::rename(&partial, &target).inspect_err(|_| drop(fs::remove_file(&partial)))?;
    os::sync_dir(directory)
}

/// A file with no name beside `path`, so that an interruption leaves nothing of it behind.
pub fn draft_for(path: &Path) -> io::Result<File> {
    tempfile::tempfile_in(directory_of(&resolved(path)))
}

fn resolved(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// Whether it exists and is no plain file, as a device or a pipe.
pub fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| !file.is_file())
}

fn directory_of(file: &Path) -> &Path {
    file.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
}

/// A file's contents as text, failing as a read would.
pub fn decode(bytes: Vec<u8>) -> io::Result<String> {
    let text = protocol::encoding::decode(&bytes).map(Cow::into_owned);
    text.map_err(|cause| io::Error::new(io::ErrorKind::InvalidData, cause))
}
