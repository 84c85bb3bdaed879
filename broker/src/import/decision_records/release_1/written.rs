//! A decision record that a person wrote, in Nygard's style or MADR's.

use super::{
    lifecycle::{self, Lifecycle, patterns},
    page::Page,
};

patterns! {
    TITLE_NUMBER = concat!(
        r"(?i)^\[?",
        r"(?:adr[ _#-]*\d+\]?\s*(?:[.:)-]|–|—)?|\d+\s*(?:[.:)-]|–|—)\s|0\d+\s)\s*",
    );
    CHOSEN_LABEL = r"(?i)^chosen option: *";
}

pub struct Written {
    pub title: String,
    pub number: Option<u32>,
    /// The title, and the section that states the decision.
    pub text: String,
    /// Every other section.
    pub detail: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// What stands above the first section.
    Head,
    Status,
    Date,
    Decision,
    Links,
    Other,
}

/// `None` when the page is no decision record.
pub fn read(page: &Page, stem: &str) -> Option<Written> {
    let first = page.sections.get(1).filter(|first| role(&first.heading) == Role::Other);
    let titled = first.filter(|first| {
        page.front("title").is_none() || first.level == pulldown_cmark::HeadingLevel::H1
    });
    let heading =
        titled.map(|first| first.heading.as_str()).or(page.front("title")).unwrap_or(stem);
    let mut lifecycle = Lifecycle::default();
    for (key, value) in &page.front {
        lifecycle.take_labelled(&format!("{key}: {value}"));
    }

    let (mut decision, mut detail) = (None, Vec::new());
    for (index, section) in page.sections.iter().enumerate() {
        let is_head = index <= usize::from(titled.is_some());
        let role = if is_head { Role::Head } else { role(&section.heading) };
        if !is_head && lifecycle.take_field(&section.heading) {
            detail.push(without_lifecycle(section.body, Role::Head, &mut lifecycle));
            continue;
        }
        let body = without_lifecycle(section.body, role, &mut lifecycle);
        match role {
            Role::Decision if decision.is_none() && !body.is_empty() => decision = Some(body),
            Role::Head => detail.push(body),
            Role::Status | Role::Date | Role::Links if body.is_empty() => {}
            _ => detail.push(format!("{}:\n{body}", section.heading.trim_end_matches(':'))),
        }
    }

    let number = lifecycle::number(stem).or_else(|| lifecycle::number(heading));
    let states_decision =
        page.sections.iter().any(|section| role(&section.heading) == Role::Decision);
    let is_named = number.is_some() || stem.starts_with(|c: char| c.is_ascii_digit());
    let is_record = states_decision || (is_named && lifecycle.stage.is_some());
    if !is_record {
        return None;
    }
    let title = TITLE_NUMBER.replace(heading, "");
    let title = if title.is_empty() { heading } else { &title }.to_owned();
    let detail: Vec<_> =
        detail.iter().map(|part| part.trim()).filter(|part| !part.is_empty()).collect();
    Some(Written {
        text: decision.map_or_else(
            || title.clone(),
            |decision| format!("{title}: {}", CHOSEN_LABEL.replace(&decision, "")),
        ),
        title,
        number,
        detail: detail.join("\n\n"),
    })
}

fn role(heading: &str) -> Role {
    let name = heading.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase();
    match name.as_str() {
        "status" => Role::Status,
        "date" => Role::Date,
        "decision" | "decisions" | "the decision" | "decision outcome" | "outcome" => {
            Role::Decision
        }
        "links" | "more information" | "related" | "related decisions" | "references" => {
            Role::Links
        }
        _ => Role::Other,
    }
}

/// What remains of `body` once `lifecycle` has taken the lines that are its own.
fn without_lifecycle(body: &str, role: Role, lifecycle: &mut Lifecycle) -> String {
    let mut remains = |line: &&str| match role {
        Role::Head | Role::Links => !lifecycle.take_labelled(line),
        Role::Status => {
            if !lifecycle.take_field(line) {
                lifecycle.take_status(line);
            }
            false
        }
        Role::Date if lifecycle.date.is_none() => {
            lifecycle.take_date(line);
            false
        }
        _ => true,
    };
    let lines: Vec<_> = body.lines().map(str::trim_end).filter(&mut remains).collect();
    lines.join("\n").trim().to_owned()
}
