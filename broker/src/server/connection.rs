//! One client's connection. Each has a thread, so its calls take effect in the order sent, and a
//! slow call or a client that never reads holds up nobody else.

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread,
    time::Duration,
};

use interprocess::local_socket::tokio::Stream;
use protocol::{
    frame,
    hello::Hello,
    os,
    wire::{Call, Failure, Request, Response},
};
use tokio::{io::BufReader, runtime::Handle, time::timeout};

use super::{completeness, handlers, service::Service, sessions::Session};

const HELLO_LIMIT: Duration = Duration::from_secs(10);

type Connection = BufReader<Stream>;

pub fn spawn(stream: Stream, service: &Arc<Service>) -> io::Result<()> {
    if !os::is_own_user(&stream) {
        tracing::warn!("refused a connection from another user");
        return Ok(());
    }
    let (service, runtime, session) = (service.clone(), Handle::current(), service.sessions.open());
    let talk = move || {
        os::prefer_short_turns();
        runtime.block_on(talk(BufReader::new(stream), &service, &session))
    };
    thread::Builder::new().name("connection".into()).spawn(talk).map(drop)
}

/// The thread runs nothing else, so this may block.
async fn talk(
    mut connection: Connection,
    service: &Arc<Service>,
    session: &Session,
) -> io::Result<()> {
    let theirs = timeout(HELLO_LIMIT, Hello::receive(&mut connection)).await??;
    let ours = Hello::ours();
    let greeted = ours.send(&mut connection).await;
    if theirs.stop {
        service.stop_request.notify_one();
    }
    if greeted.is_err() || theirs.stop || theirs.wire != ours.wire {
        return greeted;
    }
    let mut connection = os::dedicate(connection)?;
    loop {
        let request: Request = frame::receive(&mut connection).await?;
        if let Call::Watch { after } = request.call {
            let mut arrivals = service.arrivals.subscribe();
            tokio::select! {
                _ = arrivals.wait_for(|_| service.store.catalog().last_arrival() != after) => {}
                _ = os::until_input(&mut connection) => return Ok(()),
            }
        }
        // Leaving without an answer makes the client repeat its call to the next broker.
        if service.store.is_displaced() {
            tracing::error!("the store was removed or replaced");
            service.stop_request.notify_one();
            return Ok(());
        }
        let handle = || handlers::handle(service, session, request);
        let response: Response = match catch_unwind(AssertUnwindSafe(handle)) {
            Ok(Ok(reply)) => Ok(reply),
            Ok(Err(error)) => Err(Failure::Refused(match completeness::rebuild_note(service) {
                Some(note) => format!("{error} {note}"),
                None => error.to_string(),
            })),
            Err(_) => Err(Failure::Panicked),
        };
        frame::send(&mut connection, &response).await?;
        let work = session.after_reply.lock().take();
        if let Some(work) = work {
            let _ = catch_unwind(AssertUnwindSafe(work));
        }
    }
}
