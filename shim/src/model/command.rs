//! The user's `[reflect] command`. The prompt goes in on stdin only, so no shell ever reads it,
//! not even the `cmd.exe` that Windows runs a `.cmd` file with.

use std::{
    process::{ExitStatus, Stdio},
    time::{Duration, Instant},
};

use protocol::{
    os::{self, ProcessGroup},
    text,
    wire::{AnswerSource, MAX_ENTRY_TEXT, ModelCommand},
};
use tokio::{
    io::{self, AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::{Child, Command},
};

use super::prompt::{Answer, Prompt};

/// Set for the command, so that a shim which it launches does not run it again.
const NESTED: &str = "THINKING_PARTNER_REFLECTING";
const STDERR_BYTES: u64 = 16 * 1024;

/// Why the command gave no answer.
#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    #[error("no `[reflect] command` is set")]
    NotSet,
    #[error("this call comes from that command, so running it would loop")]
    Nested,
    /// The broker's reason why it must not run now.
    #[error("{0}")]
    Withheld(String),
    #[error("the call has no time left for it")]
    NoTimeLeft,
    #[error("it is empty")]
    Empty,
    #[error("cannot run {program}: {cause}")]
    CannotStart { program: String, cause: io::Error },
    #[error("{program} {failure}")]
    Failed { program: String, failure: Failure },
}

/// What went wrong once it ran. The message goes on from the program's name.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("timed out after {seconds} s")]
    TimedOut { seconds: u64 },
    #[error("has no pipes")]
    NoPipes,
    #[error("was lost: {0}")]
    Lost(io::Error),
    #[error("failed with {status}. {last_line}")]
    Exited { status: ExitStatus, last_line: String },
    #[error("printed nothing")]
    NoOutput,
}

pub async fn run(
    command: Option<&ModelCommand>,
    prompt: &Prompt,
    deadline: Instant,
) -> Result<Answer, CommandError> {
    let command = command.ok_or(CommandError::NotSet)?;
    if std::env::var_os(NESTED).is_some() {
        return Err(CommandError::Nested);
    }
    let (argv, seconds) = match command {
        ModelCommand::Withheld(why) => return Err(CommandError::Withheld(why.clone())),
        ModelCommand::Ready { argv, timeout_seconds } => (argv, *timeout_seconds),
    };
    let limit =
        Duration::from_secs(seconds).min(deadline.saturating_duration_since(Instant::now()));
    if limit.is_zero() {
        return Err(CommandError::NoTimeLeft);
    }
    let fill = |argument: &String| {
        let argument = argument.replace("{max_tokens}", &prompt.max_tokens.to_string());
        argument.replace("{temperature}", &prompt.temperature.to_string())
    };
    let (program, arguments) = argv.split_first().ok_or(CommandError::Empty)?;
    let mut command = Command::new(os::find_program(protocol::expand_tilde(program.as_ref())));
    command.args(arguments.iter().map(fill)).env(NESTED, "1").kill_on_drop(true);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(unix)]
    command.process_group(0);
    let mut child = command
        .spawn()
        .map_err(|cause| CommandError::CannotStart { program: program.clone(), cause })?;

    let input = match &prompt.system {
        Some(system) => format!("{system}\n\n{}", prompt.user),
        None => prompt.user.clone(),
    };
    let answer = tokio::time::timeout(limit, talk(&mut child, input)).await;
    let answer =
        answer.unwrap_or(Err(Failure::TimedOut { seconds: limit.as_secs_f64().ceil() as u64 }));
    answer.map_err(|failure| CommandError::Failed { program: program.clone(), failure })
}

async fn talk(child: &mut Child, input: String) -> Result<Answer, Failure> {
    let group = child.id().and_then(|id| ProcessGroup::of(id).ok());
    let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
    let ((mut stdin, stdout), mut stderr) = pipes.ok_or(Failure::NoPipes)?;
    // A command need not read its input, and may say any amount on stderr.
    tokio::spawn(async move { stdin.write_all(input.as_bytes()).await });
    let complaint = tokio::spawn(async move {
        let start = read_up_to(&mut stderr, STDERR_BYTES).await;
        let _ = io::copy(&mut stderr, &mut io::sink()).await;
        start
    });
    let mut reading = std::pin::pin!(read_up_to(stdout, MAX_ENTRY_TEXT as u64 + 1));
    let output = tokio::select! {
        output = &mut reading => output,
        // What it left running would keep its pipes open.
        _ = child.wait() => {
            if let Some(group) = &group {
                group.end();
            }
            reading.await
        }
    };
    let answer =
        |text, is_cut_off| Answer { text, source: AnswerSource::Command, model: None, is_cut_off };
    if output.len() > MAX_ENTRY_TEXT {
        return Ok(answer(text::clip(&output, MAX_ENTRY_TEXT).into_owned(), true));
    }
    let status = child.wait().await.map_err(Failure::Lost)?;
    if !status.success() {
        let complaint = complaint.await.unwrap_or_default();
        let last = complaint.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
        return Err(Failure::Exited { status, last_line: last.to_owned() });
    }
    match output.trim() {
        "" => Err(Failure::NoOutput),
        text => Ok(answer(text.to_owned(), false)),
    }
}

async fn read_up_to(pipe: impl AsyncRead + Unpin, most: u64) -> String {
    let mut bytes = Vec::new();
    let _ = pipe.take(most).read_to_end(&mut bytes).await;
    String::from_utf8_lossy(&bytes).into_owned()
}
