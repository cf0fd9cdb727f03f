//! Carries hook calls from the CLI to the host, through files and named pipes in a private directory. The CLI's end is
//! `hook.sh`, which needs only `/bin/sh`.

use std::{
    fs::{self, File, Permissions},
    io::{self, Write},
    os::unix::fs::{OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
};

use nix::{libc, sys::stat::Mode, unistd::mkfifo};
use serde_json::Value;
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, BufReader, Lines},
    net::unix::pipe,
};

/// The key that marks a call from the CLI's external editor.
pub(super) const EDITOR: &str = "editor";

pub(super) struct HookChannel {
    directory: PathBuf,
    /// A hook writes its process id and its key here when its input file is ready.
    calls_pipe: Lines<BufReader<pipe::Receiver>>,
    /// Keeps the pipe open, so that the reader does not see end of file between two calls.
    _writer: pipe::Sender,
}

/// One run of a hook. Dropping it lets the hook exit without any output.
pub(super) struct HookCall {
    pub key: String,
    /// The hook's input, or for the editor the text of the input box.
    pub input: Value,
    /// The path of the call's files, without their extensions.
    file_stem: PathBuf,
}

impl HookChannel {
    pub fn open() -> io::Result<(Self, TempDir)> {
        let private_dir = tempfile::Builder::new()
            .prefix("towline-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()?;
        let directory = private_dir.path().to_owned();
        let calls_pipe = directory.join("calls");
        mkfifo(&calls_pipe, Mode::S_IRUSR | Mode::S_IWUSR)?;
        let reader = pipe::OpenOptions::new().open_receiver(&calls_pipe)?;
        let _writer = pipe::OpenOptions::new().open_sender(&calls_pipe)?;
        let channel = Self { directory, calls_pipe: BufReader::new(reader).lines(), _writer };
        channel.store("hook.sh", include_str!("hook.sh"))?;
        Ok((channel, private_dir))
    }

    /// Writes a file in the private directory, and returns its path.
    pub fn store(&self, name: &str, content: &str) -> io::Result<PathBuf> {
        let path = self.directory.join(name);
        write_private(&path, content)?;
        Ok(path)
    }

    /// The command line of a hook. If `waits` is set, the hook blocks until its call is answered or dropped.
    pub fn command(&self, key: &str, waits: bool) -> String {
        let script = self.directory.join("hook.sh");
        let script = shlex::try_quote(&script.to_string_lossy()).unwrap_or_default().into_owned();
        format!("/bin/sh {script} {} {key}", if waits { "ask" } else { "tell" })
    }

    /// The command for `VISUAL`. It is not quoted, because the CLI simply splits it at spaces.
    pub fn editor(&self) -> String {
        format!("/bin/sh {} edit {EDITOR}", self.directory.join("hook.sh").display())
    }

    /// While the editor is diverted, the CLI's external editor calls the host and does not open the user's own editor.
    pub fn divert_editor(&self, diverted: bool) {
        let flag = self.directory.join("typing");
        let _ = if diverted { write_private(&flag, "") } else { fs::remove_file(flag) };
    }

    /// Waits for the next hook call. This is cancel safe.
    pub async fn next(&mut self) -> HookCall {
        loop {
            let Ok(Some(line)) = self.calls_pipe.next_line().await else {
                return std::future::pending().await;
            };
            let Some((pid, key)) = line.split_once(' ') else { continue };
            let Ok(pid) = pid.parse::<u32>() else { continue };
            let file_stem = self.directory.join(pid.to_string());
            let bytes = fs::read(file_stem.with_extension("in")).unwrap_or_default();
            let _ = fs::remove_file(file_stem.with_extension("in"));
            let input = match key {
                EDITOR => String::from_utf8_lossy(&bytes).into(),
                _ => serde_json::from_str(&crate::encoding::json::repaired(&bytes)).unwrap_or_default(),
            };
            return HookCall { key: key.into(), input, file_stem };
        }
    }
}

impl HookCall {
    pub fn text(&self, key: &str) -> &str {
        self.input[key].as_str().unwrap_or_default()
    }

    /// Sends the hook its output. If that cannot be written, the hook is left blocked, because the CLI could take a
    /// hook without output as permission to continue.
    pub fn answer(mut self, output: &str) {
        if let Err(cause) = write_private(&self.file_stem.with_extension("out"), output) {
            tracing::warn!(%cause, "cannot answer a hook");
            self.file_stem.clear();
        }
    }
}

impl Drop for HookCall {
    fn drop(&mut self) {
        let wake = self.file_stem.with_extension("wake");
        // The pipe is opened for reading too, so that a hook that has exited causes neither a block nor SIGPIPE.
        if let Ok(mut pipe) =
            File::options().read(true).write(true).custom_flags(libc::O_NONBLOCK).open(&wake)
        {
            let _ = fs::remove_file(wake);
            let _ = pipe.write_all(b"\n");
        }
    }
}

fn write_private(path: &Path, content: &str) -> io::Result<()> {
    File::options()
        .write(true)
        .create(true)
        .truncate(true)
        .mode(0o600)
        .open(path)?
        .write_all(content.as_bytes())
}
