//! Loads a turn's attachments. Their URLs come from whoever talks to the runner, so none is trusted.

use std::{
    path::{Path, PathBuf},
    process::Stdio,
};

use base64::Engine;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use url::Url;

use super::wire::AttachmentRef;
use crate::{
    launch::{ATTACHMENT_LIMIT, attachment_kind},
    types::*,
};

/// The directories and the hosts that attachments may be loaded from.
pub(super) struct AttachmentPolicy {
    directories: Vec<PathBuf>,
    hosts: Vec<String>,
}

impl AttachmentPolicy {
    pub fn new(options: &AgentProcOptions) -> Result<Self, String> {
        let resolve = |directory: &PathBuf| {
            directory
                .canonicalize()
                .map_err(|cause| format!("the attachment directory {}: {cause}", directory.display()))
        };
        let hosts: Vec<_> =
            options.attachment_hosts.iter().flatten().map(|host| host.to_lowercase()).collect();
        if let Some(host) = hosts.iter().find(|host| host.is_empty() || host.contains(['/', '*', '@'])) {
            return Err(format!("the attachment host {host:?} is not of the form name or name:port"));
        }
        let directories = options.attachment_dirs.iter().flatten().map(resolve).collect::<Result<_, _>>()?;
        Ok(Self { directories, hosts })
    }

    /// Loads the attachments. Returns the prompt with the text files and any undownloaded URLs appended, and the images
    /// and PDFs to send with it.
    pub async fn load_all(
        &self,
        mut prompt: String,
        all: Vec<AttachmentRef>,
    ) -> Result<(String, Vec<Attachment>), String> {
        let mut media = Vec::new();
        for (number, attached) in (1..).zip(all) {
            let failed = |problem: String| format!("attachment {number} {problem}");
            let name = attached.filename.map(|name| format!(" {name:?}")).unwrap_or_default();
            match self.load(&attached.url).await.map_err(failed)? {
                Some(bytes) if bytes.len() as u64 > ATTACHMENT_LIMIT => {
                    return Err(failed("is larger than 32 MB".into()));
                }
                Some(bytes) if attachment_kind(&bytes).is_some() => media.push(Attachment::bytes(&bytes)),
                Some(bytes) => {
                    let content = String::from_utf8(bytes).ok().filter(|content| !content.contains('\0'));
                    let content =
                        content.ok_or_else(|| failed("is not an image, a PDF or UTF-8 text".into()))?;
                    prompt +=
                        &format!("\n\nAttached file{name}:\n{}", content.trim_start_matches('\u{feff}'));
                }
                None => {
                    prompt += &format!("\n\nAttachment{name}, which was not downloaded: {}", attached.url)
                }
            }
        }
        Ok((prompt, media))
    }

    /// Returns `None` for a URL whose host is not allowed.
    async fn load(&self, address: &str) -> Result<Option<Vec<u8>>, String> {
        if address.starts_with('/') {
            return self.read(Path::new(address)).map(Some);
        }
        let url = Url::parse(address).map_err(|cause| format!("has no usable URL: {cause}"))?;
        match url.scheme() {
            "file" => self.read(&url.to_file_path().map_err(|()| "is a file on another machine")?).map(Some),
            "data" => {
                let (_, data) =
                    url.path().split_once(";base64,").ok_or("is a data URL that is not in base64")?;
                let decoded = base64::engine::general_purpose::STANDARD.decode(data);
                decoded.map(Some).map_err(|cause| format!("is not base64: {cause}"))
            }
            "http" | "https" if self.allows(&url) => download(&url).await.map(Some),
            "http" | "https" => Ok(None),
            other => Err(format!("has the scheme {other}, where file, data, http or https is needed")),
        }
    }

    /// An allowed host that names no port matches only the scheme's default port.
    fn allows(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        let port = url.port_or_known_default().unwrap_or_default();
        self.hosts
            .iter()
            .any(|allowed| *allowed == format!("{host}:{port}") || (allowed == host && url.port().is_none()))
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        // A missing file and a forbidden one get the same message, so that it reveals nothing about files outside.
        let is_allowed = |resolved: &PathBuf| {
            self.directories.iter().any(|allowed| resolved.starts_with(allowed)) && resolved.is_file()
        };
        let resolved =
            path.canonicalize().ok().filter(is_allowed).ok_or("is not a file under an allowed directory")?;
        crate::launch::read_attachment(&resolved).map_err(|cause| format!("cannot be read: {cause}"))
    }
}

/// Downloads with curl, which knows the machine's certificates and proxies. Redirects are not followed, because they
/// could lead to another host.
async fn download(url: &Url) -> Result<Vec<u8>, String> {
    let fetch = async {
        let mut curl = tokio::process::Command::new("curl")
            .args([
                "--disable",
                "--silent",
                "--show-error",
                "--globoff",
                "--max-time",
                "120",
                "--config",
                "-",
            ])
            .args(["--write-out", "%{stderr}%{http_code}"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()?;
        let mut bytes = Vec::new();
        if let (Some(mut input), Some(output)) = (curl.stdin.take(), curl.stdout.take()) {
            // The URL may contain a token, so it goes on stdin and not on the command line.
            input.write_all(format!("url = {:?}\n", url.as_str()).as_bytes()).await?;
            drop(input);
            output.take(ATTACHMENT_LIMIT + 1).read_to_end(&mut bytes).await?;
        }
        let finished = curl.wait_with_output().await?;
        let stderr_text = String::from_utf8_lossy(&finished.stderr);
        match stderr_text.lines().next().unwrap_or_default() {
            _ if bytes.len() as u64 > ATTACHMENT_LIMIT => Ok(bytes),
            "200" if finished.status.success() => Ok(bytes),
            status if finished.status.success() => {
                Err(std::io::Error::other(format!("HTTP status {status}")))
            }
            reason => Err(std::io::Error::other(reason)),
        }
    };
    fetch.await.map_err(|cause| format!("cannot be downloaded with curl: {cause}"))
}
