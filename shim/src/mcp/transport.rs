//! Stdio for rmcp. Stdout carries only JSON-RPC, and no request goes unanswered, not even those
//! that are still running when stdin ends.

use std::{
    collections::{HashSet, VecDeque},
    future::ready,
    io::{self, Write},
    thread,
    time::Duration,
};

use rmcp::{
    RoleServer,
    model::{
        ClientJsonRpcMessage, ClientNotification, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
    },
    transport::Transport,
};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::{mpsc, watch};

use super::stdin::{self, Line};

/// After stdin has ended, how long to wait for each further reply.
const LAST_REPLY_LIMIT: Duration = Duration::from_secs(20);

pub struct Stdio {
    lines: mpsc::UnboundedReceiver<Line>,
    queued: VecDeque<ClientJsonRpcMessage>,
    unanswered: HashSet<RequestId>,
    batches: Vec<Batch>,
    has_ended: watch::Sender<bool>,
}

/// Requests that came in one array, and are answered in one.
struct Batch {
    ids: Vec<RequestId>,
    replies: Vec<Value>,
}

impl Stdio {
    pub fn open() -> io::Result<Self> {
        // Unbounded, so that a client which writes everything before it reads cannot deadlock.
        let (sender, lines) = mpsc::unbounded_channel();
        thread::Builder::new().name("stdin".into()).spawn(move || {
            protocol::os::prefer_short_turns();
            let mut input = io::stdin().lock();
            while stdin::read_line(&mut input).is_some_and(|line| sender.send(line).is_ok()) {}
        })?;
        let (queued, unanswered, batches) = Default::default();
        Ok(Self { lines, queued, unanswered, batches, has_ended: watch::Sender::new(false) })
    }

    /// Turns true when the client has closed stdin.
    pub fn watch_end(&self) -> watch::Receiver<bool> {
        self.has_ended.subscribe()
    }

    fn take(&mut self, line: Line) -> io::Result<()> {
        let mut batch = Batch { ids: Vec::new(), replies: Vec::new() };
        for incoming in line.messages {
            match &incoming {
                Ok(JsonRpcMessage::Request(request)) => {
                    self.unanswered.insert(request.id.clone());
                    batch.ids.push(request.id.clone());
                }
                Ok(JsonRpcMessage::Notification(message)) => {
                    if let ClientNotification::CancelledNotification(cancelled) =
                        &message.notification
                    {
                        self.unanswered
                            .retain(|id| Some(id) != cancelled.params.request_id.as_ref());
                    }
                }
                Ok(_) => {}
                Err(reply) if line.is_batch => batch.replies.push(reply.clone()),
                Err(reply) => write(reply)?,
            }
            self.queued.extend(incoming.ok());
        }
        self.batches.extend(line.is_batch.then_some(batch));
        self.flush_batches()
    }

    fn reply(&mut self, message: &ServerJsonRpcMessage) -> io::Result<()> {
        let id = match message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        let Some(id) = id.filter(|id| self.unanswered.remove(id)) else { return write(message) };
        match self.batches.iter_mut().find(|batch| batch.ids.contains(id)) {
            Some(batch) => batch.replies.push(serde_json::to_value(message)?),
            None => write(message)?,
        }
        self.flush_batches()
    }

    fn flush_batches(&mut self) -> io::Result<()> {
        let is_done = |batch: &mut Batch| batch.ids.iter().all(|id| !self.unanswered.contains(id));
        let done = self.batches.extract_if(.., is_done);
        done.filter(|batch| !batch.replies.is_empty()).try_for_each(|batch| write(&batch.replies))
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        ready(self.reply(&message))
    }

    /// rmcp drops this future whenever it has something to send, and then calls it again.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while self.queued.is_empty() {
            let Some(line) = self.lines.recv().await else {
                self.has_ended.send_replace(true);
                if !self.unanswered.is_empty() {
                    tokio::time::sleep(LAST_REPLY_LIMIT).await;
                }
                return None;
            };
            self.take(line).ok()?;
        }
        self.queued.pop_front()
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Blocks, which spares each reply a trip to another thread.
fn write(message: &impl Serialize) -> io::Result<()> {
    let mut line = Vec::with_capacity(8192);
    serde_json::to_writer(&mut line, message)?;
    line.push(b'\n');
    // Everything that a model is shown passes here.
    let line = String::from_utf8(line).map_err(io::Error::other)?;
    io::stdout().lock().write_all(protocol::text::without_hidden(&line).as_bytes())
}
