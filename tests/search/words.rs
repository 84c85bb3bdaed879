//! Searching by words.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains, each, text};

#[test]
fn each_query_ranks_its_note_first() {
    let rows: [(&str, &[&str]); 13] = [
        ("Chose redb for storage", &["why did we pick redb storage last week", "STORAGES"]),
        ("The parser is written in C++", &["C++"]),
        ("Plan C is the fallback", &["C"]),
        ("Locking lives in src/db.rs", &["src/db.rs", "db.rs"]),
        ("The db layer and src tree use rs files", &["db layer"]),
        ("It won't scale", &["won't", "won\u{2019}t"]),
        ("A retry-loop wraps @scope/pkg", &["retry-loop", "retries", "@scope/pkg"]),
        (
            "Call parseHttpRequest and max_pool_size",
            &["parseHttpRequest", "http request", "max_pool_size", "pool"],
        ),
        ("缓存层改用sled实现", &["缓存", "sled", "层", "现"]),
        ("데이터베이스를 바꾼다", &["데이터베이스", "바"]),
        ("Café résumé in Zürich", &["cafe", "ＺＵＲＩＣＨ"]),
        ("Print a \" sign on PostgreSQL", &["\"", "postgres"]),
        ("Ship it \u{1f680}", &["\u{1f680}"]),
    ];
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let ids = rows.map(|(note, _)| client.find(note, json!({})));
    for ((_, queries), id) in rows.iter().zip(&ids) {
        for query in *queries {
            assert_eq!(client.search(query).first(), Some(id), "{query}");
        }
    }
    for query in ["zebra", "(((", "NOT * AND \\"] {
        assert!(client.search(query).is_empty(), "{query}");
    }
}

#[test]
fn a_search_by_file_pages_through_each_kind_of_tie_once() {
    let sandbox = Sandbox::new();
    let tied = |days_ago: u32, text: &str, files: &[&str]| json!({"kind": "finding", "days_ago": days_ago, "text": text, "files": files});
    // They arrive in another order than that of their times.
    let entries = [
        tied(3, "Pool by glob", &["src/*.rs"]),
        tied(1, "Pool twice over", &["src/db.rs", "src"]),
        tied(4, "By a shorter name", &["db.rs"]),
        tied(2, "By a longer name", &["web/src/db.rs"]),
        tied(5, "Pool of a namesake", &["src/mydb.rs.bak", "lib/db.rs"]),
        tied(6, "Pool forgotten", &["src/db.rs"]),
    ];
    let ids = sandbox.backdate(Some("shop"), &entries);
    sandbox.backdate(Some("blog"), &[tied(0, "Pool elsewhere", &["src/db.rs"])]);
    sandbox.broker(&["forget", &ids[5], "--yes"]).ok();
    let mut client = sandbox.desktop();
    let mut search = |mut arguments: Value| {
        (arguments["project"], arguments["file"]) = (json!("shop"), json!("src/db.rs"));
        client.call("search_context", arguments)
    };
    let first = search(json!({"limit": 3}));
    assert_eq!(each(&first["hits"], "id"), [&ids[1], &ids[3], &ids[0]]);
    assert_eq!(each(&search(json!({"cursor": first["nextCursor"]}))["hits"], "id"), [&ids[2]]);
    let by_word = search(json!({"query": "pool"}));
    let mut found = each(&by_word["hits"], "id");
    found.sort_by_key(|id| *id != ids[0]);
    assert_eq!(found, [&ids[0], &ids[1]]);
}

#[test]
fn a_list_of_many_projects_is_newest_first() {
    let sandbox = Sandbox::new();
    let mut days = Vec::from_iter(0..40);
    fastrand::Rng::with_seed(1).shuffle(&mut days);
    let finding = |days: &u32| {
        let project = protocol::ProjectId::derive(&[&(days * days % 23).to_string()]);
        json!({"kind": "finding", "days_ago": days, "text": "a", "project": project})
    };
    let ids = sandbox.backdate(None, &Vec::from_iter(days.iter().map(finding)));
    let mut expected = Vec::from_iter(days.iter().zip(&ids));
    expected.sort();
    let found = sandbox.desktop().call("search_context", json!({"project": "*", "limit": 25}));
    assert_eq!(
        each(&found["hits"], "id"),
        Vec::from_iter(expected[..25].iter().map(|(_, id)| *id))
    );
}

#[test]
fn a_superseded_hit_names_its_successor_and_ranks_below_it() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let first = client.decide("Queue in Postgres, the Postgres way");
    let second = client.decide_with("Queue in Redis", json!({"supersedes": [first]}));
    let third = client.decide_with("Use a hosted service", json!({"supersedes": [second]}));
    let hits = client.call("search_context", json!({"query": "postgres"}))["hits"].take();
    assert_eq!(each(&hits, "id"), [&third, &first]);
    assert_eq!(
        (&hits[1]["status"], text(&hits[1]["supersededBy"])),
        (&json!("superseded"), third.as_str())
    );
}

#[test]
fn filters_combine_and_a_star_reaches_every_project() {
    let sandbox = Sandbox::new();
    let old = sandbox
        .backdate(Some("shop"), &[json!({"kind": "decision", "text": "Old cache", "days_ago": 30})])
        .remove(0);
    let mut code = sandbox.code(&sandbox.repository("shop"));
    let decision =
        code.decide_with("New cache", json!({"topic": "Speed", "files": "src/cache/lru.rs"}));
    let finding = code.find(
        "Cold cache",
        json!({"code_context": "see src/main.rs:3", "challenges": decision, "topic": "boot"}),
    );
    let other = code.decide_with("Their cache", json!({"project": "other"}));
    for (filters, expected) in [
        (json!({}), vec![&finding, &decision, &old]),
        (json!({"kind": "decision", "since": "7d"}), vec![&decision]),
        (json!({"status": "challenged", "query": "cache"}), vec![&decision]),
        (json!({"topic": "sPEED"}), vec![&decision]),
        (json!({"file": "src/cache"}), vec![&decision]),
        (json!({"file": "main.rs"}), vec![&finding]),
        (json!({"project": "*", "since": "yesterday"}), vec![&other, &finding, &decision]),
    ] {
        assert_eq!(
            each(&code.call("search_context", filters.clone())["hits"], "id"),
            expected,
            "{filters}"
        );
    }
}

#[test]
fn paging_reaches_each_hit_once_while_others_write_and_excerpts_show_the_match() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let reasoning = format!("{} the needle is here {}", "hay ".repeat(200), "hay ".repeat(200));
    let mut ids: Vec<_> = (0..25)
        .map(|n| client.decide_with(&format!("Note {n}"), json!({"reasoning": reasoning})))
        .collect();
    let (mut seen, mut cursor) = (Vec::new(), Value::Null);
    for omitted in [json!(15), json!(5), Value::Null] {
        let mut page = client.call("search_context", json!({"query": "needles", "cursor": cursor}));
        assert_eq!(page["omitted"], omitted);
        assert_contains(text(&page["hits"][0]["excerpt"]), "needle is here");
        assert!(page["hits"][0].to_string().len() < 270);
        seen.extend(each(&page["hits"], "id").into_iter().map(str::to_owned));
        cursor = page["nextCursor"].take();
        client.decide("A needle");
    }
    ids.reverse();
    assert_eq!(seen, ids);
}

#[test]
fn a_word_is_found_in_its_other_forms_in_each_script_that_has_a_stemmer() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    for (decision, query) in [
        ("Яблоки сортируем по размеру", "яблоко"),
        ("Оставляем красный фон", "красная"),
        ("نحفظ الملفات محليا", "ملف"),
        ("Κρατάμε τους πελάτες", "πελάτης"),
        ("கோப்புகள் சேமிக்கப்படும்", "கோப்பு"),
    ] {
        let id = client.decide(decision);
        let result = client.call("search_context", json!({"query": query}));
        assert_eq!(result["hits"][0]["id"], id, "{query}");
    }
}
