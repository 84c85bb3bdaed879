//! Characters that a model reads and a person does not see, such as Unicode's tags.
//!
//! Emoji and many scripts need some of them, so those count as hidden only where they do no work.

use std::{borrow::Cow, fmt::Write};

/// The only tag sequences that fonts draw: the flags of England, Scotland and Wales.
const FLAG_TAGS: [&str; 3] = [
    "\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];
const BLACK_FLAG: char = '\u{1f3f4}';
/// A tag is an ASCII character plus this.
const FIRST_TAG: u32 = 0xe0000;
/// An emoji may have a selector and then a joiner.
const LONGEST_RUN: usize = 2;

#[derive(Clone, Copy)]
enum Invisible {
    /// Picks a form of the character before it.
    Selector,
    IdeographSelector,
    /// Joins or parts letters and emoji. ASCII needs none.
    Joiner,
    /// A soft hyphen or a direction mark, which any script may have.
    Mark,
    /// Running text never needs it.
    Other,
}

/// `text` with a visible mark for each hidden character. It is never longer, and JSON stays JSON.
pub fn without_hidden(text: &str) -> Cow<'_, str> {
    replace(text, hidden(text), |c, out| {
        out.push(if c.len_utf8() < '\u{fffd}'.len_utf8() { '?' } else { '\u{fffd}' });
    })
}

/// `text` with its hidden characters spelled out: `<U+200B>`, and for tags `<hidden: words>`.
pub fn revealed(text: &str) -> Cow<'_, str> {
    const OPEN: &str = "<hidden: ";
    let mut tags_end = None;
    replace(text, hidden(text), |c, out| {
        let ascii = u32::from(c).checked_sub(FIRST_TAG).and_then(char::from_u32);
        let Some(ascii) = ascii.filter(|ascii| (' '..='~').contains(ascii)) else {
            let _ = write!(out, "<U+{:04X}>", u32::from(c));
            return;
        };
        if tags_end == Some(out.len()) {
            out.pop();
        } else {
            out.push_str(OPEN);
        }
        out.extend([ascii, '>']);
        tags_end = Some(out.len());
    })
}

/// The same JSON value, with escapes for what is hidden or could steer a terminal.
pub fn printable_json(json: &str) -> Cow<'_, str> {
    let mut unsafe_characters: Vec<_> =
        hidden(json).chain(json.char_indices().filter(|&(_, c)| super::steers(c))).collect();
    unsafe_characters.sort_unstable();
    replace(json, unsafe_characters.into_iter(), |c, out| {
        for unit in c.encode_utf16(&mut [0; 2]) {
            let _ = write!(out, "\\u{unit:04x}");
        }
    })
}

fn replace(
    text: &str,
    characters: impl Iterator<Item = (usize, char)>,
    mut write: impl FnMut(char, &mut String),
) -> Cow<'_, str> {
    let (mut out, mut copied) = (String::new(), 0);
    for (at, c) in characters {
        out.push_str(&text[copied..at]);
        write(c, &mut out);
        copied = at + c.len_utf8();
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(out + &text[copied..]) }
}

/// Each hidden character with its position.
fn hidden(text: &str) -> impl Iterator<Item = (usize, char)> {
    let text = if text.is_ascii() { "" } else { text };
    let (mut base, mut run, mut flag_end) = (' ', 0, 0);
    text.char_indices().filter(move |&(at, c)| {
        let after = &text[at + c.len_utf8()..];
        let Some(class) = classify(c) else {
            (base, run) = (c, 0);
            if c == BLACK_FLAG
                && let Some(tags) = FLAG_TAGS.iter().find(|tags| after.starts_with(**tags))
            {
                flag_end = at + c.len_utf8() + tags.len();
            }
            return false;
        };
        run += 1;
        let does_work = match class {
            Invisible::Selector => run == 1 && (!base.is_ascii() || after.starts_with('\u{20e3}')),
            Invisible::IdeographSelector => run == 1 && is_ideograph(base),
            Invisible::Joiner => {
                let joins_next =
                    after.starts_with(|c: char| !c.is_ascii() && classify(c).is_none());
                run <= LONGEST_RUN && (!base.is_ascii() || joins_next)
            }
            Invisible::Mark => run == 1 || (run <= LONGEST_RUN && !base.is_ascii()),
            Invisible::Other => at < flag_end,
        };
        !does_work
    })
}

/// Unicode's default ignorable characters and annotation marks, less the bidi controls, which
/// [`super::printable`] marks.
fn classify(c: char) -> Option<Invisible> {
    Some(match u32::from(c) {
        0xad | 0x61c | 0x200e | 0x200f => Invisible::Mark,
        0x180b..=0x180d | 0x180f | 0xfe00..=0xfe0f => Invisible::Selector,
        0xe0100..=0xe01ef => Invisible::IdeographSelector,
        0x34f | 0x115f | 0x1160 | 0x180e | 0x200b..=0x200d | 0x2060 => Invisible::Joiner,
        0x17b4 | 0x17b5 | 0x2061..=0x2065 | 0x206a..=0x206f | 0x3164 | 0xfeff | 0xffa0 => {
            Invisible::Other
        }
        0xfff0..=0xfffb | 0x1bca0..=0x1bca3 | 0x1d173..=0x1d17a | 0xe0000..=0xe0fff => {
            Invisible::Other
        }
        _ => return None,
    })
}

fn is_ideograph(c: char) -> bool {
    matches!(u32::from(c), 0x3400..=0x9fff | 0xf900..=0xfaff | 0x20000..=0x3ffff)
}
