//! What the machine itself needs for a sync and for a round trip between two threads.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    path::Path,
    thread,
    time::Duration,
};

use crate::table::{Table, median, millis, time};

pub fn measure(table: &mut Table, directory: &Path) {
    let mut file = File::create(directory.join("floor")).unwrap();
    let mut sync = |position: SeekFrom| {
        millis(median((0..200).map(|_| sync_page(&mut file, position)).collect()))
    };
    table.add("Floor: `fdatasync` of 4 KiB appended, ms", sync(SeekFrom::End(0)));
    table.add("Floor: `fdatasync` of 4 KiB overwritten, ms", sync(SeekFrom::Start(0)));

    let ((mut far_in, mut near_out), (mut near_in, mut far_out)) = channel();
    thread::spawn(move || {
        let mut byte = [0];
        while far_in.read_exact(&mut byte).and_then(|()| far_out.write_all(&byte)).is_ok() {}
    });
    let trip =
        |_| time(|| near_out.write_all(&[1]).and_then(|()| near_in.read_exact(&mut [0])).unwrap());
    table.add("Floor: socket round trip, ms", millis(median((0..2000).map(trip).collect())));
}

/// The slowest sync of one overwritten page, with a `pause` after each, until `is_over`.
pub fn slowest_sync(directory: &Path, pause: Duration, is_over: impl Fn() -> bool) -> Duration {
    let mut file = File::create(directory.join("floor")).unwrap();
    let mut sync = || sync_page(&mut file, SeekFrom::Start(0));
    // The first one makes the file.
    sync();
    let mut slowest = Duration::ZERO;
    while !is_over() {
        slowest = slowest.max(sync());
        thread::sleep(pause);
    }
    slowest
}

fn sync_page(file: &mut File, position: SeekFrom) -> Duration {
    file.seek(position).unwrap();
    time(|| file.write_all(&[1; 4096]).and_then(|()| file.sync_data()).unwrap())
}

/// Writes out what setting up has left in the kernel's cache, which would stall the disk later.
pub fn settle() {
    // SAFETY: it takes no arguments.
    #[cfg(unix)]
    unsafe {
        libc::sync();
    }
}

/// Each direction's reading and writing end.
#[cfg(unix)]
fn channel() -> ((impl Read, impl Write), (impl Read, impl Write)) {
    let pair = || io::Result::unwrap(std::os::unix::net::UnixStream::pair());
    (pair(), pair())
}

#[cfg(windows)]
fn channel() -> ((impl Read, impl Write), (impl Read, impl Write)) {
    (io::pipe().unwrap(), io::pipe().unwrap())
}
