//! `broker unlock`. Windows lets a running program be renamed, but not replaced or deleted. So each
//! is renamed, and a copy that nobody runs takes its place for an installer to replace.

use std::{fs, io, path::Path, process::ExitCode};

use anyhow::{Context, Result};
use protocol::{EntryId, launch, os};

use super::terminal;

const PROGRAMS: [&str; 2] = ["thinking-partner", "broker"];
/// Between a program's file name and a random id, in the files that this command leaves.
const LEFTOVER_MARK: &str = ".unlocked-";

pub fn run() -> Result<ExitCode> {
    for program in PROGRAMS.map(launch::sibling).iter().filter(|program| program.exists()) {
        unlock(program).with_context(|| {
            let remedy = "quit your clients and run `broker stop` instead";
            format!("cannot unlock {}; {remedy}", program.display())
        })?;
        remove_leftovers(program);
    }
    terminal::print("Both programs can be replaced now. Install before you open another client.")
}

fn unlock(program: &Path) -> io::Result<()> {
    let [copy, running] = [(); 2].map(|()| {
        let mut path = program.to_owned();
        path.as_mut_os_string().push(format!("{LEFTOVER_MARK}{}", EntryId::random().short()));
        path
    });
    // Copied first, so that the name is vacant only between two renames.
    let swap = || {
        fs::copy(program, &copy)?;
        os::rename(program, &running)?;
        os::rename(&copy, program).inspect_err(|_| drop(os::rename(&running, program)))
    };
    swap().inspect_err(|_| drop(fs::remove_file(&copy)))
}

/// Those that are still running refuse, and go the next time.
fn remove_leftovers(program: &Path) {
    let start = format!("{}{LEFTOVER_MARK}", program.display());
    let neighbours = program.parent().into_iter().flat_map(fs::read_dir).flatten().flatten();
    for path in neighbours.map(|neighbour| neighbour.path()) {
        if path.to_string_lossy().starts_with(&start) {
            let _ = fs::remove_file(path);
        }
    }
}
