//! Everything that must not travel is filled with marker words, and seeded operations run. No
//! object on the team's remote may then hold a marker, whether or not a branch still leads to it.
//!
//! `TEAM_LEAKS=FIRST_SEED,SEEDS,STEPS cargo test team::leaks` makes a longer run.

use std::{collections::BTreeMap, fs};

use fastrand::Rng;
use serde_json::{Value, json};

use super::crew::{Member, PROJECT, Team, plan};
use crate::{
    support::{Client, assert_contains, text},
    sync::hub::Hub,
};

/// The author has the first two machines, and only the first of them joins. A reviewer has the third.
const MACHINES: usize = 3;
const NOT_JOINED: usize = 1;

#[test]
fn nothing_that_must_stay_behind_reaches_the_teams_remote() {
    let (seeds, steps) = plan("TEAM_LEAKS", 100);
    for seed in seeds {
        println!("seed {seed}");
        let mut world = World::new(seed);
        // Every step runs at least once, whatever the seed.
        let mut actions = STEPS.to_vec();
        actions.extend((STEPS.len()..steps).map(|_| STEPS[world.rng.usize(..STEPS.len())]));
        world.rng.shuffle(&mut actions);
        for action in actions {
            let at = world.rng.usize(..MACHINES);
            action(&mut world, at);
            if world.rng.u8(..4) == 0 {
                world.machines[world.rng.usize(..MACHINES)].sync();
            }
        }
        world.check();
        println!("  {} markers stayed, {} texts went", world.forbidden.len(), world.expected.len());
    }
}

#[test]
fn the_home_of_a_machine_that_has_not_joined_stays_behind_wherever_its_checkout_is() {
    let (team, own_remote) = (Team::new(), Hub::new());
    let [joined, other] = [(); 2].map(|()| team.member_on("author", &own_remote));
    joined.join();
    let home = other.machine.home.display().to_string();
    other.code().decide(&format!("Keep the keys in {home}/keys"));
    other.sync();
    joined.sync();
    assert_contains(&team.lines(), "Keep the keys in ~/keys");
}

#[test]
fn the_root_of_a_linked_worktree_stays_behind() {
    let team = Team::new();
    let author = team.joined("author");
    let worktree = author.machine.directory("hotfix");
    author.machine.git(&author.checkout, &["worktree", "add", "-q", worktree.to_str().unwrap()]);
    author.machine.code(&worktree).decide(&format!("Generate {}/schema.rs", worktree.display()));
    author.sync();
    assert_contains(&team.lines(), "Generate ./schema.rs");
}

/// Moves the home to `…/home/NAME` and the checkout into it, which is how the machine that sends
/// this one's entries knows that home.
fn with_usual_folders(mut member: Member) -> Member {
    member.machine.home.push(&member.person);
    fs::create_dir(&member.machine.home).unwrap();
    let checkout = member.machine.home.join(PROJECT);
    fs::rename(&member.checkout, &checkout).unwrap();
    member.configure_git("");
    Member { checkout, ..member }
}

struct World {
    rng: Rng,
    team: Team,
    own_remote: Hub,
    machines: [Member; MACHINES],
    /// What must be nowhere on the remote, each with what it is.
    forbidden: BTreeMap<String, String>,
    /// What must be on the branch in the end.
    expected: Vec<String>,
    last_number: u32,
}

/// An entry that stays behind.
struct Hidden {
    id: String,
    topic: String,
}

const STEPS: &[fn(&mut World, usize)] = &[
    World::write_with_paths,
    World::correct_with_paths,
    World::write_in_another_project,
    World::write_unfiled,
    World::file_by_focus,
    World::file_by_link,
    World::write_under_a_focus,
    World::hand_off,
    World::think,
    World::reflect,
    World::correct_and_retire_a_private_decision,
    World::link_to_private_entries,
    World::resolve_private_and_shared_together,
    World::reaffirm_against_a_private_challenge,
    World::reuse_a_private_topic,
    World::pin_everywhere,
    World::take_back_before_a_round,
    World::import_from_another_machine,
    World::correct_a_teammates_entry,
    World::withdraw,
];

impl World {
    fn new(seed: u64) -> Self {
        let (team, own_remote) = (Team::new(), Hub::new());
        let author = || team.member_on("author", &own_remote);
        let machines = [author(), with_usual_folders(author()), team.member("reviewer")];
        let (rng, forbidden, expected) = (Rng::with_seed(seed), BTreeMap::new(), Vec::new());
        let mut world =
            Self { rng, team, own_remote, machines, forbidden, expected, last_number: 0 };
        for at in 0..MACHINES {
            let mut desktop = world.machines[at].machine.desktop();
            world.hidden_decision(&mut desktop, "adopted", json!({"project": PROJECT}));
            let mut code = world.code(at);
            world.hidden_decision(&mut code, "private", json!({"private": true}));
            world.shared_decision(&mut code, json!({}));
            if at != NOT_JOINED {
                world.machines[at].join();
            }
        }
        world
    }

    fn code(&self, at: usize) -> Client {
        self.machines[at].code()
    }

    fn word(&mut self, stem: &str) -> String {
        self.last_number += 1;
        format!("{stem}{}x", self.last_number)
    }

    /// A new word that must stay behind.
    fn marker(&mut self, what: &str) -> String {
        let marker = self.word("zqhidden");
        self.forbidden.insert(marker.clone(), what.into());
        marker
    }

    /// A new word that must travel.
    fn ordinary(&mut self) -> String {
        let word = self.word("zqshared");
        self.expected.push(word.clone());
        word
    }

    /// Notes that an entry stays behind, so that not even its id may leave.
    fn hide(&mut self, id: &Value, what: &str) -> String {
        self.forbidden.insert(text(id).into(), format!("the id of: {what}"));
        text(id).into()
    }

    fn hidden_decision(&mut self, client: &mut Client, what: &str, mut more: Value) -> Hidden {
        for field in ["reasoning", "topic"] {
            more[field] = json!(self.marker(&format!("{what}, {field}")));
        }
        for field in ["alternatives", "files", "cues"] {
            more[field] = json!([self.marker(&format!("{what}, {field}"))]);
        }
        let topic = text(&more["topic"]).to_owned();
        let id = client.decide_with(&self.marker(what), more);
        Hidden { id: self.hide(&json!(id), what), topic }
    }

    fn private_decision(&mut self, client: &mut Client) -> Hidden {
        self.hidden_decision(client, "private decision", json!({"private": true}))
    }

    fn private_question(&mut self, client: &mut Client) -> String {
        let what = "private question";
        let question = json!({"question": self.marker(what), "private": true});
        self.hide(&client.call("log_question", question)["question"]["id"], what)
    }

    fn hidden_resolution(&mut self, client: &mut Client, what: &str, mut arguments: Value) {
        arguments["resolution"] = json!(self.marker(what));
        self.hide(&client.call("resolve", arguments)["resolution"]["id"], what);
    }

    fn shared_decision(&mut self, client: &mut Client, more: Value) -> String {
        client.decide_with(&self.ordinary(), more)
    }

    /// Fields of a decision that name places on this machine, beside words that must travel.
    fn fields_with_paths(&mut self, at: usize) -> Value {
        let member = &self.machines[at];
        let [home, checkout] =
            [&member.machine.home, &member.checkout].map(|path| path.display().to_string());
        json!({
            "reasoning": format!("See {checkout}/src/{}.rs, and ({home}).", self.ordinary()),
            "alternatives": [format!("{} in `{home}/bin`", self.ordinary())],
            "cues": [format!("{checkout}/build")],
            "files": [
                format!("{checkout}/src/{}.rs", self.ordinary()),
                format!("{home}/{}.txt", self.marker("a file in the home directory")),
                format!("/opt/{}/notes.txt", self.marker("an absolute path in files")),
            ],
        })
    }

    fn write_with_paths(&mut self, at: usize) {
        let (mut code, fields) = (self.code(at), self.fields_with_paths(at));
        let checkout = self.machines[at].checkout.display().to_string();
        code.decide_with(&format!("Build {} in {checkout}", self.ordinary()), fields);
        let context = format!("{checkout}/src/main.rs:12 has {}", self.ordinary());
        code.find(&self.ordinary(), json!({"code_context": context, "topic": self.ordinary()}));
    }

    fn correct_with_paths(&mut self, at: usize) {
        let (mut code, mut fields) = (self.code(at), self.fields_with_paths(at));
        fields["id"] = json!(self.shared_decision(&mut code, json!({})));
        self.machines[at].sync();
        code.call("amend", fields);
    }

    fn write_in_another_project(&mut self, at: usize) {
        let name = self.marker("another project's name");
        let machine = &self.machines[at].machine;
        let mut elsewhere = machine.code(&machine.repository(&name));
        self.hidden_decision(&mut elsewhere, "another repository", json!({}));
        let named = json!({"project": self.marker("another project's name")});
        self.hidden_decision(&mut self.code(at), "a project given by name", named);
    }

    fn unfiled(&mut self, at: usize, what: &str) -> Hidden {
        self.hidden_decision(&mut self.machines[at].machine.desktop(), what, json!({}))
    }

    fn write_unfiled(&mut self, at: usize) {
        self.unfiled(at, "unfiled");
    }

    fn file_by_focus(&mut self, at: usize) {
        let filed = self.unfiled(at, "filed by a focus");
        assert_eq!(self.code(at).call("set_focus", json!({"topic": filed.topic}))["filed"], 1);
    }

    fn file_by_link(&mut self, at: usize) {
        let filed = self.unfiled(at, "filed by a link");
        self.code(at).find(&self.ordinary(), json!({"challenges": [filed.id]}));
    }

    fn write_under_a_focus(&mut self, at: usize) {
        let mut code = self.code(at);
        let focus = json!({"topic": self.marker("a focus"), "context": self.marker("its context")});
        self.hide(&code.call("set_focus", focus)["focus"]["id"], "a focus");
        self.shared_decision(&mut code, json!({}));
        code.call("log_question", json!({"question": self.ordinary()}));
    }

    fn hand_off(&mut self, at: usize) {
        let handoff = json!({
            "summary": self.marker("a handoff"),
            "to_tool": self.marker("a handoff's addressee"),
            "open_questions": [self.ordinary()],
        });
        let mut code = self.code(at);
        let id = self.hide(&code.call("bridge_conversation", handoff)["bridge"]["id"], "a handoff");
        self.hidden_resolution(&mut code, "a handoff's resolution", json!({"id": id}));
    }

    fn think(&mut self, at: usize) {
        let mut code = self.code(at);
        let thought =
            json!({"problem": self.marker("a problem"), "thought": self.marker("an idea")});
        let thought = code.call("generate_unreasonable_thought", thought);
        let id = self.hide(&thought["thoughtId"], "a thought");
        self.hidden_resolution(&mut code, "a thought's conclusion", json!({"id": id}));
        self.shared_decision(&mut code, json!({"cites": [id]}));
    }

    fn reflect(&mut self, at: usize) {
        let (mut code, what) = (self.code(at), "a reflection");
        let question = json!({"question": self.marker(what), "context": self.marker(what)});
        let id = self.hide(&code.call("reflect", question)["id"], what);
        code.find(&self.ordinary(), json!({"answers": [id]}));
        self.hidden_resolution(&mut code, "a reflection's conclusion", json!({"id": id}));
    }

    fn correct_and_retire_a_private_decision(&mut self, at: usize) {
        let mut code = self.code(at);
        let id = self.private_decision(&mut code).id;
        self.machines[at].sync();
        code.call("amend", json!({"id": id, "text": self.marker("a private correction")}));
        self.hidden_resolution(
            &mut code,
            "a private retirement",
            json!({"id": id, "retire": true}),
        );
        if self.rng.bool() {
            self.machines[at].broker(&["purge", "--yes", &id]).ok();
        }
    }

    fn link_to_private_entries(&mut self, at: usize) {
        let mut code = self.code(at);
        let [first, second] = [(); 2].map(|()| self.private_decision(&mut code).id);
        let question = self.private_question(&mut code);
        code.find(&self.ordinary(), json!({"challenges": [first]}));
        let id =
            self.shared_decision(&mut code, json!({"supersedes": [first], "answers": [question]}));
        code.call("amend", json!({"id": id, "supersedes": [first, second]}));
    }

    fn resolve_private_and_shared_together(&mut self, at: usize) {
        let mut code = self.code(at);
        let shared = code.call("log_question", json!({"question": self.ordinary()}));
        let ids =
            format!("{} {}", text(&shared["question"]["id"]), self.private_question(&mut code));
        self.hidden_resolution(&mut code, "an answer to a private question", json!({"id": ids}));
    }

    /// A reaffirmation links to each challenge that it has weighed.
    fn reaffirm_against_a_private_challenge(&mut self, at: usize) {
        let (mut code, what) = (self.code(at), "a private finding");
        let id = self.shared_decision(&mut code, json!({}));
        let finding = code.find(&self.marker(what), json!({"challenges": [id], "private": true}));
        self.hide(&json!(finding), what);
        code.call("resolve", json!({"id": id, "resolution": self.ordinary()}));
    }

    fn reuse_a_private_topic(&mut self, at: usize) {
        let mut code = self.code(at);
        let topic = self.private_decision(&mut code).topic;
        self.shared_decision(&mut code, json!({"topic": topic}));
    }

    /// The pin passes to the decision that supersedes the rule.
    fn pin_everywhere(&mut self, at: usize) {
        let mut code = self.code(at);
        let rule = self.hidden_decision(&mut code, "a rule", json!({"pin": "everywhere"}));
        self.hidden_decision(&mut code, "a rule's successor", json!({"supersedes": [rule.id]}));
    }

    fn take_back_before_a_round(&mut self, at: usize) {
        let mut code = self.code(at);
        let other_project = self.marker("another project's name");
        for (what, tool, mut arguments) in [
            ("made private in time", "amend", json!({"private": true})),
            ("pinned everywhere in time", "amend", json!({"pin": "everywhere"})),
            ("moved out in time", "amend", json!({"move_to": other_project})),
            ("forgotten in time", "forget", json!({})),
        ] {
            arguments["id"] = json!(self.hidden_decision(&mut code, what, json!({})).id);
            code.call(tool, arguments);
        }
    }

    /// The real host's name may be too short to look for, so this entry brings labels of its own.
    fn import_from_another_machine(&mut self, at: usize) {
        let author = json!({
            "client": "code",
            "device": self.marker("a machine's name"),
            "conversation": self.marker("a conversation's id"),
            "checkout": self.marker("a checkout's label"),
        });
        let entry = json!({"kind": "decision", "text": self.ordinary(), "author": author});
        let member = &self.machines[at];
        member.machine.backdate(member.checkout.to_str(), &[entry]);
    }

    fn correct_a_teammates_entry(&mut self, at: usize) {
        let log = self.machines[at].log();
        let Some(entry) = log.iter().find(|entry| entry["person"].is_string()) else { return };
        let words = self.marker("a correction of a teammate's entry");
        self.code(at).call("amend", json!({"id": entry["id"], "text": words}));
    }

    /// Has the branch written afresh, and then corrects what is now private.
    fn withdraw(&mut self, at: usize) {
        let mut code = self.code(at);
        let id = code.decide(&self.word("withdrawn"));
        self.machines[at].sync();
        code.call("amend", json!({"id": id, "private": true}));
        code.call("amend", json!({"id": id, "text": self.marker("corrected once private")}));
    }

    fn check(&mut self) {
        for at in [NOT_JOINED, 0, 2, 0] {
            self.machines[at].sync();
        }
        self.forbid_labels_and_paths();
        let objects = self.team.objects();
        let leaks: Vec<_> =
            self.forbidden.iter().filter(|(marker, _)| objects.contains(*marker)).collect();
        let line =
            leaks.first().and_then(|leak| objects.lines().find(|line| line.contains(leak.0)));
        assert!(leaks.is_empty(), "these left: {leaks:#?}\nthe first in: {line:?}");

        let lines = self.team.lines();
        let missing: Vec<_> = self.expected.iter().filter(|word| !lines.contains(*word)).collect();
        let stored = self.machines.iter().flat_map(|member| member.machine.export());
        let mut stored = stored.map(|entry| entry.to_string());
        let line = missing.first().and_then(|word| stored.find(|line| line.contains(*word)));
        assert!(missing.is_empty(), "these did not travel: {missing:?}\nthe first in: {line:?}");
    }

    fn forbid_labels_and_paths(&mut self) {
        let mut forbid = |words: String, what: &str| self.forbidden.insert(words, what.into());
        forbid(self.own_remote.url(), "the own remote");
        forbid(self.team.origin.display().to_string(), "the path of the code's origin");
        for member in &self.machines {
            // The folder that holds the home directory and the checkout has a random name.
            let mut folders = member.checkout.iter().map(|name| name.display().to_string());
            let folder = folders.rfind(|name| name.starts_with("tp-")).unwrap();
            forbid(folder, "the path of the home or the checkout");
            for entry in member.machine.export() {
                if let Some(conversation) = entry["author"]["conversation"].as_str() {
                    forbid(conversation.into(), "a conversation's id");
                }
                if let Some(host) = entry["author"]["device"].as_str() {
                    forbid(format!("\"{host}\""), "the host's name");
                    forbid(format!("@{host}>"), "the host's name, in a commit");
                }
            }
        }
    }
}
