//! Each way of ending a branch, and what an entry that was written on it then reads as.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Repo, write};
use crate::support::{assert_contains, each};

/// Steps are git commands, but for those that [`Story::take`] names. `host` steps run in another
/// clone, which pushes as a host would after a pull request.
const ENDINGS: &[(&str, &str, Option<&str>)] = &[
    ("still open", "work; log; work; main; advance", Some("unmerged")),
    ("not started", "log; main", Some("unmerged")),
    (
        "rebased before it started",
        "log; main; advance; topic; rebase -q main; work; main",
        Some("unmerged"),
    ),
    ("renamed", "work; log; main; branch -m topic other; advance", Some("unmerged")),
    (
        "renamed and rebased",
        "work; log; branch -m other; main; advance; checkout -q other; rebase -q main; main",
        Some("unmerged"),
    ),
    ("only on the remote", "remote; work; log; push; main; delete; advance", Some("unmerged")),
    (
        "merged into an open branch",
        "work; log; checkout -qb develop; main; delete; advance",
        Some("unmerged"),
    ),
    ("open in a worktree", "worktree; work; log; leave; advance", Some("unmerged")),
    ("the reader's own", "work; log; work", None),
    ("being rebased", "work; log; work; stop in a rebase", None),
    ("a detached head on it", "work; log; checkout -q --detach", None),
    ("fast-forwarded and kept", "work; log; main; merge -q topic", None),
    ("fast-forwarded", "log; work; main; merge -q topic; delete; advance", None),
    (
        "a merge commit",
        "log; work; main; advance; merge -q --no-ff --no-edit topic; delete; advance",
        None,
    ),
    (
        "merged, and then continued",
        "work; log; main; merge -q topic; topic; work; main; delete; advance",
        None,
    ),
    (
        "rebased and merged",
        "work; log; main; advance; topic; rebase -q main; main; merge -q topic; delete; advance",
        None,
    ),
    ("cherry-picked", "work; log; main; advance; cherry-pick topic; delete; advance", None),
    ("squashed and kept", "work; log; work; main; advance; squash", None),
    ("squashed", "work; log; work; main; advance; squash; delete; advance", None),
    ("squashed, logged first", "log; work; work; main; squash; delete; advance", None),
    ("squashed, and then rewritten", "work; log; main; squash; delete; rewrite; advance", None),
    (
        "squashed under another file name",
        "work; log; main; merge --squash topic; mv topic.rs other.rs; advance; delete; advance",
        None,
    ),
    (
        "squashed into another branch",
        "work; log; checkout -qb develop main; squash; main; delete; advance",
        None,
    ),
    (
        "squashed from a worktree",
        "worktree; work; log; work; leave; squash; remove; delete; advance",
        None,
    ),
    (
        "squashed on the host",
        "remote; work; log; push; host squash; main; delete; pull; host advance; pull",
        None,
    ),
    (
        "squashed on the host with edits",
        "remote; work; log; push; host rewrite; main; delete; pull",
        None,
    ),
    (
        "squashed on the host, not pulled",
        "remote; work; log; push; main; host advance; pull; host squash; delete; branch -rd origin/topic; advance",
        None,
    ),
    (
        "its name used again",
        "work; log; main; squash; delete; checkout -qb topic; rewrite; main; delete; advance",
        None,
    ),
    (
        "squashed on the host, and main pushed to a backup",
        "remote; work; log; push; host squash; main; delete; branch -rd origin/topic; advance; backup",
        None,
    ),
    (
        "open on the host of a single-branch clone",
        "remote; remote set-branches origin main; work; log; push; main; delete; host advance; pull",
        None,
    ),
    (
        "merged with edits after it had been called abandoned",
        "remote; work; log; push; main; delete; branch -rd origin/topic; host advance; \
         pull -q origin main; look; host rewrite; pull",
        None,
    ),
    (
        "moved off an abandoned base, and merged",
        "spike; spike; spike; spike; spike; spike; spike; spike; spike; spike; tag base; edit; log; \
         rebase -q --onto main base; main; merge -q topic; delete; advance",
        None,
    ),
    (
        "cut down to one rewritten file, and squashed",
        "remote; spike; work; log; push; host rewrite; main; delete; pull",
        None,
    ),
    (
        "redone in a worktree, and squashed",
        "worktree; spike; edit; log; start again; edit; leave; merge -q --squash topic; advance; \
         remove; delete; advance",
        None,
    ),
    (
        "redone on the host under its subject",
        "remote; work; commit -q --amend -m Queue-the-emails; log; main; delete; advance; \
         commit -q --amend -m Queue-the-emails(#7); push -q",
        None,
    ),
    ("deleted with no commit", "log; main; delete; advance", None),
    ("deleted a moment ago", "work; log; main; delete", None),
    ("in a shallow clone", "work; log; main; delete; advance; shallow", None),
    ("deleted", "work; log; main; delete; advance", Some("abandoned")),
    ("deleted, logged first", "log; work; main; delete; advance", Some("abandoned")),
    (
        "deleted after a rebase",
        "work; log; main; advance; topic; rebase -q main; main; delete; advance",
        Some("abandoned"),
    ),
    (
        "deleted with its worktree",
        "worktree; work; log; leave; remove; delete; advance",
        Some("abandoned"),
    ),
    (
        "deleted, and seen before",
        "work; log; main; delete; advance; look; advance",
        Some("abandoned"),
    ),
    (
        "closed on the host",
        "remote; work; log; push; main; delete; push -q origin :topic; host advance; pull",
        Some("abandoned"),
    ),
];

struct Story {
    repo: Repo,
    /// Where the branch is worked on.
    directory: PathBuf,
    decision: String,
}

impl Story {
    fn tell(steps: &str) -> Self {
        let repo = Repo::new(&["main.rs"]);
        repo.git("checkout -qb topic");
        let mut story = Self { directory: repo.root.clone(), repo, decision: String::new() };
        steps.split("; ").for_each(|step| story.take(step));
        story
    }

    fn take(&mut self, step: &str) {
        let repo = &self.repo;
        let (host, tree) = (repo.root.with_file_name("host"), repo.root.with_file_name("tree"));
        let run = |directory: &PathBuf, commands: &[&str]| {
            commands.iter().for_each(|command| drop(repo.git_in(directory, command)));
        };
        match step {
            "log" => self.decision = repo.sandbox.code(&self.directory).decide("Use a queue"),
            "work" => repo.commit_in(&self.directory, "topic.rs"),
            "spike" => repo.commit_in(&self.directory, "spike.rs"),
            "edit" => repo.commit_in(&self.directory, "main.rs"),
            "start again" => run(&self.directory, &["reset -q --hard main"]),
            "look" => repo.look(),
            "backup" => run(
                &repo.root,
                &[
                    "init -q --bare ../backup.git",
                    "remote add backup ../backup.git",
                    "push -q backup main",
                ],
            ),
            "advance" => repo.commit("main.rs"),
            "main" | "topic" => run(&repo.root, &[&format!("checkout -q {step}")]),
            "delete" => run(&repo.root, &["branch -qD topic"]),
            "squash" => run(&repo.root, &["merge -q --squash topic", "commit -qm squash"]),
            "rewrite" => {
                write(&repo.root.join("topic.rs"), "");
                repo.commit("topic.rs");
            }
            "worktree" => {
                run(
                    &repo.root,
                    &["checkout -q main", "branch -qD topic", "worktree add -q -b topic ../tree"],
                );
                self.directory = tree;
            }
            "leave" => self.directory = repo.root.clone(),
            "remove" => run(&repo.root, &["worktree remove ../tree"]),
            "shallow" => {
                write(&repo.root.join(".git/shallow"), &format!("{}\n", repo.git("rev-parse HEAD")))
            }
            "stop in a rebase" => {
                let mut rebase = repo.sandbox.command("git");
                rebase.args(["rebase", "--exec", "false", "HEAD~2"]).current_dir(&repo.root);
                assert!(!rebase.output().unwrap().status.success());
            }
            "remote" => run(
                &repo.root,
                &[
                    "init -q --bare -b main ../origin.git",
                    "remote add origin ../origin.git",
                    "push -qu origin main",
                    "clone -q ../origin.git ../host",
                ],
            ),
            "push" => run(&repo.root, &["push -q origin topic"]),
            "pull" => run(&repo.root, &["pull -q --prune"]),
            "host advance" => {
                repo.commit_in(&host, "other.rs");
                run(&host, &["push -q"]);
            }
            "host squash" => run(
                &host,
                &[
                    "fetch -q",
                    "merge -q --squash origin/topic",
                    "commit -qm squash",
                    "push -q origin main :topic",
                ],
            ),
            "host rewrite" => {
                repo.commit_in(&host, "topic.rs");
                run(&host, &["push -q origin main :topic"]);
            }
            command => run(&repo.root, &[command]),
        }
    }
}

#[test]
fn each_way_of_ending_a_branch_is_told_rightly() {
    let wrong = ENDINGS.iter().filter_map(|&(name, steps, expected)| {
        let story = Story::tell(steps);
        let state = story.repo.entry(&story.decision)["branchState"].take();
        (state.as_str() != expected).then(|| format!("{name}: {state}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn looking_after_every_step_never_calls_a_branch_abandoned_wrongly() {
    for &(name, steps, _) in ENDINGS.iter().filter(|(name, ..)| name.starts_with("squashed")) {
        let (before, after) = steps.split_once("log; ").unwrap();
        let mut story = Story::tell(&format!("{before}log"));
        for step in after.split("; ") {
            story.take(step);
            assert_ne!(
                story.repo.entry(&story.decision)["branchState"],
                "abandoned",
                "{name}: {step}"
            );
        }
    }
}

#[test]
fn an_entry_of_release_1_names_no_commit_and_raises_no_false_alarm() {
    for (branch, ending, expected) in [
        ("topic", "main; delete; advance", Some("abandoned")),
        ("topic", "main; advance", Some("unmerged")),
        ("topic", "main; squash; delete; advance", None),
        ("never-had", "main; delete; advance", None),
    ] {
        let mut story = Story::tell("work");
        let entry =
            json!({"kind": "decision", "text": "Use a queue", "author": {"branch": branch}});
        let id = story.repo.sandbox.backdate(story.repo.root.to_str(), &[entry]).remove(0);
        ending.split("; ").for_each(|step| story.take(step));
        assert_eq!(story.repo.entry(&id)["branchState"].as_str(), expected, "{branch}: {ending}");
    }
}

/// The main branch's decision and focus, and a spike that would replace both.
fn spike() -> (Story, String) {
    let mut story = Story::tell("main");
    let mut client = story.repo.client();
    client.call("set_focus", json!({"topic": "Checkout"}));
    let governing = client.decide_with("Send emails inline", json!({"files": ["main.rs"]}));
    ["topic", "work"].into_iter().for_each(|step| story.take(step));
    let mut client = story.repo.client();
    client.call("set_focus", json!({"topic": "Queue spike"}));
    let first = client.decide_with("Queue in Redis", json!({"supersedes": governing}));
    story.decision =
        client.decide_with("Queue in Kafka", json!({"supersedes": first, "files": ["main.rs"]}));
    client.find("Kafka needs 2 GB", json!({}));
    client.call("bridge_conversation", json!({"summary": "Carry on with Kafka"}));
    (story, governing)
}

#[test]
fn an_unmerged_branch_is_labelled_and_displaces_nothing() {
    let (mut story, governing) = spike();
    let own = story.repo.context();
    assert_eq!(each(&own["recentDecisions"], "id"), [&story.decision]);
    assert!(!own.to_string().contains("branchState"), "{own}");

    story.take("main");
    let context = story.repo.context();
    assert_eq!(
        json!([context["currentFocus"]["topic"], context["currentFocus"]["status"]]),
        json!(["Checkout", "active"])
    );
    let decisions = &context["recentDecisions"];
    assert_eq!(each(decisions, "id"), [&story.decision, &governing]);
    assert_eq!(
        json!([decisions[0]["gitBranch"], decisions[0]["branchState"]]),
        json!(["topic", "unmerged"])
    );
    assert_eq!(each(&decisions[1]["wouldBeReplacedBy"], "headline"), ["Queue in Redis"]);
    let all = story.repo.client().call("get_context", json!({"scope": "all"}));
    assert_eq!(all["context"]["recentDecisions"], *decisions);
    let recalled = story.repo.recall("main.rs");
    assert!(
        recalled.find("Send emails inline").unwrap() < recalled.find("Queue in Kafka").unwrap()
    );
    assert_contains(&recalled, "from the unmerged branch topic");
    let start = json!({"hook_event_name": "SessionStart", "cwd": story.repo.root});
    let briefing = story.repo.sandbox.hook(&start).unwrap();
    assert!(
        briefing.find("Send emails inline").unwrap() < briefing.find("Carry on with").unwrap(),
        "{briefing}"
    );
}

#[test]
fn an_abandoned_branch_is_set_aside_until_one_resolve_settles_it() {
    for retires in [true, false] {
        let (mut story, governing) = spike();
        ["main", "delete", "advance"].into_iter().for_each(|step| story.take(step));
        let (repo, spike) = (&story.repo, &story.decision);
        let context = repo.context();
        assert_eq!(each(&context["recentDecisions"], "id"), [&governing]);
        assert_eq!(
            (each(&context["needsReview"], "id"), each(&context["needsReview"], "why")),
            (vec![spike.as_str()], vec!["abandoned"])
        );
        assert_eq!(each(&context["recentDiscoveries"], "branchState"), ["abandoned"]);
        assert_eq!(context["omitted"]["decisions"], 0);
        assert!(!repo.recall("main.rs").contains("Kafka"));

        repo.client()
            .call("resolve", json!({"id": spike, "retire": retires, "resolution": "So be it"}));
        let standing = if retires { &governing } else { spike };
        let context = repo.context();
        assert_eq!(each(&context["recentDecisions"], "id"), [standing]);
        assert_eq!(context["needsReview"], json!([]));
        // A machine with no checkout goes by the links alone.
        std::fs::rename(&repo.root, repo.root.with_file_name("moved")).unwrap();
        let elsewhere: Value = repo.sandbox.desktop().context();
        assert_eq!(each(&elsewhere["recentDecisions"], "id"), [standing]);
    }
}
