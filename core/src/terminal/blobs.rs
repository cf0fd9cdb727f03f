//! Images and documents. Their bytes stay in the transcript, and events carry a reference.

use std::{collections::HashMap, path::Path};

use base64::Engine;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::{history::get_session_message, types::*};

/// Maps each blob's id to the session id and the message uuid where its bytes are stored.
#[derive(Default)]
pub(super) struct Blobs(Mutex<HashMap<String, (String, String)>>);

impl Blobs {
    /// Replaces a message's images and documents with references, and remembers where they are.
    pub fn detach(&self, session_id: &str, message: &mut SessionMessage) {
        extract_blobs(&mut message.content, &mut |id, _| {
            self.0.lock().insert(id.into(), (session_id.into(), message.uuid.clone()));
        });
    }

    pub fn read(&self, config_dir: &Path, blob_id: &str) -> Result<Option<TerminalBlob>> {
        let Some((session_id, uuid)) = self.0.lock().get(blob_id).cloned() else { return Ok(None) };
        let options = HistoryOptions::default().config_dir(config_dir);
        let mut message = get_session_message(&session_id, &uuid, &options)?;
        let mut found = None;
        extract_blobs(&mut message.content, &mut |id, blob| {
            if id == blob_id {
                found = Some(blob);
            }
        });
        Ok(found)
    }
}

/// Replaces each image or document with a reference, and passes its id and bytes to `on_blob`.
fn extract_blobs(blocks: &mut [Block], on_blob: &mut impl FnMut(&str, TerminalBlob)) {
    for block in blocks {
        let (media_type, encoded) = match block {
            Block::ToolResult(result) => {
                extract_blobs(&mut result.extra, on_blob);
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
        let media_type = media_type.unwrap_or_default().to_owned();
        let bytes = data.len() as u64;
        on_blob(&blob_id, TerminalBlob { media_type: media_type.clone(), data });
        *block = Block::Blob(BlobBlock { blob_id, media_type, bytes });
    }
}
