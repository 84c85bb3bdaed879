//! `broker export`.

use std::{
    io::{self, BufWriter, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context, Result};
use protocol::wire::{Call, Exported};

use super::link::{Link, ProjectArg};

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_enum, default_value = "jsonl")]
    format: Format,
    /// Where to write [default: stdout]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// The whole store, one entry a line, as `broker import` reads it
    Jsonl,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut link = Link::open(&ProjectArg::default())?;
    match (args.format, args.out) {
        (Format::Jsonl, None) => write_lines(&mut link, io::stdout().lock())?,
        (Format::Jsonl, Some(path)) => {
            // An earlier export stays as it is until this one is whole.
            let mut lines = Vec::new();
            write_lines(&mut link, &mut lines)?;
            let is_special = path.metadata().is_ok_and(|file| !file.is_file());
            let written = if is_special {
                std::fs::write(&path, lines)
            } else {
                crate::files::replace(&path, &lines)
            };
            written.with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn write_lines(link: &mut Link, out: impl Write) -> Result<()> {
    let (mut out, mut after) = (BufWriter::new(out), 0);
    loop {
        let Exported { lines, through } = link.ask(Call::Export { after })?;
        if lines.is_empty() {
            return Ok(out.flush()?);
        }
        lines.iter().try_for_each(|line| writeln!(out, "{line}"))?;
        after = through;
    }
}
