//! A small blocking MCP client on stdio, to see a server as a real client would.
//! Every wait has a deadline, and the server never outlives the probe.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read, Seek, Write},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail};
use protocol::text;
use serde_json::{Value, json};
use wait_timeout::ChildExt;

const REVISION: &str = "2025-11-25";
const HANDSHAKE_LIMIT: Duration = Duration::from_secs(10);
/// Longer than the shim waits for the broker, so that its better explanation arrives first.
const CALL_LIMIT: Duration = Duration::from_secs(45);
const EXIT_LIMIT: Duration = Duration::from_secs(2);
const LONGEST_LINE: u64 = 1 << 20;
const QUOTED_BYTES: usize = 300;

pub struct Probe {
    child: Child,
    /// Dropping it closes the server's stdin.
    outgoing: Option<Sender<Value>>,
    incoming: Receiver<Vec<u8>>,
    stderr: File,
    last_id: u64,
}

impl Probe {
    /// Launches `command` and completes the handshake.
    pub fn start(mut command: Command, client_name: &str) -> Result<Self> {
        let stderr = tempfile::tempfile().context("cannot create a temporary file")?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr.try_clone()?);
        let mut child = command
            .spawn()
            .with_context(|| format!("cannot launch {}", command.get_program().display()))?;
        let outgoing = Some(write_lines(child.stdin.take().expect("stdin is piped")));
        let incoming = read_lines(child.stdout.take().expect("stdout is piped"));
        let mut probe = Self { child, outgoing, incoming, stderr, last_id: 0 };

        let client = json!({"name": client_name, "version": protocol::hello::version()});
        let offer = json!({"protocolVersion": REVISION, "capabilities": {}, "clientInfo": client});
        probe.request("initialize", offer, HANDSHAKE_LIMIT)?;
        probe.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        Ok(probe)
    }

    /// Calls a tool and returns its result object. A refusal is an error with the server's words.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        let call = json!({"name": tool, "arguments": arguments});
        let result = self.request("tools/call", call, CALL_LIMIT)?;
        let text = result["content"][0]["text"].as_str().unwrap_or_default();
        if result["isError"] == true {
            bail!("{}", text::printable(text));
        }
        serde_json::from_str(text)
            .map_err(|_| anyhow!("the result of {tool} is not JSON: {}", quote(text.as_bytes())))
    }

    fn request(&mut self, method: &str, params: Value, limit: Duration) -> Result<Value> {
        self.last_id += 1;
        self.send(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}),
        );
        let deadline = Instant::now() + limit;
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            let line = match self.incoming.recv_timeout(left) {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => {
                    bail!("the server left without answering {method}{}", self.describe_exit())
                }
            };
            let Ok(mut message) = serde_json::from_slice::<Value>(&line) else {
                bail!("the server printed something that is not MCP: {}", quote(&line));
            };
            if message["id"] != self.last_id || message.get("method").is_some() {
                continue;
            }
            if let Some(error) = message.get("error") {
                bail!("the server refused {method}: {}", quote(error.to_string().as_bytes()));
            }
            return Ok(message["result"].take());
        }
        bail!("the server did not answer {method} within {limit:?}")
    }

    /// A server that has gone is noticed when its answer is due.
    fn send(&self, message: Value) {
        if let Some(outgoing) = &self.outgoing {
            outgoing.send(message).ok();
        }
    }

    fn describe_exit(&mut self) -> String {
        let mut words = Vec::new();
        let mut stderr = &self.stderr;
        stderr.rewind().and_then(|()| stderr.take(LONGEST_LINE).read_to_end(&mut words)).ok();
        let status = self.child.wait_timeout(EXIT_LIMIT).ok().flatten();
        let status = status.map(|status| format!(" ({status})")).unwrap_or_default();
        if words.is_empty() { status } else { format!("{status}: {}", quote(&words)) }
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        self.outgoing = None;
        if !matches!(self.child.wait_timeout(EXIT_LIMIT), Ok(Some(_))) {
            self.child.kill().ok();
            self.child.wait().ok();
        }
    }
}

/// Pipes have no timeouts, so each gets a thread, which ends when its pipe or channel closes.
fn write_lines(mut pipe: impl Write + Send + 'static) -> Sender<Value> {
    let (sender, messages) = mpsc::channel::<Value>();
    thread::spawn(move || {
        messages.iter().try_for_each(|message| pipe.write_all(format!("{message}\n").as_bytes()))
    });
    sender
}

fn read_lines(pipe: impl Read + Send + 'static) -> Receiver<Vec<u8>> {
    let (sender, lines) = mpsc::sync_channel(1);
    thread::spawn(move || {
        let mut pipe = BufReader::new(pipe);
        loop {
            let mut line = Vec::new();
            let read = pipe.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line);
            if !matches!(read, Ok(1..)) || sender.send(line).is_err() {
                break;
            }
        }
    });
    lines
}

fn quote(bytes: &[u8]) -> String {
    text::one_line(&String::from_utf8_lossy(bytes), QUOTED_BYTES)
}
