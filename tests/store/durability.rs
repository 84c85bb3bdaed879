//! Nothing that was acknowledged is lost or doubled, whatever dies.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    thread,
};

use serde_json::json;

use crate::support::{Sandbox, wait_until};

/// How often each text is stored.
pub fn copies(sandbox: &Sandbox) -> HashMap<String, usize> {
    let mut copies = HashMap::new();
    for entry in sandbox.export().iter().filter(|entry| entry["kind"] == "decision") {
        *copies.entry(crate::support::text(&entry["text"]).to_owned()).or_default() += 1;
    }
    copies
}

#[test]
fn pipelined_writes_survive_a_kill_after_the_last_reply() {
    let sandbox = Sandbox::new();
    let mut clients = [(); 3].map(|()| sandbox.desktop());
    let mut calls = Vec::new();
    for (who, n) in (0..60).map(|n| (n % 3, n)) {
        let decision = json!({"decision": format!("Number {n}"), "reasoning": "r"});
        calls.push((who, clients[who].begin("log_design_decision", decision)));
    }
    calls.into_iter().for_each(|(who, call)| drop(clients[who].finish(call).unwrap()));
    sandbox.kill_broker();
    assert_eq!(copies(&sandbox), (0..60).map(|n| (format!("Number {n}"), 1)).collect());
}

#[test]
fn sixteen_writers_lose_nothing_while_the_broker_is_killed_twenty_times() {
    let sandbox = Sandbox::new();
    let (is_over, written) = (AtomicBool::new(false), AtomicUsize::new(0));
    let write = |writer: usize| {
        let mut command = sandbox.shim_command();
        // A debug build on a busy machine may need longer than users are made to wait.
        command.env("THINKING_PARTNER_TIMEOUT_MS", "80000");
        let mut client = crate::support::Client::start(&mut command, "any");
        let texts = (0..).map(|n| format!("Writer {writer} number {n}"));
        let store = |text: &String| {
            client.decide(text);
            written.fetch_add(1, Relaxed);
        };
        texts.take_while(|_| !is_over.load(Relaxed)).inspect(store).collect::<Vec<_>>()
    };
    let acknowledged: Vec<String> = thread::scope(|scope| {
        let writers: Vec<_> = (0..16).map(|writer| scope.spawn(move || write(writer))).collect();
        for _ in 0..20 {
            let before = written.load(Relaxed);
            wait_until("a new broker takes writes", || written.load(Relaxed) > before + 16);
            sandbox.kill_broker();
        }
        is_over.store(true, Relaxed);
        writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect()
    });
    assert_eq!(copies(&sandbox), acknowledged.into_iter().map(|text| (text, 1)).collect());
}
