//! Checks that Windows and WSL share one memory, and not by opening one store from both sides.

use std::fs;

use protocol::Home;

use super::check::{Check, Subject};
use crate::setup::{
    clients::{Client, Installation},
    wsl,
};

const WSL: Subject = Subject("WSL");

pub fn examine(home: &Home, clients: &[Installation]) -> Vec<Check> {
    let Some(desktop) = clients.iter().find(|found| found.client == Client::ClaudeDesktop) else {
        return Vec::new();
    };
    let memory = fs::canonicalize(home.path()).unwrap_or_else(|_| home.path().to_owned());
    let (is_across, mut checks) = if wsl::distribution().is_some() {
        let profile = wsl::windows_profile();
        let mut checks = from_inside(desktop);
        if profile.is_none() {
            checks.push(WSL.note(
                "the Windows profile was not found, so Claude Desktop there was not checked",
                "set USERPROFILE to it, such as /mnt/c/Users/NAME",
            ));
        }
        (wsl::is_on_windows_drive(&memory, profile.as_deref()), checks)
    } else {
        (wsl::is_in_distribution(&memory), from_windows(desktop))
    };
    if is_across {
        checks.push(WSL.fault(
            format!("{} is on the mount between Windows and WSL", memory.display()),
            "locks do not hold there, and two brokers could damage the store: run `broker stop`, \
             move the folder to this side's own disk, and point THINKING_PARTNER_HOME at it",
        ));
    }
    checks
}

fn from_inside(desktop: &Installation) -> Vec<Check> {
    if desktop.distribution.is_none() {
        return Vec::new();
    }
    let mut checks = Vec::new();
    if let Some(side) = desktop.other_side() {
        let finding = format!("two memories: Claude Desktop uses the one {side}, not this one");
        checks.push(WSL.note(finding, join("here")));
    }
    if desktop.has_package() {
        let finding = "two memories: Claude Desktop's bundle uses the one on Windows";
        checks.push(WSL.note(finding, format!("{}; then uninstall the bundle", join("here"))));
    }
    checks
}

fn from_windows(desktop: &Installation) -> Vec<Check> {
    let uses_this_side = desktop.server().is_some() && desktop.other_side().is_none();
    if !uses_this_side && !desktop.has_package() {
        return Vec::new();
    }
    let note = |name: String| {
        let finding = format!("two memories: Claude Desktop uses this one, and {name} has its own");
        WSL.note(finding, join(&format!("inside {name}")))
    };
    wsl::distributions_with_memory().into_iter().map(note).collect()
}

fn join(place: &str) -> String {
    format!(
        "unless both sync with one remote, export the memory that Desktop uses; {place}, \
         `broker import` that file and run `broker setup claude-desktop`"
    )
}
