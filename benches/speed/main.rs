//! Speed and memory through real processes on stdio, ours and the peers' interleaved in one run:
//! `cargo bench --bench speed -- [--peers DIR] [--model DIR] [--sizes 1000,10000] [--only PART]`.

#[path = "../../tests/support/mod.rs"]
mod support;

mod cold;
mod corpus;
mod extras;
mod floors;
mod neighbours;
mod pipe;
mod servers;
mod table;

use std::{
    hint,
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use clap::{Parser, ValueEnum};
use serde_json::json;

use corpus::Corpus;
use pipe::Pipe;
use servers::Server;
use table::{Table, median, millis, time};

const ROUNDS: usize = 10;
/// A slow peer gets fewer calls in a round, and not a longer one.
const ROUND_LIMIT: Duration = Duration::from_millis(300);
/// A model leaves far more between its calls. Calls with none use up their share of a busy core.
const PAUSE: Duration = Duration::from_millis(10);
const WRITERS: usize = 16;

#[derive(Parser)]
struct Args {
    /// Where the peers are installed, as docs/performance.md says
    #[arg(long)]
    peers: Option<PathBuf>,
    /// A folder with an embedding model, to measure search by meaning instead
    #[arg(long)]
    model: Option<PathBuf>,
    #[arg(long, value_delimiter = ',', default_value = "1000,10000,100000")]
    sizes: Vec<usize>,
    /// Measure only these parts
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Peers,
    Alone,
    Cold,
    Neighbours,
    Sync,
}

fn main() {
    let args = Args::parse();
    let mut table = Table::default();
    if let Some(model) = &args.model {
        extras::meaning(&mut table, model);
        return table.print();
    }
    for &size in &args.sizes {
        eprintln!("measuring at {size} entries");
        table.start_column(size);
        let mut corpus = Corpus::new(1);
        let notes: Vec<_> = (0..size).map(|_| corpus.note()).collect();
        let (ours, imported) = Server::ours(&notes);
        table.add("Import, s", format!("{:.2}", imported.as_secs_f64()));
        let peers = args.peers.iter().flat_map(|folder| Server::peers(folder, &notes));
        let servers: Vec<Server> = [ours].into_iter().chain(peers).collect();
        let is_wanted = |part| args.only.is_empty() || args.only.contains(&part);
        if is_wanted(Part::Peers) {
            floors::measure(&mut table, &servers[0].sandbox.home);
            compare(&mut table, &servers, &mut corpus);
        }
        if is_wanted(Part::Alone) {
            alone(&mut table, &servers[0], &mut corpus);
        }
        if is_wanted(Part::Cold) {
            cold::one_project(&mut table, &servers[0], &mut corpus);
            cold::small_project(&mut table, &notes);
        }
        if is_wanted(Part::Neighbours) {
            neighbours::measure(&mut table, &notes, &mut corpus);
        }
        if is_wanted(Part::Sync) {
            extras::sync(&mut table, &notes, &mut corpus);
        }
    }
    table.print();
}

fn compare(table: &mut Table, servers: &[Server], corpus: &mut Corpus) {
    let mut pipes: Vec<Pipe> = servers.iter().map(Server::connect).collect();
    interleave(table, "Search", servers, 30, |at| {
        servers[at].search(&mut pipes[at], &corpus.marker())
    });
    interleave(table, "Write", servers, 20, |at| servers[at].write(&mut pipes[at], &corpus.note()));
    while_every_core_is_busy(|| {
        interleave(table, "Write with every core busy", servers, 20, |at| {
            servers[at].write(&mut pipes[at], &corpus.note())
        });
        interleave(table, "The same after a pause", servers, 10, |at| {
            thread::sleep(PAUSE);
            servers[at].write(&mut pipes[at], &corpus.note())
        });
    });
    drop(pipes);
    interleave(table, "Spawn to first result", servers, 3, |at| {
        let (start, mut pipe) = (Instant::now(), servers[at].connect());
        servers[at].search(&mut pipe, &corpus.marker());
        start.elapsed()
    });
}

/// As when a build is running.
fn while_every_core_is_busy(work: impl FnOnce()) {
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while !is_done.load(Relaxed) {
                    (0..1000).for_each(|step| _ = hint::black_box(step));
                }
            });
        }
        work();
        is_done.store(true, Relaxed);
    });
}

/// Measures each server in turn, round after round, so that changing load affects all alike.
fn interleave(
    table: &mut Table,
    what: &str,
    servers: &[Server],
    calls: usize,
    mut measure: impl FnMut(usize) -> Duration,
) {
    let mut samples = vec![Vec::new(); servers.len()];
    for round in 0..=ROUNDS {
        for (at, samples) in samples.iter_mut().enumerate() {
            let start = Instant::now();
            let turns = (0..calls).take_while(|&call| call == 0 || start.elapsed() < ROUND_LIMIT);
            let times: Vec<_> = turns.map(|_| measure(at)).collect();
            // The first round warms up.
            if round > 0 {
                samples.extend(times);
            }
        }
    }
    for (server, samples) in servers.iter().zip(samples) {
        table.add(&format!("{what}, {}, ms", server.name), millis(median(samples)));
    }
}

fn alone(table: &mut Table, ours: &Server, corpus: &mut Corpus) {
    let mut pipe = ours.connect();
    let focus = corpus.note();
    pipe.call("set_focus", json!({"topic": focus.topic, "context": focus.text}));
    let mut add = |what: &str, samples: Vec<Duration>| table.add(what, millis(median(samples)));
    add("`get_context`, ms", (0..200).map(|_| pipe.call("get_context", json!({}))).collect());
    add(
        "Search for a question, ms",
        (0..200).map(|_| ours.search(&mut pipe, &corpus.note().text)).collect(),
    );
    for event in ["SessionStart", "UserPromptSubmit"] {
        let input = |prompt| {
            json!({
                "hook_event_name": event,
                "session_id": "s",
                "cwd": ours.directory,
                "prompt": prompt,
            })
        };
        let runs = (0..40)
            .map(|_| input(corpus.note().text))
            .map(|input| time(|| ours.sandbox.hook(&input)));
        add(&format!("Hook at {event}, ms"), runs.collect());
    }
    table.add("Resident memory of the shim, MB", table::resident(pipe.pid()));
    table.add(
        "Resident memory of the broker, MB",
        table::resident(ours.sandbox.broker_pid().unwrap()),
    );
    drop(pipe);

    table.add("Writes a second, 1 writer", writes_a_second(ours, 1, 320));
    table.add("Writes a second, 16 writers", writes_a_second(ours, WRITERS, 60));
}

fn writes_a_second(ours: &Server, writers: usize, each: usize) -> String {
    let prepare = |writer| {
        let (mut corpus, mut pipe) = (Corpus::new((100 * writers + writer) as u64), ours.connect());
        ours.write(&mut pipe, &corpus.note());
        (pipe, (0..each).map(|_| corpus.note()).collect::<Vec<_>>())
    };
    let mut prepared: Vec<_> = (0..writers).map(prepare).collect();
    let elapsed = time(|| {
        thread::scope(|scope| {
            for (pipe, notes) in &mut prepared {
                scope.spawn(|| notes.iter().map(|note| ours.write(pipe, note)).sum::<Duration>());
            }
        });
    });
    format!("{:.0}", (writers * each) as f64 / elapsed.as_secs_f64())
}
