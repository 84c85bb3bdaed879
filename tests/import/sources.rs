//! What each source turns into, before any store sees it.

use std::{collections::BTreeSet, fs, path::Path};

use broker::{
    import::{self, Import},
    memory::entry::{Entry, Kind, Rel},
};
use serde_json::Value;

use super::{fixture, fixture_text};

const FILES: [&str; 4] =
    ["context.json", ".thoughts/thoughts.json", "memory.jsonl", "adr/0003-routing-engine.md"];

fn try_read(name: &str, contents: impl AsRef<[u8]>) -> Result<Import, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(Path::new(name).file_name().unwrap());
    fs::write(&path, contents).unwrap();
    import::read(&path).map(with_all_records).map_err(|error| format!("{error:#}"))
}

/// An export's records are not among the others until they are taken out.
fn with_all_records(mut import: Import) -> Import {
    let (_, taken) = import.take_without_source().unwrap();
    import.records.splice(..0, taken.map(Result::unwrap));
    import
}

fn read(name: &str, contents: impl AsRef<[u8]>) -> Import {
    try_read(name, contents).unwrap()
}

fn read_folder(files: &[(&str, String)]) -> Import {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    with_all_records(import::read(folder.path()).unwrap())
}

fn lines(import: &Import) -> BTreeSet<String> {
    import.records.iter().map(|record| String::from_utf8(record.bytes.clone()).unwrap()).collect()
}

fn find<'a>(import: &'a Import, words: &str) -> &'a Entry {
    let mut entries = import.records.iter().map(|record| &record.entry);
    entries.find(|entry| entry.text.contains(words)).unwrap_or_else(|| panic!("no {words:?}"))
}

fn left_out(import: &Import) -> Vec<String> {
    import.problems.iter().filter(|problem| problem.left_out).map(ToString::to_string).collect()
}

fn context() -> Value {
    serde_json::from_str(&fixture_text("context.json")).unwrap()
}

/// If this fails, people who upgrade and import again get everything twice.
#[test]
fn imported_ids_and_bytes_never_change() {
    let all = ["context.json", ".thoughts", "memory.jsonl", "adr"];
    let all = all.iter().flat_map(|name| lines(&import::read(&fixture(name)).unwrap()));
    assert_eq!(all.collect::<Vec<_>>(), fixture_text("format-1.jsonl").lines().collect::<Vec<_>>());
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    for name in FILES.into_iter().chain(["format-1.jsonl"]) {
        let text = fixture_text(name);
        let marked = format!("\u{feff}{text}");
        let clean = lines(&read(name, &text));
        for saved in [
            marked.clone().into_bytes(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            text.replace('\n', "\r\n").into_bytes(),
            format!("\n{text}\n \n\n").into_bytes(),
        ] {
            let import = read(name, saved);
            assert_eq!((lines(&import), import.problems), (clean.clone(), vec![]), "{name}");
        }
    }
}

#[test]
fn files_that_were_joined_read_whole_despite_their_marks() {
    let text = fixture_text("format-1.jsonl");
    let joined: String = text.lines().map(|line| format!("\u{feff}{line}\n")).collect();
    assert_eq!(lines(&read("all.jsonl", joined)), lines(&read("all.jsonl", text)));
}

#[test]
fn a_context_that_has_grown_repeats_its_earlier_entries_exactly() {
    let mut earlier = context();
    earlier["currentFocus"] = earlier["focusHistory"].as_array_mut().unwrap().remove(0);
    earlier["currentFocus"].as_object_mut().unwrap().remove("endedAt");
    earlier["conversations"]["bridges"].as_array_mut().unwrap().remove(0);
    let [earlier, later] =
        [earlier, context()].map(|file| lines(&read("c.json", file.to_string())));
    assert!(earlier.is_subset(&later));
    assert_eq!(later.len() - earlier.len(), 3, "a focus, a handoff and its one new question");
}

#[test]
fn both_records_of_a_conflict_survive_with_markers_or_a_repair_by_hand() {
    let side = |n| format!("\"decision\": \"choice {n}\",\n\"id\": \"174100000000{n}\"");
    let (ours, base, theirs) = (side(1), side(2), side(3));
    for middle in [
        format!("<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> 1a2b3c4"),
        format!("<<<<<<< HEAD\n{ours}\n||||||| base\n{base}\n=======\n{theirs}\n>>>>>>> 1a2b3c4"),
        format!("{ours},\n{theirs}"),
    ] {
        let shared = r#""reasoning": "it printed\n=======\n","#;
        let import = read("c.json", format!("{{\"decisions\": [{{\n{shared}\n{middle}\n}}]}}"));
        assert_eq!((import.records.len(), left_out(&import)), (2, vec![]), "{middle}");
        assert_eq!(find(&import, "choice 1").detail, "it printed\n=======\n");
        assert_eq!(find(&import, "choice 3").time.millis(), 1_741_000_000_003);
    }
}

#[test]
fn whole_records_are_saved_from_a_tail_and_from_a_file_cut_short() {
    let text = fixture_text("context.json");
    let inside_a_character = text.find("標高").unwrap() + 1;
    let (head, tail) = text.as_bytes().split_at(inside_a_character);

    let overwritten = read("c.json", [br#"{"decisions": []}"#, tail].concat());
    assert_eq!(find(&overwritten, "archive index").kind, Kind::Finding);
    assert_eq!((overwritten.records.len(), left_out(&overwritten)), (4, vec![]));

    let cut = read("c.json", head);
    assert_eq!(cut.records.len(), 7);
    assert!(lines(&cut).is_subset(&lines(&read("c.json", &text))));
    let line = text.lines().position(|line| line.contains("標高")).unwrap() + 1;
    let place = format!("c.json, line {line}:");
    assert!(matches!(&left_out(&cut)[..], [problem] if problem.contains(&place)));
}

#[test]
fn missing_and_mistyped_fields_lose_nothing() {
    let import = read(
        "c.json",
        r#"{"decisions": [{"reasoning": "half an emoji \ud83e", "id": "1741000000000"}, 7],
            "conversations": {"bridges": [{"summary": 42, "open_questions": "Why?",
                "from_tool": "vim", "timestamp": "2025-03-03 12:00"}]}}"#,
    );
    assert_eq!(find(&import, "emoji \u{fffd}").time.millis(), 1_741_000_000_000);
    let handoff = find(&import, "42");
    assert_eq!(
        (&*handoff.author.client, &*handoff.time.iso()),
        ("vim", "2025-03-03T12:00:00.000Z")
    );
    assert_eq!(handoff.links, [Rel::Raises.to(find(&import, "Why?").id)]);
    assert!(matches!(&left_out(&import)[..], [problem] if problem.contains("decisions[1]")));
}

#[test]
fn unrelated_branches_that_shared_an_id_come_apart() {
    let import = import::read(&fixture(".thoughts")).unwrap();
    let branch = |words| find(&import, words).thought.clone().unwrap().branch;
    assert_eq!(branch("no map at all"), None);
    assert_eq!(branch("whole map").as_deref(), Some("branch_1"));
    assert_eq!(branch("地図"), branch("whole map"));
    assert!(branch("huts").unwrap().starts_with("branch_1_"));
}

#[test]
fn our_own_lines_keep_their_bytes_but_for_secrets() {
    let head =
        |n| format!(r#""v":1,"id":"{n}123456789abcdefghjkmnpqr","time":"2025-01-01T00:00:00Z""#);
    let later = format!(r#"{{{}, "kind":"sketch","scale":1.50}}"#, head(0));
    let token = ["ghp", "_Z9y8X7w6V5u4T3s2R1q0Z9y8X7w6V5u4T3s2"].concat();
    let leaky = format!(r#"{{{},"kind":"finding","text":"{token}","mood":"calm"}}"#, head(1));
    let import = read("all.jsonl", format!("{later}\nnot JSON\n{leaky}\n"));
    assert_eq!(lines(&import), [later, leaky.replace(&token, "[REDACTED GitHub token]")].into());
    assert_eq!(import.redacted.entries, 1);
    assert!(
        import
            .problems
            .iter()
            .any(|problem| problem.cause.starts_with("1 entry of an unknown kind"))
    );
    assert!(
        matches!(&left_out(&import)[..], [problem] if problem.contains("line 2: not a valid entry"))
    );
}

fn record(title: &str, date: &str, status: &str) -> String {
    format!("# {title}\n\nDate: {date}\n\n## Status\n\n{status}\n\n## Decision\n\nAs it says.\n")
}

#[test]
fn a_record_keeps_its_id_whatever_becomes_of_its_status_date_and_name() {
    let first = read("0001-a.md", record("1. Use tabs", "2024-01-01", "Accepted"));
    let then = read("0004-b.md", record("4. Use tabs", "2024-06-01", "Deprecated: use spaces"));
    let id = find(&first, "Use tabs").id;
    assert_eq!(find(&then, "Use tabs").id, id);
    assert_eq!(find(&then, "use spaces").links, [Rel::Retires.to(id)]);
}

#[test]
fn a_record_that_never_took_effect_supersedes_nothing() {
    for (status, supersedes) in [("Accepted", true), ("Proposed", false), ("Rejected", false)] {
        let import = read_folder(&[
            ("0001-a.md", record("Use tabs", "2024-01-01", "Accepted")),
            (
                "0002-b.md",
                record("Use spaces", "2024-01-02", &format!("{status}\n\nSupersedes ADR-1")),
            ),
        ]);
        let link = Rel::Supersedes.to(find(&import, "Use tabs").id);
        assert_eq!(find(&import, "Use spaces").links.contains(&link), supersedes, "{status}");
    }
}

#[test]
fn a_date_that_reads_two_ways_follows_its_neighbours_or_is_refused() {
    let beside = |date| {
        read_folder(&[
            ("0001-a.md", record("Use tabs", "01/02/2024", "Accepted")),
            ("0002-b.md", record("Use Rust", date, "Accepted")),
        ])
    };
    assert_eq!(find(&beside("25/02/2024"), "tabs").time.date(), "2024-02-01");
    assert_eq!(find(&beside("02/25/2024"), "tabs").time.date(), "2024-01-02");
    let unsettled = left_out(&beside("2024-02-25"));
    assert!(
        matches!(&unsettled[..], [problem] if problem.contains("0001-a.md: the date 01/02/2024"))
    );
}

#[test]
fn the_chosen_option_is_never_listed_as_rejected() {
    for (outcome, rejected) in [
        ("Chosen option: \"C\", because it is small.", &["C++", "C with a collector"][..]),
        ("Chosen option: C++, because we know it.", &["C", "C with a collector"]),
        ("Chosen option: **Option 3**.", &["C", "C++"]),
        ("We went with the second.", &[]),
    ] {
        let options = "- C\n- C++\n- Option 3: C with a collector";
        let text = format!("# Language\n## Considered Options\n{options}\n## Decision\n{outcome}");
        assert_eq!(find(&read("a.md", text), "Language").alternatives, rejected, "{outcome}");
    }
}

#[test]
fn no_damage_makes_a_reader_panic_or_yield_an_unreadable_entry() {
    let mut random = fastrand::Rng::with_seed(5);
    let names = FILES.into_iter().chain(["format-1.jsonl", "adr/0002-keep-tracks-in-sqlite.md"]);
    let seeds: Vec<_> =
        names.chain(["exported.md"]).map(|name| (name, fixture_text(name))).collect();
    let splinters = [
        "\n<<<<<<< a\n",
        "\n=======\n",
        "\n>>>>>>> b\n",
        "{\"",
        "}",
        "[",
        "\\ud83e",
        "\\",
        "\"",
        "語",
        "\n# ",
        "\n---\n",
        ":",
        "-9999",
        "99999999999999999999",
        "\0",
        "\nSupersedes ",
        "<!--",
        "İ",
    ];
    let mut readable = 0;
    for _ in 0..1500 {
        let (name, text) = random.choice(&seeds).unwrap();
        let mut bytes = text.clone().into_bytes();
        for _ in 0..random.usize(1..6) {
            let start = random.usize(..=bytes.len());
            let length = random.choice([0, 0, 1, 9, 300]).unwrap().min(bytes.len() - start);
            bytes.splice(start..start + length, random.choice(splinters).unwrap().bytes());
        }
        for record in try_read(name, &bytes).iter().flat_map(|import| &import.records) {
            assert_eq!(broker::memory::record::read_entry(&record.bytes).unwrap(), record.entry);
            readable += 1;
        }
    }
    assert!(readable > 1500, "the damage left too little to test the readers");
}
