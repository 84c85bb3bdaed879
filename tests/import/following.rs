//! Searching a repository, and entries that follow the files they came from.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use super::word;
use crate::{
    support::{Ran, Sandbox, assert_contains, each, text},
    sync::hub::{Hub, sync},
};

const TILES: &str = "docs/adr/0001-tiles.md";
const CACHE: &str = "docs/adr/0002-cache.md";

/// A checkout on one machine.
pub struct Checkout<'a> {
    pub machine: &'a Sandbox,
    pub root: PathBuf,
}

impl<'a> Checkout<'a> {
    pub fn new(machine: &'a Sandbox, name: &str) -> Self {
        Self { machine, root: machine.repository(name) }
    }

    fn clone_to<'b>(&self, machine: &'b Sandbox, options: &[&str]) -> Checkout<'b> {
        let root = machine.directory("clone");
        let url = format!("file://{}", word(&self.root));
        machine.git(&root, &[&["clone", "-q"], options, &[&url, "."]].concat());
        Checkout { machine, root }
    }

    fn git(&self, args: &[&str]) {
        self.machine.git(&self.root, args);
    }

    pub fn write(&self, name: &str, text: &str) {
        write(&self.root.join(name), text);
    }

    #[track_caller]
    pub fn edit(&self, name: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.root.join(name)).unwrap();
        assert_contains(&text, from);
        self.write(name, &text.replace(from, to));
    }

    pub fn commit(&self, day: &str) {
        self.git(&["add", "-A"]);
        let time = format!("{day}T12:00:00Z");
        let mut git = self.machine.command("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
        git.args(["commit", "-qm", day, "--date", &time]).env("GIT_COMMITTER_DATE", &time);
        Ran::of(git.current_dir(&self.root), b"").ok();
    }

    #[track_caller]
    pub fn broker(&self, args: &[&str]) -> Ran {
        self.machine.broker_in(&self.root, args)
    }

    #[track_caller]
    pub fn import(&self) -> Value {
        self.broker(&["import", ".", "--json"]).json()
    }

    pub fn entries(&self) -> Vec<Value> {
        let log = self.broker(&["log", "--json", "--kind", "decision,question,finding"]).json();
        log["entries"].as_array().unwrap().clone()
    }

    /// The only entry whose text holds `words`, whole.
    #[track_caller]
    pub fn entry(&self, words: &str) -> Value {
        let mut found = self.entries();
        found.retain(|entry| text(&entry["text"]).contains(words));
        assert_eq!(found.len(), 1, "{words:?} in {:#?}", self.entries());
        self.broker(&["show", text(&found[0]["id"]), "--json"]).json()
    }

    /// Importing again must store nothing.
    #[track_caller]
    pub fn assert_settled(&self) {
        let stored = self.machine.export();
        self.import();
        assert_eq!(self.machine.export(), stored);
    }
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn record(title: &str, status: &str, decision: &str) -> String {
    format!("# {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n")
}

fn trails(machine: &Sandbox) -> Checkout<'_> {
    let trails = Checkout::new(machine, "trails");
    trails.write(TILES, &record("1. Map tiles", "Accepted", "We ship raster tiles."));
    trails.commit("2024-01-10");
    trails.write(CACHE, &record("2. Cache", "Accepted", "Keep them for ninety days."));
    trails.commit("2024-02-20");
    trails
}

fn notes_folder(checkout: &Checkout) -> PathBuf {
    let name = word(&checkout.root).replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    checkout.machine.home.join(".claude/projects").join(name).join("memory")
}

#[test]
fn a_search_finds_every_source_and_what_is_not_tracked_is_private() {
    let machine = Sandbox::new();
    let trails = trails(&machine);
    let accepted = |title| record(title, "Accepted", "As it says.");
    trails.write("services/router/decisions/0001-hills.md", &accepted("Avoid hills"));
    trails.write("design/0007-units.md", &accepted("Metric units"));
    trails.write("tests/fixtures/adr/0001-sample.md", &accepted("A sample"));
    trails.write("docs/guide.md", "# Guide\n\nWalk.\n");
    trails.write(".gitignore", "memory.jsonl\n");
    trails.commit("2024-03-01");
    trails.write("docs/adr/0003-new.md", &accepted("Not committed"));
    let entity = json!({"type": "entity", "name": "Server", "observations": ["Runs in Bern"]});
    trails.write("memory.jsonl", &entity.to_string());
    let notes = notes_folder(&trails);
    write(&notes.join("MEMORY.md"), "# Index\n- [Gps](gps.md) drift\n- Builds need the NDK\n");
    write(&notes.join("gps.md"), "---\nname: gps\ndescription: GPS drifts\n---\nIn gorges.\n");

    let likely = broker::import::discovery::likely_sources(&trails.root);
    assert_eq!(likely, ["docs/adr", "memory.jsonl"].map(|name| trails.root.join(name)));
    assert_eq!(trails.import()["added"], 8);
    for (words, file, private) in [
        ("raster", TILES, Value::Null),
        ("Avoid hills", "services/router/decisions/0001-hills.md", Value::Null),
        ("Metric", "design/0007-units.md", Value::Null),
        ("Not committed", "docs/adr/0003-new.md", json!(true)),
        ("Bern", "memory.jsonl", json!(true)),
        ("GPS drifts\n\nIn gorges", "/memory/gps.md", json!(true)),
        ("NDK", "/memory/MEMORY.md", json!(true)),
    ] {
        let entry = trails.entry(words);
        assert!(text(&entry["sourceFile"]).ends_with(file), "{entry}");
        assert_eq!((&entry["private"], text(&entry["project"])), (&private, "trails"), "{entry}");
        assert_eq!(entry["amended"], Value::Null);
    }
    trails.assert_settled();

    let id = trails.entry("Not committed")["id"].clone();
    let whole = machine.code(&trails.root).entry(text(&id));
    assert_eq!(
        (text(&whole["sourceFile"]), &whole["private"]),
        ("docs/adr/0003-new.md", &json!(true))
    );
    assert_contains(&trails.broker(&["show", text(&id)]).ok(), "from: docs/adr/0003-new.md");
    trails.commit("2024-04-01");
    trails.import();
    let committed = trails.entry("Not committed");
    assert_eq!((&committed["id"], &committed["private"]), (&id, &Value::Null));
    assert_contains(text(&committed["time"]), "2024-04-01");

    write(&notes.join("MEMORY.md"), "# Index\n- Builds need the newest NDK\n");
    assert_eq!(trails.import()["amended"], json!([trails.entry("NDK")["id"]]));
}

#[test]
fn a_repository_with_nothing_to_import_says_what_to_do() {
    let machine = Sandbox::new();
    let empty = Checkout::new(&machine, "empty");
    empty.write("README.md", "# Empty\n");
    assert_contains(&empty.broker(&["import", "."]).failure(), "`onboard` prompt");
}

#[test]
fn a_page_with_a_decision_section_is_a_record_only_where_there_are_no_others() {
    let machine = Sandbox::new();
    let (trails, plain) = (trails(&machine), Checkout::new(&machine, "plain"));
    for (checkout, added) in [(trails, 2), (plain, 1)] {
        checkout.write("notes/signs.md", "# Signs\n\n## Decision\n\nPaint them yellow.\n");
        assert_eq!(checkout.import()["added"], added);
    }
}

#[test]
fn the_folder_of_a_servers_data_is_not_searched_through() {
    let machine = Sandbox::new();
    write(
        &machine.home.join(".thoughts/thoughts.json"),
        &super::fixture_text(".thoughts/thoughts.json"),
    );
    write(
        &machine.home.join("code/trails").join(TILES),
        &record("1. Tiles", "Accepted", "Raster."),
    );
    assert_eq!(machine.broker(&["import", ".", "--json"]).json()["format"], "thoughts");
}

#[test]
fn a_merge_of_an_earlier_change_is_a_new_version() {
    let machine = Sandbox::new();
    let trails = trails(&machine);
    trails.git(&["checkout", "-q", "-b", "topic"]);
    trails.edit(TILES, "raster", "vector");
    trails.commit("2024-03-01");
    trails.git(&["checkout", "-q", "main"]);
    trails.edit(TILES, "Map tiles", "Maps");
    trails.commit("2024-04-01");
    trails.import();
    trails.git(&["merge", "-q", "--no-commit", "topic"]);
    trails.commit("2024-05-01");
    trails.import();
    let entry = trails.entry("vector");
    assert_eq!(entry["text"], "Maps: We ship vector tiles.");
    assert_contains(text(&entry["earlierWordings"][0]["until"]), "2024-05-01");
}

#[test]
fn an_undated_record_takes_the_day_it_was_added_except_in_a_shallow_clone() {
    let (machine, shallow) = (Sandbox::new(), Sandbox::new());
    let trails = trails(&machine);
    trails.git(&["mv", "docs/adr", "docs/decisions"]);
    trails.commit("2024-05-05");
    trails.import();
    assert_contains(text(&trails.entry("raster")["time"]), "2024-01-10");
    assert_contains(text(&trails.entry("ninety")["time"]), "2024-02-20");

    let clone = trails.clone_to(&shallow, &["--depth", "1"]);
    clone.import();
    assert_eq!(clone.entry("raster")["undated"], true);
    assert_eq!(clone.entry("raster")["id"], trails.entry("raster")["id"]);
    clone.git(&["fetch", "-q", "--unshallow"]);
    clone.import();
    assert_contains(text(&clone.entry("raster")["time"]), "2024-01-10");
}

#[test]
fn a_reworded_or_renamed_file_amends_its_entry_and_an_old_branch_does_not() {
    let machine = Sandbox::new();
    let trails = trails(&machine);
    trails.git(&["branch", "never-imported"]);
    trails.edit(TILES, "raster", "small raster");
    trails.commit("2024-03-01");
    trails.git(&["branch", "imported"]);
    trails.import();
    let id = trails.entry("raster")["id"].clone();

    trails.write(TILES, &record("1. Vectors", "Accepted", "Draw everything on the device."));
    trails.commit("2024-04-01");
    let foreseen = trails.broker(&["import", ".", "--dry-run", "--json"]).json();
    assert_eq!(trails.entry("raster")["id"], id);
    assert_eq!((&foreseen["amended"], &trails.import()["amended"]), (&json!([id]), &json!([id])));
    let entry = trails.entry("on the device");
    assert_eq!(entry["id"], id);
    assert_contains(text(&entry["earlierWordings"][0]["text"]), "small raster");

    for branch in ["imported", "never-imported"] {
        trails.git(&["checkout", "-q", branch]);
        assert_eq!(trails.import()["outdated"], json!([id]));
        assert_eq!(trails.entry("on the device")["id"], id);
    }
    trails.git(&["checkout", "-q", "main"]);
    trails.git(&["mv", TILES, "docs/adr/0001-vectors.md"]);
    trails.edit("docs/adr/0001-vectors.md", "the device", "the walker's device");
    assert_eq!(trails.import()["added"], 0);
    let entry = trails.entry("walker");
    assert_eq!((&entry["id"], text(&entry["sourceFile"])), (&id, "docs/adr/0001-vectors.md"));
    trails.assert_settled();

    fs::remove_file(trails.root.join(CACHE)).unwrap();
    let kept = trails.entry("ninety");
    assert_eq!(trails.import()["missing"], json!([kept["id"]]));
    assert_eq!(trails.entry("ninety"), kept);
}

#[test]
fn a_status_and_a_link_are_followed_both_ways() {
    let machine = Sandbox::new();
    let trails = trails(&machine);
    trails.import();
    let id = trails.entry("raster")["id"].clone();
    for (status, expected) in [
        ("Deprecated", "retired"),
        ("Accepted again", "standing"),
        ("Rejected", "retired"),
        ("Superseded by ADR-0002", "superseded"),
        ("Accepted after all", "standing"),
        ("Proposed", "open"),
        ("Accepted for good", "standing"),
    ] {
        trails.write(TILES, &record("1. Map tiles", status, "We ship raster tiles."));
        trails.import();
        let mut entries = trails.entries();
        entries.retain(|entry| {
            text(&entry["text"]).contains("raster") && entry["status"] != "resolved"
        });
        assert_eq!(each(&Value::from(entries.clone()), "status"), [expected], "{status}");
        assert_eq!(entries[0]["id"] == id, expected != "open", "{status}");
        trails.assert_settled();
    }
}

#[test]
fn importing_one_file_takes_no_link_away() {
    let machine = Sandbox::new();
    let trails = trails(&machine);
    trails.edit(TILES, "Accepted", "Superseded by ADR-0002");
    trails.import();
    trails.edit(CACHE, "ninety", "sixty");
    trails.broker(&["import", CACHE]).ok();
    assert_eq!(trails.entry("raster")["status"], "superseded");
    assert_eq!(trails.entry("Keep them")["text"], "Cache: Keep them for sixty days.");
}

#[test]
fn what_a_person_corrected_moved_forgot_or_purged_stays_so() {
    let machine = Sandbox::new();
    let trails = trails(&machine);
    trails.import();
    let [tiles, cache] = ["raster", "ninety"].map(|words| trails.entry(words)["id"].clone());
    trails.broker(&["amend", text(&tiles), "--text", "In my own words"]).ok();
    trails.edit(TILES, "raster tiles.", "vector tiles.\n\n## Context\n\nPhones are fast.");
    assert_eq!(trails.import()["corrected"], json!([tiles]));
    let entry = trails.entry("In my own words");
    assert_contains(text(&entry["detail"]), "Phones are fast");

    machine.code(&trails.root).call("amend", json!({"id": tiles, "move_to": "maps"}));
    trails.edit(CACHE, "ninety", "sixty");
    assert_eq!(trails.import()["added"], 0);
    trails.broker(&["forget", text(&cache), "--yes"]).ok();
    trails.edit(CACHE, "sixty", "<marker>");
    trails.import();
    assert_eq!(trails.entries(), [Value::Null; 0]);
    trails.broker(&["purge", text(&cache), "--yes"]).ok();
    trails.import();
    assert!(!machine.broker(&["export"]).ok().contains("<marker>"));
}

#[test]
fn two_repositories_with_the_same_record_have_an_entry_each() {
    let machine = Sandbox::new();
    let (trails, shop) = (trails(&machine), Checkout::new(&machine, "shop"));
    shop.write(TILES, &fs::read_to_string(trails.root.join(TILES)).unwrap());
    trails.import();
    shop.import();
    shop.edit(TILES, "raster", "ceramic");
    shop.import();
    assert_ne!(trails.entry("raster")["id"], shop.entry("ceramic")["id"]);
    assert_eq!(shop.entries().len(), 1);

    // One project may hold both, and a path then names two files.
    let other = Checkout::new(&machine, "other");
    other.write(TILES, &record("1. Roofs", "Accepted", "Use slate."));
    other.broker(&["import", ".", "--project", word(&trails.root)]).ok();
    assert_eq!(trails.entries().len(), 3);
}

#[test]
fn machines_agree_whichever_version_each_imports() {
    let hub = Hub::new();
    let (laptop, desktop) = (hub.machine(), hub.machine());
    let ahead = trails(&laptop);
    let behind = ahead.clone_to(&desktop, &[]);
    ahead.git(&["remote", "add", "origin", "https://example.com/trails.git"]);
    behind.git(&["remote", "set-url", "origin", "https://example.com/trails.git"]);
    let exchange = || [&laptop, &desktop, &laptop].map(sync);
    ahead.edit(TILES, "raster", "vector");
    ahead.commit("2024-03-01");

    // They have not met yet, so each makes its own entry of the record that differs.
    ahead.import();
    behind.import();
    exchange();
    assert_eq!(ahead.entries().len(), 3);
    behind.import();
    exchange();
    assert_eq!(ahead.entry("Map tiles")["text"], "Map tiles: We ship vector tiles.");

    // The correction is the earlier of the two, and still wins.
    let cache = text(&behind.entry("ninety")["id"]).to_owned();
    behind.broker(&["amend", &cache, "--text", "Corrected"]).ok();
    ahead.edit(CACHE, "ninety", "sixty");
    ahead.import();
    exchange();
    behind.assert_settled();
    assert_eq!(ahead.entries(), behind.entries());
    assert_eq!(ahead.entry("Corrected")["id"], cache);
}
