//! What sync and the embedding model cost.

use std::{path::Path, time::Duration};

use crate::{
    corpus::{Corpus, Note},
    servers::Server,
    support::wait_until,
    table::{Table, median, millis, resident, time},
};

const ENTRIES_WITH_A_MODEL: usize = 10_000;

pub fn sync(table: &mut Table, notes: &[Note], corpus: &mut Corpus) {
    let [plain, synced] = [(); 2].map(|()| Server::ours(notes).0);
    let remote = synced.sandbox.directory("remote.git");
    synced.sandbox.git(&remote, &["init", "-q", "--bare"]);
    synced.sandbox.broker(&["sync", "--remote", remote.to_str().unwrap()]).ok();
    let [off, on] = writes_in_turn([&plain, &synced], corpus);
    table.add("Write with sync off, ms", millis(off));
    table.add("Write with sync on, ms", millis(on));

    let mut pipe = synced.connect();
    let round = |_| {
        synced.write(&mut pipe, &corpus.note());
        time(|| synced.sandbox.broker(&["sync"]).ok())
    };
    table.add("`broker sync` of one new entry, ms", millis(median((0..7).map(round).collect())));
}

/// Made-up words cost a model several tokens each, so notes are short and questions English.
pub fn meaning(table: &mut Table, model: &Path) {
    table.start_column(ENTRIES_WITH_A_MODEL);
    let corpus = &mut Corpus::new(1);
    let short = |_| Note { reasoning: corpus.marker(), ..corpus.note() };
    let notes: Vec<_> = (0..ENTRIES_WITH_A_MODEL).map(short).collect();
    let [plain, modelled] = [(); 2].map(|()| Server::ours(&notes).0);
    let (sandbox, mut pipe) = (&modelled.sandbox, modelled.connect());
    modelled.search(&mut pipe, &corpus.marker());
    let memory = || resident(sandbox.broker_pid().unwrap());
    table.add("Broker before the model, MB", memory());

    let model = std::path::absolute(model).unwrap();
    let embedded = time(|| {
        sandbox.broker(&["model", "install", "--from", model.to_str().unwrap()]).ok();
        let [without, with] = writes_in_turn([&plain, &modelled], corpus);
        table.add("Write with no model, ms", millis(without));
        table.add("Write while embedding, ms", millis(with));
        sandbox.broker(&["model", "wait"]).ok();
    });
    table.add("Embedding every entry, s", format!("{:.0}", embedded.as_secs_f64()));
    let question = |_| format!("Why did we not use a message broker for {}?", corpus.marker());
    let searches = (0..100).map(question).map(|question| modelled.search(&mut pipe, &question));
    table.add("Search for a question with the model, ms", millis(median(searches.collect())));
    table.add("Broker with the model, MB", memory());

    sandbox.configure("[model]\nidle_seconds = 1");
    modelled.search(&mut pipe, &corpus.note().text);
    wait_until("the model is dropped", || sandbox.status()["model"]["loaded"] == false);
    table.add("Broker after the model is dropped, MB", memory());
}

/// Each one's median, from rounds in turn that last long enough for background work to start.
fn writes_in_turn(servers: [&Server; 2], corpus: &mut Corpus) -> [Duration; 2] {
    let mut sides = servers.map(|server| (server, server.connect(), Vec::new()));
    for _ in 0..30 {
        for (server, pipe, samples) in &mut sides {
            samples.extend((0..10).map(|_| server.write(pipe, &corpus.note())));
        }
        std::thread::sleep(Duration::from_millis(150));
    }
    sides.map(|(_, _, samples)| median(samples))
}
