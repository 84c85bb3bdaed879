//! What the operating system tells the broker.

pub enum Signal {
    /// With the reason, for the log.
    Stop(&'static str),
    /// The process that started the broker, and in whose job it is.
    #[cfg(windows)]
    LauncherEnded,
    /// A client could not connect.
    CheckSocket,
}

#[cfg(unix)]
pub use unix::Signals;
#[cfg(windows)]
pub use windows::Signals;

#[cfg(unix)]
mod unix {
    use tokio::signal::unix::{self, SignalKind, signal};

    use super::Signal;

    pub struct Signals([unix::Signal; 4]);

    impl Signals {
        pub fn listen() -> std::io::Result<Self> {
            // Handling this one turns a file-size limit into a write error and not a death.
            drop(signal(SignalKind::from_raw(libc::SIGXFSZ))?);
            let on = |number| signal(SignalKind::from_raw(number));
            Ok(Self([
                on(libc::SIGTERM)?,
                on(libc::SIGINT)?,
                on(libc::SIGHUP)?,
                on(protocol::os::NUDGE)?,
            ]))
        }

        pub async fn next(&mut self) -> Signal {
            let [terminate, interrupt, hang_up, nudge] = &mut self.0;
            tokio::select! {
                _ = terminate.recv() => Signal::Stop("a signal"),
                _ = interrupt.recv() => Signal::Stop("a signal"),
                _ = hang_up.recv() => Signal::Stop("a signal"),
                _ = nudge.recv() => Signal::CheckSocket,
            }
        }
    }
}

#[cfg(windows)]
mod windows {
    use std::{io, sync::Arc, thread, time::Duration};

    use tokio::{
        signal::windows::{CtrlC, ctrl_c},
        sync::Notify,
        time::{Interval, MissedTickBehavior, interval},
    };

    use super::Signal;

    /// Windows has no signal for a client to send, so the broker looks well within a call's limit.
    const CHECK_INTERVAL: Duration = Duration::from_secs(2);

    pub struct Signals {
        interrupt: CtrlC,
        launcher_ended: Arc<Notify>,
        checks: Interval,
    }

    impl Signals {
        pub fn listen() -> io::Result<Self> {
            let launcher_ended = Arc::new(Notify::new());
            let announcer = launcher_ended.clone();
            thread::Builder::new().name("launcher".into()).spawn(move || {
                if protocol::os::wait_for_launcher_in_job() {
                    announcer.notify_one();
                }
            })?;
            let mut checks = interval(CHECK_INTERVAL);
            checks.set_missed_tick_behavior(MissedTickBehavior::Delay);
            Ok(Self { interrupt: ctrl_c()?, launcher_ended, checks })
        }

        pub async fn next(&mut self) -> Signal {
            tokio::select! {
                _ = self.interrupt.recv() => Signal::Stop("a signal"),
                () = self.launcher_ended.notified() => Signal::LauncherEnded,
                _ = self.checks.tick() => Signal::CheckSocket,
            }
        }
    }
}
