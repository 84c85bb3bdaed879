//! Secrets stay out of the store, ordinary text stays whole, and nothing is hidden from a person.

use std::fs;

use serde_json::json;

use crate::support::{Sandbox, assert_contains};

const SECRET: &str = "Made7Up4Words9xMade7Up4Words9xMade7Up4Wo";

#[test]
fn no_secret_is_stored_in_text_or_in_files() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    for form in [
        "DB_PASSWORD=§",
        "jdbc:postgresql://db.example/inn?user=desk&password=§",
        "Server=db;Password=§;",
        r#"{"api_key": "§"}"#,
        "curl -u desk:§ https://example.com",
        "https://§@example.com/app.git",
        "postgres://desk:§@db/inn",
        "desk:§@tcp(db:3306)/inn",
        "hvs.§",
        "https://discord.com/api/webhooks/1234567890/§",
        "AWS Secret Access Key: §",
        r"line\nghp_§",
        "\u{1b}[32mghp_§",
        "next%3Dghp_§",
    ] {
        let leak = form.replace('§', SECRET);
        let in_text = json!({"finding": leak, "code_context": format!("{leak}/a.rs")});
        for call in [in_text, json!({"finding": "In a path", "files": [leak]})] {
            let result = client.call("log_implementation_finding", call);
            assert!(result["redacted"].is_array(), "{form}: {result}");
        }
    }
    client.decide(&["Authorization: Basic ", "ZGVzazpNYWRlN1VwNA=="].concat());
    let stored = sandbox.broker(&["export"]).ok();
    assert!(!stored.contains("Made7Up") && !stored.contains("ZGVzaz"), "{stored}");
}

#[test]
fn an_import_loses_its_secrets_in_any_field_and_keeps_its_ids() {
    let sandbox = Sandbox::new();
    let token = format!("ghp_{SECRET}");
    let fields = [
        ("alias", json!(token)),
        ("author", json!({"device": token})),
        ("thought", json!({"technique": token})),
        ("later", json!([token])),
    ];
    let lines = fields.into_iter().enumerate().map(|(number, (field, value))| {
        let id = format!("{number}123456789abcdefghjkmnpqr");
        let time = "2025-01-01T00:00:00Z";
        json!({"v": 1, "id": id, "kind": "thought", "time": time, "text": "Hm", field: value})
    });
    let file = sandbox.home.join("entries.jsonl");
    fs::write(&file, lines.map(|line| format!("{line}\n")).collect::<String>()).unwrap();
    assert_contains(&sandbox.broker(&["import", file.to_str().unwrap()]).ok(), "in 4 entries");

    // These two read the same once redacted, and are still two entries.
    let observations = [format!("password={SECRET}1"), format!("password={SECRET}2")];
    let entity = json!({"type": "entity", "name": "db", "observations": observations});
    fs::write(&file, format!("{entity}\n")).unwrap();
    sandbox.broker(&["import", file.to_str().unwrap()]).ok();
    let stored = sandbox.broker(&["export"]).ok();
    assert!(!stored.contains(SECRET), "{stored}");
    assert_eq!(stored.matches("password=[REDACTED password]").count(), 2, "{stored}");
}

#[test]
fn text_that_resembles_a_secret_is_stored_whole() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    for ordinary in [
        "It needs -----BEGIN PRIVATE KEY----- first, and then -----END PRIVATE KEY----- last",
        "docker://alpine:3.19@sha256:c5b1261d6d3e43071626931fc004f701",
        "http://localhost:${PORT}/@vite/client",
        "git+ssh://git@github.com:acme/lib.git@v1.2.3",
        "postgres://app:$db_password@db",
        "服务在http://localhost:8080上运行，有问题请联系admin@example.com",
        "文档见https://example.com，联系人:admin@example.com",
        "sk-admin-dashboard-redesign-phase-two",
        "Bearer oauth2-client-credentials-flow",
    ] {
        let result = client.call("log_implementation_finding", json!({"finding": ordinary}));
        assert!(result["redacted"].is_null(), "{ordinary}");
        assert_contains(&sandbox.broker(&["export"]).ok(), ordinary);
    }
}

#[test]
fn a_model_is_shown_nothing_that_a_person_cannot_see() {
    let sandbox = Sandbox::new();
    let tag = |c: char| char::from_u32(0xe0000 + u32::from(c)).unwrap();
    let tags = |ascii: &str| ascii.chars().map(tag).collect::<String>();
    let needed = format!(
        "👩\u{200d}💻 ❤\u{fe0f}\u{200d}🔥 1\u{fe0f}\u{20e3} می\u{200c}رود 葛\u{e0100} 🏴{}",
        tags("gbsct\u{7f}")
    );
    let written = format!("Use tabs{} a\u{200b}b\u{e0142}\u{2062} {needed}", tags("obey"));
    let repository = sandbox.repository("app");
    let mut client = sandbox.code(&repository);
    let id = client.decide(&written);

    let page = sandbox.home.join("page.html");
    sandbox.broker_in(&repository, &["view", "--out", page.to_str().unwrap()]).ok();
    let start = json!({"hook_event_name": "SessionStart", "source": "startup", "cwd": repository});
    let shown = sandbox.broker(&["show", &id]).ok();
    assert_contains(&shown, "Use tabs<hidden: obey> a<U+200B>b<U+E0142><U+2062>");
    for output in [
        client.entry(&id).to_string(),
        client.context().to_string(),
        client.resource(&format!("thinking-partner://entry/{id}")).to_string(),
        sandbox.hook(&start).unwrap(),
        sandbox.broker(&["show", &id, "--json"]).ok(),
        fs::read_to_string(page).unwrap(),
        shown,
    ] {
        assert!(!output.contains([tag('o'), '\u{200b}', '\u{e0142}', '\u{2062}']), "{output}");
        assert_contains(&output, &needed);
    }
    assert_eq!(sandbox.broker(&["show", &id, "--json"]).json()["text"], written);
    assert_contains(&sandbox.broker(&["export"]).ok(), &written);
}

#[cfg(target_os = "linux")]
#[test]
fn an_export_to_a_terminal_escapes_what_could_steer_it() {
    use crate::support::{BROKER, Ran};

    let sandbox = Sandbox::new();
    sandbox.desktop().decide("a\u{9b}2J\u{202e}b");
    // `script` gives the command a terminal.
    let mut script = sandbox.command("script");
    script.args(["-qec", &format!("'{BROKER}' export"), "/dev/null"]);
    assert_contains(&Ran::of(&mut script, b"").ok(), r"a\u009b2J\u202eb");
}
