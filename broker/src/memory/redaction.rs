//! Removes recognisable secrets from text before it is stored.
//!
//! Only shapes that are unmistakable count, so commit hashes and ordinary prose survive. An
//! imported entry's id follows from its source's text, never from what is left here.

use std::sync::OnceLock;

use regex_lite::{Captures, Regex};

use super::entry::Entry;

struct Shape {
    name: &'static str,
    /// The pattern is compiled and run only on text that holds one of these.
    hints: &'static [&'static str],
    /// The secret is the group `s`, or else the whole match.
    pattern: &'static str,
    /// In two halves, so that scanners do not take this file for a leak.
    #[cfg(test)]
    sample: [&'static str; 2],
}

macro_rules! shapes {
    ($($name:literal, $hints:expr, $pattern:literal, $sample:expr;)*) => {
        &[$(Shape { name: $name, hints: &$hints, pattern: $pattern, #[cfg(test)] sample: $sample }),*]
    };
}

const SHAPES: &[Shape] = shapes! {
    "private key", ["PRIVATE KEY"],
        r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:(?s:.*?)-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----|(?:(?:\s|\\n)+[A-Za-z0-9+/=]{20,})+)",
        ["-----BEGIN OPENSSH PRIV", "ATE KEY-----\nb3BlbnNzaC1rZXk\n-----END OPENSSH PRIVATE KEY-----"];
    "password in a URL", ["://"],
        r#"[A-Za-z0-9]://[^\s:/?#\[]*:(?P<s>[^\s/"'`]+|[^\s"'`@]+)@[\w\[]"#,
        ["postgres://app:", "hunt@r2@db.example.com/shop"];
    "Anthropic key", ["sk-ant-"], r"\bsk-ant-[\w-]{20,}", ["sk-ant-", "api03-A1b2C3d4E5f6G7h8I9j0K1l2"];
    "API key", ["sk-"], r"\bsk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{20,}|[A-Za-z0-9]{20,})",
        ["sk-", "proj-A1b2C3d4E5f6G7h8I9j0K1l2"];
    "GitHub token", ["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"],
        r"\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,})",
        ["ghp", "_A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8"];
    "model provider's key", ["gsk_", "xai-", "pplx-", "r8_"], r"\b(?:gsk_|xai-|pplx-|r8_)[A-Za-z0-9]{30,}",
        ["gsk", "_A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8"];
    "GitLab token", ["glpat-"], r"\bglpat-[\w-]{20,}", ["glpat", "-A1b2C3d4E5f6G7h8I9j0"];
    "AWS key id", ["AKIA", "ASIA"], r"\bA[KS]IA[A-Z0-9]{16}\b", ["AKIA", "A1B2C3D4E5F6G7H8"];
    "Google key", ["AIza", "ya29.", "GOCSPX-"], r"\b(?:AIza|ya29\.|GOCSPX-)[\w-]{28,}",
        ["AIza", "A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r"];
    "Slack token", ["xox", "xapp-"], r"\b(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{12,}",
        ["xoxb", "-1234567890-A1b2C3d4E5f6"];
    "Slack webhook", ["hooks.slack.com"], r"hooks\.slack\.com/services/(?P<s>[\w/]{20,})",
        ["https://hooks.slack.com/services/", "T0000000/B0000000/A1b2C3d4E5f6"];
    "Stripe key", ["k_live_", "k_test_", "whsec_"], r"\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",
        ["sk_live", "_A1b2C3d4E5f6G7h8I9j0"];
    "registry token", ["npm_", "pypi-", "hf_", "dckr_pat_"],
        r"\b(?:(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{30,}|dckr_pat_[\w-]{20,})",
        ["npm", "_A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8"];
    "SendGrid key", ["SG."], r"\bSG\.[\w-]{20,}\.[\w-]{20,}",
        ["SG", ".A1b2C3d4E5f6G7h8I9j0K1.A1b2C3d4E5f6G7h8I9j0K1"];
    "JSON web token", ["eyJ"], r"\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}",
        ["eyJhbGciOiJIUzI1NiJ9", ".eyJzdWIiOiIxIn0.A1b2C3d4E5f6"];
    "bearer token", ["earer "], r"\b[Bb]earer (?P<s>[\w.~+/-]*\d[\w.~+/-]{19,}=*)",
        ["Authorization: Bearer ", "A1b2C3d4E5f6G7h8I9j0K1l2"];
    "AWS secret key", ["ecret_access_key", "ECRET_ACCESS_KEY", "ecretAccessKey"],
        r#"(?i)secret_?access_?key["']?\s*[=:]\s*["']?(?P<s>[a-z0-9/+]{40})"#,
        ["aws_secret_access_key = ", "A1b2C3d4E5f6G7h8I9j0/1l2M3n4O5p6Q7r8S9t0"];
    "Azure key", ["AccountKey="], r"AccountKey=(?P<s>[A-Za-z0-9/+]{40,}=*)",
        ["AccountKey", "=A1b2C3d4E5f6G7h8I9j0/1l2M3n4O5p6Q7r8S9t0=="];
};

/// Redacts every text of `entry`, and names the kinds of secret that it found.
pub fn redact_entry(entry: &mut Entry) -> Vec<&'static str> {
    let mut found: Vec<_> = entry.texts_mut().flat_map(|(_, text)| redact(text)).collect();
    found.sort_unstable();
    found.dedup();
    found
}

pub fn redact(text: &mut String) -> Vec<&'static str> {
    static COMPILED: [OnceLock<Regex>; SHAPES.len()] = [const { OnceLock::new() }; SHAPES.len()];
    let mut found = Vec::new();
    for (shape, compiled) in SHAPES.iter().zip(&COMPILED) {
        if !shape.hints.iter().any(|hint| text.contains(hint)) {
            continue;
        }
        let regex = compiled.get_or_init(|| Regex::new(shape.pattern).expect("a tested pattern"));
        let redacted = regex.replace_all(text, |captures: &Captures| blank(shape, captures));
        if redacted != *text {
            *text = redacted.into_owned();
            found.push(shape.name);
        }
    }
    found
}

fn blank(shape: &Shape, captures: &Captures) -> String {
    let whole = captures.get(0).expect("a match has a group zero");
    let secret = captures.name("s").unwrap_or(whole);
    let before = &whole.as_str()[..secret.start() - whole.start()];
    let is_port =
        before.contains("://") && before.ends_with(':') && starts_with_port(secret.as_str());
    if is_placeholder(secret.as_str()) || is_port {
        return whole.as_str().to_owned();
    }
    let after = &whole.as_str()[secret.end() - whole.start()..];
    format!("{before}[REDACTED {}]{after}", shape.name)
}

/// `${PASSWORD}`, `$PASSWORD`, `<password>` and `****` stand for a secret and are none.
fn is_placeholder(secret: &str) -> bool {
    let is_bracketed = |(open, close)| secret.starts_with(open) && secret.ends_with(close);
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    [("${", '}'), ("$(", ')'), ("{", '}'), ("<", '>'), ("[", ']')].into_iter().any(is_bracketed)
        || secret.strip_prefix('$').is_some_and(is_name)
        || secret.bytes().all(|byte| byte == b'*')
}

/// In `host:3000/@me` and `host:3000?to=a@b`, what follows the colon is no password.
fn starts_with_port(text: &str) -> bool {
    let digits = text.find(|c: char| !c.is_ascii_digit()).unwrap_or(0);
    (2..=5).contains(&digits) && text[digits..].starts_with(['/', '?', '#'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shape_removes_its_sample_and_nothing_around_it() {
        for shape in SHAPES {
            let mut text = format!("設定は{} and on", shape.sample.concat());
            assert_eq!(redact(&mut text), [shape.name], "{text}");
            assert!(text.starts_with("設定は") && text.ends_with(" and on"), "{text}");
            assert!(!text.contains(&shape.sample[1][..8]), "{text}");
            assert_eq!(redact(&mut text), [""; 0], "{text}");
        }
    }

    #[test]
    fn a_password_goes_whatever_it_and_the_user_name_hold() {
        for (user, password) in
            [("me@example.com", "Hunter2"), ("app", "$ecr3t"), ("", "9ab/cd"), ("a", "1234")]
        {
            let mut text = format!("smtp://{user}:{password}@host:25/x");
            redact(&mut text);
            assert_eq!(text, format!("smtp://{user}:[REDACTED password in a URL]@host:25/x"));
        }
    }

    #[test]
    fn ordinary_text_survives() {
        for text in [
            "fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8",
            "550e8400-e29b-41d4-a716-446655440000",
            "the task-runner-configuration-for-everything and sk-learn-compatible-estimators",
            "https://example.com:8443/users/@me and ssh://git@example.com:22/a",
            "postgres://app:${DB_PASSWORD}@db/shop and amqp://app:$PASSWORD@mq",
            "http://localhost:3000?email=a@example.com and http://[::1]:8080/a/@me",
            "send a Bearer token, as in Bearer authentication-for-internal-services",
            "the file starts with -----BEGIN RSA PRIVATE KEY----- and the parser chokes",
        ] {
            assert_eq!(redact(&mut text.to_owned()), [""; 0], "{text}");
        }
    }
}
