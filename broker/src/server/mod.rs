//! The broker's life: take the lock, bind the socket, open the store, serve, and leave when idle.

mod clock;
mod completeness;
mod connection;
mod context;
mod conversations;
mod convert;
mod error;
mod handlers;
mod lock;
mod log;
mod observing;
mod partitions;
mod recording;
mod service;
mod sessions;
mod signals;

use std::{fs, pin::pin, sync::Arc, time::Duration};

use anyhow::{Context, Result, bail};
use interprocess::local_socket::{tokio::Listener, traits::tokio::Listener as _};
use protocol::{Home, os};

use lock::Lock;
use service::Service;
use signals::{Signal, Signals};

/// The launcher may be a hook, which ends long before the fetch that it asked for. But a packaged
/// client cannot restart meanwhile.
#[cfg(windows)]
const LAUNCHER_SYNC_LIMIT: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Started by a person. It logs to the terminal too.
    Foreground,
    /// Spawned by a client. It leaves quietly when another broker has the lock.
    Detached,
}

/// Serves until it is stopped or idle.
pub fn run(home: &Home, mode: Mode) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let Started { lock, listener, service, signals } = match runtime
        .block_on(async { start(home, mode) })
    {
        Ok(Some(started)) => started,
        Ok(None) if mode == Mode::Detached => return Ok(()),
        Ok(None) => {
            bail!("a broker is already running in {}; `broker stop` ends it", home.path().display())
        }
        Err(error) => {
            tracing::error!("cannot start: {error:#}");
            let _ = fs::write(home.start_failure(), format!("{error:#}"));
            return Err(error);
        }
    };
    os::prefer_short_turns();
    let reason = runtime.block_on(serve(&lock, listener, &service, signals));
    tracing::info!("stopping: {reason}");
    if lock.is_in_place() {
        os::unlisten(home);
    }
    let closed = service.shut_down();
    // Connections stay open until the process ends, so that no client respawns a broker too early.
    std::mem::forget((lock, runtime));
    closed
}

struct Started {
    lock: Lock,
    listener: Listener,
    service: Arc<Service>,
    signals: Signals,
}

/// `None` when another broker holds the lock.
fn start(home: &Home, mode: Mode) -> Result<Option<Started>> {
    home.prepare()?;
    let signals = Signals::listen()?;
    let Some(lock) = Lock::take(home)? else { return Ok(None) };
    log::start(home, (mode == Mode::Foreground).then_some(log::Echo));
    // Clients queue on the socket while the store opens.
    let listener = os::listen(home).context("cannot listen")?;
    let service = Service::open(home).inspect_err(|_| os::unlisten(home))?;
    let _ = fs::remove_file(home.start_failure());
    tracing::info!("release {} serves {}", protocol::hello::version(), home.path().display());
    Ok(Some(Started { lock, listener, service, signals }))
}

/// Returns the reason for stopping.
async fn serve(
    lock: &Lock,
    mut listener: Listener,
    service: &Arc<Service>,
    mut signals: Signals,
) -> &'static str {
    // It outlives the loop's rounds, or each look at the socket would start the wait anew.
    let mut idle = pin!(until_idle(service));
    loop {
        tokio::select! {
            accepted = listener.accept() => {
                if let Err(error) = accepted.and_then(|stream| connection::spawn(stream, service)) {
                    tracing::warn!("cannot take a connection: {error}");
                    tokio::time::sleep(Duration::from_millis(50)).await;
                }
            }
            () = &mut idle => return "no client has been connected for a while",
            () = service.stop_request.notified() => return "asked to",
            signal = signals.next() => match signal {
                Signal::Stop(reason) => return reason,
                #[cfg(windows)]
                Signal::LauncherEnded => {
                    tracing::info!("the client whose job it is in has left");
                    let service = service.clone();
                    tokio::task::spawn_blocking(move || {
                        service.syncer.finish_rounds(LAUNCHER_SYNC_LIMIT);
                        service.stop_request.notify_one();
                    });
                }
                Signal::CheckSocket if !lock.is_in_place() => return "its directory was removed",
                Signal::CheckSocket if os::is_reachable(&service.home) => {}
                Signal::CheckSocket => match os::listen(&service.home) {
                    Ok(rebound) => listener = rebound,
                    Err(_) => return "its socket was removed and cannot be bound again",
                },
            },
        }
    }
}

/// Ends when no client has been connected for the idle limit, and sync has had its chance.
async fn until_idle(service: &Service) {
    let mut connected = service.sessions.watch_count();
    loop {
        let is_idle = *connected.borrow_and_update() == 0;
        let idle_limit = async {
            tokio::time::sleep(service.idle_limit()).await;
            service.finish_sync().await;
        };
        tokio::select! {
            biased;
            _ = connected.changed() => {}
            () = idle_limit, if is_idle => return,
        }
    }
}
