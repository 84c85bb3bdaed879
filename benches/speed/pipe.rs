//! A minimal MCP client, so that the measured times are the server's.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
    time::{Duration, Instant},
};

use serde_json::{Value, json};

pub struct Pipe {
    child: Child,
    stdout: BufReader<ChildStdout>,
    last_id: u64,
}

impl Pipe {
    pub fn open(mut command: Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let stdout = BufReader::with_capacity(1 << 16, child.stdout.take().unwrap());
        let mut pipe = Self { child, stdout, last_id: 0 };
        let client = json!({"name": "benchmark", "version": "1"});
        pipe.request(
            "initialize",
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}),
        );
        pipe.send(&format!(
            "{}\n",
            json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
        ));
        pipe
    }

    /// The time from sending the call to having read its reply, which must be a success.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Duration {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    fn request(&mut self, method: &str, params: Value) -> Duration {
        self.last_id += 1;
        let request =
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params});
        let (request, mut line) = (format!("{request}\n"), String::new());
        let start = Instant::now();
        self.send(&request);
        self.stdout.read_line(&mut line).unwrap();
        let elapsed = start.elapsed();
        let reply: Value = serde_json::from_str(&line).unwrap();
        assert!(reply["result"].is_object() && reply["result"]["isError"] != true, "{reply}");
        elapsed
    }

    fn send(&mut self, line: &str) {
        self.child.stdin.as_mut().unwrap().write_all(line.as_bytes()).unwrap();
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }
}

impl Drop for Pipe {
    /// A clean exit, so that a peer's next start has nothing to recover.
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let _ = self.child.wait();
    }
}
