//! Stored text as Markdown that shows just that text, and back.

use protocol::text;

/// On one line.
pub fn inline(text: &str) -> String {
    escape(&text::one_line(text, usize::MAX))
}

/// Of all markup, only lists and simple code spans stay as they are.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for line in text::printable(text).lines().map(str::trim_end) {
        let is_rule = line.chars().all(|c| "-= \t".contains(c));
        let chars: Vec<char> = line.chars().collect();
        let is_word = |at: usize| chars.get(at).is_some_and(|c| c.is_alphanumeric());
        let mut code_end = 0;
        for (at, &c) in chars.iter().enumerate() {
            let after_word = at > 0 && is_word(at - 1);
            if c == '`' && at >= code_end && (at == 0 || chars[at - 1] != '`') {
                code_end = at + code_span(&chars[at..]).unwrap_or(0);
            }
            let is_markup = match c {
                '\\' | '`' | '*' | '~' | '<' | '[' | ']' | '|' => true,
                '_' => !(after_word && is_word(at + 1)),
                '#' | '>' => !after_word,
                '&' => is_word(at + 1) || chars.get(at + 1) == Some(&'#'),
                '-' | '=' => is_rule,
                _ => false,
            };
            escaped.extend((is_markup && at >= code_end).then_some('\\'));
            escaped.push(c);
        }
        escaped.push('\n');
    }
    escaped.trim_end().to_owned()
}

/// The length of the code span that `chars` start with, if it is harmless however it is parsed.
fn code_span(chars: &[char]) -> Option<usize> {
    let close = 1 + chars[1..].iter().position(|&c| "`\\<[]|".contains(c))?;
    (close > 1 && chars[close] == '`' && chars.get(close + 1) != Some(&'`')).then_some(close + 1)
}

pub fn unescape(markdown: &str) -> String {
    let mut chars = markdown.chars().peekable();
    let mut text = String::with_capacity(markdown.len());
    while let Some(c) = chars.next() {
        text.push(chars.next_if(|next| c == '\\' && next.is_ascii_punctuation()).unwrap_or(c));
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: RngSeed::Fixed(5),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_text_stays_text_and_comes_back(text in MARKUP) {
            check(&text);
        }
    }

    const MARKUP: &str = r"([-=#>*_`~|\\<\[\]()!&;: \na語]|<b>|\]\(x\)|1\. |&lt;){0,30}";

    fn check(text: &str) {
        let escaped = escape(text);
        let lines: Vec<_> = text.lines().map(str::trim_end).collect();
        assert_eq!(unescape(&escaped), lines.join("\n").trim_end());
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
        for event in Parser::new_ext(&escaped, options) {
            let is_plain = match &event {
                Event::Start(Tag::Paragraph | Tag::List(_) | Tag::Item) => true,
                Event::Start(Tag::CodeBlock(kind)) => kind.is_indented(),
                Event::End(_) | Event::Text(_) | Event::Code(_) | Event::SoftBreak => true,
                _ => false,
            };
            assert!(is_plain, "{event:?} in {escaped:?}");
        }
    }
}
