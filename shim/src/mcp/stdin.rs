//! From lines on stdin to messages. rmcp drops a line that it cannot parse without a word, so
//! lines are mended here, and those beyond mending get an error reply.

use std::io::{self, BufRead, BufReader, Read};

use rmcp::model::{
    CallToolRequest, CallToolResult, ClientJsonRpcMessage, ContentBlock, ErrorCode, JsonRpcRequest,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::lenient_json;

/// The largest entry is far smaller, even with every character escaped.
const LONGEST_LINE: u64 = 4 << 20;

/// A message for rmcp, or our reply to one that it could not take.
pub type Incoming = Result<ClientJsonRpcMessage, Value>;

pub struct Line {
    pub messages: Vec<Incoming>,
    pub is_batch: bool,
}

/// `None` at the end of the input.
pub fn read_line(input: &mut impl BufRead) -> Option<Line> {
    let mut line = Vec::new();
    input.take(LONGEST_LINE).read_until(b'\n', &mut line).ok().filter(|&length| length > 0)?;
    let single =
        |message: Option<Incoming>| Line { messages: Vec::from_iter(message), is_batch: false };
    if line.len() as u64 == LONGEST_LINE && !line.ends_with(b"\n") {
        return Some(single(Some(Err(refuse_long_line(&line, input)))));
    }
    Some(match lenient_json::parse(&line) {
        Ok(Value::Array(batch)) if !batch.is_empty() => {
            Line { messages: batch.into_iter().filter_map(mend).collect(), is_batch: true }
        }
        Ok(message) => single(mend(message)),
        Err(_) if line.trim_ascii().is_empty() => single(None),
        Err(cause) => {
            let id = serde_json::from_slice::<Addressed>(&line).unwrap_or_default().id;
            single(Some(Err(error(
                id,
                ErrorCode::PARSE_ERROR,
                &format!("The line cannot be read as JSON: {cause}"),
            ))))
        }
    })
}

fn mend(mut message: Value) -> Option<Incoming> {
    let is_call = message["method"] == "tools/call";
    if let Some(fields) = message.as_object_mut() {
        fields.retain(|name, value| name != "params" || !value.is_null());
    }
    if let Some(params) = message.get_mut("params").and_then(Value::as_object_mut) {
        params.retain(|_, value| !value.is_null());
        if let Some(arguments) = params.get_mut("arguments")
            && is_call
            && !arguments.is_object()
        {
            let inner =
                arguments.as_str().and_then(|json| lenient_json::parse(json.as_bytes()).ok());
            *arguments =
                inner.filter(Value::is_object).unwrap_or_else(|| Value::Object(Map::new()));
        }
    }
    let (id, has_method) = (message.get("id").cloned(), message.get("method").is_some());
    let is_reply = message.get("result").or(message.get("error")).is_some();
    // rmcp would try a dozen other kinds of request first.
    if is_call && let Ok(call) = JsonRpcRequest::<CallToolRequest>::deserialize(&message) {
        return Some(Ok(ClientJsonRpcMessage::request(call.request.into(), call.id)));
    }
    match (serde_json::from_value(message), id) {
        (Ok(ClientJsonRpcMessage::Notification(_)), Some(_)) => Some(Err(error(
            Value::Null,
            ErrorCode::INVALID_REQUEST,
            "A request's id is a string or a whole number",
        ))),
        (Ok(message), _) => Some(Ok(message)),
        // Neither a notification nor a reply is ever answered.
        (Err(_), None) if has_method => None,
        (Err(_), _) if is_reply && !has_method => None,
        (Err(_), id) => Some(Err(error(
            id.unwrap_or_default(),
            ErrorCode::INVALID_REQUEST,
            "This is no JSON-RPC 2.0 request",
        ))),
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Addressed {
    id: Value,
    method: String,
}

/// Reads on to the line's end without keeping it, because the id may come last.
fn refuse_long_line(start: &[u8], input: &mut impl BufRead) -> Value {
    let mut rest = RestOfLine { input, has_ended: false };
    let request = serde_json::from_reader::<_, Addressed>(BufReader::new(start.chain(&mut rest)));
    let _ = io::copy(&mut rest, &mut io::sink());
    let Addressed { id, method } = request.unwrap_or_default();
    let why = "Error: The request is over 4 MiB, and an entry holds at most 64 KiB (65536 bytes) \
               of text. Nothing was stored. Shorten it.";
    if method != "tools/call" || id.is_null() {
        return error(id, ErrorCode::INVALID_REQUEST, why);
    }
    let result = CallToolResult::error(vec![ContentBlock::text(why)]);
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

struct RestOfLine<R> {
    input: R,
    has_ended: bool,
}

impl<R: BufRead> Read for RestOfLine<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.has_ended {
            return Ok(0);
        }
        let mut piece = Vec::with_capacity(out.len());
        self.input.by_ref().take(out.len() as u64).read_until(b'\n', &mut piece)?;
        self.has_ended = piece.ends_with(b"\n");
        out[..piece.len()].copy_from_slice(&piece);
        Ok(piece.len())
    }
}

/// MCP wants an id that cannot be told left out, and not null.
fn error(id: Value, code: ErrorCode, message: &str) -> Value {
    let error = json!({"code": code, "message": message});
    if id.is_string() || id.is_i64() || id.is_u64() {
        json!({"jsonrpc": "2.0", "id": id, "error": error})
    } else {
        json!({"jsonrpc": "2.0", "error": error})
    }
}
