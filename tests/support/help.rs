//! The help of a program and of all its commands.

use std::path::Path;

use super::{Ran, Sandbox};

pub struct Page {
    /// As it is typed, such as `broker project list`.
    pub command: String,
    pub text: String,
}

/// Follows each page's list of commands, so a new command cannot be missed.
pub fn pages(sandbox: &Sandbox, program: &str) -> Vec<Page> {
    pages_below(sandbox, program, &[])
}

fn pages_below(sandbox: &Sandbox, program: &str, words: &[&str]) -> Vec<Page> {
    let text = Ran::of(sandbox.command(program).args(words).arg("--help"), b"").ok();
    let name = Path::new(program).file_stem().unwrap().to_str().unwrap();
    let mut pages = vec![Page { command: [&[name], words].concat().join(" "), text: text.clone() }];
    let listed = text.lines().skip_while(|line| *line != "Commands:").skip(1);
    for command in listed.map_while(|line| line.split_whitespace().next()) {
        if command != "help" {
            pages.extend(pages_below(sandbox, program, &[words, &[command]].concat()));
        }
    }
    pages
}
