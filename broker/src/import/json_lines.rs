//! JSON Lines, of which any one may be damaged without harm to the others.

use std::io;

use anyhow::{anyhow, bail};
use protocol::encoding::{self, NotText};

use super::{
    collector::Collector,
    json::{note_flaw, work_around},
};

type ReadLine = fn(&str, &mut Collector) -> anyhow::Result<()>;

/// Reads JSON Lines, and reports each line that fails. It fails itself only when all of them do.
pub fn read_lines(
    text: &str,
    read_line: ReadLine,
    collector: &mut Collector,
) -> anyhow::Result<()> {
    let end = if text.contains('\n') { '\n' } else { '\r' };
    let mut reader = LineReader::new(read_line);
    for (number, line) in (1..).zip(text.split(end)) {
        // Files that were joined have a byte order mark where each began.
        reader.read(number, &encoding::decode_lossy(line.as_bytes()), collector);
    }
    reader.finish()
}

/// As [`super::json::read_bytes`] and [`read_lines`] together, holding one line at a time.
pub fn read_stream(
    lines: impl Iterator<Item = io::Result<Vec<u8>>>,
    read_line: ReadLine,
    collector: &mut Collector,
) -> anyhow::Result<()> {
    let (mut reader, mut first_flaw) = (LineReader::new(read_line), None);
    for (number, line) in (1..).zip(lines) {
        let line = match line {
            Ok(line) => line,
            Err(cause) => {
                collector.fail_export(anyhow!("cannot read line {number} of an export: {cause}"));
                return Ok(());
            }
        };
        let text = encoding::decode(&line).unwrap_or_else(|not_text| {
            let text = work_around(&not_text);
            if first_flaw.is_none() {
                note_flaw(first_flaw.insert(NotText { line: number, ..not_text }), collector);
            }
            text.into()
        });
        reader.read(number, &text, collector);
    }
    reader.finish().map_err(|cause| first_flaw.map_or(cause, Into::into))
}

struct LineReader {
    read_line: ReadLine,
    any_read: bool,
    first_failure: Option<(usize, anyhow::Error)>,
}

impl LineReader {
    fn new(read_line: ReadLine) -> Self {
        Self { read_line, any_read: false, first_failure: None }
    }

    fn read(&mut self, number: usize, line: &str, collector: &mut Collector) {
        if line.trim().is_empty() {
            return;
        }
        match (self.read_line)(line.trim(), collector) {
            Ok(()) => self.any_read = true,
            Err(cause) => self.fail(number, cause, collector),
        }
    }

    fn fail(&mut self, number: usize, cause: anyhow::Error, collector: &mut Collector) {
        collector.leave_out(format_args!("line {number}"), &cause);
        self.first_failure.get_or_insert((number, cause));
    }

    fn finish(self) -> anyhow::Result<()> {
        match self.first_failure {
            Some((number, cause)) if !self.any_read => {
                bail!("no line of it can be read; line {number}: {cause}")
            }
            _ => Ok(()),
        }
    }
}
