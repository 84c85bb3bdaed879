//! Importing again what release 1 misread, and files that hold many records.

use std::fs;

use serde_json::{Value, json};

use super::{fixture, following::Checkout, word};
use crate::support::{Sandbox, assert_contains, each, text};

/// A checkout of the records, and a store with what release 1 made of them.
fn upgraded(machine: &Sandbox) -> Checkout<'_> {
    let huts = Checkout::new(machine, "huts");
    let records = fs::read_dir(fixture("misread/docs/adr")).unwrap().flatten();
    let names = records.map(|file| format!("docs/adr/{}", file.file_name().display()));
    for name in names.chain(["DECISIONS.md".into()]) {
        huts.write(&name, &fs::read_to_string(fixture("misread").join(&name)).unwrap());
    }
    huts.commit("2024-01-10");
    let export = fixture("misread-by-release-1.jsonl");
    huts.broker(&["import", word(&export), "--project", "."]).ok();
    huts
}

/// Each entry's status and title, oldest first.
fn standing(checkout: &Checkout) -> Vec<String> {
    let line = |entry: &Value| {
        let title = text(&entry["text"]).trim_start_matches("Proposed: ").split(':').next();
        format!("{} {}", text(&entry["status"]), title.unwrap())
    };
    checkout.entries().iter().rev().map(line).collect()
}

const RIGHT: [&str; 7] = [
    "standing Book huts by email",
    "standing Take a deposit",
    "standing Heat with pellets",
    "open Allow dogs",
    "standing Filter the water",
    "standing Close in November",
    "standing Sell no bottled water",
];

#[test]
fn one_right_entry_stays_in_force_and_nothing_is_lost() {
    let machine = Sandbox::new();
    let huts = upgraded(&machine);
    let misread = standing(&huts);
    for line in [
        "superseded Book huts by email",
        "retired Heat with pellets",
        "standing Allow dogs",
        "open [Short title]",
        "standing decisions",
    ] {
        assert!(misread.iter().any(|entry| entry == line), "{line} in {misread:?}");
    }
    let before = machine.export();
    let ids = |huts: &Checkout| {
        ["by email", "pellet", "ceramic"].map(|words| huts.entry(words)["id"].take())
    };
    let first_ids = ids(&huts);

    let hidden = huts.import()["hidden"].take();
    assert_eq!(standing(&huts), RIGHT);
    assert_eq!(ids(&huts), first_ids);
    for words in ["by email", "deposit", "pellet"] {
        assert_eq!(huts.entry(words)["links"], json!([]), "{words}");
    }
    huts.assert_settled();
    let after = machine.export();
    assert!(before.iter().all(|entry| after.contains(entry)));

    assert_eq!(hidden.as_array().unwrap().len(), 3);
    for id in hidden.as_array().unwrap() {
        huts.broker(&["restore", text(id)]).ok();
    }
    huts.assert_settled();
}

#[test]
fn files_that_were_edited_since_are_still_recognised() {
    let machine = Sandbox::new();
    let huts = upgraded(&machine);
    let id = huts.entry("ceramic")["id"].take();
    huts.edit("docs/adr/0005-water.md", "every week", "twice a month");
    fs::rename(huts.root.join("docs/adr/record-template.md"), huts.root.join("form.md")).unwrap();
    huts.edit("DECISIONS.md", "own flasks.", "own flasks at the spring.");
    huts.import();
    assert_eq!(standing(&huts), RIGHT);
    assert_eq!(huts.entry("twice a month")["id"], id);

    huts.edit("docs/adr/0005-water.md", "twice a month", "every week");
    assert_eq!(huts.import()["outdated"], json!([id]));
}

#[test]
fn a_misreading_that_somebody_corrected_is_kept() {
    let machine = Sandbox::new();
    let huts = upgraded(&machine);
    let id = huts.entry("Short title")["id"].take();
    huts.broker(&["amend", text(&id), "--text", "Every record follows the template"]).ok();
    assert_eq!(huts.import()["corrected"], json!([id]));
    assert_eq!(huts.entry("follows the template")["status"], "open");
}

#[test]
fn the_items_of_a_list_keep_their_entries_and_dates_as_it_changes() {
    let machine = Sandbox::new();
    let huts = Checkout::new(&machine, "huts");
    let list = |items: &[&str]| {
        let lines = (1..).zip(items).map(|(number, item)| format!("{number}. {item}\n"));
        for name in ["AGENTS.md", "CLAUDE.md"] {
            huts.write(
                name,
                &format!("# Huts\n\n## Decisions\n\n{}", String::from_iter(lines.clone())),
            );
        }
    };
    let (bunks, keys) = ("Bunks are held until six in the evening", "Keys stay with the warden");
    list(&[bunks, keys]);
    huts.commit("2024-01-10");
    list(&["Prices are kept in cents", bunks, keys]);
    huts.commit("2024-02-20");
    assert_eq!(huts.import()["added"], 3);
    assert_contains(text(&huts.entry("Bunks")["time"]), "2024-01-10");
    assert_contains(text(&huts.entry("Prices")["time"]), "2024-02-20");
    let [bunks_id, prices_id] = ["Bunks", "Prices"].map(|words| huts.entry(words)["id"].take());

    list(&[keys, "No music after ten", "Bunks are held until seven in the evening"]);
    let report = huts.import();
    assert_eq!((&report["added"], &report["missing"]), (&json!(1), &json!([prices_id])));
    assert_eq!(huts.entry("until seven")["id"], bunks_id);
    assert_eq!(each(&huts.entries().into(), "status"), ["standing"; 4]);
    huts.assert_settled();
}
