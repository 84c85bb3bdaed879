//! Fetches a model's files through the system's `curl`, which knows its certificates and proxies.

use std::{
    env, fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;
use protocol::text::one_line;

use super::{folder::Fingerprint, recipe};

const MANUAL_INSTALL: &str = "fetch config.json, tokenizer.json and model.safetensors some other way \
                              and run `broker model install --from DIR`";
/// curl's exit code for a status of 400 or more.
const REFUSED: i32 = 22;
/// How much of curl's complaint an error quotes.
const CAUSE_BYTES: usize = 300;

/// Downloads one file of `model` into `directory`.
pub fn fetch(
    model: &str,
    file: &str,
    directory: &Path,
    progress: &ProgressBar,
) -> Result<Fingerprint> {
    let is_plain = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    ensure!(
        model.splitn(2, '/').all(is_plain),
        "{model:?} is not a model's name; set `name` under [model] to one like intfloat/e5-small-v2"
    );
    let endpoint = env::var("HF_ENDPOINT").ok().filter(|endpoint| !endpoint.trim().is_empty());
    let endpoint = endpoint.as_deref().unwrap_or("https://huggingface.co");
    let (endpoint, revision) = (endpoint.trim().trim_end_matches('/'), recipe::revision(model));
    let url = format!("{endpoint}/{model}/resolve/{revision}/{file}");
    let headers = tempfile::NamedTempFile::new_in(directory)?.into_temp_path();
    let mut curl = curl(&url, &headers)
        .spawn()
        .with_context(|| format!("cannot run curl; install it, or {MANUAL_INSTALL}"))?;

    let mut body = BufReader::new(curl.stdout.take().context("curl has no output")?);
    // The headers are complete once the body starts.
    body.fill_buf()?;
    let headers = String::from_utf8_lossy(&fs::read(&headers)?).to_ascii_lowercase();
    let length = header(&headers, "content-length").last().and_then(|value| value.parse().ok());
    length.map_or_else(|| progress.unset_length(), |length| progress.set_length(length));
    let written = Fingerprint::write(&directory.join(file), progress.wrap_read(body));
    let outcome = curl.wait_with_output()?;
    let fingerprint =
        written.with_context(|| format!("cannot write in {}", directory.display()))?;

    if !outcome.status.success() {
        let cause = one_line(&String::from_utf8_lossy(&outcome.stderr), CAUSE_BYTES);
        let remedy = match outcome.status.code() {
            Some(REFUSED) if is_busy(&headers) => {
                "the server is busy, so try again in a few minutes"
            }
            Some(REFUSED) => "check the model's name and HF_ENDPOINT",
            _ => "check the connection and try again",
        };
        bail!("cannot download {file} of {model}: {cause}; {remedy}, or {MANUAL_INSTALL}");
    }
    let promised = promised_digest(&headers).unwrap_or(&fingerprint.sha256);
    ensure!(promised == fingerprint.sha256, "{file} arrived with the wrong checksum; try again");
    Ok(fingerprint)
}

fn curl(url: &str, headers: &Path) -> Command {
    let mut curl = Command::new("curl");
    curl.args(["--fail", "--location", "--silent", "--show-error", "--globoff"]);
    curl.args(["--proto", "=http,https", "--connect-timeout", "30"]);
    // Gives up after a minute of silence.
    curl.args(["--speed-limit", "1", "--speed-time", "60"]);
    // A `.curlrc` may name a proxy, so it is read. It must add nothing to the file.
    curl.args(["--no-include", "--write-out", "%{stderr}"]);
    curl.arg("--dump-header").arg(headers).args(["--url", url]);
    curl.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    curl
}

/// Whether the last answer was a rate limit or a fault of the server.
fn is_busy(headers: &str) -> bool {
    let status = headers.lines().rfind(|line| line.starts_with("http/"));
    let code = status.and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
    code == "429" || code.starts_with('5')
}

/// The hub's own tag for a large file is its SHA-256. Later answers come from a storage service,
/// whose tags mean something else.
fn promised_digest(headers: &str) -> Option<&str> {
    let tag = header(headers, "x-linked-etag").next()?.trim_matches('"');
    (tag.len() == 64).then_some(tag)
}

/// Its value in each answer along the redirects.
fn header<'a>(headers: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    headers.lines().filter_map(move |line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim()))
}
