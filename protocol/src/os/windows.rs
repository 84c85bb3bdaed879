//! Windows: a named pipe that only its owner may open, under a name that others cannot guess.

use std::{
    ffi::OsString,
    fs::{self, Metadata},
    io,
    os::windows::{
        ffi::OsStrExt,
        io::{AsRawHandle, FromRawHandle, OwnedHandle},
    },
    path::{Path, PathBuf},
    ptr::{null, null_mut},
};

use interprocess::{
    local_socket::{
        GenericNamespaced, ListenerOptions, ToNsName,
        tokio::{Listener, Stream, prelude::*},
    },
    os::windows::{local_socket::ListenerOptionsExt, security_descriptor::SecurityDescriptor},
};
use widestring::{U16CStr, U16CString};
use windows_sys::Win32::{
    Foundation::LocalFree,
    Security::{
        Authorization::ConvertSidToStringSidW, GetTokenInformation, TOKEN_QUERY, TOKEN_USER,
        TokenUser,
    },
    System::Threading::{
        CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW,
        CREATE_UNICODE_ENVIRONMENT, CreateProcessW, GetCurrentProcess, OpenProcessToken,
        PROCESS_INFORMATION, STARTUPINFOW,
    },
};

use crate::{EntryId, Home};

pub async fn connect(home: &Home) -> io::Result<Stream> {
    let name = fs::read_to_string(pipe_file(home))?;
    if name.is_empty() {
        return Err(io::ErrorKind::NotFound.into());
    }
    Stream::connect(name.to_ns_name::<GenericNamespaced>()?).await
}

/// Replaces the pipe's name, so the caller must hold the broker's lock.
pub fn listen(home: &Home) -> io::Result<Listener> {
    // Pipe names are machine-wide. A fresh secret one cannot have been claimed by another user.
    let name = format!("thinking-partner-{}", EntryId::random());
    // Access goes by user, at medium integrity, so an elevated broker serves unelevated clients.
    let owner_only = format!("D:P(A;;GA;;;{})S:(ML;;NW;;;ME)", user()?);
    let listener = ListenerOptions::new()
        .name(name.as_str().to_ns_name::<GenericNamespaced>()?)
        .security_descriptor(SecurityDescriptor::deserialize(&wide(owner_only)?)?)
        .create_tokio()?;
    fs::write(pipe_file(home), name)?;
    Ok(listener)
}

pub fn unlisten(home: &Home) {
    let _ = fs::remove_file(pipe_file(home));
}

/// False once something has deleted the pipe's name.
pub fn is_reachable(home: &Home) -> bool {
    pipe_file(home).exists()
}

/// The pipe's access list has already turned everyone else away.
pub fn is_own_user(_: &Stream) -> bool {
    true
}

fn pipe_file(home: &Home) -> PathBuf {
    home.path().join("broker.pipe")
}

/// There are no signals here, so the broker looks at its pipe's name on a timer.
pub fn nudge(_pid: u32) {}

/// Starts a program with no window and no inherited handle, which `Command` cannot promise.
/// The arguments must need no quoting.
pub fn spawn_detached(
    program: &Path,
    args: &[&str],
    directory: &Path,
    mut environment: Vec<(OsString, OsString)>,
) -> io::Result<()> {
    environment.sort_by_key(|(name, _)| name.to_ascii_uppercase());
    let mut block = Vec::new();
    for (name, value) in &environment {
        block.extend(name.encode_wide().chain([u16::from(b'=')]).chain(value.encode_wide()));
        block.push(0);
    }
    block.push(0);
    let mut line = OsString::from("\"");
    line.extend([program.as_os_str(), format!("\" {}", args.join(" ")).as_ref()]);
    let (program, directory, line) = (wide(program)?, wide(directory)?, wide(line)?);

    let create = |flags| {
        let flags =
            flags | CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP | CREATE_UNICODE_ENVIRONMENT;
        let startup = STARTUPINFOW { cb: size_of::<STARTUPINFOW>() as u32, ..Default::default() };
        let mut started = PROCESS_INFORMATION::default();
        let mut line = line.clone().into_vec_with_nul();
        // SAFETY: every pointer is to a terminated buffer that outlives the call, and the two
        // handles that it returns are ours to close.
        unsafe {
            check(CreateProcessW(
                program.as_ptr(),
                line.as_mut_ptr(),
                null(),
                null(),
                0,
                flags,
                block.as_ptr().cast(),
                directory.as_ptr(),
                &startup,
                &mut started,
            ))?;
            drop(OwnedHandle::from_raw_handle(started.hProcess));
            drop(OwnedHandle::from_raw_handle(started.hThread));
        }
        Ok(())
    };
    // Some clients run in a job that forbids leaving it.
    create(CREATE_BREAKAWAY_FROM_JOB).or_else(|_: io::Error| create(0))
}

/// NTFS journals changes to a directory by itself.
pub fn sync_dir(_: &Path) -> io::Result<()> {
    Ok(())
}

/// The standard library offers no file index here.
pub fn inode(_: &Metadata) -> u64 {
    0
}

pub fn is_system_directory(path: &Path, home: Option<&Path>) -> bool {
    let folded = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
    let variables = ["SystemRoot", "ProgramFiles", "ProgramFiles(x86)", "ProgramData"];
    let system = variables.iter().filter_map(std::env::var_os).map(PathBuf::from);
    // Desktop apps start their servers in their own folders under AppData.
    let apps = home.map(|home| home.join("AppData"));
    let temporary = home.map(|home| home.join(r"AppData\Local\Temp"));
    let is_under = |tree: &Path| folded(path).starts_with(folded(tree));
    system.chain(apps).any(|tree| is_under(&tree)) && !temporary.is_some_and(|tree| is_under(&tree))
}

/// The current user's security identifier.
fn user() -> io::Result<String> {
    // Aligned for `TOKEN_USER`, with room for the longest identifier.
    let mut buffer = [0u64; 32];
    let (mut token, mut length, mut text) = (null_mut(), 0, null_mut());
    // SAFETY: each call gets buffers of the size that it is told, and is checked before its output
    // is read. The token and the text are released once.
    unsafe {
        check(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let token = OwnedHandle::from_raw_handle(token);
        let (into, size) = (buffer.as_mut_ptr().cast(), size_of_val(&buffer) as u32);
        check(GetTokenInformation(token.as_raw_handle(), TokenUser, into, size, &mut length))?;
        let user = &*buffer.as_ptr().cast::<TOKEN_USER>();
        check(ConvertSidToStringSidW(user.User.Sid, &mut text))?;
        let identifier = U16CStr::from_ptr_str(text).to_string_lossy();
        LocalFree(text.cast());
        Ok(identifier)
    }
}

fn wide(text: impl AsRef<std::ffi::OsStr>) -> io::Result<U16CString> {
    U16CString::from_os_str(text).map_err(io::Error::other)
}

fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
