//! A turn's attachments. Their addresses come from whoever talks to the runner, so none is trusted.

use std::{
    path::{Path, PathBuf},
    process::Stdio,
};

use base64::Engine;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use url::Url;

use super::wire::Attached;
use crate::{
    launch::{ATTACHMENT_LIMIT, attachment_kind},
    types::*,
};

pub(super) struct Policy {
    directories: Vec<PathBuf>,
    hosts: Vec<String>,
}

impl Policy {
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

    /// The prompt, with text files and addresses added, and the images and PDFs that go with it.
    pub async fn gather(
        &self,
        mut prompt: String,
        all: Vec<Attached>,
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

    /// Gives `None` for an address on a host that is not allowed.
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

    /// A host without a port stands for the scheme's own port.
    fn allows(&self, url: &Url) -> bool {
        let (host, port) =
            (url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
        self.hosts
            .iter()
            .any(|allowed| *allowed == format!("{host}:{port}") || (allowed == host && url.port().is_none()))
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        // One message for both faults, so that it tells nothing of the files outside.
        let is_allowed = |real: &PathBuf| {
            self.directories.iter().any(|allowed| real.starts_with(allowed)) && real.is_file()
        };
        let real =
            path.canonicalize().ok().filter(is_allowed).ok_or("is not a file under an allowed directory")?;
        crate::launch::read_attachment(&real).map_err(|cause| format!("cannot be read: {cause}"))
    }
}

/// With curl, which knows the machine's certificates and proxies. A redirect could leave the host, so none is followed.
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
            // The address may hold a token, so it is no argument.
            input.write_all(format!("url = {:?}\n", url.as_str()).as_bytes()).await?;
            drop(input);
            output.take(ATTACHMENT_LIMIT + 1).read_to_end(&mut bytes).await?;
        }
        let ended = curl.wait_with_output().await?;
        let said = String::from_utf8_lossy(&ended.stderr);
        match said.lines().next().unwrap_or_default() {
            _ if bytes.len() as u64 > ATTACHMENT_LIMIT => Ok(bytes),
            "200" if ended.status.success() => Ok(bytes),
            status if ended.status.success() => Err(std::io::Error::other(format!("HTTP status {status}"))),
            reason => Err(std::io::Error::other(reason)),
        }
    };
    fetch.await.map_err(|cause| format!("cannot be downloaded with curl: {cause}"))
}
