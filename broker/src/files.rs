//! Reading text as people save it, and replacing a file so that a crash leaves the old or the new.

use std::{
    borrow::Cow,
    fs,
    io::{self, Write},
    path::Path,
};

use protocol::os;

/// Replaces `path` durably. Links that lead to it and its mode survive; a new file is private.
/// A device or a pipe is written to, and stays what it is.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    if path.metadata().is_ok_and(|file| !file.is_file()) {
        return fs::write(path, contents);
    }
    let target = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let directory = target.parent().filter(|parent| *parent != Path::new(""));
    let directory = directory.unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new().prefix(".partial-").tempfile_in(directory)?;
    file.write_all(contents)?;
    if let Ok(old) = fs::metadata(&target) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    let (_, partial) = file.keep()?;
    os::rename(&partial, &target).inspect_err(|_| drop(fs::remove_file(&partial)))?;
    os::sync_dir(directory)
}

/// A file's contents as text, failing as a read would.
pub fn decode(bytes: Vec<u8>) -> io::Result<String> {
    let text = protocol::encoding::decode(&bytes).map(Cow::into_owned);
    text.map_err(|cause| io::Error::new(io::ErrorKind::InvalidData, cause))
}
