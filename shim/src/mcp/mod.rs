//! MCP on stdio, in every revision from 2024-11-05 to 2026-07-28.

mod handler;
mod prompts;
mod resources;
mod roots;
mod stdin;
mod subscriptions;
mod transport;

use std::error::Error;

use rmcp::{ServiceExt, service::ServerInitializeError};

use crate::{connection::Connection, runtime, toolkit::Group};
use handler::Handler;
use transport::Stdio;

pub fn serve(pinned: Option<String>, groups: Vec<Group>) -> Result<(), Box<dyn Error>> {
    // Returning drops the runtime and every call in it, which ends their child processes.
    runtime::build()?.block_on(async {
        let stdio = Stdio::open()?;
        let handler = Handler::new(Connection::new(pinned), groups, stdio.watch_end());
        let session = async {
            match handler.serve(stdio).await {
                Ok(running) => Ok(running.waiting().await.map(drop)?),
                // A client may hang up after only asking what we offer.
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(error) => Err(error.into()),
            }
        };
        tokio::select! {
            ended = session => ended,
            Ok(()) = told_to_stop() => Ok(()),
        }
    })
}

#[cfg(unix)]
async fn told_to_stop() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let kinds = [SignalKind::terminate(), SignalKind::interrupt(), SignalKind::hangup()];
    let [terminate, interrupt, hang_up] = kinds.map(signal);
    let (mut terminate, mut interrupt, mut hang_up) = (terminate?, interrupt?, hang_up?);
    tokio::select! {
        _ = terminate.recv() => Ok(()),
        _ = interrupt.recv() => Ok(()),
        _ = hang_up.recv() => Ok(()),
    }
}

#[cfg(windows)]
async fn told_to_stop() -> std::io::Result<()> {
    tokio::signal::ctrl_c().await
}
