//! Reads fetched commits: which files they hold, and what is in them.

use std::{
    fs::File,
    io::{BufRead, BufReader, BufWriter, Read, Seek, Write},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{
    command::{Git, Oid},
    failure::Failure,
};
use crate::process::Ending;

/// As much as an imported file may hold.
const MOST_BLOB_BYTES: u64 = 512 << 20;

/// A file on a branch. Its path is a label, and never a place on this machine.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Blob {
    pub path: Vec<u8>,
    oid: Oid,
}

#[derive(Debug, thiserror::Error)]
#[error("it is larger than {} MiB", MOST_BLOB_BYTES >> 20)]
pub struct TooLarge;

impl Git {
    /// The regular files of a commit, or only the one at `path`.
    pub fn files(&self, commit: &Oid, path: Option<&str>) -> Result<Vec<Blob>> {
        let mut list = self.command("ls-tree", &["-r", "-z", &commit.0])?;
        list.command.args(path);
        let mut files = Vec::new();
        for row in BufReader::new(self.run(list, None)?).split(0) {
            let row = row?;
            let tab = row.iter().position(|&byte| byte == b'\t').context("git listed no path")?;
            if let [mode, _, oid] = fields(&row[..tab])[..] {
                files.extend(blob(mode, oid, &row[tab + 1..]));
            }
        }
        Ok(files)
    }

    /// The files that `new` adds to `old`. Nothing when it is anything more than additions: when a
    /// file was changed or removed, or the history was replaced.
    pub fn added(&self, old: &Oid, new: &Oid) -> Result<Option<Vec<Blob>>> {
        let follows = self.command("merge-base", &["--is-ancestor", &old.0, &new.0])?;
        if self.finish(follows, None)?.ending != Ending::Succeeded {
            return Ok(None);
        }
        let diff = self.command("diff-tree", &["-r", "-z", "--no-renames", &old.0, &new.0])?;
        let mut rows = BufReader::new(self.run(diff, None)?).split(0);
        let mut files = Vec::new();
        while let (Some(change), Some(path)) = (rows.next(), rows.next()) {
            let change = change?;
            let [_, mode, _, oid, "A"] = fields(&change)[..] else { return Ok(None) };
            files.extend(blob(mode, oid, &path?));
        }
        Ok(Some(files))
    }

    /// Whether a commit that has a parent says `message`, among those after `old` up to `new`.
    pub fn has_non_root_commit(&self, message: &str, old: Option<&Oid>, new: &Oid) -> Result<bool> {
        let grep = format!("--grep=^{message}$");
        let mut list = self.command("rev-list", &["-1", "--min-parents=1", &grep, &new.0])?;
        list.command.args(old.map(|old| format!("^{}", old.0)));
        Ok(self.run(list, None)?.metadata()?.len() > 0)
    }

    /// Hands over each file's contents, unless it is too large.
    pub fn read(
        &self,
        files: &[Blob],
        mut take: impl FnMut(&Blob, Result<&[u8], TooLarge>) -> Result<()>,
    ) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let mut output = self.cat("--batch", files)?;
        for file in files {
            let mut header = String::new();
            output.read_line(&mut header)?;
            let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok());
            let size =
                size.ok_or_else(|| Failure::of_command("cat-file", &header, &self.remote))?;
            if size > MOST_BLOB_BYTES {
                output.seek_relative(i64::try_from(size)?)?;
                take(file, Err(TooLarge))?;
            } else {
                let mut contents = vec![0; size as usize];
                output.read_exact(&mut contents)?;
                take(file, Ok(&contents))?;
            }
            output.read_exact(&mut [0])?;
        }
        Ok(())
    }

    /// How many bytes the files hold, without reading them.
    pub fn total_size(&self, files: &[Blob]) -> Result<u64> {
        if files.is_empty() {
            return Ok(0);
        }
        let sizes = self.cat("--batch-check=%(objectsize)", files)?.lines();
        Ok(sizes.filter_map(|size| size.ok()?.parse::<u64>().ok()).sum())
    }

    fn cat(&self, mode: &str, files: &[Blob]) -> Result<BufReader<File>> {
        let cat = self.command("cat-file", &[mode, "--buffer"])?;
        let mut names = BufWriter::new(tempfile::tempfile_in(&self.repository)?);
        files.iter().try_for_each(|file| writeln!(names, "{}", file.oid.0))?;
        names.rewind()?;
        Ok(BufReader::new(self.run(cat, Some(names.into_inner()?))?))
    }
}

fn fields(row: &[u8]) -> Vec<&str> {
    str::from_utf8(row).unwrap_or_default().split(' ').collect()
}

/// Links and submodules are passed over.
fn blob(mode: &str, oid: &str, path: &[u8]) -> Option<Blob> {
    mode.starts_with("100").then(|| Blob { path: path.to_vec(), oid: Oid(oid.into()) })
}
