//! Reading text as people save it, and replacing a file so that a crash leaves the old or the new.

use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use protocol::os;
use tempfile::NamedTempFile;

/// Replaces `path` durably. Links that lead to it and its mode survive; a new file is private.
/// A device or a pipe is written to, and stays what it is.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let mut replacement = Replacement::of(path)?;
    replacement.write_all(contents)?;
    replacement.finish()
}

/// As [`replace`], for contents that come a part at a time. Dropping it leaves the old file.
pub enum Replacement {
    Device(File),
    Partial { file: NamedTempFile, target: PathBuf },
}

impl Replacement {
    pub fn of(path: &Path) -> io::Result<Self> {
        if path.metadata().is_ok_and(|file| !file.is_file()) {
            return File::create(path).map(Self::Device);
        }
        let target = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let file =
            tempfile::Builder::new().prefix(".partial-").tempfile_in(directory_of(&target))?;
        Ok(Self::Partial { file, target })
    }

    pub fn write_all(&mut self, part: &[u8]) -> io::Result<()> {
        match self {
            Self::Device(file) => file.write_all(part),
            Self::Partial { file, .. } => file.write_all(part),
        }
    }

    pub fn finish(self) -> io::Result<()> {
        let Self::Partial { file, target } = self else { return Ok(()) };
        if let Ok(old) = fs::metadata(&target) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_all()?;
        let (_, partial) = file.keep()?;
        os::rename(&partial, &target).inspect_err(|_| drop(fs::remove_file(&partial)))?;
        os::sync_dir(directory_of(&target))
    }
}

fn directory_of(file: &Path) -> &Path {
    file.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
}

/// A file's contents as text, failing as a read would.
pub fn decode(bytes: Vec<u8>) -> io::Result<String> {
    let text = protocol::encoding::decode(&bytes).map(Cow::into_owned);
    text.map_err(|cause| io::Error::new(io::ErrorKind::InvalidData, cause))
}
