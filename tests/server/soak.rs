//! Many clients with mixed calls, while brokers and shims are killed, frozen and upgraded, and one
//! client never reads. The short run is the default; `THINKING_PARTNER_SOAK=64,500` gives the
//! clients and the faults of a long one.

use std::{
    fs,
    io::Write,
    path::PathBuf,
    process::Stdio,
    sync::{
        Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    thread,
};

use fastrand::Rng;
use serde_json::json;

use crate::{
    server::lifecycle::install,
    store::durability::copies,
    support::{BROKER, Client, Ran, SHIM, Sandbox, signal, wait_until},
};

struct Soak {
    sandbox: Sandbox,
    /// The release that new clients launch.
    shim: Mutex<PathBuf>,
    /// For each client: the calls answered, and whether its shim is to be killed.
    clients: Vec<(AtomicUsize, AtomicBool)>,
    is_over: AtomicBool,
}

#[test]
fn under_faults_nothing_is_lost_nobody_starves_and_nothing_leaks() {
    let size = std::env::var("THINKING_PARTNER_SOAK").unwrap_or("8,24".into());
    let (clients, faults) = size.split_once(',').unwrap();
    let (clients, faults): (usize, usize) = (clients.parse().unwrap(), faults.parse().unwrap());
    let clients = (0..clients).map(|_| Default::default()).collect();
    let soak = Soak {
        sandbox: Sandbox::new(),
        shim: Mutex::new(SHIM.into()),
        clients,
        is_over: false.into(),
    };
    let mut deaf = soak.deaf_client();

    let acknowledged: Vec<String> = thread::scope(|scope| {
        let soak = &soak;
        let workers: Vec<_> =
            (0..soak.clients.len()).map(|n| scope.spawn(move || soak.work(n))).collect();
        let _ends_the_work = SetOnDrop(&soak.is_over);
        soak.do_harm(faults);
        soak.is_over.store(true, Relaxed);
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    deaf.kill().and_then(|()| deaf.wait()).unwrap();

    let copies = copies(&soak.sandbox);
    assert!(copies.values().all(|&copies| copies == 1));
    assert!(acknowledged.iter().all(|text| copies.contains_key(text)));
    assert_eq!(soak.sandbox.status()["version"], "9.9.9");
    let calls: Vec<_> = soak.clients.iter().map(|client| client.0.load(Relaxed)).collect();
    println!(
        "{} writes acknowledged; calls per client from {:?} to {:?}",
        acknowledged.len(),
        calls.iter().min(),
        calls.iter().max()
    );
    if cfg!(target_os = "linux") {
        soak.check_for_leaks();
    }
}

impl Soak {
    /// Returns the writes that were acknowledged.
    fn work(&self, number: usize) -> Vec<String> {
        let (answered, is_doomed) = &self.clients[number];
        let (mut rng, mut client, mut acknowledged) =
            (Rng::with_seed(number as u64), self.launch(), Vec::new());
        let mut last_decision = None;
        for call in (0..).take_while(|_| !self.is_over.load(Relaxed)) {
            let text = format!("Client {number} call {call}");
            let (tool, arguments) = match (rng.u8(..16), &last_decision) {
                (0 | 1, _) => ("get_context", json!({})),
                (2, _) => ("search_context", json!({"query": text})),
                (3, _) => ("search_context", json!({"file": "db.rs"})),
                (4, _) => ("set_focus", json!({"topic": format!("topic {}", rng.u8(..5))})),
                (5, _) => {
                    ("bridge_conversation", json!({"summary": text, "open_questions": ["Why?"]}))
                }
                (6, _) => ("log_question", json!({"question": text})),
                (7, _) => ("generate_unreasonable_thought", json!({"problem": text})),
                (8, Some(id)) => {
                    ("amend", json!({"id": id, "cues": [text], "files": ["src/db.rs"]}))
                }
                (9, _) if rng.bool() => {
                    self.run_a_hook(&mut rng, &text);
                    continue;
                }
                _ => ("log_design_decision", json!({"decision": text, "reasoning": "r"})),
            };
            let pending = client.begin(tool, arguments);
            if is_doomed.swap(false, Relaxed) {
                client = self.launch();
                continue;
            }
            let mut result = client.finish(pending).unwrap();
            if tool == "log_design_decision" {
                last_decision = Some(result["decision"]["id"].take());
                acknowledged.push(text);
            }
            answered.fetch_add(1, Relaxed);
        }
        acknowledged
    }

    /// Whatever becomes of the broker, a hook must succeed.
    fn run_a_hook(&self, rng: &mut Rng, prompt: &str) {
        let event = json!({
            "hook_event_name": rng.choice(["SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"]),
            "session_id": rng.u8(..4).to_string(),
            "prompt": prompt,
            "tool_name": "Edit",
            "tool_input": {"file_path": "src/db.rs"},
        });
        let mut command = self.sandbox.command(self.shim.lock().unwrap().clone());
        Ran::of(command.arg("hook"), event.to_string().as_bytes()).ok();
    }

    fn do_harm(&self, faults: usize) {
        let mut rng = Rng::with_seed(0);
        for fault in 1..=faults {
            let victim = &self.clients[rng.usize(..self.clients.len())];
            self.await_progress(std::slice::from_ref(victim));
            match (rng.u8(..8), self.sandbox.broker_pid()) {
                (0, Some(pid)) => {
                    signal(pid, libc::SIGSTOP);
                    self.launch().result("tools/list", json!({}));
                    signal(pid, libc::SIGCONT);
                }
                (1..=3, _) => victim.1.store(true, Relaxed),
                _ => self.sandbox.kill_broker(),
            }
            let upgrades = [(faults / 2, "9.9.8"), (faults, "9.9.9")];
            if let Some((_, version)) = upgrades.iter().find(|(after, _)| *after == fault) {
                let directory = self.sandbox.directory(version);
                let [shim, _] = [SHIM, BROKER].map(|program| install(&directory, program, version));
                *self.shim.lock().unwrap() = shim;
                self.clients.iter().for_each(|client| client.1.store(true, Relaxed));
                wait_until("all have upgraded", || {
                    self.clients.iter().all(|(_, must_restart)| !must_restart.load(Relaxed))
                });
                self.await_progress(&self.clients);
            }
        }
    }

    fn await_progress(&self, clients: &[(AtomicUsize, AtomicBool)]) {
        let before: Vec<_> = clients.iter().map(|client| client.0.load(Relaxed)).collect();
        let is_served = || {
            clients.iter().zip(&before).all(|((calls, _), &before)| calls.load(Relaxed) > before)
        };
        wait_until("each client is served", is_served);
    }

    fn launch(&self) -> Client {
        let mut command = self.sandbox.command(self.shim.lock().unwrap().clone());
        Client::start(command.env("THINKING_PARTNER_TIMEOUT_MS", "80000"), "soak")
    }

    /// Asks for far more than a pipe holds, and reads none of it.
    fn deaf_client(&self) -> std::process::Child {
        let mut shim = self
            .sandbox
            .shim_command()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let offer = json!({
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "clientInfo": {"name": "deaf", "version": "1"},
        });
        for id in 0..500 {
            let (method, params) = if id == 0 {
                ("initialize", offer.clone())
            } else {
                ("tools/call", json!({"name": "get_context"}))
            };
            let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
            writeln!(shim.stdin.as_mut().unwrap(), "{request}").unwrap();
        }
        shim
    }

    /// Clients come and go on one broker, which must then hold what it held before.
    fn check_for_leaks(&self) {
        let visit = || (0..self.clients.len() * 4).for_each(|_| drop(self.launch().context()));
        visit();
        let process = PathBuf::from(format!("/proc/{}", self.sandbox.broker_pid().unwrap()));
        let held = || ["fd", "task"].map(|what| fs::read_dir(process.join(what)).unwrap().count());
        let pages = || {
            fs::read_to_string(process.join("statm"))
                .unwrap()
                .split(' ')
                .nth(1)
                .unwrap()
                .parse::<u64>()
                .unwrap()
        };
        let (held_before, pages_before) = (held(), pages());
        visit();
        wait_until("descriptors and threads are given back", || {
            held().iter().zip(held_before).all(|(now, before)| *now <= before)
        });
        println!("descriptors and threads {held_before:?} then {:?}", held());
        println!("resident pages {pages_before} then {}", pages());

        let in_sandbox = |process: &fs::DirEntry| {
            fs::read_link(process.path().join("cwd"))
                .is_ok_and(|directory| directory.starts_with(&self.sandbox.home))
        };
        let processes = || fs::read_dir("/proc").unwrap().flatten().filter(in_sandbox).count();
        wait_until("only the broker is left", || processes() == 1);
    }
}

struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}
