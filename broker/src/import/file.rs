//! Reads a source file, whole or line by line, up to a limit.

use std::{
    borrow::Cow,
    fs::File,
    io::{self, BufRead, BufReader, Cursor, Read},
    path::Path,
};

const MEBIBYTE: u64 = 1024 * 1024;
/// A file is parsed in memory, at several times its size.
const MAX_MEBIBYTES: u64 = 512;
const MAX_BYTES: u64 = MAX_MEBIBYTES * MEBIBYTE;
const HEAD_BYTES: u64 = 64 * 1024;

#[derive(Debug, thiserror::Error)]
#[error(
    "it holds {mebibytes} MiB, and the limit is {MAX_MEBIBYTES} MiB a file; split it and import \
     each part"
)]
pub struct TooLarge {
    mebibytes: u64,
}

/// A file whose start has been read, to tell how the rest should be.
pub struct Opened {
    head: Vec<u8>,
    rest: BufReader<File>,
    size: u64,
}

impl Opened {
    pub fn at(path: &Path) -> anyhow::Result<Self> {
        let file = File::open(path)?;
        let (size, mut rest, mut head) = (file.metadata()?.len(), BufReader::new(file), Vec::new());
        rest.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        Ok(Self { head, rest, size })
    }

    /// Absent unless the file can be read as lines of UTF-8 that end in a line feed.
    pub fn utf8_head(&self) -> Option<Cow<'_, str>> {
        let is_utf_16 = matches!(self.head[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
        let has_bare_returns = self.head.contains(&b'\r') && !self.head.contains(&b'\n');
        (!is_utf_16 && !has_bare_returns).then(|| String::from_utf8_lossy(&self.head))
    }

    /// Here the limit is on each line, and not on the file.
    pub fn lines(self) -> impl Iterator<Item = io::Result<Vec<u8>>> {
        let mut all = Cursor::new(self.head).chain(self.rest);
        std::iter::from_fn(move || {
            let mut line = Vec::new();
            match all.by_ref().take(MAX_BYTES + 1).read_until(b'\n', &mut line) {
                Ok(0) => None,
                Ok(bytes) if bytes as u64 > MAX_BYTES => {
                    Some(Err(io::Error::other(format!("it is longer than {MAX_MEBIBYTES} MiB"))))
                }
                read => Some(read.map(|_| line)),
            }
        })
    }

    pub fn into_bytes(self) -> anyhow::Result<Vec<u8>> {
        check_size(self.size)?;
        // A pipe does not know its size.
        let mut bytes = Vec::with_capacity(self.size as usize);
        self.head.chain(self.rest).take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        check_size(bytes.len() as u64)?;
        Ok(bytes)
    }
}

pub fn load(path: &Path) -> anyhow::Result<Vec<u8>> {
    Opened::at(path)?.into_bytes()
}

/// With line feeds only.
pub fn load_text(path: &Path) -> anyhow::Result<String> {
    let text = crate::files::decode(load(path)?)?.replace("\r\n", "\n").replace('\r', "\n");
    // After a `#`, a space pasted from a web page would hide the heading.
    Ok(text.replace('\u{a0}', " "))
}

pub fn check_size(bytes: u64) -> Result<(), TooLarge> {
    let mebibytes = bytes.div_ceil(MEBIBYTE);
    if mebibytes > MAX_MEBIBYTES { Err(TooLarge { mebibytes }) } else { Ok(()) }
}
