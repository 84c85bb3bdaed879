//! Decision records, in and out.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use serde_json::json;

use super::{fixture, import, logged};
use crate::support::{Ran, Sandbox, assert_contains};

fn files(folder: &Path) -> BTreeMap<PathBuf, String> {
    let paths = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn copy_records(folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    for (path, text) in files(&fixture("adr")) {
        fs::write(folder.join(path.file_name().unwrap()), text).unwrap();
    }
}

/// The one file in `folder` whose name holds `part`.
#[track_caller]
fn named(folder: &Path, part: &str) -> PathBuf {
    let is_it = |path: &PathBuf| path.file_name().unwrap().to_str().unwrap().contains(part);
    files(folder).into_keys().find(is_it).unwrap_or_else(|| panic!("no file named {part}"))
}

#[track_caller]
fn edit(file: &Path, from: &str, to: &str) {
    let text = fs::read_to_string(file).unwrap();
    assert_contains(&text, from);
    fs::write(file, text.replace(from, to)).unwrap();
}

/// What stands before the first colon of each entry with this status.
fn titles(sandbox: &Sandbox, status: &str) -> Vec<String> {
    let texts = logged(sandbox, &["--kind", "decision,question", "--status", status]);
    texts.iter().map(|text| text.split(':').next().unwrap().to_owned()).collect()
}

fn export(sandbox: &Sandbox, repository: &Path) -> Ran {
    sandbox.broker_in(repository, &["export", "--format", "markdown", "--out", "docs/decisions"])
}

#[test]
fn records_go_to_their_repository_or_else_the_current_directory() {
    let sandbox = Sandbox::new();
    let (trails, shop) = (sandbox.repository("trails"), sandbox.repository("shop"));
    let loose = sandbox.directory("downloads");
    copy_records(&trails.join("doc/adr"));
    copy_records(&loose);
    for (path, project) in [(&trails, "trails"), (&loose, "shop")] {
        let arguments = ["import", super::word(path), "--dry-run", "--json"];
        assert_eq!(sandbox.broker_in(&shop, &arguments).json()["project"], project);
    }
}

#[test]
fn statuses_are_kept_and_follow_the_records_as_they_change() {
    let sandbox = Sandbox::new();
    let folder = sandbox.repository("trails").join("docs/adr");
    copy_records(&folder);
    import(&sandbox, &folder, &[]);
    assert_eq!(titles(&sandbox, "standing"), ["Routing engine", "Keep tracks in SQLite"]);
    assert_eq!(titles(&sandbox, "superseded"), ["Keep tracks in files"]);
    assert_eq!(titles(&sandbox, "retired"), ["Sign in by text message"]);
    assert_eq!(titles(&sandbox, "open"), ["Proposed"]);

    edit(&named(&folder, "0005"), "Proposed", "Accepted");
    edit(&named(&folder, "0005"), "a link", "an expiring link");
    edit(&named(&folder, "0002"), "Accepted", "Superseded by ADR-0003");
    let again = import(&sandbox, &folder, &[]);
    assert_eq!((&again["added"], &again["reworded"]), (&json!(1), &json!([])));
    assert_eq!(titles(&sandbox, "standing"), ["Share the live position", "Routing engine"]);
    assert_eq!(titles(&sandbox, "open"), [""; 0]);

    edit(&named(&folder, "0005"), "2025-01-20", "2025-06-01\n\nSupersedes ADR-3");
    import(&sandbox, &folder, &[]);
    assert_eq!(titles(&sandbox, "standing"), ["Share the live position"]);
    assert_eq!(import(&sandbox, &folder, &[])["added"], 0);
}

const AWKWARD: &str =
    "../CON <script>x</script> [a](b) | `c`\n\n## Status\n---\n- Retired: no <!-- -->";

/// Exports decisions of every status, and returns the folder and its repository.
fn exported_history(sandbox: &Sandbox) -> (PathBuf, PathBuf) {
    let shop = sandbox.repository("shop");
    sandbox.desktop().decide("Unfiled and private");
    let mut code = sandbox.code(&shop);
    let old = code.decide("Keep sessions in cookies");
    let more = json!({"supersedes": [old], "topic": "auth", "alternatives": ["A* of *cookies*"],
        "files": ["src/__init__.py"], "reasoning": "Three regions.\n\n- no shared store"});
    let new = code.decide_with("Use signed tokens", more);
    code.find("Two tabs race. ".repeat(20).trim(), json!({"challenges": [new]}));
    let dropped = code.decide("Support fax orders");
    code.call("resolve", json!({"id": dropped, "resolution": "Nobody faxes", "retire": true}));
    code.decide(AWKWARD);
    let ran = export(sandbox, &shop);
    assert_contains(&ran.stderr, "Left out 1 unfiled decision");
    assert_contains(&ran.ok(), "Exported 4 decisions of shop");
    (shop.join("docs/decisions"), shop)
}

#[test]
fn an_export_shows_lineage_and_is_read_back_elsewhere() {
    let (mine, theirs) = (Sandbox::new(), Sandbox::new());
    let (folder, _) = exported_history(&mine);
    let page = |part| fs::read_to_string(named(&folder, part)).unwrap();
    let earlier = named(&folder, "keep-sessions").file_name().unwrap().display().to_string();
    assert_contains(
        &page("signed-tokens"),
        &format!("Supersedes: [Keep sessions in cookies]({earlier})"),
    );
    assert_contains(&page("README"), &format!("]({earlier}) |  | superseded |"));
    assert_contains(&page("con-script"), "\\<script>x\\</script>");
    assert_eq!(files(&folder).len(), 5);

    import(&theirs, &folder, &[]);
    let shown = |sandbox: &Sandbox| {
        let log = sandbox.broker(&["log", "--json", "--project", "shop"]).json();
        let entries =
            log["entries"].as_array().unwrap().iter().filter(|entry| entry["project"] == "shop");
        let fields = ["id", "kind", "status", "time", "text", "detail", "alternatives", "files"];
        Vec::from_iter(entries.map(|entry| fields.map(|field| entry[field].clone())))
    };
    assert_eq!(shown(&theirs), shown(&mine));
    assert_eq!(shown(&mine).len(), 6);

    // The originals take the transcripts' place when they arrive.
    let backup = mine.home.join("backup.jsonl");
    mine.broker(&["export", "--out", super::word(&backup)]).ok();
    import(&theirs, &backup, &[]);
    assert!(mine.export().iter().all(|original| theirs.export().contains(original)));
}

#[test]
fn reading_an_export_back_changes_nothing_in_the_memory_that_wrote_it() {
    let sandbox = Sandbox::new();
    let (folder, _) = exported_history(&sandbox);
    edit(&named(&folder, "signed-tokens"), "Use signed", "Abuse signed");
    let before = sandbox.export();
    assert_eq!(import(&sandbox, &folder, &[])["known"], 6);
    assert_eq!(sandbox.export(), before);
}

#[test]
fn an_export_updates_its_own_files_and_no_others() {
    let sandbox = Sandbox::new();
    let (folder, shop) = exported_history(&sandbox);
    assert_contains(&export(&sandbox, &shop).ok(), "0 files written, 5 unchanged");

    let [edited, outdated, forgotten, readme] =
        ["fax", "signed-tokens", "con-script", "README"].map(|part| named(&folder, part));
    edit(&edited, "Nobody faxes", "Almost nobody faxes");
    edit(&outdated, "\n", "\r\n");
    fs::write(&readme, "Our own words").unwrap();
    let mut code = sandbox.code(&shop);
    let [tokens, awkward] = ["signed tokens", "script"].map(|query| code.search(query).remove(0));
    code.call("resolve", json!({"id": tokens, "resolution": "A grace window covers it"}));
    code.call("forget", json!({"id": awkward}));

    let before = files(&folder);
    let ran = export(&sandbox, &shop);
    let after = files(&folder);
    for (file, told) in [(&edited, "was left alone"), (&forgotten, "holds a decision that is not")]
    {
        assert_contains(&ran.stderr, &format!("{} {told}", file.file_name().unwrap().display()));
        assert_eq!(after[file], before[file]);
    }
    assert_contains(&after[&outdated], "Reaffirmed: A grace window covers it");
    assert_eq!(after[&readme], "Our own words");
    assert_contains(&after[&folder.join("index.md")], "Use signed tokens");
}

#[test]
fn a_corrected_decision_keeps_one_file_and_is_read_back_as_corrected() {
    let (mine, theirs) = (Sandbox::new(), Sandbox::new());
    let (folder, shop) = exported_history(&mine);
    let edited = named(&folder, "fax");
    edit(&edited, "Nobody faxes", "Almost nobody faxes");
    let mut code = mine.code(&shop);
    let [tokens, fax] = ["signed tokens", "fax orders"].map(|query| {
        let found = code.call("search_context", json!({"query": query, "kind": "decision"}));
        found["hits"][0]["id"].as_str().unwrap().to_owned()
    });
    code.call("amend", json!({"id": tokens, "text": "Use verified tokens"}));
    code.call("amend", json!({"id": fax, "text": "Support telex orders"}));

    let names = Vec::from_iter(files(&folder).into_keys());
    let said = export(&mine, &shop).stderr;
    assert_contains(&said, &format!("{} was left alone", edited.file_name().unwrap().display()));
    assert_eq!(Vec::from_iter(files(&folder).into_keys()), names);
    assert!(files(&folder).values().all(|page| !page.contains("signed tokens")));

    let before = mine.export();
    import(&mine, &folder, &[]);
    assert_eq!(mine.export(), before);
    import(&theirs, &folder, &[]);
    assert_contains(&theirs.broker(&["show", &tokens]).ok(), "Use verified tokens");
}
