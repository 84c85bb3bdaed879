//! The lock that makes a broker the only one. Only its holder binds or removes the socket.

use std::{
    fs::{self, File, TryLockError},
    path::PathBuf,
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
use protocol::{Home, os};

pub struct Lock {
    file: File,
    path: PathBuf,
}

impl Lock {
    /// `None` when another broker holds it.
    pub fn take(home: &Home) -> Result<Option<Self>> {
        let path = home.lock();
        let cannot = || format!("cannot lock {}", path.display());
        let file = File::options()
            .create(true)
            .append(true)
            .read(true)
            .open(&path)
            .with_context(cannot)?;
        // A client that asks whether the lock is held shares it for an instant.
        for _ in 0..3 {
            match file.try_lock() {
                Ok(()) => {
                    // A full disk must not keep the broker from serving reads.
                    let _ = fs::write(home.pid(), std::process::id().to_string());
                    return Ok(Some(Self { file, path }));
                }
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(1)),
                Err(TryLockError::Error(error)) => return Err(error).with_context(cannot),
            }
        }
        Ok(None)
    }

    /// False once the file was deleted, after which another broker may own the directory.
    pub fn is_in_place(&self) -> bool {
        os::inode(&self.path).ok() == os::inode_of_open(&self.file).ok()
    }
}
