//! Tells a secret from what stands in the same place: a placeholder, code, or plain words.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use serde::Deserialize;

/// A value made only of these names a secret, or says something about one.
const STAND_INS: &str = "a access api auth bar baz changeme db dummy empty example false foo here \
    hidden key masked my new nil no none null old optional pass passwd password placeholder pw \
    pwd redacted required some str string test the todo token true undefined unset user value yes";
/// Prose names these after "password:".
const ALGORITHMS: [&str; 8] =
    ["argon2", "pbkdf2", "sha1", "sha2", "sha-", "sha512", "base64", "aes"];
/// A value that ends so is a variable which holds the secret.
const SECRET_NAME_ENDINGS: [&str; 6] =
    ["_password", "_passwd", "_pass", "_secret", "_key", "_token"];
const SHORTEST_PASSWORD: usize = 4;
const LONGEST_WORD: usize = 20;
/// Random text changes between digits and cases about every second character, and a name in
/// camel case about every sixth.
const CHARACTERS_PER_BREAK: usize = 5;
/// `k8s` and `i18n` have two.
const MOST_BREAKS_IN_A_WORD: usize = 2;
/// As many as a key of 64 bits has.
const FEWEST_HEX_DIGITS: usize = 16;

/// What a matched value must be. No placeholder passes any.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    /// The pattern says enough.
    #[default]
    Shape,
    /// Anything but words joined by dashes or the like.
    NotWords,
    /// Made by a machine.
    Random,
    /// Anything but code or a path.
    Literal,
    /// A literal that no sentence would hold: it has a digit or a symbol.
    Unwordlike,
    /// What stands between `user:` and `@`, unless that is a port, a tag or a path.
    Login,
    /// `user:password` in base64.
    Basic,
}

impl Check {
    pub fn passes(self, value: &str, after: &str) -> bool {
        !is_placeholder(value)
            && match self {
                Self::Shape => true,
                Self::NotWords => !is_words(value),
                Self::Random => is_random(value) && !is_code(value, after),
                Self::Literal => is_literal(value, after),
                Self::Unwordlike => is_literal(value, after) && is_unwordlike(value),
                Self::Login => is_login(value, after),
                Self::Basic => STANDARD_NO_PAD
                    .decode(value.trim_end_matches('='))
                    .is_ok_and(|login| login.contains(&b':') && str::from_utf8(&login).is_ok()),
            }
    }
}

/// `${PASSWORD}`, `$db_password`, `<password>`, `your-key` and `****` stand for a secret.
fn is_placeholder(value: &str) -> bool {
    let is_bracketed = |(open, close)| value.starts_with(open) && value.ends_with(close);
    let is_variable = |name: &str| {
        let has_words = name.contains('_');
        name.chars().all(|c| {
            c.is_ascii_alphabetic() || "_:.%".contains(c) || (has_words && c.is_ascii_digit())
        })
    };
    let lower = value.to_ascii_lowercase();
    let is_stand_in = |word: &str| {
        word.bytes().all(|byte| byte == b'x') || STAND_INS.split(' ').any(|known| known == word)
    };
    ["${", "$(", "{{", "#{", "%(", "<%", "[REDACTED"].iter().any(|open| value.starts_with(open))
        || [('{', '}'), ('<', '>'), ('[', ']')].into_iter().any(is_bracketed)
        || value.strip_prefix(['$', '%']).is_some_and(is_variable)
        || (lower.starts_with("your") && !value.contains(|c: char| c.is_ascii_digit()))
        || lower.split(|c| "-_ .*…•".contains(c)).all(is_stand_in)
}

fn is_literal(value: &str, after: &str) -> bool {
    let is_path = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start));
    value.len() >= SHORTEST_PASSWORD && !is_code(value, after) && !(is_path && is_words(value))
}

/// `read_password()`, `env["KEY"]`, `Vec<u8>`, `self.key`, `DB_PASS` or `newPassword`.
fn is_code(value: &str, after: &str) -> bool {
    let path = value.trim_start_matches(['&', '*', ':', '@']);
    let end = path.find(|c: char| !c.is_ascii_alphanumeric() && !"_.:".contains(c));
    let (name, rest) = path.split_at(end.unwrap_or(path.len()));
    if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') || !is_words(name) {
        return false;
    }
    if !rest.is_empty() {
        return rest.starts_with(['(', '[', '<']) || rest.starts_with("!(");
    }
    let is_quoted = after.starts_with(['"', '\'']);
    let lower = name.to_ascii_lowercase();
    let names_a_secret = SECRET_NAME_ENDINGS.iter().any(|ending| lower.ends_with(ending))
        || (name.starts_with(char::is_lowercase) && name.ends_with("Password"));
    let is_member = name.contains('.') && !name.ends_with(|c: char| c.is_ascii_digit());
    !is_quoted && (names_a_secret || is_member || name.contains("::"))
}

fn is_unwordlike(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_slug = value.contains(['-', '_', '/', '.']) && lower == value && is_words(value);
    value.contains(|c: char| c.is_ascii_alphabetic())
        && value.contains(|c: char| c.is_ascii_digit() || "!@#$%^+".contains(c))
        && !is_slug
        && !ALGORITHMS.iter().any(|name| lower.starts_with(name))
}

fn is_login(value: &str, after: &str) -> bool {
    let port_end = value.find(|c: char| "/?#,;)]>|".contains(c) || !c.is_ascii());
    let starts_with_port = port_end.is_some_and(|end| {
        let port = &value[..end];
        let is_number = (2..=5).contains(&end) && port.bytes().all(|byte| byte.is_ascii_digit());
        is_number || port.eq_ignore_ascii_case("port") || (end > 1 && is_placeholder(port))
    });
    let is_image_tag = after.starts_with("@sha256:") || after.starts_with("@sha512:");
    !starts_with_port && !is_image_tag && !value.ends_with(".git") && !value.starts_with("<port>")
}

fn is_words(value: &str) -> bool {
    let is_word = |word: &str| {
        let most_breaks = MOST_BREAKS_IN_A_WORD.max(word.len() / CHARACTERS_PER_BREAK);
        word.len() <= LONGEST_WORD && breaks(word) <= most_breaks
    };
    !is_hex(value) && value.split(|c: char| !c.is_ascii_alphanumeric()).all(is_word)
}

fn is_random(value: &str) -> bool {
    is_hex(value) || (!is_words(value) && breaks(value) * CHARACTERS_PER_BREAK >= value.len())
}

fn is_hex(value: &str) -> bool {
    value.len() >= FEWEST_HEX_DIGITS && value.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
}

/// How often a letter meets a digit, or a capital follows a small letter.
fn breaks(value: &str) -> usize {
    let is_break = |(left, right): &(u8, u8)| {
        (left.is_ascii_lowercase() && right.is_ascii_uppercase())
            || (left.is_ascii_alphabetic() && right.is_ascii_digit())
            || (left.is_ascii_digit() && right.is_ascii_alphabetic())
    };
    value.bytes().zip(value.bytes().skip(1)).filter(is_break).count()
}
