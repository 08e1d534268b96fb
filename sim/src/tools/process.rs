//! Runs a tool, so that neither it nor what it starts outlives this process.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

/// A tool ran and failed, or did not start.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{program} failed:\n{message}")]
pub struct Failed {
    /// The executable.
    pub program: PathBuf,
    /// What it printed, or else how it ended.
    pub message: String,
}

/// A shell that leads a process group, and ends the group when its input closes. Only this process
/// holds that pipe, so it closes however this process ends, even by `SIGKILL`.
static WARDEN: LazyLock<Option<Child>> = LazyLock::new(|| {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", "read -r _; kill 0"]).process_group(0);
    shell.current_dir("/").stdin(Stdio::piped());
    shell.stdout(Stdio::null()).stderr(Stdio::null());
    shell.spawn().ok()
});

/// Has `command`, and all that it starts, end when this process does.
pub fn tether(command: &mut Command) -> &mut Command {
    // Outside the terminal's process group, a tool that asked for a password would be stopped.
    command
        .env("GIT_TERMINAL_PROMPT", "0")
        .env("SSH_ASKPASS_REQUIRE", "force");
    match &*WARDEN {
        Some(warden) => command.process_group(warden.id() as i32),
        None => command,
    }
}

/// Runs `command` to its end and returns its standard output.
pub fn run(command: &mut Command) -> Result<String, Failed> {
    run_both(command).map(|(stdout, _)| stdout)
}

/// Its standard output, and its standard error.
pub(super) fn run_both(command: &mut Command) -> Result<(String, String), Failed> {
    let program = Path::new(command.get_program()).to_owned();
    let message = match tether(command).stdin(Stdio::null()).output() {
        Ok(output) => {
            let [stdout, stderr] = [&output.stdout, &output.stderr]
                .map(|bytes| String::from_utf8_lossy(bytes).into_owned());
            if output.status.success() {
                return Ok((stdout, stderr));
            }
            match (stdout + &stderr).trim() {
                "" => output.status.to_string(),
                said => said.to_owned(),
            }
        }
        Err(cause) => cause.to_string(),
    };
    Err(Failed { program, message })
}
