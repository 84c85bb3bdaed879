//! What a large team's memory costs each member, through the real programs and real git:
//! `cargo bench --bench team -- [--sizes 50000,95000]`.

#[path = "../tests/support/mod.rs"]
mod support;

// These serve the tests or the speed benchmark too, and only part of each is used here.
#[allow(dead_code)]
#[path = "speed/corpus.rs"]
mod corpus;
#[path = "../tests/team/crew.rs"]
mod crew;
#[allow(dead_code)]
#[path = "../tests/sync/hub.rs"]
mod hub;
#[path = "speed/table.rs"]
mod table;
mod sync {
    pub(crate) use crate::hub;
}

use std::{fmt::Write, fs, path::Path, time::Duration};

use clap::Parser;
use protocol::{EntryId, Time};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use corpus::Corpus;
use crew::{Member, Team};
use support::Ran;
use table::{Table, median, millis, resident, time};

const PEOPLE: usize = 20;
const ENTRIES_PER_COMMIT: usize = 10;
/// With the above, this makes 100 entries a day.
const BETWEEN_COMMITS: Duration = Duration::from_secs(24 * 60 * 60 / 10);
const ROUNDS: usize = 9;
/// Joins and withdrawals take long, and so are repeated less.
const SLOW_ROUNDS: usize = 3;

#[derive(Parser)]
struct Args {
    #[arg(long, value_delimiter = ',', default_value = "50000,95000")]
    sizes: Vec<usize>,
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let mut table = Table::default();
    for size in Args::parse().sizes {
        eprintln!("measuring at {size} entries");
        table.start_column(size);
        measure(&mut table, size);
    }
    table.print();
}

fn measure(table: &mut Table, size: usize) {
    let team = Team::new();
    let author = team.member("author");
    author.code().decide("Share the project's memory");
    author.join();
    fill(&team, &author, size - 1);
    table.add("Commits", team.remote.git(&["rev-list", "--count", &team.branch()]).trim().into());
    table.add("The branch's files, MB", megabytes(files_size(&team)));
    table.add("The remote, packed, MB", megabytes(size_of(&team.remote.path)));

    let mut joins = Vec::new();
    let reviewer = loop {
        let reviewer = team.member("reviewer");
        joins.push(time(|| reviewer.join()));
        assert_eq!(total(&reviewer), size);
        if joins.len() == SLOW_ROUNDS {
            break reviewer;
        }
    };
    table.add("Join, s", seconds(median(joins)));
    table.add("Resident memory of the broker after it, MB", broker_memory(&reviewer));
    author.sync();
    measure_rounds(table, &author, &reviewer);

    reviewer.broker(&["stop"]).ok();
    let data = &reviewer.machine.data;
    table.add("The store, MB", megabytes(size_of(&data.join("store.redb"))));
    table.add("The whole data directory, MB", megabytes(size_of(data)));
    table.add("First round after a start, ms", millis(time(|| reviewer.sync())));
    table.add("Resident memory of the broker then, MB", broker_memory(&reviewer));
    measure_withdrawals(table, &author, &reviewer);
}

fn measure_rounds(table: &mut Table, author: &Member, reviewer: &Member) {
    let quiet = (0..ROUNDS).map(|_| time(|| assert_eq!(reviewer.sync(), (0, 0))));
    table.add("A round with nothing new, ms", millis(median(quiet.collect())));
    let exchange = |round: usize| {
        author.code().decide(&format!("The author's decision {round}"));
        reviewer.code().decide(&format!("The reviewer's decision {round}"));
        author.sync();
        time(|| assert_eq!(reviewer.sync(), (1, 1)))
    };
    let exchanges = (0..ROUNDS).map(exchange).collect();
    table.add("A round with one new entry each way, ms", millis(median(exchanges)));
}

fn measure_withdrawals(table: &mut Table, author: &Member, reviewer: &Member) {
    let (mut sent, mut received) = (Vec::new(), Vec::new());
    for round in 0..SLOW_ROUNDS {
        let id = author.code().decide(&format!("Withdrawn {round}"));
        author.sync();
        reviewer.sync();
        let before = total(reviewer);
        author.broker(&["forget", "--yes", &id]).ok();
        sent.push(time(|| author.sync()));
        received.push(time(|| reviewer.sync()));
        assert_eq!(total(reviewer), before - 1);
    }
    table.add("The round that withdraws one entry, s", seconds(median(sent)));
    table.add("A teammate's next round, s", seconds(median(received)));
}

/// Adds `entries` to the team's branch, as the pushes of many people over many days would have.
fn fill(team: &Team, member: &Member, entries: usize) {
    let (branch, mut corpus) = (team.branch(), Corpus::new(1));
    let commits = entries.div_ceil(ENTRIES_PER_COMMIT);
    let mut stream = format!("reset refs/heads/{branch}\nfrom {}\n", team.tip());
    let mut last_decision = None;
    for commit in 0..commits {
        let time = Time::now().minus(BETWEEN_COMMITS * (commits - commit) as u32);
        let mut contents = String::new();
        for number in (commit * ENTRIES_PER_COMMIT..entries).take(ENTRIES_PER_COMMIT) {
            let mut line = line(&mut corpus, number, &mut last_decision);
            line["time"] = json!(time.to_string());
            line["author"]["person"] = json!(format!("Member {}", commit % PEOPLE + 1));
            writeln!(contents, "{line}").unwrap();
        }
        let (day, name) = (time.to_string()[..10].replace('-', "/"), hex(&contents, 16));
        let committer = format!("Test <test@example.com> {} +0000", time.millis() / 1000);
        writeln!(stream, "commit refs/heads/{branch}\ncommitter {committer}\ndata 3\nAdd").unwrap();
        writeln!(stream, "M 100644 inline journal/{day}/{name}.jsonl").unwrap();
        writeln!(stream, "data {}\n{contents}", contents.len()).unwrap();
    }
    let mut import = member.machine.command("git");
    import.args(["fast-import", "--quiet"]).current_dir(&team.remote.path);
    Ran::of(&mut import, stream.as_bytes()).ok();
    // As a git host would have by now.
    team.remote.git(&["repack", "-adfq"]);
}

/// Of every ten, five are decisions, four findings and one a question. Two link to a decision.
fn line(corpus: &mut Corpus, number: usize, last_decision: &mut Option<EntryId>) -> Value {
    let (note, id) = (corpus.note(), EntryId::derive(&["team", &number.to_string()]));
    let (kind, rel) = match number % 10 {
        0 => ("decision", Some("supersedes")),
        1..5 => ("decision", None),
        5 => ("finding", Some("challenges")),
        6..9 => ("finding", None),
        _ => ("question", None),
    };
    let author = json!({"client": "code", "branch": "main", "commit": hex(&note.name, 20)});
    let mut line = json!({
        "v": 1, "id": id, "kind": kind, "time": null, "topic": note.topic, "author": author,
        "text": note.text,
    });
    if kind != "question" {
        line["detail"] = json!(note.reasoning);
        line["files"] = json!([format!("src/{}/{}.rs", corpus.marker(), corpus.marker())]);
        line["cues"] = json!(corpus.note().text.split(' ').skip(1).collect::<Vec<_>>());
    }
    if let (Some(rel), Some(to)) = (rel, *last_decision) {
        line["links"] = json!([{"rel": rel, "to": to}]);
    }
    if kind == "decision" {
        line["alternatives"] = json!([note.alternative]);
        *last_decision = Some(id);
    }
    line
}

/// The first `bytes` of a text's SHA-256.
fn hex(text: &str, bytes: usize) -> String {
    Sha256::digest(text)[..bytes].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// How many entries the member sees in the project.
fn total(member: &Member) -> usize {
    member.broker(&["log", "--json", "--limit", "1"]).json()["total"].as_u64().unwrap() as usize
}

fn broker_memory(member: &Member) -> String {
    resident(member.machine.broker_pid().unwrap())
}

fn files_size(team: &Team) -> u64 {
    let sizes = team.remote.git(&["ls-tree", "-r", "--format=%(objectsize)", &team.branch()]);
    sizes.lines().map(|size| size.parse::<u64>().unwrap()).sum()
}

fn size_of(path: &Path) -> u64 {
    match fs::read_dir(path) {
        Ok(children) => children.flatten().map(|child| size_of(&child.path())).sum(),
        Err(_) => fs::metadata(path).map_or(0, |file| file.len()),
    }
}

fn megabytes(bytes: u64) -> String {
    format!("{:.0}", bytes as f64 / 1e6)
}

fn seconds(time: Duration) -> String {
    format!("{:.1}", time.as_secs_f64())
}
