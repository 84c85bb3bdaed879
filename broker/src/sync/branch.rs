//! The files of entries on a branch: finding them, adding to them, and taking lines out.

use anyhow::Result;
use protocol::{EntryId, Time};

use super::{
    git::{Blob, Draft, Git, Oid},
    lines,
};
use crate::memory::record::read_entry;

/// Names a file by its contents. Unverified lines must never get a name that vouches for them.
pub type Naming = fn(&[u8]) -> String;

pub fn journal_files(git: &Git, tip: Option<&Oid>) -> Result<Vec<Blob>> {
    let mut files = tip.map_or(Ok(Vec::new()), |tip| git.files(tip, None))?;
    files.retain(is_journal_file);
    Ok(files)
}

pub fn is_journal_file(file: &Blob) -> bool {
    file.path.ends_with(lines::EXTENSION.as_bytes())
}

/// Whether the file's name is the hash of its contents, as it is until someone edits it.
pub fn is_verified(file: &Blob, contents: &[u8]) -> bool {
    file.path.rsplit(|&byte| byte == b'/').next() == Some(lines::name(contents).as_bytes())
}

pub fn add_lines<'a>(
    draft: &mut Draft,
    new: impl IntoIterator<Item = &'a [u8]>,
    name: Naming,
) -> Result<()> {
    let mut contents = Vec::new();
    for line in new {
        lines::append(&mut contents, line);
        if contents.len() >= lines::FILE_BYTES {
            add_file(draft, &std::mem::take(&mut contents), name)?;
        }
    }
    add_file(draft, &contents, name)
}

/// Replaces each file at `tip` that holds text of an entry which `is_doomed`. Tombstones stay.
pub fn remove_text(
    git: &Git,
    tip: Option<&Oid>,
    draft: &mut Draft,
    is_doomed: impl Fn(EntryId) -> bool,
) -> Result<()> {
    let must_go = |line: &[u8]| match read_entry(line) {
        Ok(entry) => !entry.purged && is_doomed(entry.id),
        Err(_) => id_in_broken(line).is_some_and(&is_doomed),
    };
    git.read(&journal_files(git, tip)?, |file, contents| {
        let contents = contents.unwrap_or_default();
        let (gone, kept): (Vec<_>, Vec<_>) =
            lines::split(contents).map(|(_, line)| line).partition(|line| must_go(line));
        if gone.is_empty() {
            return Ok(());
        }
        let name = if is_verified(file, contents) { lines::name } else { lines::unverified_name };
        draft.remove(file)?;
        add_lines(draft, kept, name)
    })
}

/// A directory for each day keeps the trees that a commit rewrites small. The date means nothing.
fn add_file(draft: &mut Draft, contents: &[u8], name: Naming) -> Result<()> {
    if contents.is_empty() {
        return Ok(());
    }
    let day = Time::now().date().replace('-', "/");
    draft.add(&format!("journal/{day}/{}", name(contents)), contents)
}

/// The id of a line that was cut off or mangled, which may still hold that entry's text.
fn id_in_broken(line: &[u8]) -> Option<EntryId> {
    String::from_utf8_lossy(line).split_once(r#""id":""#)?.1.split('"').next()?.parse().ok()
}
