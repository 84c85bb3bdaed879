//! What processes have used, as Linux counts it.

use std::fs;

#[derive(Clone, Copy)]
pub struct Cost {
    /// Of processor time.
    pub seconds: f64,
    pub peak_megabytes: Option<f64>,
}

impl Cost {
    pub fn with_peak(self, megabytes: f64) -> Self {
        Self { peak_megabytes: Some(megabytes), ..self }
    }

    pub fn each_of(self, count: usize) -> Self {
        Self { seconds: self.seconds / count as f64, ..self }
    }
}

/// The most that a running process has held, or 0 once it has ended.
pub fn peak_megabytes(pid: u32) -> f64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kib = line.and_then(|line| line.split_whitespace().next()?.parse::<f64>().ok());
    kib.unwrap_or_default() * 1024.0 / 1e6
}

/// The seconds of a running process, and of the children that it has waited for, such as git.
#[cfg(target_os = "linux")]
pub fn seconds_of(pid: u32) -> f64 {
    let (mut clock, mut own) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    // SAFETY: each call writes only to the value that it is given.
    let ticks_a_second = unsafe {
        assert_eq!(libc::clock_getcpuclockid(pid as libc::pid_t, &mut clock), 0);
        assert_eq!(libc::clock_gettime(clock, &mut own), 0);
        libc::sysconf(libc::_SC_CLK_TCK)
    };
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    // After the name, these are `cutime` and `cstime`.
    let children = stat.rsplit(") ").next().unwrap().split(' ').skip(13).take(2);
    let ticks: f64 = children.map(|ticks| ticks.parse::<f64>().unwrap()).sum();
    own.tv_sec as f64 + own.tv_nsec as f64 / 1e9 + ticks / ticks_a_second as f64
}

/// The seconds of the commands that this process has waited for.
#[cfg(target_os = "linux")]
pub fn seconds_of_commands() -> f64 {
    // SAFETY: zeros are a valid `rusage`, and the call writes only to that.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        assert_eq!(libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage), 0);
        usage
    };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    seconds(usage.ru_utime) + seconds(usage.ru_stime)
}

#[cfg(not(target_os = "linux"))]
pub fn seconds_of(_: u32) -> f64 {
    f64::NAN
}

#[cfg(not(target_os = "linux"))]
pub fn seconds_of_commands() -> f64 {
    f64::NAN
}
