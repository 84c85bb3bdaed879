//! Removes recognisable secrets from text before it is stored.
//!
//! What is removed is gone for good, so a rule must spare ordinary text as surely as it catches a
//! secret. An imported entry's id follows from its source's text, never from what is left here.

mod check;
mod rules;
#[cfg(test)]
mod tests;

use super::entry::Entry;

/// Redacts every text of `entry`, and names the kinds of secret that it found.
pub fn redact_entry(entry: &mut Entry) -> Vec<&'static str> {
    let mut kinds: Vec<_> = entry.texts_mut().flat_map(|(_, text)| redact(text)).collect();
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

/// Replaces each secret with a mark, and names the kinds that it found.
pub fn redact(text: &mut String) -> Vec<&'static str> {
    let secrets = rules::find(text);
    if secrets.is_empty() {
        return Vec::new();
    }
    let (mut redacted, mut kinds, mut copied) = (String::new(), Vec::new(), 0);
    for secret in secrets {
        redacted.extend([&text[copied..secret.range.start], "[REDACTED ", secret.kind, "]"]);
        copied = secret.range.end;
        if !kinds.contains(&secret.kind) {
            kinds.push(secret.kind);
        }
    }
    *text = redacted + &text[copied..];
    kinds
}

/// As [`redact`], into a copy.
pub fn redacted(text: &str) -> String {
    let mut text = text.to_owned();
    redact(&mut text);
    text
}
