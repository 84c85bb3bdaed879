//! Opening a store that may be damaged. A damaged file is set aside and never deleted.

use std::{
    fs, io, panic,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use protocol::Time;
use redb::Error;

use super::{
    file::{Check, StoreFile},
    index::Index,
    opening::{self, Opened},
};
use crate::memory::record::Record;

/// Ends a damaged store's name until it is salvaged, so that a restart cannot skip that step.
const UNSALVAGED: &str = "unsalvaged";

#[derive(Clone, Debug)]
pub struct SetAside {
    /// Where the file is kept once it is salvaged.
    pub path: PathBuf,
    pub cause: String,
}

pub fn open_or_set_aside(path: &Path, index: Option<Index>) -> Result<(Opened, Vec<SetAside>)> {
    let cannot_open = || format!("cannot open {}", path.display());
    let open = || {
        if let (Ok(cause), true) = (fs::read_to_string(report_file(path)), path.exists()) {
            return Err(Error::Corrupted(cause));
        }
        index.and_then(|index| opening::by_index(path, index)).map_or_else(|| load(path), Ok)
    };
    let cause = match panic::catch_unwind(open).unwrap_or_else(|_| Err(malformed())) {
        Ok(opened) if opened.file.read().is_from_a_later_release() => {
            bail!("{} was written by a later release; upgrade thinking-partner", path.display())
        }
        Ok(opened) => {
            let _ = fs::remove_file(report_file(path));
            return Ok((opened, unsalvaged_beside(path)));
        }
        Err(error) if is_the_files_fault(&error) && path.exists() => error.to_string(),
        Err(error) => return Err(error).with_context(cannot_open),
    };
    let aside = path.with_file_name(format!("store.damaged-{}.redb", Time::now().millis()));
    let mut set_aside = unsalvaged_beside(path);
    protocol::os::rename(path, &unsalvaged(&aside))
        .with_context(|| format!("cannot set {} aside", path.display()))?;
    tracing::error!("the store is damaged ({cause}); it is kept as {}", aside.display());
    let _ = fs::remove_file(report_file(path));
    let opened = load(path).with_context(cannot_open)?;
    set_aside.push(SetAside { path: aside, cause });
    Ok((opened, set_aside))
}

/// Has the next start set the store aside, even if redb's own check would pass it.
pub fn report(store: &Path, cause: &str) {
    let _ = fs::write(report_file(store), cause);
}

fn report_file(store: &Path) -> PathBuf {
    store.with_extension("fault")
}

/// What a panic inside redb means.
pub fn malformed() -> Error {
    Error::Corrupted("it is malformed".into())
}

fn unsalvaged(kept: &Path) -> PathBuf {
    kept.with_extension(format!("redb.{UNSALVAGED}"))
}

fn unsalvaged_beside(store: &Path) -> Vec<SetAside> {
    let files = store.parent().into_iter().flat_map(fs::read_dir).flatten().flatten();
    let paths = files.map(|file| file.path());
    paths
        .filter(|path| path.extension().is_some_and(|extension| extension == UNSALVAGED))
        .map(|path| SetAside {
            path: path.with_extension(""),
            cause: "as an earlier start found".into(),
        })
        .collect()
}

fn load(path: &Path) -> Result<Opened, Error> {
    opening::by_reading(StoreFile::open(path, Check::Whole)?)
}

/// A full disk or a want of memory says nothing about the file.
fn is_the_files_fault(error: &Error) -> bool {
    use io::ErrorKind::{InvalidData, IsADirectory, PermissionDenied, UnexpectedEof};
    match error {
        Error::Io(cause) => {
            matches!(cause.kind(), InvalidData | UnexpectedEof | PermissionDenied | IsADirectory)
        }
        Error::Corrupted(_)
        | Error::UpgradeRequired(_)
        | Error::TableDoesNotExist(_)
        | Error::TableTypeMismatch(_) => true,
        _ => false,
    }
}

impl SetAside {
    pub fn is_salvaged(&self) -> bool {
        !unsalvaged(&self.path).exists()
    }

    pub fn mark_salvaged(&self) -> io::Result<()> {
        protocol::os::rename(&unsalvaged(&self.path), &self.path)
    }

    /// The entries that can still be read from the file's raw bytes, whatever became of its tree.
    /// No checksum vouches for them, so they should only fill in ids that nothing else supplies.
    pub fn salvage(&self) -> Vec<Record> {
        const START: &[u8] = br#"{"v":"#;
        let bytes = fs::read(unsalvaged(&self.path)).unwrap_or_default();
        let (mut records, mut rest) = (Vec::new(), bytes.as_slice());
        while let Some(start) = rest.windows(START.len()).position(|window| window == START) {
            // A teammate's entry must not lose its wrapper, and so pass for the user's own.
            let is_wrapped = rest[..start].ends_with(br#""entry":"#);
            rest = &rest[start..];
            let mut values =
                serde_json::Deserializer::from_slice(rest).into_iter::<serde::de::IgnoredAny>();
            let whole = values.next().and_then(Result::ok).map(|_| &rest[..values.byte_offset()]);
            let record =
                if is_wrapped { None } else { whole.and_then(|whole| Record::parse(whole).ok()) };
            rest = &rest[record.as_ref().map_or(START.len(), |record| record.bytes.len())..];
            records.extend(record);
        }
        records
    }
}

#[cfg(test)]
mod tests {
    use protocol::{EntryId, ProjectId};

    use super::*;
    use crate::memory::{
        entry::{Entry, Kind},
        team::Line,
    };

    #[test]
    fn a_store_of_a_later_format_is_refused_and_not_set_aside() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("store.redb");
        let database = redb::Database::create(&path).unwrap();
        let transaction = database.begin_write().unwrap();
        let about = redb::TableDefinition::<&str, &str>::new("about");
        for (key, value) in [("format", "2"), ("identity", "later")] {
            transaction.open_table(about).unwrap().insert(key, value).unwrap();
        }
        transaction.commit().unwrap();
        drop(database);

        let error = open_or_set_aside(&path, None).err().unwrap().to_string();
        assert!(error.contains("written by a later release"), "{error}");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_teammates_entry_is_salvaged_in_its_wrapper_or_not_at_all() {
        let entry = Entry::new(EntryId::random(), Kind::Decision, Time::now());
        let line = Line::parse(&Record::new(entry).bytes).unwrap();
        let whole = line.wrap("team", ProjectId::derive(&["project"])).bytes;
        let folder = tempfile::tempdir().unwrap();
        let damaged = SetAside { path: folder.path().join("store.redb"), cause: String::new() };
        fs::write(unsalvaged(&damaged.path), [&whole[10..], &whole].concat()).unwrap();
        let kinds: Vec<Kind> = damaged.salvage().iter().map(|record| record.entry.kind).collect();
        assert_eq!(kinds, [Kind::TeamCopy]);
    }
}
