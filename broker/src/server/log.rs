//! The broker's log: capped in size, and never holding an entry's text.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::PathBuf,
};

use protocol::Home;

/// A log that outgrows this becomes `broker.log.1`, in place of the one before.
const MOST_BYTES: u64 = 512 * 1024;

/// Asks for each line on standard error too.
pub struct Echo;

pub fn start(home: &Home, echo: Option<Echo>) {
    let also_on_stderr = echo.is_some();
    let path = home.log();
    let writer = move || Log { path: path.clone(), also_on_stderr };
    let _ = tracing_subscriber::fmt().with_target(false).with_writer(writer).try_init();
    // A panic's message can quote the text that was being handled, so only its place is logged.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(
            "panic at {}",
            panic.location().map(ToString::to_string).unwrap_or_default()
        );
    }));
}

/// Opens the file for each line, since lines are rare.
struct Log {
    path: PathBuf,
    also_on_stderr: bool,
}

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.also_on_stderr {
            let _ = io::stderr().write_all(line);
        }
        if fs::metadata(&self.path).is_ok_and(|log| log.len() > MOST_BYTES) {
            let _ = fs::rename(&self.path, self.path.with_extension("log.1"));
        }
        File::options().create(true).append(true).open(&self.path)?.write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
