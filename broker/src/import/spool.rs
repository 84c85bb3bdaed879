//! Holds an export's records between reading and sending, in a temporary file once they are many.
//!
//! Nothing may be sent before all is read, since a later line can be the tombstone of an earlier one.
//! The file has no name, is private, and holds only what redaction has left.

use std::io::{self, BufRead, BufReader, BufWriter, Seek, SeekFrom, Write};

use foldhash::{HashMap, HashSet};
use protocol::EntryId;
use tempfile::SpooledTempFile;

use crate::memory::{entry::Kind, record::Record};

const MOST_BYTES_IN_MEMORY: usize = 4 << 20;

/// One record for each id.
#[derive(Debug)]
pub struct Spool {
    /// A record on each line.
    file: BufWriter<SpooledTempFile>,
    length: u64,
    /// Where each id's line starts.
    starts: HashMap<EntryId, u64>,
    /// The starts of the lines that no longer count.
    void: HashSet<u64>,
    unknown: usize,
}

impl Default for Spool {
    fn default() -> Self {
        let file = BufWriter::new(SpooledTempFile::new(MOST_BYTES_IN_MEMORY));
        Self { file, length: 0, starts: HashMap::default(), void: HashSet::default(), unknown: 0 }
    }
}

impl Spool {
    /// Two under one id are settled as the store would settle them.
    pub fn keep(&mut self, record: &Record) -> io::Result<()> {
        if let Some(&start) = self.starts.get(&record.entry.id) {
            let held = self.read_at(start)?;
            if !record.beats(&held) {
                return Ok(());
            }
            self.discard(&held);
        }
        self.file.write_all(&record.bytes)?;
        self.file.write_all(b"\n")?;
        self.starts.insert(record.entry.id, self.length);
        self.length += record.bytes.len() as u64 + 1;
        self.unknown += usize::from(record.entry.kind == Kind::Unknown);
        Ok(())
    }

    pub fn remove(&mut self, id: EntryId) -> io::Result<Option<Record>> {
        let Some(&start) = self.starts.get(&id) else { return Ok(None) };
        let held = self.read_at(start)?;
        self.discard(&held);
        Ok(Some(held))
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }

    /// How many are of a later release's kind or format.
    pub fn count_unknown(&self) -> usize {
        self.unknown
    }

    /// In the order in which they were kept.
    pub fn into_records(self) -> io::Result<impl Iterator<Item = io::Result<Record>>> {
        let Self { file, void, .. } = self;
        let mut file = file.into_inner()?;
        file.rewind()?;
        let mut next = 0;
        let lines = BufReader::new(file).split(b'\n').filter(move |line| {
            let start = next;
            next += line.as_ref().map_or(0, |line| line.len() as u64 + 1);
            line.is_err() || !void.contains(&start)
        });
        Ok(lines.map(|line| parse(&line?)))
    }

    fn discard(&mut self, held: &Record) {
        self.void.extend(self.starts.remove(&held.entry.id));
        self.unknown -= usize::from(held.entry.kind == Kind::Unknown);
    }

    fn read_at(&mut self, start: u64) -> io::Result<Record> {
        let mut line = Vec::new();
        self.file.seek(SeekFrom::Start(start))?;
        BufReader::new(self.file.get_mut()).read_until(b'\n', &mut line)?;
        self.file.seek(SeekFrom::End(0))?;
        parse(&line)
    }
}

pub fn cannot_write() -> String {
    format!("cannot write a temporary file in {}", std::env::temp_dir().display())
}

fn parse(line: &[u8]) -> io::Result<Record> {
    Record::parse(line).map_err(io::Error::other)
}
