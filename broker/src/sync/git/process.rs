//! Runs a program with no terminal to prompt on, and ends it and its children at a deadline.

use std::{
    fs::File,
    io::{self, Read, Seek},
    path::Path,
    process::{Child, Command, Stdio},
    sync::atomic::{AtomicBool, Ordering},
    thread::sleep,
    time::{Duration, Instant},
};

const LONGEST_PAUSE: Duration = Duration::from_millis(20);
const MOST_STDERR_BYTES: u64 = 16 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Succeeded,
    Failed,
    TimedOut,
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
    limit: Duration,
    stopping: &AtomicBool,
) -> io::Result<Finished> {
    let (mut stdout, mut stderr) =
        (tempfile::tempfile_in(scratch)?, tempfile::tempfile_in(scratch)?);
    command.stdin(stdin.map_or_else(Stdio::null, Stdio::from));
    command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    isolate(&mut command);
    let mut child = command.spawn()?;
    let ending = wait(&mut child, limit, stopping)?;
    if matches!(ending, Ending::TimedOut | Ending::Halted) {
        end_with_children(&mut child);
        child.wait()?;
    }
    stdout.rewind()?;
    stderr.rewind()?;
    let mut said = Vec::new();
    stderr.take(MOST_STDERR_BYTES).read_to_end(&mut said)?;
    Ok(Finished { ending, stdout, stderr: String::from_utf8_lossy(&said).into_owned() })
}

fn wait(child: &mut Child, limit: Duration, stopping: &AtomicBool) -> io::Result<Ending> {
    let started = Instant::now();
    loop {
        match child.try_wait()? {
            Some(status) if status.success() => return Ok(Ending::Succeeded),
            Some(_) => return Ok(Ending::Failed),
            None if stopping.load(Ordering::Relaxed) => return Ok(Ending::Halted),
            None if started.elapsed() >= limit => return Ok(Ending::TimedOut),
            None => sleep((started.elapsed() / 8).clamp(Duration::from_micros(250), LONGEST_PAUSE)),
        }
    }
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
