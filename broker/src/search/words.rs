//! Splitting text into words. Accents, width and letter case are folded, identifiers and paths
//! count both whole and split, and scripts without spaces become overlapping pairs.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// Longer runs are hashes or data, and are cut here.
const LONGEST_WORD: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Plain,
    /// Capitalised inside a sentence, or otherwise spelt like a name: `Redis`, `gRPC`, `S3`.
    Name,
    /// One hump of a word in camel case, which came whole before it.
    Hump,
    /// A whole identifier or path, whose parts follow as words of their own.
    Whole,
    /// Two characters of Chinese, Japanese or Korean, or one that stands alone.
    Pair,
    /// The last character of a longer run, which starts no pair.
    Tail,
}

/// A capital letter marks a name only inside a sentence.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    SentenceStart,
    Inside,
}

/// Calls `visit` with each word in lower case.
pub fn split(text: &str, mut visit: impl FnMut(&str, Shape)) {
    let mut lower = String::new();
    let mut position = Position::SentenceStart;
    for chunk in fold(text).split_ascii_whitespace() {
        if chunk.bytes().all(|byte| byte.is_ascii_lowercase()) {
            visit(&chunk[..chunk.len().min(LONGEST_WORD)], Shape::Plain);
            position = Position::Inside;
            continue;
        }
        let mut emit = |word: &str, shape| {
            let word = &word[..protocol::text::floor_boundary(word, LONGEST_WORD)];
            if word.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
                return visit(word, shape);
            }
            lower.clear();
            lower.extend(word.chars().flat_map(char::to_lowercase));
            visit(&lower, shape);
        };
        for run in runs(chunk) {
            if run.starts_with(is_unspaced) {
                pairs(run, &mut emit);
            } else {
                spaced(run, position, &mut emit);
            }
        }
        let ends_sentence = chunk.ends_with(['.', '!', '?', ':']);
        position = if ends_sentence { Position::SentenceStart } else { Position::Inside };
    }
}

#[inline]
pub fn is_unspaced(c: char) -> bool {
    !c.is_ascii()
        && matches!(c, '\u{0e00}'..='\u{0e7f}' | '\u{1100}'..='\u{11ff}' | '\u{3005}'..='\u{3007}'
        | '\u{3041}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' | '\u{3130}'..='\u{318f}'
        | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}'
        | '\u{20000}'..='\u{3134f}')
}

fn fold(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    // Only the accents of European scripts go: other scripts' marks tell words apart.
    let mut previous = ' ';
    let bare = text.nfkd().filter(|&c| {
        // Russian й is a letter of its own, and many endings have it.
        let is_short_i = matches!((std::mem::replace(&mut previous, c), c), ('и' | 'И', '\u{306}'));
        is_short_i || !matches!(c, '\u{300}'..='\u{36f}')
    });
    let mut folded = String::with_capacity(text.len());
    for c in bare.nfc() {
        match c {
            '\u{2019}' => folded.push('\''),
            _ if c.is_whitespace() => folded.push(' '),
            'ß' => folded.push_str("ss"),
            'ø' | 'Ø' => folded.push('o'),
            'ł' | 'Ł' => folded.push('l'),
            'ς' => folded.push('σ'),
            _ => folded.push(c),
        }
    }
    Cow::Owned(folded)
}

/// Splits where the script changes between spaced and unspaced.
fn runs(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let unspaced = is_unspaced(rest.chars().next()?);
        let run;
        (run, rest) =
            rest.split_at(rest.find(|c| is_unspaced(c) != unspaced).unwrap_or(rest.len()));
        Some(run)
    })
}

fn pairs(run: &str, emit: &mut impl FnMut(&str, Shape)) {
    let mut previous = None;
    for (start, c) in run.char_indices() {
        if let Some(previous) = previous {
            emit(&run[previous..start + c.len_utf8()], Shape::Pair);
        }
        previous = Some(start);
    }
    let last = previous.unwrap_or_default();
    emit(&run[last..], if last == 0 { Shape::Pair } else { Shape::Tail });
}

fn spaced(run: &str, position: Position, emit: &mut impl FnMut(&str, Shape)) {
    for token in run.split(|c: char| !is_letter(c) && !is_joiner(c)) {
        let mut start = 0;
        // The sign in C++ or F# belongs to the word before it.
        for (at, sign) in token.match_indices(['+', '#']) {
            let end = at + if sign == "+" { 2 } else { 1 };
            let is_sign = token[at..].starts_with("++")
                || (sign == "#" && !token[end..].starts_with(is_letter));
            if is_sign && token[..at].ends_with(is_letter) {
                let word = start + token[start..at].rfind(is_joiner).map_or(0, |joiner| joiner + 1);
                compound(&token[start..word], position, emit);
                emit(&token[word..end], Shape::Name);
                start = end;
            }
        }
        compound(&token[start..], position, emit);
    }
}

fn compound(token: &str, position: Position, emit: &mut impl FnMut(&str, Shape)) {
    let core = token.trim_matches(is_joiner);
    let core = core.strip_suffix("'s").unwrap_or(core);
    if core.contains(|c| is_joiner(c) && c != '\'') {
        emit(core, Shape::Whole);
        let name = core.rsplit(['/', '\\']).next().filter(|name| name.len() < core.len());
        name.filter(|name| name.contains(is_joiner)).inspect(|name| emit(name, Shape::Whole));
        let parts = core.split(is_joiner).filter(|part| !part.is_empty());
        parts.for_each(|part| humps(part, position, emit));
    } else if !core.is_empty() {
        humps(core, position, emit);
    }
}

fn is_joiner(c: char) -> bool {
    matches!(c, '_' | '-' | '.' | '/' | '\\' | ':' | '+' | '#' | '\'')
}

/// Marks that belong to a letter, as in Devanagari, stay in the word.
fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || (!c.is_ascii() && unicode_normalization::char::is_combining_mark(c))
}

/// Emits a word, and its parts too when it is in camel case.
fn humps(word: &str, position: Position, emit: &mut impl FnMut(&str, Shape)) {
    let mut letters = word.chars();
    let is_capitalised =
        letters.next().is_some_and(char::is_uppercase) && position == Position::Inside;
    let is_odd = letters.any(|c| c.is_uppercase() || c.is_ascii_digit());
    emit(word, if is_capitalised || is_odd { Shape::Name } else { Shape::Plain });
    if !is_odd {
        return;
    }

    let bytes = word.as_bytes();
    let starts_part = |&at: &usize| {
        let goes_on_small =
            bytes[at + 1..].iter().take(2).filter(|byte| byte.is_ascii_lowercase()).count() == 2;
        bytes[at].is_ascii_uppercase()
            && (bytes[at - 1].is_ascii_lowercase()
                || (bytes[at - 1].is_ascii_uppercase() && goes_on_small))
    };
    let mut start = 0;
    for at in (1..bytes.len()).filter(starts_part) {
        emit(&word[start..at], Shape::Hump);
        start = at;
    }
    if start > 0 {
        emit(&word[start..], Shape::Hump);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> String {
        let mut words = Vec::new();
        split(text, |word, _| words.push(word.to_owned()));
        words.join(" ")
    }

    #[test]
    fn text_splits_into_folded_words() {
        for (text, expected) in [
            ("Café, ＡＢＣ Straße", "cafe abc strasse"),
            ("C++, C# and C/C++.", "c++ c# and c c++"),
            ("C++17/F#, a+b, page#top", "c++ 17 f# a+b a b page#top page top"),
            ("(src/db.rs)", "src/db.rs db.rs src db rs"),
            ("@scope/pkg retry-loop", "scope/pkg scope pkg retry-loop retry loop"),
            ("parseHTTPRequest URLs", "parsehttprequest parse http request urls"),
            ("won\u{2019}t, Ada's", "won't ada"),
            ("缓存层改用redb实现", "缓存 存层 层改 改用 用 redb 实现 现"),
            ("ｶﾞｽ 값", "ガス ス 값"),
            ("\" -- ?!", ""),
        ] {
            assert_eq!(words(text), expected, "{text}");
        }
    }
}
