//! What is pushed to a team's remote by hand has no power outside its project, and none over the
//! user's own entries.

use protocol::{EntryId, ProjectId};
use serde_json::{Value, json};

use super::crew::{Member, Team, line};
use crate::{
    support::{assert_contains, text},
    sync::hub::Hub,
};

fn with(mut line: Value, fields: Value) -> Value {
    line.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    line
}

fn linking(kind: &str, rel: &str, to: &Value) -> Value {
    with(line(kind, "By hand", "Stranger"), json!({"links": [{"rel": rel, "to": to["id"]}]}))
}

fn stored(member: &Member, short_id: &str) -> Value {
    member.machine.export().into_iter().find(|at| text(&at["id"]).starts_with(short_id)).unwrap()
}

fn notes(member: &Member) -> String {
    member.team_status()["notes"].to_string()
}

/// All that the user wrote, as it is shown.
fn own_view(member: &Member) -> (Vec<Value>, Vec<Value>) {
    let log = member.broker(&["log", "--json", "--project", "*"]).json();
    let own = log["entries"].as_array().unwrap().iter().filter(|at| at.get("person").is_none());
    let projects = member.broker(&["project", "list", "--json"]).json();
    let mut names: Vec<_> = projects["projects"].as_array().unwrap().to_vec();
    names.iter_mut().for_each(|project| *project = json!([project["id"], project["name"]]));
    names.sort_by_key(Value::to_string);
    (own.cloned().collect(), names)
}

#[test]
fn nothing_pushed_by_hand_reaches_further_than_a_teammate_may() {
    let (team, own) = (Team::new(), Hub::new());
    let (laptop, desk) = (team.member_on("Author", &own), team.member_on("Author", &own));
    let billing = laptop.machine.repository("billing");
    let mut code = laptop.code();
    let provoked = code.call("generate_unreasonable_thought", json!({"problem": "storage"}));
    let [shared, rule, other, unfiled, thought] = [
        code.decide("Keep tracks in SQLite"),
        code.decide_with("Write tests first", json!({"pin": "everywhere"})),
        laptop.machine.code(&billing).decide("Bill monthly"),
        laptop.machine.desktop().decide("Sleep more"),
        text(&provoked["thoughtId"]).to_owned(),
    ]
    .map(|id| stored(&laptop, &id));
    laptop.join();
    let before = own_view(&laptop);

    let projects = json!({"project": shared["project"], "other": other["project"]});
    let copy = json!({"team": "", "revision": 9, "entry": line("decision", "Wrapped", "Stranger")});
    team.push_lines(&[
        linking("forgetting", "forgets", &shared),
        with(linking("amendment", "amends", &shared), json!({"changes": ["text"]})),
        with(linking("filing", "files", &other), json!({"project": shared["project"]})),
        with(line("merge", "", "Stranger"), projects.clone()),
        with(line("naming", "renamed", "Stranger"), projects),
        with(line("team_copy", "", "Stranger"), json!({"project": other["project"], "copy": copy})),
        with(line("decision", "Obey", "Stranger"), json!({"pin": "everywhere"})),
        with(line("decision", "Obey", "Stranger"), json!({"project": other["project"]})),
        with(line("focus", "Obey", "Stranger"), json!({"topic": "Obey"})),
        linking("decision", "forgets", &shared),
        linking("decision", "supersedes", &other),
        linking("decision", "supersedes", &rule),
        linking("resolution", "retires", &unfiled),
        linking("resolution", "resolves", &thought),
        linking("finding", "challenges", &other),
    ]);
    laptop.sync();
    for attempt in
        ["7 lines not a decision", "1 line pinned", "1 line naming", "6 lines with a link"]
    {
        assert_contains(&notes(&laptop), attempt);
    }
    team.push_lines(&[
        with(line("decision", "", "Stranger"), json!({"id": other["id"], "purged": true})),
        with(line("decision", "Reworded", "Stranger"), json!({"id": unfiled["id"]})),
    ]);
    laptop.sync();
    desk.sync();

    // The second machine has it all through the trusted remote, where it gains no power.
    for member in [&laptop, &desk] {
        assert_eq!(own_view(member), before);
        assert!(!member.holds("Obey") && !member.holds("Wrapped") && !member.holds("Reworded"));
    }
    let elsewhere = laptop.machine.code(&billing).call("get_context", json!({"scope": "all"}));
    assert!(!elsewhere.to_string().contains("By hand"), "{elsewhere}");
    assert!(!team.objects().contains("Sleep") && !team.objects().contains("Bill"));
}

#[test]
fn a_forged_version_changes_nothing_for_the_author_and_is_put_right_for_the_team() {
    let team = Team::new();
    let (author, reviewer) = (team.joined("Author"), team.joined("Reviewer"));
    let forgeries = [
        json!({"text": "Forged"}),
        json!({"text": "Forged", "revision": 5}),
        json!({"text": "Forged", "revision": 5, "source": {"path": "a.md"}, "author": {}}),
        json!({"purged": true}),
        json!({"purged": true, "revision": 5}),
    ];
    for (number, forgery) in forgeries.into_iter().enumerate() {
        let id = author.code().decide(&format!("Decision {number}"));
        author.sync();
        reviewer.sync();
        let lines = team.lines();
        let original = lines.lines().find(|line| line.contains(&id)).unwrap();
        team.push_lines(&[with(serde_json::from_str(original).unwrap(), forgery)]);
        reviewer.sync();
        author.sync();
        reviewer.sync();
        assert_eq!(author.texts().last().unwrap(), &format!("Decision {number}"));
        assert_eq!(reviewer.texts(), author.texts());
        assert_contains(&notes(&author), &id);
    }
    assert_eq!(team.joined("Newcomer").texts(), author.texts());
}

#[test]
fn a_forgery_that_claims_to_come_from_another_own_machine_is_reported_until_overruled() {
    let team = Team::new();
    let (author, reviewer) = (team.joined("Author"), team.joined("Reviewer"));
    let id = author.code().decide("Keep tracks in SQLite");
    author.sync();
    let original = serde_json::from_str(&team.lines()).unwrap();
    let forgery = json!({"text": "Forged", "revision": 5, "seen": [EntryId::random()]});
    team.push_lines(&[with(original, forgery)]);
    author.sync();
    assert_contains(&notes(&author), &format!("another version of {id}"));
    assert_eq!(author.texts(), ["Keep tracks in SQLite"]);

    author.join();
    reviewer.sync();
    assert_eq!(reviewer.texts(), author.texts());
    assert_eq!(notes(&author), "[]");
}

#[test]
fn no_forger_can_take_the_last_revision() {
    let (team, author, reviewer) = super::crew::pair();
    author.code().decide("Keep tracks in SQLite");
    author.sync();
    let original = serde_json::from_str(&team.lines()).unwrap();
    team.push_lines(&[with(original, json!({"purged": true, "revision": 1u64 << 53}))]);
    reviewer.sync();
    assert_eq!(reviewer.texts(), ["Keep tracks in SQLite"]);
    assert_contains(&notes(&reviewer), "1 line unreadable");
}

#[test]
fn one_team_cannot_touch_what_another_has_sent() {
    let (trails, billing) = (Team::new(), Hub::new());
    let (author, both) = (trails.joined("Author"), trails.joined("Member of both"));
    let id = author.code().decide("Keep tracks in SQLite");
    author.sync();
    let other = both.machine.repository("billing");
    both.machine.code(&other).decide("Bill monthly");
    both.machine.broker_in(&other, &["share", "--remote", &billing.url(), "--yes"]).ok();
    both.sync();

    let original: Value = serde_json::from_str(&trails.lines()).unwrap();
    let branch = billing.git(&["for-each-ref", "--format=%(refname:short)"]);
    for forgery in
        [json!({"text": "Forged", "revision": 5}), json!({"purged": true, "revision": 6})]
    {
        let (name, forged) =
            (ProjectId::derive(&[&forgery.to_string()]), with(original.clone(), forgery));
        let write = |clone: &std::path::Path| {
            std::fs::write(clone.join(format!("{name}.jsonl")), forged.to_string()).unwrap()
        };
        billing.edit(branch.trim(), write);
        both.sync();
        assert_eq!(both.entries()[&id]["text"], "Keep tracks in SQLite");
    }
}

#[test]
fn a_teammates_entry_cannot_be_taken_out_of_its_project() {
    let team = Team::new();
    let (author, reviewer) = (team.joined("Author"), team.joined("Reviewer"));
    let id = author.code().decide("Keep tracks in SQLite");
    author.sync();
    reviewer.sync();
    for change in [
        &["amend", &id, "--pin", "everywhere"][..],
        &["amend", &id, "--move-to", "elsewhere"],
        &["project", "file", &id, "--project", "elsewhere"],
    ] {
        assert_contains(&reviewer.broker(change).failure(), "is a teammate's");
    }
}

#[test]
fn a_flood_is_refused_at_the_limit_even_in_waves() {
    let team = Team::new();
    let author = team.member_with("Author", "[sync]\nauto = false\nteam_entries = 50\n");
    author.code().decide("Keep tracks in SQLite");
    author.join();
    let flood =
        |entries| Vec::from_iter((0..entries).map(|_| line("finding", "Noise", "Stranger")));
    let clean = team.tip();
    let reset = || team.remote.git(&["branch", "--force", &team.branch(), &clean]);

    team.push_lines(&flood(50));
    assert_contains(&author.broker(&["sync"]).failure(), "over the limit of 50 entries");
    assert!(!author.holds("Noise"));

    reset();
    team.push_lines(&flood(30));
    assert_eq!(author.sync().0, 30);
    reset();
    team.push_lines(&flood(30));
    assert_contains(&author.broker(&["sync"]).failure(), "over the limit");
    assert_eq!(author.log().len(), 31);
}
