//! A remote may name its objects by SHA-1 or by SHA-256.

use super::hub::{Hub, holds, lines, sync};
use crate::team::crew::Team;

#[test]
fn a_sha_256_remote_is_filled_read_and_purged() {
    let hub = Hub::with_hash("sha256");
    let (a, b) = (hub.machine(), hub.machine());
    a.desktop().decide("From A");
    let doomed = a.desktop().decide("Doomed");
    assert_eq!([sync(&a), sync(&b)], [(0, 2), (2, 0)]);

    b.broker(&["purge", "--yes", &doomed]).ok();
    sync(&a);
    assert_eq!(lines(&a), lines(&b));
    assert!(!holds(&a, "Doomed") && !hub.history().contains("Doomed"));
}

#[test]
fn a_machine_moves_between_the_two_kinds_of_remote() {
    let hubs = ["sha256", "sha1", "sha256"].map(Hub::with_hash);
    let machine = hubs[0].machine();
    machine.desktop().decide("Carried along");
    for hub in &hubs {
        machine.broker(&["sync", "--remote", &hub.url()]).ok();
        assert!(hub.history().contains("Carried along"));
    }
}

#[test]
fn a_team_shares_through_a_sha_256_remote() {
    let mut team = Team::new();
    team.remote = Hub::with_hash("sha256");
    let first = team.member("First");
    first.code().decide("Before sharing");
    first.join();
    let second = team.joined("Second");
    second.code().decide("After joining");
    second.sync();
    first.sync();
    assert!(second.holds("Before sharing") && first.holds("After joining"));
}
