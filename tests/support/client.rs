//! An MCP client on stdio. Every line that it reads must be JSON-RPC.

use std::{
    collections::VecDeque,
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdin, Command, ExitStatus, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
};

use serde_json::{Value, json};

use super::{PATIENCE, text};

/// The last revision with a handshake, and the first without.
pub const LATEST: &str = "2025-11-25";
pub const MODERN: &str = "2026-07-28";

/// Dropping it ends the server.
pub struct Client {
    child: Child,
    stdin: Option<ChildStdin>,
    lines: Receiver<String>,
    /// Messages that came while another was awaited.
    passed_over: VecDeque<Value>,
    last_id: u64,
    /// What each request carries in the stateless era.
    meta: Option<Value>,
    /// The result of `initialize` or `server/discover`.
    pub welcome: Value,
}

impl Client {
    pub fn start(command: &mut Command, name: &str) -> Self {
        Self::start_as(command, name, LATEST, json!({}))
    }

    pub fn start_as(
        command: &mut Command,
        name: &str,
        revision: &str,
        capabilities: Value,
    ) -> Self {
        let mut client = Self::spawn(command);
        client.greet(name, revision, capabilities);
        client
    }

    /// Without any handshake.
    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let (stdin, passed_over) = (child.stdin.take(), VecDeque::new());
        Self { child, stdin, lines, passed_over, last_id: 0, meta: None, welcome: Value::Null }
    }

    pub fn greet(&mut self, name: &str, revision: &str, capabilities: Value) {
        let info = json!({"name": name, "version": "1"});
        self.meta = (revision == MODERN).then(|| {
            json!({
                "io.modelcontextprotocol/protocolVersion": revision,
                "io.modelcontextprotocol/clientInfo": info,
                "io.modelcontextprotocol/clientCapabilities": capabilities,
            })
        });
        if revision == MODERN {
            self.welcome = self.result("server/discover", json!({}));
        } else {
            let offer = json!({
                "protocolVersion": revision,
                "capabilities": capabilities,
                "clientInfo": info,
            });
            self.welcome = self.result("initialize", offer);
            self.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        }
    }

    /// A tool's result object. The call must succeed.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.try_call(tool, arguments).unwrap_or_else(|refusal| panic!("{tool}: {refusal}"))
    }

    /// The words of a tool's refusal. The call must be refused.
    #[track_caller]
    pub fn refusal(&mut self, tool: &str, arguments: Value) -> String {
        self.try_call(tool, arguments).expect_err("the call should be refused")
    }

    #[track_caller]
    pub fn try_call(&mut self, tool: &str, arguments: Value) -> Result<Value, String> {
        let id = self.begin(tool, arguments);
        self.finish(id)
    }

    /// Sends a call without waiting for it.
    pub fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        self.ask("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// Waits for a call, and checks what holds for every result.
    #[track_caller]
    pub fn finish(&mut self, id: u64) -> Result<Value, String> {
        let reply = self.reply(id);
        let result = &reply["result"];
        let content = result["content"].as_array().unwrap_or_else(|| panic!("no result: {reply}"));
        let said = text(&content.last().unwrap()["text"]);
        if result["isError"] == true {
            return Err(said.to_owned());
        }
        let object: Value = serde_json::from_str(said).unwrap();
        assert!(said.len() <= 10_000 || object["reflection"].is_string(), "{} bytes", said.len());
        assert!(result.get("structuredContent").is_none_or(|structured| *structured == object));
        assert!(object["success"] == true && object.get("project").is_some(), "{object}");
        Ok(object)
    }

    /// Logs a decision, and returns its id.
    #[track_caller]
    pub fn decide(&mut self, decision: &str) -> String {
        self.decide_with(decision, json!({}))
    }

    #[track_caller]
    pub fn decide_with(&mut self, decision: &str, mut more: Value) -> String {
        more["decision"] = json!(decision);
        more["reasoning"] = more.get("reasoning").cloned().unwrap_or(json!("It is simpler"));
        text(&self.call("log_design_decision", more)["decision"]["id"]).to_owned()
    }

    /// Logs a finding, and returns its id.
    #[track_caller]
    pub fn find(&mut self, finding: &str, mut more: Value) -> String {
        more["finding"] = json!(finding);
        text(&self.call("log_implementation_finding", more)["discovery"]["id"]).to_owned()
    }

    /// The `context` of the default briefing.
    #[track_caller]
    pub fn context(&mut self) -> Value {
        self.call("get_context", json!({}))["context"].take()
    }

    /// The ids that a query finds, best first.
    #[track_caller]
    pub fn search(&mut self, query: &str) -> Vec<String> {
        let result = self.call("search_context", json!({"query": query}));
        super::each(&result["hits"], "id").into_iter().map(str::to_owned).collect()
    }

    #[track_caller]
    pub fn entry(&mut self, id: &str) -> Value {
        self.call("read_entries", json!({"ids": [id]}))["entries"][0].take()
    }

    /// A resource's body.
    #[track_caller]
    pub fn resource(&mut self, uri: &str) -> Value {
        let content = self.result("resources/read", json!({"uri": uri}))["contents"][0].take();
        assert_eq!(content["uri"], uri);
        serde_json::from_str(text(&content["text"])).unwrap()
    }

    /// The result of any request, which must succeed.
    #[track_caller]
    pub fn result(&mut self, method: &str, params: Value) -> Value {
        let mut reply = self.request(method, params);
        assert!(reply["result"].is_object(), "{method}: {reply}");
        reply["result"].take()
    }

    /// The whole reply to any request.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        self.reply(id)
    }

    pub fn ask(&mut self, method: &str, mut params: Value) -> u64 {
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
        }
        self.last_id += 1;
        self.send(
            &json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}),
        );
        self.last_id
    }

    #[track_caller]
    pub fn reply(&mut self, id: u64) -> Value {
        self.next(|message| message["id"] == id && message.get("method").is_none())
    }

    /// The next request or notification from the server with this method.
    #[track_caller]
    pub fn incoming(&mut self, method: &str) -> Value {
        self.next(|message| message["method"] == method)
    }

    #[track_caller]
    pub fn next(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(at) = self.passed_over.iter().position(&is_wanted) {
                return self.passed_over.remove(at).unwrap();
            }
            let line = self.lines.recv_timeout(PATIENCE).expect("the server should answer");
            let message: Value = serde_json::from_str(&line).unwrap();
            assert!(message["jsonrpc"] == "2.0" || message.is_array(), "not JSON-RPC: {line}");
            self.passed_over.push_back(message);
        }
    }

    /// What has come so far and was never awaited.
    pub fn unread(&self) -> &VecDeque<Value> {
        &self.passed_over
    }

    pub fn send(&mut self, message: &Value) {
        self.send_line(message.to_string().as_bytes());
    }

    pub fn send_line(&mut self, line: &[u8]) {
        self.stdin.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Closes stdin, and waits for the server to leave.
    pub fn hang_up(&mut self) -> ExitStatus {
        self.stdin = None;
        self.child.wait().unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
