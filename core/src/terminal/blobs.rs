//! Images and documents. Their bytes stay in the transcript, and events carry a reference.

use std::{collections::HashMap, path::Path};

use base64::Engine;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::{history::get_session_message, types::*};

/// The conversation and the message that hold each blob.
#[derive(Default)]
pub(super) struct Blobs(Mutex<HashMap<String, (String, String)>>);

impl Blobs {
    /// Swaps a message's images and documents for references.
    pub fn detach(&self, session_id: &str, message: &mut SessionMessage) {
        take(&mut message.content, &mut |id, _| {
            self.0.lock().insert(id.into(), (session_id.into(), message.uuid.clone()));
        });
    }

    pub fn read(&self, config_dir: &Path, blob_id: &str) -> Result<Option<TerminalBlob>> {
        let Some((session_id, uuid)) = self.0.lock().get(blob_id).cloned() else { return Ok(None) };
        let options = HistoryOptions::default().config_dir(config_dir);
        let (mut message, mut found) = (get_session_message(&session_id, &uuid, &options)?, None);
        take(&mut message.content, &mut |id, blob| {
            if id == blob_id {
                found = Some(blob);
            }
        });
        Ok(found)
    }
}

fn take(blocks: &mut [Block], keep: &mut impl FnMut(&str, TerminalBlob)) {
    for block in blocks {
        let (media_type, encoded) = match block {
            Block::ToolResult(result) => {
                take(&mut result.extra, keep);
                continue;
            }
            Block::Image(image) => (Some(&*image.media_type), Some(&*image.data)),
            Block::Unknown(UnknownBlock { raw }) if raw["source"]["type"] == "base64" => {
                (raw["source"]["media_type"].as_str(), raw["source"]["data"].as_str())
            }
            _ => continue,
        };
        let data =
            base64::engine::general_purpose::STANDARD.decode(encoded.unwrap_or_default()).unwrap_or_default();
        let blob_id: String = Sha256::digest(&data).iter().map(|byte| format!("{byte:02x}")).collect();
        let (media_type, bytes) = (media_type.unwrap_or_default().to_owned(), data.len() as u64);
        keep(&blob_id, TerminalBlob { media_type: media_type.clone(), data });
        *block = Block::Blob(BlobBlock { blob_id, media_type, bytes });
    }
}
