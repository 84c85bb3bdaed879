//! Reads journal files back into the store, and keeps the report that `broker status` shows.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use protocol::{Home, Time, text::count};

use super::lines;
use crate::{files, memory::record::Record, store::Store};

pub struct Replay<'a> {
    home: &'a Home,
    store: &'a Store,
    restored: usize,
    /// Files that do not match their names, and what could be read of them.
    altered: Vec<(PathBuf, lines::Parsed)>,
}

impl<'a> Replay<'a> {
    pub fn new(home: &'a Home, store: &'a Store) -> Self {
        Self { home, store, restored: 0, altered: Vec::new() }
    }

    pub fn file(&mut self, path: &Path) -> Result<()> {
        let contents = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let parsed = lines::parse(&contents);
        if path.ends_with(lines::name(&contents)) && parsed.unreadable.is_empty() {
            return self.restore(parsed.records);
        }
        self.altered.push((path.to_owned(), parsed));
        Ok(())
    }

    /// `written` is when the journal last caught up with the store.
    pub fn finish(mut self, written: Time) -> Result<()> {
        let mut losses = Vec::new();
        for (path, mut parsed) in std::mem::take(&mut self.altered) {
            // A changed byte must not win against a sound copy of the same entry.
            let memory = self.store.memory();
            parsed.records.retain(|record| memory.get(record.entry.id).is_none());
            drop(memory);
            self.restore(parsed.records)?;
            if let Some((line, cause)) = parsed.unreadable.first() {
                losses.push(format!(
                    "A damaged journal file is kept as {}: {} could not be read, the first being \
                     line {line} ({cause}).",
                    self.set_aside(&path)?.display(),
                    count(parsed.unreadable.len(), "line", "lines"),
                ));
            }
        }
        let sentences: Vec<String> = self.summary(written).into_iter().chain(losses).collect();
        if sentences.is_empty() {
            return Ok(());
        }
        let report = format!("{}: {}", Time::now().iso(), sentences.join(" "));
        tracing::warn!("{report}");
        let path = report_file(self.home);
        files::replace(&path, report.as_bytes())
            .with_context(|| format!("cannot write {}", path.display()))
    }

    fn restore(&mut self, records: Vec<Record>) -> Result<()> {
        let imported = self.store.absorb(records);
        self.restored += imported.context("cannot rebuild the store from the journal")?.added as usize;
        Ok(())
    }

    fn summary(&self, written: Time) -> Option<String> {
        let restored = count(self.restored, "entry", "entries");
        let what = match self.store.set_aside() {
            Some(aside) => format!(
                "The store was damaged ({}) and is kept as {}. {} could be read from it, and the \
                 journal restored {restored} more.",
                aside.cause,
                aside.path.display(),
                count(aside.salvaged, "record", "records"),
            ),
            None if self.restored == 0 => return None,
            None => format!("The store was missing or out of date, and the journal restored {restored}."),
        };
        Some(match written == Time::default() {
            true => format!("{what} How far the journal reached is not known."),
            false => format!("{what} Anything written after {} may be missing.", written.iso()),
        })
    }

    fn set_aside(&self, path: &Path) -> Result<PathBuf> {
        let directory = set_aside_directory(self.home);
        let kept = directory.join(path.file_name().unwrap_or_default());
        protocol::os::make_private_dir(&directory)
            .and_then(|()| fs::rename(path, &kept))
            .with_context(|| format!("cannot move {} aside", path.display()))?;
        Ok(kept)
    }
}

/// What happened when the store was last rebuilt, until the user deletes the file.
pub fn report(home: &Home) -> Option<String> {
    let path = report_file(home);
    let report = fs::read_to_string(&path).ok()?;
    Some(format!("{report} Delete {} to dismiss this.", path.display()))
}

pub fn set_aside_directory(home: &Home) -> PathBuf {
    home.path().join("set-aside")
}

fn report_file(home: &Home) -> PathBuf {
    home.path().join("recovery.txt")
}
