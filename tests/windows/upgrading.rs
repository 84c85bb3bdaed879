//! Installing over programs that are in use.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use crate::support::{BROKER, Client, Ran, SHIM, Sandbox, wait_until};

/// As `cargo install` does it, by renaming a finished file into place. The copy takes itself for
/// the release `version`.
fn install(directory: &Path, program: &str, version: &str) -> io::Result<PathBuf> {
    let mark = |version: &str| format!("thinking-partner release {version}").into_bytes();
    let (old, new) = (mark(protocol::hello::version()), mark(version));
    let mut bytes = fs::read(program)?;
    let at = memchr::memmem::find(&bytes, &old).unwrap();
    bytes[at..at + old.len()].copy_from_slice(&new);
    let staged = directory.with_file_name("staged");
    let installed = directory.join(Path::new(program).file_name().unwrap());
    fs::write(&staged, bytes)?;
    fs::rename(staged, &installed).map(|()| installed)
}

fn install_both(directory: &Path, version: &str) -> [PathBuf; 2] {
    [SHIM, BROKER].map(|program| install(directory, program, version).unwrap())
}

#[test]
fn unlock_lets_an_install_through_while_a_client_stays_open() {
    let sandbox = Sandbox::new();
    let directory = sandbox.directory("bin");
    let [shim, broker] = install_both(&directory, "9.9.8");
    let unlock = || Ran::of(sandbox.command(&broker).arg("unlock"), b"").ok();
    let mut old = Client::start(&mut sandbox.command(&shim), "any");
    old.decide("Old");
    assert!([SHIM, BROKER].iter().all(|program| install(&directory, program, "9.9.9").is_err()));

    unlock();
    assert_eq!(old.search("old").len(), 1);
    install_both(&directory, "9.9.9");
    let mut new = Client::start(&mut sandbox.command(&shim), "any");
    new.decide("New");
    assert_eq!((old.search("old new").len(), new.search("old new").len()), (2, 2));
    assert_eq!(sandbox.status()["version"], "9.9.9");

    drop(new);
    sandbox.kill_broker();
    assert_eq!(old.search("old new").len(), 2);
    assert_eq!(sandbox.status()["version"], "9.9.9", "the old client starts the new broker");

    drop(old);
    sandbox.kill_broker();
    wait_until("only the copy that runs `unlock` is left over", || {
        unlock();
        fs::read_dir(&directory).unwrap().count() == 3
    });
}

#[test]
fn the_broker_lets_go_of_its_program_soon_after_the_last_client_has_left() {
    let sandbox = Sandbox::new();
    let [shim, broker] = install_both(&sandbox.directory("bin"), "9.9.8");
    let mut client = Client::start(&mut sandbox.command(shim), "any");
    client.decide("One");
    assert!(fs::remove_file(&broker).is_err());
    drop(client);
    wait_until("the program can be deleted", || fs::remove_file(&broker).is_ok());
    assert!(!sandbox.data.join("broker.pipe").exists());
}
