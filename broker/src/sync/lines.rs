//! The files that the journal and the branch are both made of: JSON Lines, named by their content.

use std::{borrow::Cow, collections::BTreeSet, fmt::Write};

use anyhow::Result;
use protocol::{EntryId, encoding, text::count};
use sha2::{Digest, Sha256};

use crate::{
    memory::record::{Record, Unreadable},
    store::Store,
};

pub const EXTENSION: &str = ".jsonl";
/// A file is closed once it has this size.
pub const FILE_BYTES: usize = 4 << 20;
const MOST_IDS_LISTED: usize = 10;

/// What could be read of a file.
#[derive(Default)]
pub struct Parsed {
    pub records: Vec<Record>,
    /// The other lines, by number.
    pub unreadable: Vec<(usize, Unreadable)>,
}

pub fn name(contents: &[u8]) -> String {
    let mut name = String::new();
    for byte in &Sha256::digest(contents)[..16] {
        let _ = write!(name, "{byte:02x}");
    }
    name + EXTENSION
}

/// A name that matches no hash, for lines that came from a file which did not match its own.
pub fn unverified_name(contents: &[u8]) -> String {
    format!("unverified-{}", name(contents))
}

/// Short ids for a message.
pub fn list_ids(ids: impl IntoIterator<Item = EntryId>) -> String {
    let ids = BTreeSet::from_iter(ids);
    let listed = Vec::from_iter(ids.iter().take(MOST_IDS_LISTED).map(|id| id.short())).join(", ");
    match ids.len().saturating_sub(MOST_IDS_LISTED) {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}

pub fn append(contents: &mut Vec<u8>, line: &[u8]) {
    contents.extend_from_slice(line);
    contents.push(b'\n');
}

/// The lines that are not blank, by number, without a byte order mark or a CR.
pub fn split(contents: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let lines = contents.split(|&byte| byte == b'\n').map(|line| match encoding::decode(line) {
        Ok(Cow::Borrowed(text)) => text.as_bytes().trim_ascii(),
        // A line that is not UTF-8 keeps its bytes too.
        _ => line.trim_ascii(),
    });
    (1..).zip(lines).filter(|(_, line)| !line.is_empty())
}

pub fn parse(contents: &[u8]) -> Parsed {
    let mut parsed = Parsed::default();
    for (number, line) in split(contents) {
        match Record::parse(line) {
            Ok(record) => parsed.records.push(record),
            Err(cause) => parsed.unreadable.push((number, cause)),
        }
    }
    parsed
}

/// Says what is wrong with a file that has these unreadable lines.
pub fn describe_unreadable(unreadable: &[(usize, Unreadable)]) -> Option<String> {
    let (line, cause) = unreadable.first()?;
    let lines = count(unreadable.len(), "line", "lines");
    Some(format!("{lines} cannot be read, the first being line {line} ({cause})"))
}

/// Hands over the store's records that arrived after `after` and no later than `through`, about a
/// file's worth at a time.
pub fn each_batch(
    store: &Store,
    mut after: u64,
    through: u64,
    mut take: impl FnMut(Vec<Record>) -> Result<()>,
) -> Result<()> {
    while after < through {
        let mut rows = store.rows_after(after, FILE_BYTES)?;
        rows.retain(|&(arrival, _)| arrival <= through);
        let Some(&(last, _)) = rows.last() else { break };
        after = last;
        take(rows.iter().map(|(_, bytes)| Record::parse(bytes)).collect::<Result<_, _>>()?)?;
    }
    Ok(())
}
