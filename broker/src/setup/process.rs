//! Running another program as a client would, and for a limited time.

use std::{
    ffi::OsStr,
    fs::File,
    io::{self, Read, Seek, Write},
    process::{Command, Output},
    time::Duration,
};

use anyhow::{Result, bail};
use protocol::HOME_VARIABLE;
use wait_timeout::ChildExt;

use crate::process::output_file;

/// PowerShell's first start can take several seconds.
const RUN_LIMIT: Duration = Duration::from_secs(20);
const LONGEST_OUTPUT: u64 = 1 << 20;

/// A client knows neither this shell's data directory nor its working directory.
pub fn client_command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_remove(HOME_VARIABLE);
    if let Some(home) = protocol::user_home().filter(|home| home.is_dir()) {
        command.current_dir(home);
    }
    command
}

/// Uses files rather than pipes, which a child's own children could hold open.
pub fn run(command: &mut Command, input: &[u8]) -> Result<Output> {
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input)?;
    stdin.rewind()?;
    let scratch = std::env::temp_dir();
    let ((stdout, its_stdout), (stderr, its_stderr)) =
        (output_file(&scratch)?, output_file(&scratch)?);
    command.stdin(stdin).stdout(its_stdout).stderr(its_stderr);
    let mut child = command.spawn()?;
    let Some(status) = child.wait_timeout(RUN_LIMIT)? else {
        child.kill().and_then(|()| child.wait())?;
        bail!("it did not end within {RUN_LIMIT:?}")
    };
    Ok(Output { status, stdout: contents(stdout)?, stderr: contents(stderr)? })
}

fn contents(file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(LONGEST_OUTPUT).read_to_end(&mut bytes)?;
    Ok(bytes)
}
