//! The file in a session's own folder that holds its open requests.

use std::{
    io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::Call;
use crate::{
    system::files::{self, failed},
    types::*,
};

pub(crate) const FILE_NAME: &str = "towline-requests.json";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct StoredRequest {
    pub request_id: String,
    pub call: PermissionRequest,
    /// Whether a hook or an ask rule forced the question.
    pub is_forced: bool,
    /// Whether a hook deferred the call. The next prompt then asks the hooks again.
    pub is_from_hook: bool,
    /// Whether the conversation was in plan mode.
    pub is_planning: bool,
    /// Where the shell was. Inside `cwd` it is a relative path, since `cwd` may differ on another machine.
    pub shell_directory: Option<PathBuf>,
}

impl StoredRequest {
    pub(super) fn from_hook(call: Call) -> Self {
        Self {
            request_id: call.id.clone(),
            call: PermissionRequest {
                tool_name: call.name,
                tool_input: call.input,
                tool_use_id: call.id,
                ..PermissionRequest::default()
            },
            is_forced: true,
            is_from_hook: true,
            ..Self::default()
        }
    }

    pub fn pending(&self) -> PendingRequest {
        PendingRequest::new(&self.request_id, &self.call)
    }
}

fn path(transcript: &Path) -> PathBuf {
    transcript.with_extension("").join(FILE_NAME)
}

pub(crate) fn parse(bytes: &[u8]) -> Result<Vec<StoredRequest>> {
    serde_json::from_slice(bytes)
        .map_err(|cause| Error::History(Failure::new(format!("cannot read {FILE_NAME}: {cause}"))))
}

pub(super) fn read(transcript: &Path) -> Result<Vec<StoredRequest>> {
    let path = path(transcript);
    match std::fs::read(&path) {
        Ok(bytes) => parse(&bytes),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(cause) => Err(failed("read", &path, &cause)),
    }
}

pub(crate) fn write(transcript: &Path, requests: &[StoredRequest]) -> Result<()> {
    let path = path(transcript);
    let write = || files::replace(&path, &serde_json::to_vec(requests)?);
    write().map_err(|cause| failed("write", &path, &cause))
}
