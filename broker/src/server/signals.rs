//! What the operating system tells the broker.

pub enum Signal {
    Stop,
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
                _ = terminate.recv() => Signal::Stop,
                _ = interrupt.recv() => Signal::Stop,
                _ = hang_up.recv() => Signal::Stop,
                _ = nudge.recv() => Signal::CheckSocket,
            }
        }
    }
}

#[cfg(windows)]
mod windows {
    use tokio::signal::windows::{CtrlC, ctrl_c};

    use super::Signal;

    pub struct Signals(CtrlC);

    impl Signals {
        pub fn listen() -> std::io::Result<Self> {
            ctrl_c().map(Self)
        }

        /// Windows has no signal for a client to send, so the broker looks now and then.
        pub async fn next(&mut self) -> Signal {
            tokio::select! {
                _ = self.0.recv() => Signal::Stop,
                () = tokio::time::sleep(std::time::Duration::from_secs(10)) => Signal::CheckSocket,
            }
        }
    }
}
