//! Getting a core soon while a build keeps all of them busy.

/// Asks for short turns on a core, for this thread alone. Linux 6.12 and later then let it go ahead
/// of threads that take long ones. Its share of the time stays the same.
#[cfg(target_os = "linux")]
pub fn prefer_short_turns() {
    /// The least that the kernel grants.
    const TURN_NANOSECONDS: u64 = 100_000;
    const THIS_THREAD: libc::pid_t = 0;

    // SAFETY: the struct is plain numbers, and the kernel touches no more of it than `size`.
    unsafe {
        let mut attributes: libc::sched_attr = std::mem::zeroed();
        let size = size_of_val(&attributes) as libc::c_uint;
        let read =
            libc::syscall(libc::SYS_sched_getattr, THIS_THREAD, &raw mut attributes, size, 0);
        if read == 0 && attributes.sched_policy == libc::SCHED_OTHER as u32 {
            attributes.sched_runtime = TURN_NANOSECONDS;
            // Background threads and git keep the usual turns.
            attributes.sched_flags = libc::SCHED_FLAG_RESET_ON_FORK as u64;
            libc::syscall(libc::SYS_sched_setattr, THIS_THREAD, &raw const attributes, 0);
        }
    }
}

/// Other systems have no such request.
#[cfg(not(target_os = "linux"))]
pub fn prefer_short_turns() {}
