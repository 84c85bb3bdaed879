//! Git never prompts, hangs or strays, whatever the environment and the global configuration.

use std::{fs, path::PathBuf, thread};

use serde_json::json;

use super::hub::{
    BRANCH, Hub, configure_git, decision, files_under, last_error, lines, script, sync,
};
use crate::support::{Client, Ran, Sandbox, assert_contains, is_alive, wait_until};

/// A machine whose ssh is this script. No host is ever contacted.
fn machine_with_ssh(path: &str, settings: &str, body: &str) -> Sandbox {
    let machine = Sandbox::new();
    let ssh = machine.home.join("ssh");
    script(&ssh, body);
    let ssh = ssh.display();
    configure_git(&machine, &format!("[core]\nsshCommand = {ssh}\n[ssh]\nvariant = simple"));
    machine.configure(&format!("[sync]\nremote = 'stub.invalid:{path}'\n{settings}"));
    machine
}

const WAITS_FOR_EVER: &str =
    "trap '' TERM\nread answer < /dev/tty\necho $$ >> ~/pids\nexec sleep 600";

fn ssh_pids(machine: &Sandbox) -> Vec<u32> {
    let pids = fs::read_to_string(machine.home.join("pids")).unwrap_or_default();
    pids.lines().map(|pid| pid.parse().unwrap()).collect()
}

#[test]
fn an_ssh_that_waits_for_input_is_ended_and_status_speaks_of_authentication() {
    let machine = machine_with_ssh("memory", "auto = false\ntimeout_seconds = 2", WAITS_FOR_EVER);
    assert_contains(&machine.broker(&["sync"]).failure(), "authentication");
    assert_contains(&last_error(&machine).unwrap(), "authentication");
    assert_eq!(ssh_pids(&machine).len(), 1);
    wait_until("ssh has ended", || !is_alive(ssh_pids(&machine)[0]));
}

#[test]
fn a_hung_git_holds_up_no_call_nor_the_journal_and_goes_with_the_broker() {
    let settings = "timeout_seconds = 600\n[broker]\nidle_seconds = 0";
    let machine = machine_with_ssh("memory", settings, WAITS_FOR_EVER);
    let mut client = machine.desktop();
    client.context();
    wait_until("ssh is waiting", || !ssh_pids(&machine).is_empty());
    let id = client.decide("Saved meanwhile");
    assert_eq!(client.context()["recentDecisions"][0]["id"], id);
    wait_until("the journal has it", || !files_under(&machine.data.join("journal")).is_empty());
    let ssh = ssh_pids(&machine)[0];
    assert!(is_alive(ssh));

    drop(client);
    wait_until("both have left", || machine.broker_pid().is_none() && !is_alive(ssh));
}

#[test]
fn a_stop_that_gives_up_on_a_hung_call_refuses_no_other() {
    let hangs_once = format!("[ -e ~/pids ] && exit 1\n{WAITS_FOR_EVER}");
    let machine = machine_with_ssh("memory", "auto = false\ntimeout_seconds = 600", &hangs_once);
    let mut client = machine.desktop();
    let mut written = vec![client.decide("Before")];
    let first = machine.broker_pid();
    thread::scope(|scope| {
        scope.spawn(|| machine.broker(&["sync"]));
        wait_until("ssh is waiting", || !ssh_pids(&machine).is_empty());
        scope.spawn(|| machine.broker(&["stop"]));
        while machine.broker_pid() == first {
            written.push(client.decide(&format!("Meanwhile {}", written.len())));
        }
    });
    let export = machine.broker(&["export"]).ok();
    written.iter().for_each(|id| assert_contains(&export, id));
}

#[test]
fn an_idle_broker_finishes_its_fetch_before_it_leaves() {
    let hub = Hub::new();
    hub.add_file("new.jsonl", &decision("From afar", "2026-01-31T09:08:16.834000Z").to_string());
    // It answers only after the briefing has stopped waiting, and the idle limit has passed.
    let ssh = "until [ -e ~/briefed ]; do sleep 0.1; done; sleep 1; exec sh -c \"$2\"";
    let machine = machine_with_ssh(&hub.url(), "[broker]\nidle_seconds = 0", ssh);
    machine.desktop().context();
    fs::write(machine.home.join("briefed"), "").unwrap();
    wait_until("the broker has left", || machine.broker_pid().is_none());
    machine.configure("");
    assert_contains(&machine.broker(&["export"]).ok(), "From afar");
}

#[test]
fn a_sync_that_cannot_reach_the_remote_still_fills_the_journal() {
    let hub = Hub::new();
    let machine = hub.machine_with("auto = false");
    hub.set_reachable(&machine, false);
    let absent = machine.home.join("absent.git");
    for sync in [&["sync"][..], &["sync", "--remote", absent.to_str().unwrap()]] {
        let decision = format!("Written before {}", sync.len());
        machine.desktop().decide(&decision);
        machine.broker(sync).failure();
        machine.kill_broker();
        for file in ["store.redb", "store.wal"] {
            fs::remove_file(machine.data.join(file)).unwrap();
        }
        assert_contains(&machine.broker(&["export"]).ok(), &decision);
    }
}

#[test]
fn the_ssh_agent_of_a_client_that_connects_later_is_used() {
    let hub = Hub::new();
    let ssh = "[ \"$SSH_AUTH_SOCK\" = ~/agent ] && exec sh -c \"$2\"\n\
               echo 'Permission denied (publickey).' >&2; exit 255";
    let machine = machine_with_ssh(&hub.url(), "", ssh);
    machine.desktop().decide("Written without an agent");
    wait_until("sync has failed", || last_error(&machine).is_some());
    assert_contains(&last_error(&machine).unwrap(), "ssh agent");

    let agent = machine.home.join("agent");
    Client::start(machine.shim_command().env("SSH_AUTH_SOCK", agent), "claude-code").context();
    wait_until("it is pushed", || hub.history().contains("Written without an agent"));
}

#[test]
fn the_users_repositories_stay_untouched_whatever_the_broker_inherits() {
    let hub = Hub::new();
    let machine = hub.machine();
    let (scratch, worktree) = (machine.repository("scratch"), machine.repository("worktree"));
    machine.git(&machine.home, &["init", "-q"]);
    let watched: [PathBuf; 2] = [scratch.clone(), machine.home.join(".git")];
    let before = watched.each_ref().map(|directory| files_under(directory));

    // A broker in the foreground inherits everything.
    let mut run = machine.broker_command(&["run"]);
    run.current_dir(&worktree).env("GIT_WORK_TREE", &scratch).env("GIT_NAMESPACE", "elsewhere");
    for (variable, path) in [
        ("GIT_DIR", ".git"),
        ("GIT_COMMON_DIR", ".git"),
        ("GIT_INDEX_FILE", ".git/index"),
        ("GIT_OBJECT_DIRECTORY", ".git/objects"),
        ("GIT_TRACE", "trace"),
    ] {
        run.env(variable, scratch.join(path));
    }
    let broker = std::thread::spawn(move || Ran::of(&mut run, b""));
    wait_until("the broker runs", || machine.broker_pid().is_some());
    fs::remove_dir_all(worktree).unwrap();

    machine.code(&scratch).decide("Written in a repository");
    assert_eq!(sync(&machine), (0, 1));
    assert_contains(&hub.git(&["log", "--patch", BRANCH]), "Written in a repository");
    assert!(watched.each_ref().map(|directory| files_under(directory)) == before);
    machine.broker(&["stop"]).ok();
    broker.join().unwrap().ok();
}

#[test]
fn a_hostile_global_configuration_changes_nothing() {
    let hub = Hub::new();
    let (a, b) = (hub.machine(), hub.machine());
    for hook in ["pre-commit", "commit-msg", "pre-push"] {
        script(&b.home.join("hooks").join(hook), "exit 1");
    }
    fs::write(b.home.join("attributes"), "* text eol=crlf").unwrap();
    configure_git(
        &b,
        "[core]\nautocrlf = true\nhooksPath = ~/hooks\nattributesFile = ~/attributes\n\
         [commit]\ngpgSign = true\n[push]\ngpgSign = true\npushOption = ci.skip\n\
         [gpg]\nprogram = /missing\n\
         [user]\nuseConfigOnly = true\n\
         [init]\ndefaultBranch = trunk\ndefaultObjectFormat = sha256\n\
         [safe]\nbareRepository = explicit\n[color]\nui = always\n[fetch]\nprune = true",
    );
    let mut client = b.desktop();
    client.decide("Two\nlines");
    assert_eq!(sync(&b), (0, 1));
    let doomed = client.decide("Another");
    assert_eq!([sync(&b), sync(&a), sync(&b), sync(&a)], [(0, 1), (2, 0), (0, 0), (0, 0)]);
    assert_eq!((hub.commits(), lines(&a)), (2, lines(&b)));
    assert!(!hub.history().contains('\r'));

    b.broker(&["purge", "--yes", &doomed]).ok();
    assert_eq!(hub.git(&["log", "--format=%an %G?", BRANCH]), "thinking-partner N\n");
}

#[test]
fn global_hooks_see_the_new_entries_when_asked_for() {
    let hub = Hub::new();
    let machine = hub.machine_with("auto = false\nhooks = true");
    let scanner = "git diff --cached | grep -q swordfish || exit 0\necho 'found a secret'; exit 1";
    script(&machine.home.join("hooks/pre-commit"), scanner);
    configure_git(&machine, "[core]\nhooksPath = ~/hooks");
    let mut client = machine.desktop();
    client.decide("Harmless");
    assert_eq!(sync(&machine), (0, 1));

    let id = client.decide("The word is swordfish");
    assert_contains(&machine.broker(&["sync"]).failure(), "found a secret");
    assert_eq!(hub.commits(), 1);
    machine.broker(&["purge", "--yes", &id]).ok();
    assert_eq!(machine.status()["sync"]["waiting"], json!(0));

    // Git can be told to take a large file for binary, and would then show the hook nothing.
    let long = json!({"kind": "finding", "text": "swordfish ".repeat(150_000)});
    machine.backdate(None, &[long]);
    assert_contains(&machine.broker(&["sync"]).failure(), "found a secret");
}

#[test]
fn commits_are_signed_when_asked_for() {
    let hub = Hub::new();
    let machine = hub.machine_with("auto = false\nsign = true");
    let gpg = machine.home.join("gpg");
    let user = "[user]\nname = Signer\nemail = signer@example.com";
    configure_git(&machine, &format!("{user}\n[gpg]\nprogram = {}", gpg.display()));
    machine.desktop().decide("Signed");
    assert_contains(&machine.broker(&["sync"]).failure(), "could not be signed");

    script(&gpg, "cat > /dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\necho made-up-mark");
    assert_eq!(sync(&machine), (0, 1));
    let commit = hub.git(&["cat-file", "commit", BRANCH]);
    assert!(commit.contains("gpgsig made-up-mark") && commit.contains("Signer"), "{commit}");
}

#[test]
fn a_remote_that_declines_pushes_says_why_and_is_still_read() {
    let hub = Hub::new();
    let (a, b) = (hub.machine(), hub.machine());
    a.desktop().decide("From A");
    sync(&a);
    script(&hub.path.join("hooks/pre-receive"), "echo 'archived'; exit 1");
    b.desktop().decide("From B");

    let error = b.broker(&["sync"]).failure();
    assert!(error.contains("refused the push") && error.contains("archived"), "{error}");
    assert_eq!((lines(&b).len(), &b.status()["sync"]["waiting"]), (2, &json!(1)));
}

/// An ssh that passes the remote's answers on at 40 kB a second at most.
const SLOW_LINK: &str = r#"sh -c "$2" | while dd bs=4096 count=1 2> /dev/null > ~/piece$$ &&
    [ -s ~/piece$$ ]; do cat ~/piece$$; sleep 0.1; done"#;

#[test]
fn a_fetch_that_is_slow_but_moving_outlasts_the_timeout() {
    let hub = Hub::new();
    let mut rng = fastrand::Rng::with_seed(1);
    let noise: String = (0..480_000).map(|_| rng.alphanumeric()).collect();
    let large = decision(&noise, "2026-01-31T09:08:16.834000Z");
    hub.add_file("large.jsonl", &large.to_string());
    let machine = machine_with_ssh(&hub.url(), "auto = false\ntimeout_seconds = 6", SLOW_LINK);

    // A purge deletes `sync.git`, so the round after it is such a fetch of everything.
    assert_eq!(sync(&machine), (1, 0));
}
