//! JSON as clients really send it.

use serde_json::Value;

/// Parses `bytes`, with U+FFFD for invalid UTF-8 and for half of a surrogate pair.
pub fn parse(bytes: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(bytes).or_else(|_| {
        let text = String::from_utf8_lossy(bytes);
        serde_json::from_str(&without_lone_surrogates(text.trim_start_matches('\u{feff}')))
    })
}

fn without_lone_surrogates(mut json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::with_capacity(json.len());
    while let Some(at) = json.find('\\') {
        mended.push_str(&json[..at]);
        json = &json[at..];
        let (length, is_lone) = match (unit(json), json.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, false),
            (Some(0xd800..0xe000), _) => (6, true),
            // An escaped backslash is passed whole, so that it starts no escape.
            _ => (if json.starts_with("\\\\") { 2 } else { 1 }, false),
        };
        mended.push_str(if is_lone { "\u{fffd}" } else { &json[..length] });
        json = &json[length..];
    }
    mended + json
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let parsed = parse(br#""\ud83e, \ud83e\udd80, \\ud83e, \udd80\ud83e""#).unwrap();
        assert_eq!(parsed, "\u{fffd}, \u{1f980}, \\ud83e, \u{fffd}\u{fffd}");
    }
}
