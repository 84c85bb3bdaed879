//! Cutting and cleaning stored text for display. Cuts fall between characters.

mod hidden;

use std::borrow::Cow;

pub use hidden::{printable_json, revealed, without_hidden};

/// Marks a cut. It is ASCII, because some clients split wider characters.
pub const CUT: &str = "...";
pub const HEADLINE_BYTES: usize = 100;

/// `text` within `limit` bytes, ending in [`CUT`] when some was left out.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return Cow::Borrowed(text);
    }
    let kept = &text[..floor_boundary(text, limit.saturating_sub(CUT.len()))];
    Cow::Owned(format!("{}{CUT}", kept.trim_end()))
}

/// The last character boundary at or before `index`.
pub fn floor_boundary(text: &str, index: usize) -> usize {
    (0..=index.min(text.len())).rev().find(|&at| text.is_char_boundary(at)).unwrap_or(0)
}

/// The start of `text` on one line, short enough to stand for the entry in a list.
pub fn headline(text: &str) -> String {
    one_line(text, HEADLINE_BYTES)
}

/// `text` on one line within `limit` bytes, without characters that steer a terminal.
pub fn one_line(text: &str, limit: usize) -> String {
    let start = &text.as_bytes()[..text.len().min(limit.saturating_add(2))];
    let is_tidy = start.iter().all(|byte| (b' '..=b'~').contains(byte))
        && start.trim_ascii().len() == start.len()
        && !start.windows(2).any(|pair| pair == b"  ");
    if is_tidy {
        return clip(text, limit).into_owned();
    }
    let mut line = String::with_capacity(text.len().min(limit));
    for word in text.split_whitespace() {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(&printable(word));
        if line.len() > limit {
            return clip(&line, limit).into_owned();
        }
    }
    line
}

/// `text` with U+FFFD for each character that is hidden, steers a terminal or reorders a line.
/// Line feeds and tabs stay, and CRLF becomes a line feed.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(steers) {
        return without_hidden(text);
    }
    Cow::Owned(without_hidden(text).replace("\r\n", "\n").replace(steers, "\u{fffd}"))
}

fn steers(c: char) -> bool {
    let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    reorders || (c.is_control() && c != '\n' && c != '\t')
}

/// JavaScript writes half an emoji as an escape that is no character. It becomes U+FFFD.
pub fn mend_surrogates(text: &str) -> Cow<'_, str> {
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut mended = Cow::Borrowed(text);
    let mut next = 0;
    for (at, _) in text.match_indices('\\') {
        if at < next {
            continue;
        }
        next = at + 2;
        match unit(at) {
            Some(0xd800..0xdc00) if matches!(unit(at + 6), Some(0xdc00..0xe000)) => next = at + 12,
            Some(0xd800..0xe000) => mended.to_mut().replace_range(at + 2..at + 6, "fffd"),
            _ => {}
        }
    }
    mended
}

/// `1 entry`, `2 entries`.
pub fn count(n: usize, one: &str, many: &str) -> String {
    format!("{n} {}", if n == 1 { one } else { many })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_fall_between_characters_at_every_limit() {
        let text = "a語🧾b語🧾c語🧾";
        for limit in CUT.len()..text.len() {
            let clipped = clip(text, limit);
            assert!(clipped.len() <= limit);
            assert!(text.starts_with(clipped.strip_suffix(CUT).unwrap()));
        }
    }

    #[test]
    fn escapes_cannot_reach_a_terminal() {
        assert_eq!(printable("a\x1b[2Jb\r\nc\u{9b}\u{202e}"), "a\u{fffd}[2Jb\nc\u{fffd}\u{fffd}");
        assert_eq!(one_line(" a\n\tb\x07 ", 20), "a b\u{fffd}");
    }
}
