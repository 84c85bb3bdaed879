//! Windows: the pipe, processes and files.

mod files;
mod pipe;
mod processes;

use std::io;

use widestring::U16CString;

pub use files::*;
pub use pipe::*;
pub use processes::*;

fn wide(text: impl AsRef<std::ffi::OsStr>) -> io::Result<U16CString> {
    U16CString::from_os_str(text).map_err(io::Error::other)
}

fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
