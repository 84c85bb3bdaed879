use super::{redact, rules::RULES};

fn redacted(text: &str) -> String {
    let mut text = text.to_owned();
    redact(&mut text);
    text
}

/// The sample as it is written, and as it must be stored.
fn split(sample: &str, kind: &str) -> (String, String) {
    let sample = sample.replace('¦', "");
    let (before, rest) = sample.split_once('«').unwrap();
    let (secret, after) = rest.split_once('»').unwrap();
    (format!("{before}{secret}{after}"), format!("{before}[REDACTED {kind}]{after}"))
}

#[test]
fn each_rule_catches_its_sample_and_spares_the_other() {
    let mut wrong = Vec::new();
    for rule in &RULES.rules {
        let (written, stored) = split(&format!("設定は {} and on", rule.catches), &rule.kind);
        let spared = rule.spares.replace('¦', "");
        for (text, expected) in [(&written, &stored), (&stored, &stored), (&spared, &spared)] {
            if redacted(text) != *expected {
                wrong.push((text.clone(), redacted(text)));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_password_goes_whatever_it_and_the_user_name_hold() {
    for (user, password) in [
        ("me@example.com", "Hunter2"),
        ("app", "$ecr3t"),
        ("", "9ab/cd"),
        ("a", "1234"),
        ("a", "密码很长"),
    ] {
        assert_eq!(
            redacted(&format!("smtp://{user}:{password}@host:25/x")),
            format!("smtp://{user}:[REDACTED password in a URL]@host:25/x")
        );
    }
}

#[test]
fn ordinary_text_survives() {
    for text in [
        "fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "550e8400-e29b-41d4-a716-446655440000",
        "the task-runner-configuration-for-everything and sk-learn-compatible-estimators",
        "https://example.com:8443/users/@me and ssh://git@example.com:22/a",
        "postgres://app:${DB_PASSWORD}@db/shop and amqp://app:$PASSWORD@mq",
        "http://localhost:3000?email=a@example.com and http://[::1]:8080/a/@me",
        "send a Bearer token, as in Bearer authentication-for-internal-services",
        "the file starts with -----BEGIN RSA PRIVATE KEY----- and the parser chokes",
        "call hash_password::<sha2::Sha256>(salt) with password=db_password",
        "FROM alpine:3.19@sha256:1234 and max_tokens=4096",
        "set `DB_PASSWORD=` and then `password=\"\"`",
    ] {
        assert_eq!(redacted(text), text);
    }
}

/// Nothing is timed: were the work quadratic, this would run for many minutes.
#[test]
fn a_full_entry_of_cut_off_keys_is_redacted() {
    let key = ["-----BEGIN PRIV", "ATE KEY-----\nA1b2C3d4E5f6G7h8I9j0K1l2 "].concat();
    let count = protocol::limits::MAX_ENTRY_TEXT / key.len();
    assert_eq!(redacted(&key.repeat(count)), "[REDACTED private key] ".repeat(count));
}

/// Prints each redaction in the file that `REDACTION_CORPUS` names, for a reader to judge.
#[test]
#[ignore = "needs a corpus"]
fn list_redactions_in_a_corpus() {
    let corpus = std::fs::read_to_string(std::env::var("REDACTION_CORPUS").unwrap()).unwrap();
    let secrets = super::rules::find(&corpus);
    for secret in &secrets {
        let before = corpus[..secret.range.start].rsplit('\n').next().unwrap_or_default();
        println!("{}: {before}«{}»", secret.kind, &corpus[secret.range.clone()]);
    }
    println!("{} redactions in {} bytes", secrets.len(), corpus.len());
    assert!(!corpus.is_empty());
}
