//! Unix: a socket in a directory that only its owner can enter, and a broker in its own session.

mod dedicated;

use std::{
    ffi::OsString,
    fs::{self, File, Permissions},
    io,
    os::unix::{
        fs::{MetadataExt, PermissionsExt},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use interprocess::local_socket::{
    GenericFilePath, ListenerOptions, ToFsName,
    tokio::{Listener, Stream, prelude::*},
    traits::StreamCommon,
};

use crate::{
    Home, ProjectId,
    private_dir::{make_private_dir, user},
};
pub use dedicated::{Dedicated, dedicate, until_input};

/// macOS allows 104 bytes and Linux 108.
const LONGEST_SOCKET_PATH: usize = 100;
/// Asks the broker to look at its socket. Any other process ignores it, should the id be stale.
pub const NUDGE: libc::c_int = libc::SIGWINCH;

pub async fn connect(home: &Home) -> io::Result<Stream> {
    let stream = Stream::connect(socket_path(home)?.to_fs_name::<GenericFilePath>()?).await?;
    if !is_own_user(&stream) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it belongs to another user"));
    }
    Ok(stream)
}

/// Replaces whatever socket is there, so the caller must hold the broker's lock.
pub fn listen(home: &Home) -> io::Result<Listener> {
    let path = socket_path(home)?;
    let directory = path.parent().unwrap_or(&path);
    // Anyone can plant a link in /tmp.
    if directory.is_symlink() {
        return Err(io::Error::other(format!("{} is a link; remove it", directory.display())));
    }
    let bind = || {
        make_private_dir(directory)?;
        unlisten(home);
        let name = path.as_path().to_fs_name::<GenericFilePath>()?;
        ListenerOptions::new().name(name).reclaim_name(false).create_tokio()
    };
    let listener = bind()
        .map_err(|cause| io::Error::new(cause.kind(), format!("{}: {cause}", path.display())))?;
    fs::set_permissions(&path, Permissions::from_mode(0o600))?;
    Ok(listener)
}

pub fn unlisten(home: &Home) {
    let _ = socket_path(home).and_then(fs::remove_file);
}

/// False once something has deleted the socket.
pub fn is_reachable(home: &Home) -> bool {
    socket_path(home).is_ok_and(|path| path.exists())
}

pub fn is_own_user(stream: &Stream) -> bool {
    stream.peer_creds().is_ok_and(|peer| peer.euid() == Some(user()))
}

fn socket_path(home: &Home) -> io::Result<PathBuf> {
    // Every spelling of the directory must give one address.
    let directory = home.path().canonicalize()?;
    let path = directory.join("broker.sock");
    if path.as_os_str().len() <= LONGEST_SOCKET_PATH {
        return Ok(path);
    }
    let name = ProjectId::derive(&["socket", &directory.to_string_lossy()]);
    Ok(format!("/tmp/thinking-partner-{}/{name}.sock", user()).into())
}

pub fn nudge(pid: u32) {
    if let Ok(pid @ 2..) = libc::pid_t::try_from(pid) {
        // SAFETY: `kill` touches no memory of ours.
        unsafe { libc::kill(pid, NUDGE) };
    }
}

/// Starts a program that is no descendant of ours and holds nothing of ours.
pub fn spawn_detached(
    program: &Path,
    args: &[&str],
    directory: &Path,
    environment: Vec<(OsString, OsString)>,
) -> io::Result<()> {
    stop_inheritance();
    let mut command = Command::new(program);
    command.args(args).current_dir(directory).env_clear().envs(environment);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // The second fork leaves an orphan, which a client that kills its process tree cannot find.
    // SAFETY: only async-signal-safe calls are made between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::setsid();
            match libc::fork() {
                -1 => Err(io::Error::last_os_error()),
                0 => Ok(()),
                _ => libc::_exit(0),
            }
        });
    }
    command.spawn()?.wait().map(drop)
}

/// Marks the descriptors that our own parent left open, so that no child gets them.
fn stop_inheritance() {
    let listed = fs::read_dir("/dev/fd").map(|entries| {
        entries.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
    });
    let descriptors: Vec<libc::c_int> = listed.unwrap_or_else(|_| (0..1024).collect());
    for descriptor in descriptors.into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: setting this flag is harmless on any descriptor, open or not.
        unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
}

/// `Command` already searches as a shell does.
pub fn find_program(program: PathBuf) -> PathBuf {
    program
}

/// A child and what it starts. Dropping it ends them all.
pub struct ProcessGroup(libc::pid_t);

impl ProcessGroup {
    /// The child must lead a process group, and must not have been waited for.
    pub fn of(child: u32) -> io::Result<Self> {
        child.try_into().map(Self).map_err(io::Error::other)
    }

    pub fn end(&self) {
        // SAFETY: `killpg` touches no memory of ours.
        unsafe { libc::killpg(self.0, libc::SIGKILL) };
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.end();
    }
}

/// Makes a file's creation, renaming or removal survive a power cut.
pub fn sync_dir(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

pub fn inode(path: &Path) -> io::Result<u64> {
    // Once a file's times were asked for, Linux stamps its next write anew, and the sync must then
    // write the inode too.
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, StatxFlags, statx};
        if let Ok(file) = statx(CWD, path, AtFlags::empty(), StatxFlags::INO) {
            return Ok(file.stx_ino);
        }
    }
    Ok(path.metadata()?.ino())
}

pub fn inode_of_open(file: &File) -> io::Result<u64> {
    Ok(file.metadata()?.ino())
}

pub fn is_system_directory(path: &Path, home: Option<&Path>) -> bool {
    const WHOLE_TREES: &str = "/bin /boot /dev /etc /lib /lib64 /proc /sbin /snap /sys /usr/bin \
        /usr/lib /usr/libexec /usr/local/bin /usr/local/lib /usr/sbin /usr/share /private/etc \
        /Applications /Library /System";
    const TOPS_ONLY: &str = "/home /media /mnt /opt /root /run /srv /tmp /usr /usr/local /var \
        /var/lib /var/log /var/tmp /private /private/tmp /private/var /Users /Volumes";
    WHOLE_TREES.split(' ').any(|tree| path.starts_with(tree))
        || TOPS_ONLY.split(' ').any(|top| path == Path::new(top))
        || home.is_some_and(|home| path.starts_with(home.join("Library/Application Support")))
}
