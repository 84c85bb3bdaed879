//! Asks git what its files do not plainly say. That costs a process, so it is the exception.
//!
//! These commands only read. None runs a hook, a helper or anything else that a configuration
//! can name.

use std::{
    io::Read,
    path::Path,
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use super::files::MOST_BYTES_READ;
use crate::encoding;

/// Git answers in milliseconds, unless a file that it reads blocks. A hook cannot wait for that.
const PATIENCE: Duration = Duration::from_secs(1);
/// These would make git read another repository, or only one file of settings.
const REDIRECTING_VARIABLES: [&str; 3] = ["GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_CONFIG"];

/// The branch that is checked out, in any format of references.
pub(super) fn branch(git_dir: &Path) -> Option<String> {
    let head = ask(git_dir, &["symbolic-ref", "--quiet", "HEAD"])?;
    head.trim_end().strip_prefix("refs/heads/").map(str::to_owned)
}

pub(super) fn head_commit(git_dir: &Path) -> Option<String> {
    Some(ask(git_dir, &["rev-parse", "--quiet", "--verify", "HEAD"])?.trim_end().to_owned())
}

/// The keys that match `pattern` with their values, in the order in which git reads them.
pub(super) fn settings(git_dir: &Path, pattern: &str) -> Option<Vec<(String, String)>> {
    let listed = ask(git_dir, &["config", "--null", "--get-regexp", pattern])?;
    let pairs = listed.split('\0').filter_map(|setting| setting.split_once('\n'));
    Some(pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect())
}

fn ask(git_dir: &Path, arguments: &[&str]) -> Option<String> {
    let mut command = Command::new("git");
    command.arg("--no-pager").arg("--git-dir").arg(git_dir).args(arguments);
    // Outside the checkout, so that a relative entry in `PATH` finds no program of the repository's.
    command.current_dir(git_dir.ancestors().last()?);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    for variable in REDIRECTING_VARIABLES {
        command.env_remove(variable);
    }
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(
        &mut command,
        windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
    );

    let mut child = command.spawn().ok()?;
    let stdout = child.stdout.take()?;
    let (done, output) = mpsc::channel();
    let _ = thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        let _ = stdout.take(MOST_BYTES_READ).read_to_end(&mut bytes);
        done.send(bytes)
    });
    let output = output.recv_timeout(PATIENCE);
    if output.is_err() {
        let _ = child.kill();
    }
    if !child.wait().ok()?.success() {
        return None;
    }
    Some(encoding::decode_lossy(&output.ok()?).into_owned())
}
