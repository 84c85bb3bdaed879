//! Telling files apart, and replacing one that another program has open.

use std::{
    fs::{self, File},
    io,
    os::windows::{fs::OpenOptionsExt, io::AsRawHandle},
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use windows_sys::Win32::{
    Foundation::{ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION},
    Storage::FileSystem::{
        BY_HANDLE_FILE_INFORMATION, FILE_FLAG_BACKUP_SEMANTICS, GetFileInformationByHandle,
    },
};

use super::check;

/// Virus scanners and indexers hold a file for a moment after each change.
const RENAME_PATIENCE: Duration = Duration::from_secs(2);
const RENAME_PAUSE: Duration = Duration::from_millis(20);

/// Renames `from` over `to`. That fails while another program has either open, so it waits a little.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let started = Instant::now();
    loop {
        let Err(cause) = fs::rename(from, to) else { return Ok(()) };
        let code = cause.raw_os_error().map(i32::cast_unsigned);
        let is_read_only = to.metadata().is_ok_and(|file| file.permissions().readonly());
        if is_read_only || !matches!(code, Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION)) {
            return Err(cause);
        }
        if started.elapsed() >= RENAME_PATIENCE {
            let advice = "another program probably has it open; close that and try again";
            let message = format!("{} cannot be replaced ({cause}): {advice}", to.display());
            return Err(io::Error::new(cause.kind(), message));
        }
        thread::sleep(RENAME_PAUSE);
    }
}

/// NTFS journals changes to a directory by itself.
pub fn sync_dir(_: &Path) -> io::Result<()> {
    Ok(())
}

/// The index of a file or directory on its volume.
pub fn inode(path: &Path) -> io::Result<u64> {
    // Asking for no access gets past any other program's hold. The flag admits directories.
    let file =
        File::options().access_mode(0).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)?;
    inode_of_open(&file)
}

pub fn inode_of_open(file: &File) -> io::Result<u64> {
    let mut about = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is open, and the call writes only `about`.
    check(unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut about) })?;
    Ok(u64::from(about.nFileIndexHigh) << 32 | u64::from(about.nFileIndexLow))
}

pub fn is_system_directory(path: &Path, home: Option<&Path>) -> bool {
    let folded = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
    let variables = ["SystemRoot", "ProgramFiles", "ProgramFiles(x86)", "ProgramData"];
    let system = variables.iter().filter_map(std::env::var_os).map(PathBuf::from);
    // Desktop apps start their servers in their own folders under AppData.
    let apps = home.map(|home| home.join("AppData"));
    let temporary = home.map(|home| home.join(r"AppData\Local\Temp"));
    let is_under = |tree: &Path| folded(path).starts_with(folded(tree));
    // Clients take this for the home directory, even where it is not the account's own.
    let profile = std::env::var_os("USERPROFILE").map(PathBuf::from);
    profile.is_some_and(|profile| folded(&profile) == folded(path))
        || system.chain(apps).any(|tree| is_under(&tree))
            && !temporary.is_some_and(|tree| is_under(&tree))
}
