//! What one project's writes feel of heavy work on another project.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::Duration,
};

use crate::{
    corpus::{Corpus, Note},
    floors,
    servers::Server,
    table::{Table, millis},
};

const OTHER: &str = "other";
const PAUSE: Duration = Duration::from_millis(2);

pub fn measure(table: &mut Table, notes: &[Note], corpus: &mut Corpus) {
    let (ours, _) = Server::ours(&notes[..notes.len().min(1000)]);
    let (sandbox, mut pipe) = (&ours.sandbox, ours.connect());
    let file = ours.export_of(OTHER, notes);
    // A checkout adopts the project that was created under its name.
    let checkout = sandbox.repository(OTHER);
    ours.write(&mut pipe, &corpus.note());
    let cases: [(&str, &[&str]); 4] = [
        ("imported", &["import", &file]),
        ("indexed", &["search", &notes[0].text, "--project", OTHER]),
        ("viewed", &["view", "--out", "page.html", "--project", OTHER]),
        ("adopted", &["add", "decision", "Adopt it", "--project", checkout.to_str().unwrap()]),
    ];
    for (what, command) in cases {
        floors::settle();
        let is_over = AtomicBool::new(false);
        let (slowest, floor) = thread::scope(|scope| {
            let work = scope.spawn(|| sandbox.broker(command).ok());
            let floor = scope
                .spawn(|| floors::slowest_sync(&sandbox.home, PAUSE, || is_over.load(Relaxed)));
            let mut slowest = Duration::ZERO;
            while !work.is_finished() {
                slowest = slowest.max(ours.write(&mut pipe, &corpus.note()));
                thread::sleep(PAUSE);
            }
            is_over.store(true, Relaxed);
            (slowest, floor.join().unwrap())
        });
        table.add(&format!("Slowest write while another project is {what}, ms"), millis(slowest));
        table
            .add(&format!("Floor: slowest bare `fdatasync` while it is {what}, ms"), millis(floor));
    }
    let projects = sandbox.broker(&["project", "list", "--json"]).ok();
    assert_eq!(projects.matches("\"name\"").count(), 2, "nothing was adopted: {projects}");
}
