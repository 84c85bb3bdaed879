//! What was written against release 1 keeps working. Each fixture lists what release 1 offered,
//! one fact a line, and is never regenerated: a failure here is a broken promise.

use std::{
    collections::{BTreeSet, HashMap},
    fs,
};

use regex_lite::Regex;
use serde_json::{Value, json};

use crate::support::{BROKER, SHIM, Sandbox, assert_contains, each, fixture, help, text};

type Facts = BTreeSet<String>;

#[test]
fn tools_take_the_same_arguments_and_require_no_more() {
    let today = schema_facts("inputSchema", "is required");
    assert_still_offered("arguments.txt", &today);
    assert_nothing_newly_required("arguments.txt", &today);
}

#[test]
fn output_schemas_promise_the_same_fields() {
    assert_still_offered("output-schemas.txt", &schema_facts("outputSchema", "is always there"));
}

#[test]
fn the_same_calls_return_the_same_fields() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    sandbox.git(&sandbox.directory("remote.git"), &["init", "-q", "--bare"]);
    sandbox.configure("[sync]\nauto = false");
    fs::write(shop.join("entries.jsonl"), fs::read(fixture("format-1/entries.jsonl")).unwrap())
        .unwrap();
    let (mut code, mut desktop) = (sandbox.code(&shop), sandbox.desktop());
    let mut results = HashMap::new();
    let mut today = Facts::new();
    for line in read("calls.jsonl").lines() {
        let step: Value = serde_json::from_str(&fill_in(line, &results)).unwrap();
        let client = if step["client"] == "desktop" { &mut desktop } else { &mut code };
        let (subject, result) = if let Some(tool) = step["tool"].as_str() {
            (tool.to_owned(), client.call(tool, step["arguments"].clone()))
        } else if let Some(uri) = step["resource"].as_str() {
            (uri.to_owned(), client.resource(&uri.replace("{id}", text(&step["id"]))))
        } else {
            let command = format!("{} {} --json", text(&step["broker"]), text(&step["arguments"]));
            let words: Vec<_> = command.split_whitespace().collect();
            (format!("broker {}", text(&step["broker"])), sandbox.broker_in(&shop, &words).json())
        };
        add_fields(&format!("{subject}: "), &result, &mut today);
        if let Some(name) = step["as"].as_str() {
            results.insert(name.to_owned(), result);
        }
    }
    assert_still_offered("result-fields.txt", &today);
}

#[test]
fn resources_and_prompts_remain() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.desktop();
    let mut today = Facts::new();
    for (method, list, key) in [
        ("resources/list", "resources", "uri"),
        ("resources/templates/list", "resourceTemplates", "uriTemplate"),
    ] {
        let listing = client.result(method, json!({}));
        today.extend(each(&listing[list], key).iter().map(|uri| format!("resource: {uri}")));
    }
    for prompt in client.result("prompts/list", json!({}))["prompts"].as_array().unwrap() {
        for argument in prompt["arguments"].as_array().unwrap() {
            let fact = format!("prompt {}: {}", text(&prompt["name"]), text(&argument["name"]));
            if argument["required"] == true {
                today.insert(format!("{fact} is required"));
            }
            today.insert(fact);
        }
    }
    assert_still_offered("resources-and-prompts.txt", &today);
    assert_nothing_newly_required("resources-and-prompts.txt", &today);
}

#[test]
#[cfg_attr(not(feature = "meaning"), ignore = "needs the `model` command")]
fn commands_take_the_same_flags_and_require_no_more() {
    let sandbox = Sandbox::new();
    let mut today = Facts::new();
    for page in [SHIM, BROKER].into_iter().flat_map(|program| help::pages(&sandbox, program)) {
        today.extend(help_facts(&page.text).iter().map(|fact| format!("{}: {fact}", page.command)));
    }
    assert_still_offered("commands.txt", &today);
    assert_nothing_newly_required("commands.txt", &today);
}

/// Unknown keys are ignored, so a key is known only if a value of the wrong type is refused.
#[test]
fn settings_are_still_read() {
    let sandbox = Sandbox::new();
    for setting in read("settings.toml").lines() {
        sandbox.configure(setting);
        let complaint = sandbox.broker(&["sync"]).failure();
        assert!(!complaint.contains("config.toml"), "{setting}: {complaint}");

        let (key, _) = setting.split_once(" = ").unwrap();
        sandbox.configure(&format!("{key} = {{ wrong = 'type' }}"));
        assert_contains(&sandbox.broker(&["sync"]).failure(), "config.toml, line 1");
    }
}

fn read(name: &str) -> String {
    fs::read_to_string(fixture("release-1").join(name)).unwrap()
}

#[track_caller]
fn assert_still_offered(name: &str, today: &Facts) {
    let promised = read(name);
    // An argument may become optional, so those lines only limit what is required.
    let offered = promised.lines().filter(|fact| !fact.ends_with(" is required"));
    let lost: Vec<_> = offered.filter(|fact| !today.contains(*fact)).collect();
    assert!(lost.is_empty(), "release 1 offered these, in {name}: {lost:#?}");
}

/// A fact starts with its subject. A tool or command that came later may require what it likes.
#[track_caller]
fn assert_nothing_newly_required(name: &str, today: &Facts) {
    let subject = |fact: &str| fact.split_once(": ").unwrap().0.to_owned();
    let promised: Facts = read(name).lines().map(str::to_owned).collect();
    let subjects: Facts = promised.iter().map(|fact| subject(fact)).collect();
    let new: Vec<_> = today
        .difference(&promised)
        .filter(|fact| fact.ends_with(" is required") && subjects.contains(&subject(fact)))
        .collect();
    assert!(new.is_empty(), "release 1 did not require these: {new:#?}");
}

fn schema_facts(which: &str, when_required: &str) -> Facts {
    let sandbox = Sandbox::new();
    let listing = sandbox.desktop().result("tools/list", json!({}));
    let mut facts = Facts::new();
    for tool in listing["tools"].as_array().unwrap() {
        let (subject, schema) = (text(&tool["name"]), &tool[which]);
        for (name, property) in schema["properties"].as_object().unwrap() {
            facts.insert(format!("{subject}: {name}"));
            if let Some(kind) = property["type"].as_str() {
                facts.insert(format!("{subject}: {name} is {kind}"));
            }
            if let Some(kind) = property["items"]["type"].as_str() {
                facts.insert(format!("{subject}: {name}[] is {kind}"));
            }
            for word in property["enum"].as_array().into_iter().flatten() {
                facts.insert(format!("{subject}: {name} may be {word}"));
            }
        }
        for name in schema["required"].as_array().into_iter().flatten() {
            facts.insert(format!("{subject}: {} {when_required}", text(name)));
        }
    }
    facts
}

/// The flags, positional arguments and possible values on a page of help.
fn help_facts(page: &str) -> Vec<String> {
    let flag = Regex::new(r"^ {2,6}(?:(-\w), )?(--[\w-]+)( <)?").unwrap();
    let positional = Regex::new(r"^  [<\[][A-Z_]+[>\]](\.\.\.)?").unwrap();
    let values = Regex::new(r"\[possible values: ([^\]]+)\]|^ +- (\w+):").unwrap();
    let mut facts = Vec::new();
    let (mut argument, mut positionals) = (String::new(), 0);
    for line in page.lines() {
        if let Some(usage) = line.strip_prefix("Usage: ") {
            let required = (1..).zip(usage.matches('<'));
            facts.extend(required.map(|(number, _)| format!("argument {number} is required")));
        } else if let Some(found) = flag.captures(line) {
            argument = found[2].to_owned();
            let value = if found.get(3).is_some() { " VALUE" } else { "" };
            facts.push(format!("{argument}{value}"));
            facts.extend(found.get(1).map(|short| format!("{} means {argument}", short.as_str())));
        } else if let Some(found) = positional.captures(line) {
            positionals += 1;
            argument = format!("argument {positionals}");
            facts.push(argument.clone());
            facts.extend(found.get(1).map(|_| format!("{argument} may repeat")));
        }
        if let Some(words) = values.captures(line).and_then(|found| found.get(1).or(found.get(2))) {
            facts
                .extend(words.as_str().split(", ").map(|word| format!("{argument} may be {word}")));
        }
    }
    facts
}

/// Adds the path of every field in `value`, bare and with its type. A null has no type to keep.
fn add_fields(path: &str, value: &Value, facts: &mut Facts) {
    facts.insert(path.to_owned());
    let kind = match value {
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            for item in items {
                add_fields(&format!("{path}[]"), item, facts);
            }
            "array"
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                add_fields(&format!("{path}.{name}"), field, facts);
            }
            "object"
        }
    };
    facts.insert(format!("{} is {kind}", path.trim_end()));
}

/// Replaces each `${NAME/POINTER}` with that text from the result that was kept `as` NAME.
fn fill_in(line: &str, results: &HashMap<String, Value>) -> String {
    let reference = Regex::new(r"\$\{(\w+)([^}]*)\}").unwrap();
    let look_up = |found: &regex_lite::Captures| {
        let value = results[&found[1]].pointer(&found[2]);
        text(value.unwrap_or_else(|| panic!("{} is missing", &found[0]))).to_owned()
    };
    reference.replace_all(line, look_up).into_owned()
}
