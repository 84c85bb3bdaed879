//! Whether a prompt sounds like a decision being settled. It goes by English phrases, and errs on
//! the side of silence: a missed reminder costs little, and a frequent one gets ignored.

/// Words with which people settle a matter. `^` stands for a clause's start, and `$` for its end.
const SETTLES: &str = "we decided, we've decided, we have decided, i decided on, i've decided, \
    i have decided, team decided, team has decided, it's decided, that's decided, \
    my final decision, our final decision, decision is made $, decision is final, my decision is, \
    our decision is, ^ the decision is to, that's final $, this is final $, that's settled, \
    it's settled, settles it $, we settled on, we've settled on, team settled on, \
    let's settle on, we agreed, we've agreed, let's go with, we'll go with, we will go with, \
    i'll go with, we're going with, we are going with, i'm going with, ^ go with, ^ going with, \
    let's stick with, we'll stick with, we're sticking with, we are sticking with, \
    we're staying with, we'll stay with, let's standardize on, let's standardise on, ^ we'll use, \
    ^ we will use, we've chosen, ^ from now on, from now on $, ^ going forward, \
    lock that in $, lock it in $";
/// These settle a matter when they are a sentence's whole first clause, as in "Decided: no ORM".
const LABELS: &str = "decided, decision, final, final call, final decision, settled";
/// Anywhere earlier in the sentence, these leave the matter open.
const CONDITIONS: &str = "if, unless, once, until, before, suppose, assume, maybe, perhaps";
/// Earlier in the same clause, these deny the phrase or only refer to it.
const DOUBTS: &str = "not, never, nothing, don't, can't, haven't, hasn't, isn't, whether, \
    what, why, how, where, which, when, as, have, remember, remind";
/// After the phrase, these point to the task at hand, as in "we'll use this output".
const POINTERS: &str = "this, these, it, them";
/// What may come before a clause's real start.
const INTERJECTIONS: &str =
    "ok, okay, so, then, fine, good, great, right, alright, yes, yeah, well";

pub fn settles_a_decision(prompt: &str) -> bool {
    // Clients pass on their own notices as prompts, in tags.
    if prompt.trim_start().starts_with('<') {
        return false;
    }
    let mut prose = own_prose(prompt).to_lowercase().replace('’', "'").replace("lets ", "let's ");
    for end in [".", "!", "?"] {
        prose = prose.replace(&format!("{end} "), &format!("{end}\n"));
    }
    prose.lines().any(sentence_settles)
}

/// Without code, and without what is quoted from elsewhere.
fn own_prose(prompt: &str) -> String {
    let outside = |text: &str, mark: &str| Vec::from_iter(text.split(mark).step_by(2)).join(" ");
    let prose =
        ["```", "`", "\""].into_iter().fold(prompt.to_owned(), |text, mark| outside(&text, mark));
    Vec::from_iter(prose.lines().filter(|line| !line.trim_start().starts_with('>'))).join("\n")
}

fn sentence_settles(sentence: &str) -> bool {
    let sentence = sentence.trim_end().replace(" - ", ",");
    let clauses = sentence.split([',', ';', ':', '—', '–']).map(words);
    let mut clauses: Vec<Vec<&str>> = clauses.filter(|words| !words.is_empty()).collect();
    if sentence.ends_with('?') {
        clauses.pop();
    }
    let is_labelled = clauses.first().is_some_and(|first| holds(LABELS, &first.join(" ")));
    let is_unconditional = |words: &&Vec<&str>| !holds(CONDITIONS, words[0]);
    is_labelled || clauses.iter().take_while(is_unconditional).any(|words| clause_settles(words))
}

fn words(clause: &str) -> Vec<&str> {
    let words = clause.split(|letter: char| !letter.is_alphanumeric() && letter != '\'');
    words.filter(|word| !word.is_empty()).skip_while(|word| holds(INTERJECTIONS, word)).collect()
}

fn clause_settles(words: &[&str]) -> bool {
    let is_hedge = |word: &str| holds(DOUBTS, word) || holds(CONDITIONS, word);
    if let [choice, "it", "is"] = words {
        return !is_hedge(choice) && !matches!(*choice, "here" | "there");
    }
    let marked = format!(" ^ {} $ ", words.join(" "));
    let mut matches =
        SETTLES.split(", ").filter_map(|phrase| marked.split_once(&format!(" {phrase} ")));
    matches.any(|(before, after)| {
        let next = after.split(' ').next().unwrap_or_default();
        !before.split(' ').any(is_hedge) && !holds(POINTERS, next)
    })
}

fn holds(list: &str, wanted: &str) -> bool {
    list.split(", ").any(|listed| listed == wanted)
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
        assert!(fired.len() > silent.len());
    }

    #[test]
    fn pasted_and_quoted_words_are_not_the_persons() {
        assert!(settles_a_decision("Run `make`. OK, we’ve decided: SQLite"));
        for prompt in ["Fix:\n```\n// we decided to\n```", "> We decided on X\nReply to this"] {
            assert!(!settles_a_decision(prompt), "{prompt}");
        }
    }
}
