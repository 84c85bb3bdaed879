//! A named pipe that only its owner may open, under a name that others cannot guess.

use std::{
    fs, io,
    os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle},
    path::PathBuf,
    ptr::null_mut,
};

use interprocess::{
    local_socket::{
        GenericNamespaced, ListenerOptions, ToNsName,
        tokio::{Listener, Stream, prelude::*},
    },
    os::windows::{local_socket::ListenerOptionsExt, security_descriptor::SecurityDescriptor},
};
use tokio::io::{AsyncBufReadExt, BufReader};
use widestring::U16CStr;
use windows_sys::Win32::{
    Foundation::LocalFree,
    Security::{
        Authorization::ConvertSidToStringSidW, GetTokenInformation, TOKEN_QUERY, TOKEN_USER,
        TokenUser,
    },
    System::Threading::{GetCurrentProcess, OpenProcessToken},
};

use super::{check, wide};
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

/// The broker's end of a connection.
pub type Dedicated = BufReader<Stream>;

/// A pipe cannot leave the runtime that accepted it, so it stays as it is.
pub fn dedicate(connection: BufReader<Stream>) -> io::Result<Dedicated> {
    Ok(connection)
}

/// Ends when the client has sent something or has hung up.
pub async fn until_input(connection: &mut Dedicated) -> io::Result<()> {
    connection.fill_buf().await.map(drop)
}

fn pipe_file(home: &Home) -> PathBuf {
    home.path().join("broker.pipe")
}

/// There are no signals here, so the broker looks at its pipe's name on a timer.
pub fn nudge(_pid: u32) {}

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
