//! Detects a malformed call in which one argument runs on into the markup of the next.

/// Whether the text of the argument `own` runs on into the markup for the argument `other`.
/// Ordinary XML opens the tags that it closes, and closes those that it opens.
pub fn swallows(own: &str, text: &str, other: &str) -> bool {
    if !text.contains('<') {
        return false;
    }
    let openers = [format!("<parameter name=\"{other}\">"), format!("<{other}>")];
    let Some(at) = openers.iter().find_map(|opener| text.rfind(opener)) else { return false };
    let (before, after) = text.split_at(at);
    let closes_unopened = |tag: &str| {
        before.matches(&format!("</{tag}>")).count() > before.matches(&format!("<{tag}")).count()
    };
    let is_tail = after.starts_with(&openers[0])
        && (!after.contains("</parameter>")
            || (!before.contains('<') && after.trim_end().ends_with('>')));
    closes_unopened(own) || closes_unopened("parameter") || is_tail
}
