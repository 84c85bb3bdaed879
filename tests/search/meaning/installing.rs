//! `broker model install` and `remove`. A failure must leave what was there before, and no more.

use std::fs;

use super::{
    generate, has_no_vectors,
    hub::{self, Mishap},
    status, tiny, wait, with_model,
};
use crate::support::{Ran, Sandbox, assert_contains};

#[test]
#[ignore = "needs curl"]
fn the_model_that_the_settings_name_is_downloaded_once() {
    let sandbox = with_model();
    let mut client = sandbox.desktop();
    let queue = client.decide("Keep the queue");
    sandbox.configure("[model]\nname = 'acme/tiny'");
    assert_contains(&status(&sandbox)["problem"].to_string(), "the settings name acme/tiny");

    fs::write(sandbox.home.join(".curlrc"), "write-out = \"\\n\"\ninclude\n").unwrap();
    assert_contains(&download(&sandbox, "acme/tiny", Mishap::None).ok(), "Installed acme/tiny");
    assert_contains(&download(&sandbox, "acme/tiny", Mishap::Missing).ok(), "already");
    wait(&sandbox);
    assert_eq!(client.search("broker"), [queue]);
}

#[test]
#[ignore = "needs curl"]
fn a_broken_download_changes_nothing() {
    let sandbox = with_model();
    for (name, mishap, cause) in [
        ("acme/tiny", Mishap::Missing, "404"),
        ("acme/tiny", Mishap::Limited, "in a few minutes"),
        ("acme/tiny", Mishap::CutOff, "try again"),
        ("acme/tiny", Mishap::Flipped, "wrong checksum"),
        ("intfloat/e5-small-v2", Mishap::None, "does not have the checksum of"),
        ("../tiny", Mishap::None, "not a model's name"),
    ] {
        sandbox.configure(&format!("[model]\nname = '{name}'"));
        let before = snapshot(&sandbox);
        assert_contains(&download(&sandbox, name, mishap).failure(), cause);
        assert_eq!(snapshot(&sandbox), before);
    }
}

#[test]
fn without_curl_the_error_gives_another_way() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.broker_command(&["model", "install"]);
    let endpoint = hub::serve(&generate(&sandbox, &tiny::SUBJECTS), "none", Mishap::Missing);
    command.env("PATH", sandbox.directory("empty")).env("HF_ENDPOINT", endpoint);
    assert_contains(&Ran::of(&mut command, b"").failure(), "--from DIR");
}

#[test]
fn a_folder_without_a_usable_model_is_refused() {
    let sandbox = with_model();
    let before = snapshot(&sandbox);
    for (file, old, new, cause) in [
        ("config.json", "\"bert\"", "\"mpnet\"", "only \"bert\" is supported"),
        ("config.json", "heads\":4", "heads\":0", "usable encoder"),
        ("config.json", "layers\":2", "layers\":9999999999", "lacks the tensor"),
        ("config.json", "size\":64", "size\":99999999999", "does not have the size"),
        ("tokenizer.json", "WordPiece", "BPE", "WordPiece and Unigram are supported"),
        ("tokenizer.json", "\"queue\":3", "\"queue\":999", "more tokens"),
        ("model.safetensors", "F32", "I32", "only F32"),
        ("model.safetensors", "", "version https://git-lfs", "not a safetensors file"),
    ] {
        let directory = generate(&sandbox, &tiny::SUBJECTS);
        let mut bytes = fs::read(directory.join(file)).unwrap();
        let at = (0..bytes.len()).find(|&at| bytes[at..].starts_with(old.as_bytes())).unwrap();
        bytes.splice(at..at + old.len(), new.bytes());
        fs::write(directory.join(file), bytes).unwrap();
        let ran = sandbox.broker(&["model", "install", "--from", directory.to_str().unwrap()]);
        assert_contains(&ran.failure(), cause);
        assert_eq!(snapshot(&sandbox), before);
    }
    let ran = sandbox.broker(&["model", "install", "--from", "nowhere"]);
    assert_contains(&ran.failure(), "the folder must hold");
}

#[test]
fn removing_takes_the_vectors_too_and_leaves_word_search() {
    for stop_first in [false, true] {
        let sandbox = with_model();
        let mut client = sandbox.desktop();
        let queue = client.decide("Keep the queue");
        wait(&sandbox);
        if stop_first {
            sandbox.kill_broker();
        }
        assert_contains(&sandbox.broker(&["model", "remove"]).ok(), "Removed");
        assert!(has_no_vectors(&sandbox) && !sandbox.data.join("model").exists());
        assert_eq!((client.search("queue"), client.search("broker")), (vec![queue], vec![]));
        assert_contains(&sandbox.broker(&["model", "remove"]).ok(), "No model");
        assert_contains(&sandbox.broker(&["model", "wait"]).failure(), "no model is installed");
    }
}

fn download(sandbox: &Sandbox, name: &'static str, mishap: Mishap) -> Ran {
    let endpoint = hub::serve(&generate(sandbox, &tiny::SUBJECTS), name, mishap);
    Ran::of(sandbox.broker_command(&["model", "install"]).env("HF_ENDPOINT", endpoint), b"")
}

/// The names in the data directory, and the model's manifest.
fn snapshot(sandbox: &Sandbox) -> (Vec<std::ffi::OsString>, String) {
    let mut names: Vec<_> =
        sandbox.data.read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    (names, fs::read_to_string(sandbox.data.join("model/installed.json")).unwrap())
}
