//! Whether a prompt sounds like a decision being settled. It goes by English phrases, and errs on
//! the side of silence: a missed reminder costs little, and a frequent one gets ignored.

/// Words with which people settle a matter. `^` stands for a clause's start, and `$` for its end.
const SETTLES: [&str; 58] = [
    "we decided",
    "we've decided",
    "we have decided",
    "i decided",
    "i've decided",
    "i have decided",
    "team decided",
    "team has decided",
    "^ decided",
    "it's decided",
    "that's decided",
    "is decided",
    "^ decision $",
    "final decision",
    "decision is made",
    "decision is final",
    "my decision is",
    "our decision is",
    "^ the decision is",
    "final call $",
    "that's final",
    "this is final",
    "it's final",
    "^ final $",
    "^ final answer $",
    "that's settled",
    "it's settled",
    "^ settled",
    "settles it",
    "settled on",
    "let's settle",
    "we agreed",
    "we've agreed",
    "^ agreed",
    "let's go with",
    "we'll go with",
    "we will go with",
    "i'll go with",
    "we're going with",
    "we are going with",
    "i'm going with",
    "^ go with",
    "^ going with",
    "let's stick with",
    "we'll stick with",
    "we're sticking with",
    "we are sticking with",
    "we're staying with",
    "we'll stay with",
    "let's standardize on",
    "let's standardise on",
    "we'll use",
    "we will use",
    "from now on",
    "^ going forward",
    "lock that in",
    "lock it in",
    "it is $",
];

/// Before such a phrase in its sentence, these leave the matter open, or only ask about it.
const LEAVES_OPEN: [&str; 22] = [
    "if", "unless", "whether", "maybe", "perhaps", "once", "until", "before", "when", "not",
    "nothing", "haven't", "hasn't", "isn't", "what", "why", "how", "where", "which", "suppose",
    "assume", "as",
];

/// What may come before a clause's real start.
const INTERJECTIONS: [&str; 12] = [
    "ok", "okay", "so", "then", "fine", "good", "great", "right", "alright", "yes", "yeah", "well",
];

pub fn settles_a_decision(prompt: &str) -> bool {
    let prose = own_prose(prompt).to_lowercase().replace('’', "'").replace("lets ", "let's ");
    let sentences = prose.split_inclusive(['.', '!', '?', '\n']);
    sentences.filter(|sentence| !sentence.ends_with('?')).any(sentence_settles)
}

/// Without code, and without what is quoted from elsewhere.
fn own_prose(prompt: &str) -> String {
    let outside = |text: &str, mark: &str| Vec::from_iter(text.split(mark).step_by(2)).join(" ");
    let prose =
        ["```", "`", "\""].into_iter().fold(prompt.to_owned(), |text, mark| outside(&text, mark));
    Vec::from_iter(prose.lines().filter(|line| !line.trim_start().starts_with('>'))).join("\n")
}

fn sentence_settles(sentence: &str) -> bool {
    let mut marked = String::from(" ");
    for clause in sentence.replace(" - ", ",").split([',', ';', ':', '—', '–']) {
        let words = clause.split(|letter: char| !letter.is_alphanumeric() && letter != '\'');
        let words = words.filter(|word| !word.is_empty());
        let words = words.skip_while(|word| INTERJECTIONS.contains(word));
        marked += &format!("^ {} $ ", Vec::from_iter(words).join(" "));
    }
    SETTLES
        .iter()
        .filter_map(|phrase| marked.find(&format!(" {phrase} ")))
        .any(|start| !marked[..start].split(' ').any(|word| LEAVES_OPEN.contains(&word)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One prompt a line, after `ordinary` or `settles`. All were written and labelled by a model.
    const PROMPTS: &str = include_str!("../../../tests/fixtures/prompts.txt");

    fn labelled(label: &str) -> (Vec<&str>, Vec<&str>) {
        let prompts = PROMPTS.lines().filter_map(|line| line.strip_prefix(label));
        prompts.partition(|prompt| settles_a_decision(prompt))
    }

    #[test]
    fn it_fires_on_under_three_in_a_hundred_ordinary_prompts() {
        let (fired, silent) = labelled("ordinary ");
        println!("{} of {}: {fired:#?}", fired.len(), fired.len() + silent.len());
        assert!(silent.len() > 250 && fired.len() * 100 < (fired.len() + silent.len()) * 3);
    }

    #[test]
    fn it_fires_on_most_prompts_that_settle_something() {
        let (fired, silent) = labelled("settles ");
        println!("{} of {}; missed: {silent:#?}", fired.len(), fired.len() + silent.len());
        assert!(fired.len() > silent.len() * 2);
    }

    #[test]
    fn pasted_and_quoted_words_are_not_the_persons() {
        assert!(settles_a_decision("Run `make`. OK, we’ve decided: SQLite"));
        for prompt in ["Fix:\n```\n// we decided to\n```", "> We decided on X\nReply to this"] {
            assert!(!settles_a_decision(prompt), "{prompt}");
        }
    }
}
