//! Turns what git says into a cause and a remedy.

use std::{io, time::Duration};

use protocol::text::one_line;

use crate::sync::remote::Remote;

/// Introduces what git printed.
const QUOTE: &str = " (git said: ";
const MOST_QUOTED_BYTES: usize = 300;

/// What git says when a remote has the other hash function. The last is for an empty one.
const OTHER_HASH: [&str; 3] =
    ["mismatched algorithms", "repository's hash algorithm", "unexpected capabilities^{}"];

/// Phrases of git, ssh and curl, in lower case, and what they mean. The first that matches counts.
const KNOWN: &[(&[&str], &str)] = &[
    (&["no space left", "quota exceeded", "file too large"], "a disk is full; make room"),
    (
        &["host key verification failed"],
        "authentication failed because ssh does not trust the host's key; connect to it once from \
         a terminal",
    ),
    (
        &[
            "permission denied (",
            "authentication failed",
            "could not read username",
            "could not read password",
            "unable to get password",
            "error: 401",
            "error: 403",
            "permission to ",
        ],
        "authentication failed; load your key into an ssh agent or set up a git credential helper, \
         so that git needs to ask nothing",
    ),
    (
        &[
            "could not resolve",
            "connection refused",
            "connection reset",
            "connection closed",
            "timed out",
            "is unreachable",
            "no route to host",
            "unable to access",
            "unable to connect",
        ],
        "the remote cannot be reached; check the network and the address",
    ),
    (
        &["does not appear to be a git repository", "repository not found", "' not found"],
        "there is no repository at the remote's address; create it, or give another with `--remote`",
    ),
    (
        &["failed to sign", "failed to write commit", "tell me who you are"],
        "the commit could not be signed; repair signing in your git configuration, or remove \
         `sign` under [sync] in config.toml",
    ),
];

/// What a remote says to someone who may fetch and not push, in lower case.
const DENIALS: [&str; 12] = [
    "authentication failed",
    "could not read username",
    "unable to get password",
    "error: 401",
    "error: 403",
    "permission",
    "denied",
    "not allowed",
    "not enabled",
    "read only",
    "read-only",
    "write access",
];

/// Never holds credentials.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    message: String,
    cause: Cause,
}

#[derive(Debug, PartialEq)]
enum Cause {
    /// The remote lets us fetch, and not push.
    Denial,
    /// The remote names its objects by another hash function than our repository.
    OtherHash,
    Other,
    /// It may be damage to our own repository.
    Unknown,
}

impl Failure {
    pub fn of_command(command: &str, stderr: &str, remote: &Remote) -> Self {
        let lower = stderr.to_lowercase();
        if OTHER_HASH.iter().any(|phrase| lower.contains(phrase)) {
            let message =
                format!("the remote uses an unknown hash function{}", quote(stderr, remote));
            return Self { message, cause: Cause::OtherHash };
        }
        let known =
            KNOWN.iter().find(|(phrases, _)| phrases.iter().any(|phrase| lower.contains(phrase)));
        let message = match known {
            Some((_, meaning)) => format!("{meaning}{}", quote(stderr, remote)),
            None => format!("`git {command}` failed{}", quote(stderr, remote)),
        };
        Self { message, cause: if known.is_some() { Cause::Other } else { Cause::Unknown } }
    }

    /// A push comes after a fetch that worked.
    pub fn of_push(stderr: &str, remote: &Remote) -> Self {
        let (failure, lower) = (Self::of_command("push", stderr, remote), stderr.to_lowercase());
        let is_denial = DENIALS.iter().any(|phrase| lower.contains(phrase));
        if is_denial { Self { cause: Cause::Denial, ..failure } } else { failure }
    }

    pub fn is_denial(&self) -> bool {
        self.cause == Cause::Denial
    }

    pub fn is_of_other_hash(&self) -> bool {
        self.cause == Cause::OtherHash
    }

    pub fn is_explained(&self) -> bool {
        self.cause != Cause::Unknown
    }

    pub fn refused(said: &str, remote: &Remote, branch: &str) -> Self {
        Self::explained(format!(
            "the remote refused the push; check its rules for the branch `{branch}`{}",
            quote(said, remote)
        ))
    }

    pub fn timed_out(limit: Duration) -> Self {
        Self::explained(format!(
            "git made no progress for {} s and was ended. It may have been waiting for \
             authentication, which must work without a prompt; on a link that stalls, raise \
             `timeout_seconds` under [sync] in config.toml",
            limit.as_secs()
        ))
    }

    pub fn halted() -> Self {
        Self::explained("the broker stopped during the sync; run `broker sync` to finish it".into())
    }

    pub fn not_started(cause: io::Error) -> Self {
        Self::explained(match cause.kind() {
            io::ErrorKind::NotFound => {
                "git was not found; install it, then run `broker stop`".into()
            }
            _ => format!("cannot run git: {cause}"),
        })
    }

    fn explained(message: String) -> Self {
        Self { message, cause: Cause::Other }
    }
}

/// A message without git's own words, which a remote or a hook can choose.
pub fn unquoted(message: &str) -> &str {
    message.split(QUOTE).next().unwrap_or(message)
}

fn quote(said: &str, remote: &Remote) -> String {
    let lines: Vec<&str> = said.lines().filter(|line| !line.starts_with("hint:")).collect();
    match one_line(&remote.conceal(&lines.join("\n")), MOST_QUOTED_BYTES) {
        said if said.is_empty() => said,
        said => format!("{QUOTE}{said})"),
    }
}
