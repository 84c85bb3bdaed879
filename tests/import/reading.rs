//! Decision records as people really write them: what each kind of file is read as.

use std::fs;

use serde_json::Value;

use super::word;
use crate::support::{Sandbox, assert_contains, text};

struct Read {
    /// Each entry as `status date text [rejected options]`, in order of text.
    lines: Vec<String>,
    problems: String,
}

/// Imports the one file, or else the folder that holds them all.
fn read<Name: AsRef<str>, Text: AsRef<str>>(files: &[(Name, Text)]) -> Read {
    let sandbox = Sandbox::new();
    let folder = sandbox.directory("kept");
    for (name, text) in files {
        fs::write(folder.join(name.as_ref()), text.as_ref()).unwrap();
    }
    let path = if let [(only, _)] = files { folder.join(only.as_ref()) } else { folder };
    let problems = sandbox.broker(&["import", word(&path), "--project", "farm"]).stderr;
    let log = sandbox.broker(&["log", "--json", "--limit", "1000", "--project", "farm"]).json();
    let mut entries = log["entries"].as_array().unwrap().clone();
    entries.retain(|entry| entry["kind"] != "resolution");
    entries.sort_by_key(|entry| text(&entry["text"]).replace("Proposed: ", ""));
    Read { lines: entries.iter().map(line).collect(), problems }
}

fn line(entry: &Value) -> String {
    let day = entry["time"].as_str().map(|time| &time[..10]).filter(|day| *day != "1970-01-01");
    let options = entry["alternatives"].as_array().into_iter().flatten();
    let options: String = options.map(|option| format!(" [{}]", text(option))).collect();
    let words = Vec::from_iter(text(&entry["text"]).split_whitespace()).join(" ");
    format!("{} {} {words}{options}", text(&entry["status"]), day.unwrap_or("-"))
}

fn numbered(number: usize, status: &str) -> (String, String) {
    let body = format!("## Status\n\n{status}\n\n## Decision\n\nSow it.\n");
    (format!("{number:04}-field.md"), format!("# {number}. Field {number:03}\n\n{body}"))
}

fn statuses(read: &Read) -> Vec<&str> {
    read.lines.iter().map(|line| line.split(' ').next().unwrap()).collect()
}

#[test]
fn only_an_explicit_status_ends_a_decision() {
    let rows = [
        ("Accepted <!-- or rejected -->", "standing"),
        ("Accepted, not implemented", "standing"),
        ("Accepted. We rejected the rest", "standing"),
        ("Accepted. To change it, have this marked as\nsuperseded in a review.", "standing"),
        ("Accepted\n\nDeprecated calls stay until May.", "standing"),
        ("Accepted\n\nRejected: barley and oats", "standing"),
        ("Accepted\n\n**Superseded by:** none", "standing"),
        ("Accepted, partially superseded by ADR-99", "standing"),
        ("Superseded in part by ADR-99", "standing"),
        ("- [x] Accepted\n- [ ] Rejected\n- [ ] Superseded", "standing"),
        ("Proposed → Accepted", "standing"),
        ("Proposed | Accepted | Deprecated", "standing"),
        ("Ripening", "standing"),
        ("承認済み", "standing"),
        ("Under review", "open"),
        ("🟡 On hold", "open"),
        ("not yet approved", "open"),
        ("Brouillon", "open"),
        ("~~Accepted~~ Deprecated", "retired"),
        ("Accepted (2021-03-01), deprecated (2023-04-01)", "retired"),
        ("**never** adopted", "retired"),
        ("Rechazada", "retired"),
        ("已废弃", "retired"),
        ("Superseded", "superseded"),
        ("Accepted\nSuperseded by the new rota", "superseded"),
    ];
    let files = Vec::from_iter((1..).zip(rows).map(|(at, (status, _))| numbered(at, status)));
    let read = read(&files);
    let found = rows.iter().map(|(status, _)| *status).zip(statuses(&read));
    assert_eq!(Vec::from_iter(found), rows);
    assert_contains(&read.problems, "\"Superseded in part by ADR-99\" ends no decision outright");
    assert_contains(&read.problems, "the status \"Ripening\" is unknown");
}

#[test]
fn only_an_explicit_link_ends_another_record() {
    let rows = [
        ("Supersedes ADR-#", "superseded"),
        ("Accepted, supersedes [the first](000#-field.md)", "superseded"),
        ("Accepted\n\nSupersedes:\n\n- ADR #", "superseded"),
        ("Accepted\n\nThis ADR replaces\nADR-#.", "superseded"),
        ("Akzeptiert, ersetzt ADR-#", "superseded"),
        ("Accepted\n\n**Supersedes**: Nothing (extends ADR-#)", "standing"),
        ("Accepted\n\nSupersedes the watering rule of ADR-#", "standing"),
        ("Accepted\n\nSupersedes ADR-# (in part)", "standing"),
        ("Proposed\n\nSupersedes ADR-#", "standing"),
        ("Accepted\n\nSupersedes [ADR-#](https://example.com/other/0#-field.md)", "standing"),
        ("Accepted\n\nReplaces # older scripts", "standing"),
    ];
    let files = (1..).zip(rows).flat_map(|(at, (link, _))| {
        [numbered(at, "Accepted"), numbered(at + 100, &link.replace('#', &at.to_string()))]
    });
    let read = read(&Vec::from_iter(files));
    let found = rows.iter().map(|(link, _)| *link).zip(statuses(&read));
    assert_eq!(Vec::from_iter(found), rows);
    assert_contains(&read.problems, "the watering rule of ADR-7\" ends no decision outright");
}

#[test]
fn a_successor_is_found_wherever_the_line_breaks() {
    let sandbox = Sandbox::new();
    let folder = sandbox.directory("kept");
    let old = numbered(1, "Superseded by\n[the second](0002-field.md)");
    for (name, text) in [old, numbered(2, "Accepted")] {
        fs::write(folder.join(name), text).unwrap();
    }
    super::import(&sandbox, &folder, &["--project", "farm"]);
    let exported = sandbox.broker(&["export"]).ok();
    assert_contains(exported.lines().find(|line| line.contains("002")).unwrap(), "supersedes");
}

#[test]
fn a_record_gives_its_title_date_decision_and_options() {
    let read = read(&[
        (
            "0001-a.md",
            "# 1. Gates\n\n- Date drafted: 2021-01-04\n- Date accepted: 2021-02-01\n\n\
            ## Decision\n\n### Wood\n\nOak.\n\n### Consequences\n\nHeavy.\n",
        ),
        (
            "0002-b.md",
            "# 2. Hedges\n\nDate 2021-03-01\n\n## Decision\n\nHawthorn.\n\n\
            ### Alternatives\n\n| Option | Why not |\n|-|-|\n| Yew | Toxic |\n| Box | Slow |\n",
        ),
        (
            "0003-c.md",
            "---\ntitle: Ponds\nstatus: withdrawn\n---\n# Why we stopped\n\nClay.\n\n\
            # Ponds\n\n## Summary\n\nDig two.\n",
        ),
        (
            "FARM-ADR-0004-d.md",
            "# Silos\n\n| | |\n|-|-|\n| Date | 5-April-2021 |\n\
            | Status | Draft |\n| Supersedes | N/A |\n\n## What\n\nBuild one.\n",
        ),
        (
            "0005-e.md",
            "# Tracks\n\n**Date:** 2021-05-03 · **Status:** Rejected\n\n\
            **Decision:** Tarmac.\n\n**Why:** Mud.\n",
        ),
        (
            "0006-f.md",
            "# Wells\n\n## Options\n\n### Option A: Bore\n\n### Option B: Dig\n\n\
            ## Decision\n\nOption B.\n",
        ),
        (
            "0007-g.md",
            "# Yards\n\n- Status: accepted\n- Deciders:\n  - the family\n\nSweep daily.\n",
        ),
        ("EMPTY.md", "# <n>. <name>\n\n## Status\n\nAccepted\n\n## Decision\n\n<the choice>\n"),
    ]);
    let expected = [
        "standing 2021-02-01 Gates: Wood: Oak.",
        "standing 2021-03-01 Hedges: Hawthorn. [Yew] [Box]",
        "retired - Ponds: Dig two.",
        "open 2021-04-05 Proposed: Silos: Build one.",
        "retired 2021-05-03 Tracks: Tarmac.",
        "standing - Wells: Option B. [Bore]",
        "standing - Yards: Sweep daily.",
    ];
    assert_eq!(read.lines, expected);
    assert_contains(&read.problems, "EMPTY.md: passed over: it is a template");
}

#[test]
fn every_markup_and_language_reads_alike() {
    let translated = [
        ["Status", "Abgelehnt", "Datum", "7. Juni 2021", "Entscheidung", "Alternativen"],
        ["Estado", "Rechazado", "Fecha", "7 de junio de 2021", "Decisión", "Alternativas"],
        ["Statut", "Rejeté", "Date", "7 juin 2021", "Décision", "Alternatives envisagées"],
        ["Situação", "Rejeitada", "Data", "7 de junho de 2021", "Decisão", "Alternativas"],
        ["ステータス", "却下", "日付", "2021年6月7日", "決定 / Decision", "代替案"],
        ["状态", "已拒绝", "日期", "2021/06/07", "决策", "备选方案"],
    ];
    let translated = translated.map(|[status, rejected, date, day, decision, others]| {
        let head = format!("# Barn\n\n- {status}: {rejected}\n- {date}：{day}");
        ("barn.md", format!("{head}\n\n## {decision}\n\nUse `lime`.\n\n## {others}\n\n- Tar\n"))
    });
    let restructured = ".. _barn:\n\n====\nBarn\n====\n\n:Date: 2021-06-07\n\nStatus\n======\n\n\
        Rejected\n\nDecision\n========\n\nUse ``lime``.\n\nAlternatives\n============\n\n#. Tar\n";
    let asciidoc = "= Barn\nThe builders\nv0.1, 2021-06-07\n:toc:\n:verdict: Rejected\n\nStatus:: {verdict}\n\n// Status: draft\n\
        == Decision\n\nUse `lime`.\n\n== Alternatives\n\n|===\n|Option |Flaw\n\n|Tar\n|Smell\n|===\n";
    let others = [("barn.rst", restructured.to_owned()), ("barn.adoc", asciidoc.to_owned())];
    for file in translated.into_iter().chain(others) {
        let lines = read(std::slice::from_ref(&file)).lines;
        assert_eq!(lines, ["retired 2021-06-07 Barn: Use `lime`. [Tar]"], "{file:?}");
    }
}

#[test]
fn a_log_gives_a_record_for_each_entry() {
    let logs = [
        "## Decision\n\n*\n\n## Decision\n\n* [2022-01-03 09:00:00] Keep geese\n\n## Rationale\n\n\
            * Foxes\n\n## Decision\n\n[2022-02-07 09:00:00] - Sell eggs\n",
        "## 2022-01-03\n\n- Keep geese\n\n## 2022-02-07\n\n- Sell eggs\n",
        "- Newest first\n\n## Template\n\n**Decision:** what\n\n## D-1: Keep geese (2022-01-03)\n\n\
            **Why:** foxes\n\n## D-2: Sell eggs\n\nDate: 2022-02-07\n",
        "| # | Date | Decision | Why |\n|-|-|-|-|\n| 1 | 2022-01-03 | Keep geese | Foxes |\n\
            | 2 | 2022-02-07 | Sell eggs | Glut |\n",
    ];
    for log in logs {
        let lines = read(&[("DECISIONS.md", format!("# Decision log\n\n{log}"))]).lines;
        assert_eq!(
            lines,
            ["standing 2022-01-03 Keep geese", "standing 2022-02-07 Sell eggs"],
            "{log}"
        );
    }
}

#[test]
fn the_entries_of_a_log_end_one_another() {
    let log = "# Decisions\n\n## D-1: Ducks\n\nKeep six.\n\n## D-2: Geese\n\nSupersedes: D-1\n\n\
        Keep two.\n\n## D-3: Hens (deprecated)\n\nKeep ten.\n\n## Open decisions\n\n- Quail\n";
    let expected = [
        "superseded - Ducks: Keep six.",
        "standing - Geese: Keep two.",
        "retired - Hens: Keep ten.",
        "open - Proposed: Quail",
    ];
    assert_eq!(read(&[("DECISIONS.md", log)]).lines, expected);
}

#[test]
fn the_status_of_something_that_a_record_discusses_is_not_its_own() {
    let read = read(&[
        (
            "0001-a.md",
            "# Carts\n\nBuy one.\n\n| Cart | Load | Status |\n|-|-|-|\n\
            | Old | 2 | Replaced by 2 |\n| Red | 3 | Retired |\n\n## Decision\n\nA blue one.\n",
        ),
        (
            "0002-b.md",
            "# Dates as YYYY-MM-DD\n\n## Decision\n\nEverywhere.\n\n## Options\n\n\
            ### Roman\n\n#### Status\n\nRejected\n",
        ),
        (
            "0003-c.md",
            "# Pumps\n\nStatus: Accepted\n\nThe old pump was noisy.\n\n\
            Status: retired\n\n## Decision\n\nElectric.\n",
        ),
    ]);
    assert_eq!(statuses(&read), ["standing"; 3]);
}

#[test]
fn a_numbered_log_reports_its_asides_and_finds_entries_below_any_heading() {
    let log = "## Before you read\n\nBe kind.\n\n## D-1: Ash\n\n## D-2: Birch\n\n### D-3: Cedar\n\n\
        ## Notes\n\n### D-4: Damson\n";
    let read = read(&[("DECISIONS.md", format!("# Trees\n\n{log}"))]);
    assert_eq!(
        read.lines,
        ["Ash", "Birch", "Cedar", "Damson"].map(|tree| format!("standing - {tree}"))
    );
    assert_contains(&read.problems, "1 without a number: Before you read");
}

#[test]
fn a_file_that_gives_nothing_is_refused_with_the_cause() {
    for (name, text, cause) in [
        ("AGENTS.md", "# Farm\n\n- Be kind.\n", "it lists nothing under a heading"),
        ("plan.md", "# Plan\n\nSow.\n", "it has no Decision section"),
        ("0001-a.md", "\n", "it is empty"),
    ] {
        let sandbox = Sandbox::new();
        let path = sandbox.directory("kept").join(name);
        fs::write(&path, text).unwrap();
        assert_contains(&sandbox.broker(&["import", word(&path)]).stderr, cause);
    }
}

#[test]
fn an_instruction_file_gives_only_what_it_lists_as_decisions() {
    let rules = "# Farm\n\n## Commands\n\n- Run `just`.\n\n## Design decisions\n\n\
        - Milk at five,\n  and not later.\n- **Hay** — baled in June.\n- [All](docs/adr/README.md)\n\n\
        ## Making decisions\n\n- Ask first.\n";
    for name in ["AGENTS.md", ".cursorrules", "farm.mdc"] {
        let expected =
            ["standing - Hay: baled in June.", "standing - Milk at five, and not later."];
        assert_eq!(read(&[(name, rules)]).lines, expected, "{name}");
    }
}

#[test]
fn a_graph_reads_alike_in_every_shape() {
    let entity = r#""name": "Churn", "entityType": "tool", "observations": ["Leaks"]"#;
    let relation = r#""from": "Churn", "to": "Dairy", "relationType": "is_in""#;
    for graph in [
        format!("[\n{{\"type\": \"entity\",\n{entity}}},\n{{\"type\": \"relation\", {relation}}}]"),
        format!("{{\n\"entities\": [{{{entity}}}],\n\"relations\": [{{{relation}}}]\n}}"),
        format!("{{\"entities\": [{{{entity}}}], \"relations\": [{{{relation}}}]}}"),
    ] {
        let expected = ["standing - Churn (tool): Leaks", "standing - Churn is in Dairy"];
        assert_eq!(read(&[("memory.json", &graph)]).lines, expected, "{graph}");
    }
}

#[test]
fn a_line_that_was_pasted_from_a_terminal_reads_as_a_plain_one() {
    let list = |second| format!("## Decisions\n\n- Sow the wheat in autumn\n\n{second}\n");
    let plain = read(&[("CLAUDE.md", list("- Keep the hens outdoors"))]);
    let coloured = read(&[("CLAUDE.md", list("\x1b[32m- Keep the hens outdoors\x1b[0m"))]);
    assert_eq!(plain.lines.len(), 2);
    assert_eq!(coloured.lines, plain.lines);
}
