//! Runs work on a thread that gives way to everything else.

use std::thread;

use anyhow::{Result, anyhow};

/// `work` must take no lock, since whoever needed it would wait at this priority too.
pub fn at_low_priority<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    thread::scope(|scope| {
        let lowered = || {
            lower();
            work()
        };
        let thread = thread::Builder::new().name("encoder".into()).spawn_scoped(scope, lowered)?;
        thread.join().map_err(|_| anyhow!("the encoder failed; see the broker's log"))?
    })
}

#[cfg(target_os = "linux")]
fn lower() {
    // SAFETY: it touches no memory of ours. On Linux a nice value belongs to the calling thread.
    unsafe { libc::setpriority(libc::PRIO_PROCESS, 0, 19) };
}

#[cfg(target_os = "macos")]
fn lower() {
    // SAFETY: it touches no memory of ours.
    unsafe { libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_UTILITY, 0) };
}

#[cfg(windows)]
fn lower() {
    use windows_sys::Win32::System::Threading::{
        GetCurrentThread, SetThreadPriority, THREAD_PRIORITY_LOWEST,
    };
    // SAFETY: the handle of the current thread is always valid.
    unsafe { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_LOWEST) };
}

/// Other systems can lower only the whole process.
#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
fn lower() {}
