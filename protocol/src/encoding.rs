//! The one place where bytes become text. They are UTF-8, unless a byte order mark says UTF-16.
//! The mark is dropped, and nothing is guessed.

use std::borrow::Cow;

use encoding_rs::UTF_8;

/// Bytes that are not text throughout.
#[derive(Debug, thiserror::Error)]
#[error("line {line} {flaw}")]
pub struct NotText {
    /// The first line that shows the flaw.
    pub line: usize,
    pub flaw: Flaw,
    /// The whole input, with U+FFFD for each malformed sequence.
    pub lossy: String,
}

/// Each message continues a sentence whose subject is the line.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Flaw {
    #[error("is not {encoding}; save the file as UTF-8")]
    Malformed { encoding: &'static str },
    #[error(
        "holds a NUL byte, so the file is UTF-16 without a byte order mark, damaged, or not \
         text; save the file as UTF-8"
    )]
    Nul,
}

/// Borrows from `bytes` when they are UTF-8.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    let (at, flaw) = if let Some(at) = text.find('\0') {
        (at, Flaw::Nul)
    } else if is_malformed {
        let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        (at, Flaw::Malformed { encoding: encoding.name() })
    } else {
        return Ok(text);
    };
    let line = text[..at].matches('\n').count() + 1;
    Err(NotText { line, flaw, lossy: text.into_owned() })
}

/// For input that nobody could be asked to save again.
pub fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    decode(bytes).unwrap_or_else(|error| Cow::Owned(error.lossy))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_names_the_encoding_and_is_dropped() {
        for bytes in
            [&b"\xc3\xa9"[..], b"\xef\xbb\xbf\xc3\xa9", b"\xff\xfe\xe9\0", b"\xfe\xff\0\xe9"]
        {
            assert_eq!(decode(bytes).unwrap(), "é");
        }
    }

    #[test]
    fn what_is_not_text_names_its_line_and_flaw() {
        for (bytes, line, flaw) in [
            (&b"a\ncaf\xe9"[..], 2, Flaw::Malformed { encoding: "UTF-8" }),
            (b"\xff\xfea\0b", 1, Flaw::Malformed { encoding: "UTF-16LE" }),
            (b"a\0\n\0\xe9\0", 1, Flaw::Nul),
        ] {
            let error = decode(bytes).unwrap_err();
            assert_eq!((error.line, error.flaw), (line, flaw));
        }
    }
}
