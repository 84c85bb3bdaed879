//! Files that other programs hold or replace, and telling one file from another.

use std::{
    fs::{self, File, FileTimes},
    os::windows::fs::{FileTimesExt, OpenOptionsExt},
    path::Path,
    thread,
    time::SystemTime,
};

use serde_json::json;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_BACKUP_SEMANTICS, FILE_SHARE_READ, FILE_SHARE_WRITE, FILE_WRITE_ATTRIBUTES,
};

use crate::support::{Sandbox, assert_contains, wait_until};

/// Opens a file as most programs do, so that it cannot be renamed or replaced.
fn hold(path: &Path) -> File {
    File::options().read(true).share_mode(FILE_SHARE_READ | FILE_SHARE_WRITE).open(path).unwrap()
}

#[test]
fn a_file_that_is_held_briefly_is_replaced_and_one_that_stays_held_is_named_and_kept() {
    let sandbox = Sandbox::new();
    sandbox.desktop().decide("Use redb");
    let directory = sandbox.directory("out");
    let page = directory.join("page.html");
    let view = || sandbox.broker(&["view", "--out", page.to_str().unwrap()]);
    let files = || fs::read_dir(&directory).unwrap().count();
    fs::write(&page, "earlier").unwrap();

    let held = hold(&page);
    let failure = view().failure();
    assert_contains(&failure, "page.html");
    assert_contains(&failure, "another program probably has it open");
    assert_eq!((fs::read_to_string(&page).unwrap().as_str(), files()), ("earlier", 1));

    thread::scope(|scope| {
        let viewing = scope.spawn(view);
        wait_until("the new page is being written", || files() == 2 || viewing.is_finished());
        drop(held);
        viewing.join().unwrap().ok();
    });
    assert_contains(&fs::read_to_string(&page).unwrap(), "Use redb");
}

#[test]
fn a_purge_of_a_store_that_is_held_says_so_and_can_be_repeated() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let id = client.decide("The code is marmalade");
    let held = hold(&sandbox.data.join("store.redb"));
    let failure = sandbox.broker(&["purge", "--yes", &id]).failure();
    assert_contains(&failure, "another program probably has it open");
    assert_eq!(client.search("marmalade"), [id.as_str()]);
    client.decide("Paint the door");

    drop(held);
    sandbox.broker(&["purge", "--yes", &id]).ok();
    assert_eq!((client.search("marmalade").len(), client.search("door").len()), (0, 1));
}

#[test]
fn a_write_is_never_acknowledged_into_a_store_that_was_replaced() {
    let (sandbox, other) = (Sandbox::new(), Sandbox::new());
    other.desktop().decide("Restored");
    other.broker(&["stop"]).ok();
    let mut client = sandbox.desktop();
    client.decide("Before");
    let (store, pid) = (sandbox.data.join("store.redb"), sandbox.broker_pid());
    fs::rename(&store, sandbox.home.join("moved.redb")).unwrap();
    fs::copy(other.data.join("store.redb"), &store).unwrap();

    client.decide("Later");
    assert_ne!(sandbox.broker_pid(), pid);
    assert_eq!(client.search("restored later").len(), 2);
}

/// A repository's stamp, which is its creation time and its file index.
fn stamp(root: &Path) -> String {
    protocol::GitDirs::of(root).unwrap().stamp().unwrap()
}

#[test]
fn checkouts_that_were_created_at_one_time_stay_apart() {
    let sandbox = Sandbox::new();
    let born = |root: &Path| stamp(root).split_once('-').unwrap().0.to_owned();
    let [shop, blog] = ["shop", "blog"].map(|name| sandbox.repository(name));
    let now = SystemTime::now();
    for root in [&shop, &blog] {
        let mut options = File::options();
        options.access_mode(FILE_WRITE_ATTRIBUTES).custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
        // Wine keeps no creation time, and gives the time of the last change in its place.
        let times = FileTimes::new().set_created(now).set_modified(now);
        options.open(root.join(".git")).unwrap().set_times(times).unwrap();
    }
    assert_eq!(born(&shop), born(&blog));

    sandbox.code(&shop).decide("Sell hats");
    let mut in_blog = sandbox.code(&blog);
    in_blog.decide("Write weekly");
    assert_eq!(in_blog.context()["recentDecisions"].as_array().unwrap().len(), 1);
}

#[test]
fn a_checkout_that_was_stamped_without_its_file_index_keeps_its_project_even_when_moved() {
    for folder in ["shop", "moved"] {
        let sandbox = Sandbox::new();
        let shop = sandbox.repository("shop");
        let path = protocol::with_slashes(&shop);
        let earlier = format!("{}-0", stamp(&shop).split_once('-').unwrap().0);
        let project = protocol::ProjectId::derive(&["checkout", &path, &earlier]).to_string();
        let place = json!({"path": path, "stamp": earlier});
        let entries = [
            json!({"kind": "project", "project": project, "text": "shop", "place": place}),
            json!({"kind": "decision", "project": project, "text": "Sell hats"}),
        ];
        sandbox.backdate(None, &entries);
        let root = shop.with_file_name(folder);
        if root != shop {
            fs::rename(&shop, &root).unwrap();
        }

        let mut code = sandbox.code(&root);
        assert_eq!(code.context()["recentDecisions"][0]["decision"], "Sell hats");
        code.decide("Sell scarves");
        assert_eq!(code.context()["recentDecisions"].as_array().unwrap().len(), 2);
    }
}
