//! The first call when no broker is running.

use std::{
    fs,
    time::{Duration, Instant},
};

use serde_json::json;

use crate::{
    corpus::{Corpus, Note},
    pipe::Pipe,
    servers::Server,
    table::{Table, median, millis, resident},
};

const STARTS: usize = 9;
const SMALL_PROJECT: usize = 2000;

pub fn one_project(table: &mut Table, ours: &Server, corpus: &mut Corpus) {
    let mut write = || first_call(ours, |pipe| ours.write(pipe, &corpus.note()));
    let with_nothing_saved = |_| {
        ours.stop();
        let _ = fs::remove_dir_all(ours.sandbox.data.join("store.cache"));
        write()
    };
    let unsaved_writes = median((0..STARTS).map(with_nothing_saved).collect());
    let writes = median((0..STARTS).map(|_| write()).collect());
    let briefings = (0..STARTS).map(|_| first_call(ours, brief));
    table.add("Cold first briefing, ms", millis(median(briefings.collect())));
    table.add("Cold first write, ms", millis(writes));
    table.add("Cold first write with no word index saved, ms", millis(unsaved_writes));
    let after_a_crash = |_| {
        ours.sandbox.kill_broker();
        let start = Instant::now();
        brief(&mut ours.connect());
        start.elapsed()
    };
    let briefings = (0..STARTS).map(after_a_crash);
    table.add("Cold first briefing after a crash, ms", millis(median(briefings.collect())));
}

/// A small project by itself, and in a store where another project holds the rest of `notes`.
pub fn small_project(table: &mut Table, notes: &[Note]) {
    let Some((own, others)) = notes.split_at_checked(SMALL_PROJECT) else { return };
    let servers = [(); 2].map(|()| Server::ours(own).0);
    servers[1].sandbox.broker(&["import", &servers[1].export_of("other", others)]).ok();
    let mut samples = [Vec::new(), Vec::new()];
    for _ in 0..STARTS {
        for (server, samples) in servers.iter().zip(&mut samples) {
            samples.push(first_call(server, brief));
        }
    }
    for ((server, samples), place) in servers.iter().zip(samples).zip(["alone", "among the rest"]) {
        let what = format!("A project of 2,000 {place}");
        table.add(&format!("{what}: cold first briefing, ms"), millis(median(samples)));
        server.search(&mut server.connect(), &own[0].text);
        table.add(&format!("{what}: broker, MB"), resident(server.sandbox.broker_pid().unwrap()));
    }
}

/// From spawning the shim to the reply.
fn first_call(server: &Server, call: impl FnOnce(&mut Pipe) -> Duration) -> Duration {
    server.stop();
    let (start, mut pipe) = (Instant::now(), server.connect());
    call(&mut pipe);
    start.elapsed()
}

fn brief(pipe: &mut Pipe) -> Duration {
    pipe.call("get_context", json!({}))
}
