//! YAML or TOML at the top of a document. It is read line by line, because real files hold what no
//! parser accepts, such as a bare link.

/// The fields, and the text after them.
pub fn split(text: &str) -> (Vec<(String, String)>, &str) {
    let fenced = [("---", ':'), ("+++", '=')].into_iter().find_map(|(fence, separator)| {
        let inside = text.trim_start().strip_prefix(fence)?;
        let (block, rest) = inside.split_once(&format!("\n{fence}"))?;
        // A document may also open with a rule.
        let first = block.lines().find(|line| !line.is_empty() && !line.starts_with("# "))?;
        let is_prose = block.contains("\n## ") || first.starts_with('-');
        (!is_prose).then(|| (fields(block, separator), rest))
    });
    fenced.unwrap_or((Vec::new(), text))
}

fn fields(block: &str, separator: char) -> Vec<(String, String)> {
    let mut fields: Vec<(String, String)> = Vec::new();
    for line in block.lines().map(str::trim).filter(|line| !line.starts_with('#')) {
        match (line.strip_prefix("- "), line.split_once(separator), fields.last_mut()) {
            (Some(item), _, Some((_, list))) => {
                list.extend([if list.is_empty() { "" } else { ", " }, unquote(item)]);
            }
            (_, Some((key, value)), _) => {
                fields.push((key.trim().to_lowercase(), unquote(value).to_owned()));
            }
            (_, None, Some((_, folded))) if !line.is_empty() => {
                *folded = format!("{} {line}", folded.trim_start_matches(['>', '|', '-']));
            }
            _ => {}
        }
    }
    fields
}

fn unquote(value: &str) -> &str {
    let value = value.trim();
    let quoted =
        ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.rsplit_once(quote));
    quoted.or_else(|| value.split_once("  #")).map_or(value, |(inside, _)| inside)
}
