//! Starting the broker that stands beside our own executable, never one found on `PATH`.

use std::{
    ffi::OsString,
    fs::{File, TryLockError},
    io,
    path::PathBuf,
    sync::LazyLock,
};

use crate::{HOME_VARIABLE, Home, os};

/// What the broker, and the user's git under it, may inherit. A client's own settings travel with
/// its requests, and its API keys stay behind.
const INHERITED: &str = "HOME USER LOGNAME PATH LANG LC_ALL TZ TMPDIR XDG_CONFIG_HOME \
    XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS SSH_AUTH_SOCK GNUPGHOME GIT_SSH GIT_SSH_COMMAND \
    GIT_SSH_VARIANT GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM GIT_SSL_CAINFO \
    SSL_CERT_FILE SSL_CERT_DIR HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SYSTEMROOT SYSTEMDRIVE \
    WINDIR COMSPEC PATHEXT USERPROFILE USERNAME HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA \
    PROGRAMDATA PROGRAMFILES TEMP TMP";

/// Resolved once, because Linux renames a running executable's path when an upgrade replaces it.
static DIRECTORY: LazyLock<PathBuf> = LazyLock::new(|| {
    let exe = std::env::current_exe().unwrap_or_default();
    let exe = dunce::canonicalize(&exe).unwrap_or(exe);
    exe.parent().map(PathBuf::from).unwrap_or_default()
});

/// The program of this name that was installed together with the running one.
pub fn sibling(name: &str) -> PathBuf {
    DIRECTORY.join(format!("{name}{}", std::env::consts::EXE_SUFFIX))
}

#[derive(Debug, thiserror::Error)]
#[error("{program}: {cause}. Install both programs into one directory, and restart this client")]
pub struct SpawnError {
    program: PathBuf,
    cause: io::Error,
}

/// `home` must exist.
pub(crate) fn spawn(home: &Home) -> Result<(), SpawnError> {
    let program = sibling("broker");
    let is_inherited =
        |name: &OsString| INHERITED.split(' ').any(|allowed| name.eq_ignore_ascii_case(allowed));
    let mut environment: Vec<_> =
        std::env::vars_os().filter(|(name, _)| is_inherited(name)).collect();
    environment.push((HOME_VARIABLE.into(), home.path().into()));
    os::spawn_detached(&program, &["run", "--detached"], home.path(), environment)
        .map_err(|cause| SpawnError { program, cause })
}

/// Whether a broker holds the lock. It may still be starting, stopping or frozen.
pub fn is_locked(home: &Home) -> bool {
    let lock = File::open(home.lock());
    lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// The process id of the broker that holds the lock.
pub fn holder(home: &Home) -> Option<u32> {
    let pid = std::fs::read_to_string(home.pid()).ok()?.trim().parse().ok()?;
    is_locked(home).then_some(pid)
}
