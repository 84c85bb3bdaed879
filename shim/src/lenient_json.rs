//! JSON as clients really send it.

use serde_json::Value;

/// Parses `bytes`, with U+FFFD for invalid UTF-8 and for half of a surrogate pair.
pub fn parse(bytes: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(bytes).or_else(|_| {
        let text = protocol::encoding::decode_lossy(bytes);
        serde_json::from_str(&protocol::text::mend_surrogates(&text))
    })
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
