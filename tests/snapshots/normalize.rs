//! Replaces what differs from run to run, and nothing else.

use std::{collections::BTreeSet, path::Path};

use regex_lite::{Captures, Regex};

use crate::support::{BROKER, Sandbox};

const FULL_ID: &str = "[0-9a-hjkmnp-tv-z]{25}";
const SHORT_ID_LENGTH: usize = 10;
const FILLER: &str = "lorem ";

/// Patterns and their replacements, in order. Each form of a time keeps its own placeholder, so
/// that a change of format shows.
const VARYING: &[(&str, &str)] = &[
    (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", "[time in µs]"),
    (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", "[time in ms]"),
    (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", "[time in s]"),
    (r"\d{4}-\d\d-\d\d \d\d:\d\d", "[local time]"),
    (r"\d{4}-\d\d-\d\d", "[date]"),
    (r#"("timestamp": ?)\d{13}\b"#, "$1[epoch ms]"),
    (r#""(pid|uptimeSeconds|storeBytes|reflection_time_ms)": \d+"#, r#""$1": [number]"#),
    (r#"("device": ?)"[^"]+""#, r#"$1"[host]""#),
    (r#""(conversation|checkout|commit|stamp|first_commit)":"[^"]+""#, r#""$1":"[$1]""#),
    (r"(unless edited\. )\w{10}", "$1[checksum]"),
    (r"process \d+", "process [pid]"),
    (r"(\[pid\], for )\d+ \w+", "$1[duration]"),
    (r"in [\d.]+ [KM]iB", "in [size]"),
];

/// A long text, which transcripts show as `[lorem × N]`.
pub fn filler(words: usize) -> String {
    FILLER.repeat(words)
}

pub fn normalize(transcript: &str, sandbox: &Sandbox) -> String {
    let root = sandbox.home.parent().unwrap();
    let programs = dunce::canonicalize(Path::new(BROKER).parent().unwrap()).unwrap();
    let mut text = transcript
        .replace(root.to_str().unwrap(), "[root]")
        .replace(programs.to_str().unwrap(), "[programs]")
        .replace(env!("CARGO_MANIFEST_DIR"), "[repository]")
        .replace(protocol::hello::version(), "[version]");
    // These look like dates, and never vary.
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"] {
        text = text
            .replace(&format!("\"{revision}\""), &format!("\"{}\"", revision.replace('-', "/")));
    }
    text = number_ids(&text, sandbox);
    for (pattern, replacement) in VARYING {
        text = regex(pattern).replace_all(&text, *replacement).into_owned();
    }
    let shorten = |run: &Captures| format!("[lorem × {}]", run[0].len() / FILLER.len());
    let text = regex(&format!("(?:{FILLER}){{4,}}")).replace_all(&text, shorten);
    text.lines().map(|line| format!("{}\n", line.trim_end())).collect()
}

/// Ids become `id1`, `id2`… as they first appear, so links stay visible. A short id can look like
/// a word, so only the store can say which words are ids.
fn number_ids(text: &str, sandbox: &Sandbox) -> String {
    if !sandbox.data.join("store.redb").exists() {
        return text.to_owned();
    }
    let stored = sandbox.broker(&["export"]).ok();
    let full_id = regex(&format!(r"\b{FULL_ID}\b"));
    let full_ids: BTreeSet<_> = full_id.find_iter(&stored).map(|id| id.as_str()).collect();
    let mut appearing: Vec<_> = full_ids
        .into_iter()
        .filter_map(|id| Some((text.find(&id[..SHORT_ID_LENGTH])?, id)))
        .collect();
    appearing.sort();
    let mut text = text.to_owned();
    for (number, (_, id)) in (1..).zip(appearing) {
        text = text.replace(id, &format!("id{number}-in-full"));
        text = text.replace(&id[..SHORT_ID_LENGTH], &format!("id{number}"));
    }
    text
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap()
}
