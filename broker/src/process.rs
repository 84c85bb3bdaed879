//! Runs a program with no terminal to prompt on, and ends it and its children when it has been
//! silent for too long.

use std::{
    fs::File,
    io::{self, BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    sync::atomic::{AtomicBool, Ordering},
    thread::sleep,
    time::{Duration, Instant},
};

const SHORTEST_PAUSE: Duration = Duration::from_micros(250);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);
const MOST_STDERR_BYTES: usize = 16 << 10;

/// How long a program may print nothing.
#[derive(Clone, Copy)]
pub struct SilenceLimit {
    pub before_output: Duration,
    pub after_output: Duration,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Succeeded,
    Failed,
    /// It printed nothing for this long.
    TimedOut(Duration),
    Halted,
}

pub struct Finished {
    pub ending: Ending,
    pub stdout: File,
    pub stderr: String,
}

/// Output goes to nameless files in `scratch`. A pipe would stay open for as long as any daemon
/// that the program leaves behind, such as a shared ssh connection.
pub fn run(
    mut command: Command,
    stdin: Option<File>,
    scratch: &Path,
    limit: SilenceLimit,
    stopping: &AtomicBool,
) -> io::Result<Finished> {
    let ((stdout, its_stdout), (stderr, its_stderr)) =
        (output_file(scratch)?, output_file(scratch)?);
    command.stdin(stdin.map_or_else(Stdio::null, Stdio::from));
    command.stdout(its_stdout).stderr(its_stderr);
    isolate(&mut command);
    let mut child = command.spawn()?;
    let ending = wait(&mut child, [&stdout, &stderr], limit, stopping)?;
    if matches!(ending, Ending::TimedOut(_) | Ending::Halted) {
        end_with_children(&mut child);
        child.wait()?;
    }
    Ok(Finished { ending, stdout, stderr: read_messages(stderr)? })
}

/// A nameless file, opened once for reading and once for writing. With a shared position, a child
/// that outlives the program would write over what we are about to read.
pub fn output_file(scratch: &Path) -> io::Result<(File, File)> {
    let file = tempfile::NamedTempFile::new_in(scratch)?;
    Ok((file.reopen()?, file.into_file()))
}

fn wait(
    child: &mut Child,
    outputs: [&File; 2],
    limit: SilenceLimit,
    stopping: &AtomicBool,
) -> io::Result<Ending> {
    let started = Instant::now();
    let (mut printed, mut last_output) = (0, started);
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(if status.success() { Ending::Succeeded } else { Ending::Failed });
        }
        if stopping.load(Ordering::Relaxed) {
            return Ok(Ending::Halted);
        }
        let size: u64 =
            outputs.iter().flat_map(|file| file.metadata()).map(|file| file.len()).sum();
        if size > printed {
            (printed, last_output) = (size, Instant::now());
        }
        let limit = if printed == 0 { limit.before_output } else { limit.after_output };
        if last_output.elapsed() >= limit {
            return Ok(Ending::TimedOut(limit));
        }
        sleep((started.elapsed() / 8).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
    }
}

/// Leaves out the progress meters, which would crowd out the cause of a failure.
fn read_messages(stderr: File) -> io::Result<String> {
    let mut messages = String::new();
    for line in BufReader::new(stderr).split(b'\n') {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        // A meter redraws itself after a carriage return.
        let shown = line.trim_end().rsplit('\r').next().unwrap_or_default();
        if !is_progress(shown) {
            messages += shown;
            messages.push('\n');
        }
        if messages.len() >= MOST_STDERR_BYTES {
            break;
        }
    }
    Ok(messages)
}

fn is_progress(line: &str) -> bool {
    let line = line.trim_start_matches("remote: ");
    line.contains(", done.") || line.starts_with("Total ") || line.starts_with("Delta compression ")
}

/// A session of its own has no terminal for ssh to prompt on, and is one process group.
#[cfg(unix)]
fn isolate(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    // SAFETY: only async-signal-safe calls are made between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::setsid();
            // Even a broker that is killed outright takes its git along.
            #[cfg(target_os = "linux")]
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM);
            Ok(())
        });
    }
}

#[cfg(unix)]
fn end_with_children(child: &mut Child) {
    let group = child.id() as libc::pid_t;
    // The first signal lets git remove its lock files.
    // SAFETY: `killpg` touches no memory, and the group is ours until its leader is waited for.
    unsafe {
        libc::killpg(group, libc::SIGTERM);
        sleep(Duration::from_millis(100));
        libc::killpg(group, libc::SIGKILL);
    }
}

#[cfg(windows)]
fn isolate(command: &mut Command) {
    use std::os::windows::process::CommandExt;

    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    command.creation_flags(CREATE_NO_WINDOW);
}

#[cfg(windows)]
fn end_with_children(child: &mut Child) {
    let mut taskkill = Command::new("taskkill");
    isolate(taskkill.args(["/F", "/T", "/PID", &child.id().to_string()]));
    let _ = taskkill.output();
    let _ = child.kill();
}

/// Git without its own variables, which could point it at another repository, but for those `kept`.
pub fn git(kept: &[&str]) -> Command {
    let mut git = Command::new("git");
    for (name, _) in std::env::vars_os() {
        let spelt = name.to_string_lossy().to_ascii_uppercase();
        if spelt.starts_with("GIT_") && !kept.contains(&spelt.as_str()) {
            git.env_remove(name);
        }
    }
    git
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_child_that_writes_after_the_program_has_ended_overwrites_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let script = "mkfifo go done; echo 'the cause'; (cat go; echo late; echo >done) &";
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(&folder);
        let limit = SilenceLimit { before_output: Duration::MAX, after_output: Duration::MAX };
        let finished = run(command, None, folder.path(), limit, &false.into()).unwrap();

        std::fs::write(folder.path().join("go"), "").unwrap();
        std::fs::read(folder.path().join("done")).unwrap();
        assert_eq!(io::read_to_string(finished.stdout).unwrap(), "the cause\nlate\n");
    }
}
