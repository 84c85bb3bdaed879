//! Each case builds its own store of a given size, and measures one or more rows in it.

use serde_json::{Value, json};

use crate::{corpus::Corpus, cost::Cost, entries, machine::Machine, support::text};

const STARTS: usize = 5;
const CALLS: usize = 20;
const VIEWED_ENTRIES: f64 = 20_000.0;

type Rows = Vec<(&'static str, Cost)>;

pub struct Case {
    pub name: &'static str,
    /// The smaller of the two.
    pub size: usize,
    pub unit: &'static str,
    /// Takes the size, and the scale for what does not grow with it.
    pub measure: fn(usize, f64) -> Rows,
}

pub const CASES: [Case; 12] = [
    Case { name: "start", size: 10_000, unit: "entries", measure: start },
    Case { name: "shuffled", size: 10_000, unit: "entries", measure: shuffled },
    Case { name: "rivals", size: 1000, unit: "decisions", measure: rivals },
    Case { name: "chain", size: 1000, unit: "decisions", measure: chain },
    Case { name: "file", size: 10_000, unit: "entries", measure: file },
    Case { name: "view-few", size: 50, unit: "projects", measure: view },
    Case { name: "view-many", size: 500, unit: "projects", measure: view },
    Case { name: "purge", size: 900, unit: "kB", measure: purge },
    Case { name: "reformatted", size: 8000, unit: "entries", measure: reformatted },
    Case { name: "keys", size: 6400, unit: "bytes", measure: keys },
    Case { name: "sync", size: 10_000, unit: "entries", measure: sync },
    Case { name: "million", size: 100_000, unit: "entries", measure: million },
];

fn start(size: usize, _: f64) -> Rows {
    vec![("Start to first briefing", first_briefing(entries::notes(size)))]
}

fn shuffled(size: usize, _: f64) -> Rows {
    let mut notes = Vec::from_iter(entries::notes(size));
    fastrand::Rng::with_seed(1).shuffle(&mut notes);
    vec![("Start to first briefing, entries arrived out of order", first_briefing(notes))]
}

fn rivals(size: usize, _: f64) -> Rows {
    let cost = first_briefing(entries::rivals(size));
    vec![("Start to first briefing, decisions that all supersede one", cost)]
}

/// The median start.
fn first_briefing(entries: impl IntoIterator<Item = Value>) -> Cost {
    let machine = Machine::holding(entries);
    let once = |_| {
        let (cost, _) = machine.cost_of(|| machine.connect().call("get_context", json!({})));
        let cost = cost.with_peak(machine.broker_peak());
        machine.stop();
        cost
    };
    let mut costs = Vec::from_iter((0..STARTS).map(once));
    costs.sort_by(|one, other| one.seconds.total_cmp(&other.seconds));
    costs[STARTS / 2]
}

fn chain(size: usize, _: f64) -> Rows {
    let machine = Machine::holding(entries::chain(size));
    // Every entry has this word.
    let cost = each_call(&machine, "search_context", |_| json!({"query": "use"}));
    vec![("Search in a chain of decisions that each supersede the last", cost)]
}

fn file(size: usize, _: f64) -> Rows {
    let machine = Machine::holding(entries::with_files(size));
    let alone = |call| json!({"file": entries::file_name(call)});
    let with_query = |call| json!({"file": entries::file_name(call), "query": "use"});
    vec![
        ("Search by `file`", each_call(&machine, "search_context", alone)),
        ("Search by `file` and a common word", each_call(&machine, "search_context", with_query)),
    ]
}

/// What the broker spends on a call, once the first has loaded and indexed what it needs.
fn each_call(machine: &Machine, tool: &str, mut arguments: impl FnMut(usize) -> Value) -> Cost {
    let mut pipe = machine.connect();
    pipe.call(tool, arguments(CALLS));
    machine.wait_until_idle();
    let calls = || (0..CALLS).for_each(|call| _ = pipe.call(tool, arguments(call)));
    machine.cost_of(calls).0.each_of(CALLS)
}

fn view(projects: usize, scale: f64) -> Rows {
    let machine =
        Machine::holding(entries::in_projects((VIEWED_ENTRIES * scale) as usize, projects));
    let (cost, _) = machine.cost_of(|| machine.run(&["view", "--out", &machine.path("page.html")]));
    vec![("`broker view` of the same entries", cost)]
}

fn purge(kilobytes: usize, _: f64) -> Rows {
    let document = entries::document(1000 * kilobytes);
    let machine = Machine::holding(entries::notes(1000).chain([document.clone()]));
    let (cost, _) = machine.cost_of(|| machine.run(&["purge", "--yes", text(&document["id"])]));
    vec![("Purging one entry", cost.with_peak(machine.broker_peak()))]
}

/// The same entries again, with their keys in another order and spaces after them.
fn reformatted(size: usize, _: f64) -> Rows {
    let notes = Vec::from_iter(entries::notes(size));
    let machine = Machine::holding(notes.clone());
    let reformat = |mut entry: Value| {
        entry.sort_all_objects();
        entry.to_string().replace("\":", "\": ")
    };
    let file = machine.file_of(notes.into_iter().map(reformat));
    let (cost, _) = machine.whole_cost_of(|| machine.import(&file));
    vec![("Importing a reformatted export", cost)]
}

fn keys(bytes: usize, _: f64) -> Rows {
    let key = ["-----BEGIN PRIV", "ATE KEY-----\nA1b2C3d4E5f6G7h8I9j0K1l2 "].concat();
    let finding = |call| json!({"finding": format!("{call} {}", key.repeat(bytes / key.len()))});
    let cost = each_call(&Machine::new(), "log_implementation_finding", finding);
    vec![("Writing a text of cut-off private keys", cost)]
}

/// The remote is on this machine, so its share of git's work is counted too.
fn sync(size: usize, _: f64) -> Rows {
    let notes = Vec::from_iter(entries::notes(size));
    let purged = text(&notes[size / 2]["id"]).to_owned();
    let (first, second) = (Machine::holding(notes), Machine::new());
    let remote = first.sandbox.directory("remote.git");
    first.sandbox.git(&remote, &["init", "-q", "--bare"]);
    let sync = ["sync", "--remote", remote.to_str().unwrap()];
    let cost = |machine: &Machine, args: &[&str]| machine.whole_cost_of(|| machine.run(args)).0;
    let (push, clone) = (cost(&first, &sync), cost(&second, &sync));
    second.stop();
    let purge = cost(&first, &["purge", "--yes", &purged]);
    vec![("First push", push), ("First sync of another machine", clone), ("Synced purge", purge)]
}

fn million(size: usize, _: f64) -> Rows {
    let machine = Machine::new();
    let file = machine.file_of(entries::notes(size).map(|entry| entry.to_string()));
    let (import, import_peak) = machine.whole_cost_of(|| machine.import(&file));
    let (export, export_peak) = machine.cost_of(|| machine.run(&["export", "--out", &file]));
    machine.build_index();
    let mut corpus = Corpus::new(3);
    let search = each_call(&machine, "search_context", |_| json!({"query": corpus.note().text}));
    vec![
        ("Import, with the command's own memory", import.with_peak(import_peak)),
        ("Export, with the command's own memory", export.with_peak(export_peak)),
        ("Search for nine words, and one that every entry has", search),
    ]
}
