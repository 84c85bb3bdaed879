//! The user's `[reflect] command`. No shell is involved, and the prompt goes in on stdin only.

use std::{process::Stdio, time::Duration};

use protocol::{
    text,
    wire::{AnswerSource, MAX_ENTRY_TEXT, ModelCommand},
};
use tokio::{
    io::{self, AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::{Child, Command},
};

use super::{Answer, Prompt};

/// Set for the command, so that a shim which it launches does not run it again.
const NESTED: &str = "THINKING_PARTNER_REFLECTING";
const STDERR_BYTES: u64 = 16 * 1024;

/// An error says why there is no answer.
pub async fn run(command: Option<&ModelCommand>, prompt: &Prompt) -> Result<Answer, String> {
    let (argv, seconds) = match command {
        None => return Err("no `[reflect] command` is set".into()),
        Some(_) if std::env::var_os(NESTED).is_some() => {
            return Err("this call comes from that command, so running it would loop".into());
        }
        Some(ModelCommand::Withheld(why)) => return Err(why.clone()),
        Some(ModelCommand::Ready { argv, timeout_seconds }) => (argv, *timeout_seconds),
    };
    let fill = |argument: &String| {
        let argument = argument.replace("{max_tokens}", &prompt.max_tokens.to_string());
        argument.replace("{temperature}", &prompt.temperature.to_string())
    };
    let (program, arguments) = argv.split_first().ok_or("it is empty")?;
    let mut command = Command::new(protocol::expand_tilde(program.as_ref()));
    command.args(arguments.iter().map(fill)).env(NESTED, "1").kill_on_drop(true);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(unix)]
    command.process_group(0);
    let mut child = command.spawn().map_err(|cause| format!("cannot run {program}: {cause}"))?;

    let input =
        [prompt.system.as_deref(), Some(&prompt.user)].into_iter().flatten().collect::<Vec<_>>();
    let talk =
        tokio::time::timeout(Duration::from_secs(seconds), talk(&mut child, input.join("\n\n")));
    let answer = talk.await.map_err(|_| format!("{program} timed out after {seconds} s"))?;
    let (text, is_cut_off) = answer.map_err(|why| format!("{program} {why}"))?;
    Ok(Answer { text, source: AnswerSource::Command, model: None, is_cut_off })
}

/// The output, and whether the cap cut it off.
async fn talk(child: &mut Child, input: String) -> Result<(String, bool), String> {
    let family = Family(child.id());
    let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
    let ((mut stdin, stdout), mut stderr) = pipes.ok_or("has no pipes")?;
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
            family.end();
            reading.await
        }
    };
    if output.len() > MAX_ENTRY_TEXT {
        return Ok((text::clip(&output, MAX_ENTRY_TEXT).into_owned(), true));
    }
    let status = child.wait().await.map_err(|cause| format!("was lost: {cause}"))?;
    if !status.success() {
        let complaint = complaint.await.unwrap_or_default();
        let last = complaint.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
        return Err(format!("failed with {status}. {last}"));
    }
    match output.trim() {
        "" => Err("printed nothing".into()),
        text => Ok((text.to_owned(), false)),
    }
}

async fn read_up_to(pipe: impl AsyncRead + Unpin, most: u64) -> String {
    let mut bytes = Vec::new();
    let _ = pipe.take(most).read_to_end(&mut bytes).await;
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Ends the command's own children with it. On Windows only the command itself is ended.
struct Family(#[cfg_attr(windows, allow(dead_code))] Option<u32>);

impl Family {
    fn end(&self) {
        #[cfg(unix)]
        if let Some(Ok(group)) = self.0.map(libc::pid_t::try_from) {
            // SAFETY: `killpg` touches no memory of ours.
            unsafe { libc::killpg(group, libc::SIGKILL) };
        }
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.end();
    }
}
