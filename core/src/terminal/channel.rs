//! How hooks reach the host: files and named pipes in a private directory, served by `/bin/sh` alone.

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

/// The key of a call from the CLI's external editor.
pub(super) const EDITOR: &str = "editor";

pub(super) struct Channel {
    directory: PathBuf,
    bell: Lines<BufReader<pipe::Receiver>>,
    /// Keeps the pipe from ending between two calls.
    _writer: pipe::Sender,
}

/// One run of a hook. Dropping it lets the hook end with no opinion.
pub(super) struct Call {
    pub key: String,
    /// The hook's input, or for the editor the text of the input box.
    pub input: Value,
    stem: PathBuf,
}

impl Channel {
    pub fn open() -> io::Result<(Self, TempDir)> {
        let private = tempfile::Builder::new()
            .prefix("towline-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()?;
        let (directory, bell) = (private.path().to_owned(), private.path().join("bell"));
        mkfifo(&bell, Mode::S_IRUSR | Mode::S_IWUSR)?;
        let reader = pipe::OpenOptions::new().open_receiver(&bell)?;
        let _writer = pipe::OpenOptions::new().open_sender(&bell)?;
        let channel = Self { directory, bell: BufReader::new(reader).lines(), _writer };
        channel.store("hook.sh", include_str!("hook.sh"))?;
        Ok((channel, private))
    }

    /// Writes a private file, and gives its path.
    pub fn store(&self, name: &str, content: &str) -> io::Result<PathBuf> {
        let path = self.directory.join(name);
        write(&path, content).map(|()| path)
    }

    /// The command line of a hook. With `waits`, it lasts until its call is answered or dropped.
    pub fn command(&self, key: &str, waits: bool) -> String {
        let script = self.directory.join("hook.sh");
        let script = shlex::try_quote(&script.to_string_lossy()).unwrap_or_default().into_owned();
        format!("/bin/sh {script} {} {key}", if waits { "ask" } else { "tell" })
    }

    /// For `VISUAL`, which the CLI splits at spaces.
    pub fn editor(&self) -> String {
        format!("/bin/sh {} edit {EDITOR}", self.directory.join("hook.sh").display())
    }

    /// While this is set, the external editor calls the host in place of the user's own editor.
    pub fn divert_editor(&self, diverted: bool) {
        let flag = self.directory.join("typing");
        let _ = if diverted { write(&flag, "") } else { fs::remove_file(flag) };
    }

    /// It is safe to cancel.
    pub async fn next(&mut self) -> Call {
        loop {
            let Ok(Some(line)) = self.bell.next_line().await else { return std::future::pending().await };
            let Some((Ok(pid), key)) = line.split_once(' ').map(|(pid, key)| (pid.parse::<u32>(), key))
            else {
                continue;
            };
            let stem = self.directory.join(pid.to_string());
            let bytes = fs::read(stem.with_extension("in")).unwrap_or_default();
            let _ = fs::remove_file(stem.with_extension("in"));
            let input = match key {
                EDITOR => String::from_utf8_lossy(&bytes).into(),
                _ => serde_json::from_str(&crate::encoding::json::repaired(&bytes)).unwrap_or_default(),
            };
            return Call { key: key.into(), input, stem };
        }
    }
}

impl Call {
    pub fn text(&self, key: &str) -> &str {
        self.input[key].as_str().unwrap_or_default()
    }

    /// If the answer cannot be written, the hook is left waiting, since silence could mean yes.
    pub fn answer(mut self, output: &str) {
        if let Err(cause) = write(&self.stem.with_extension("out"), output) {
            tracing::warn!(%cause, "cannot answer a hook");
            self.stem.clear();
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let wake = self.stem.with_extension("wake");
        // Being a reader too, this neither blocks nor raises SIGPIPE when the hook is gone.
        if let Ok(mut pipe) =
            File::options().read(true).write(true).custom_flags(libc::O_NONBLOCK).open(&wake)
        {
            let _ = fs::remove_file(wake);
            let _ = pipe.write_all(b"\n");
        }
    }
}

fn write(path: &Path, content: &str) -> io::Result<()> {
    File::options()
        .write(true)
        .create(true)
        .truncate(true)
        .mode(0o600)
        .open(path)?
        .write_all(content.as_bytes())
}
