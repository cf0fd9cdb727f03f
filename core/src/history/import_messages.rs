//! Creates a transcript from an app's own messages.

use std::io::{self, Write};

use serde_json::{Value, json};
use uuid::Uuid;

use super::{
    edits::{check_label, title_line},
    period::iso,
    scope::expected_transcript,
    sessions::describe,
    store::{Store, StoredFile},
};
use crate::{system::files, types::*};

/// Makes a conversation that can be resumed, in which the model sees these messages with their roles.
pub fn import_messages(messages: &[ImportedMessage], options: &ImportMessagesOptions) -> Result<SessionInfo> {
    if messages.iter().all(|message| message.role != MessageRole::User) {
        return Err(Error::invalid("messages", "at least one must be a user's"));
    }
    let title = options.title.as_deref().map(|title| check_label("title", title)).transpose()?;
    let store = Store::unchecked(options.config_dir.as_deref(), options.session_store.as_ref())?;
    let id = new_id(&store, options.session_key.as_deref())?;
    let cwd = options.cwd.as_deref().unwrap_or(".".as_ref());
    let cwd = dunce::canonicalize(cwd).or_else(|_| std::path::absolute(cwd));
    let cwd = cwd.map_err(|cause| Error::invalid("cwd", cause))?;

    let mut text = transcript_text(messages, &id, &cwd.to_string_lossy())?;
    if let Some(title) = title {
        text += &title_line(&id, title);
    }
    let path = match &store.checkout {
        Some(checkout) => checkout.transcript(&id),
        None => expected_transcript(&store.config_dir, &cwd, &id),
    };
    let write = || -> io::Result<_> {
        let folder = path.parent().unwrap_or(&path);
        files::private_folders().create(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        files::sync(file.as_file())?;
        file.persist_noclobber(&path)?.metadata()
    };
    let metadata = write().map_err(|cause| files::failed("write", &path, &cause))?;
    store.save(&StoredFile::new(&id, path, &metadata))?;
    describe(&store, &store.session(&id)?)
}

fn new_id(store: &Store, session_key: Option<&str>) -> Result<String> {
    let Some(key) = session_key else { return Ok(Uuid::new_v4().to_string()) };
    if key.is_empty() {
        return Err(Error::invalid("session_key", "it is empty"));
    }
    let id = id::from_key(key);
    match store.session(&id) {
        Ok(_) => {
            Err(Error::invalid("session_key", format!("its conversation exists already, as session {id}")))
        }
        Err(Error::SessionNotFound(_)) => Ok(id),
        Err(error) => Err(error),
    }
}

fn transcript_text(messages: &[ImportedMessage], session_id: &str, cwd: &str) -> Result<String> {
    let timestamp = iso(jiff::Timestamp::now().as_millisecond());
    let mut text = String::new();
    let mut parent = None;
    for (index, imported) in messages.iter().enumerate() {
        let uuid = Uuid::new_v4().to_string();
        let content = checked_blocks(imported)
            .map_err(|problem| Error::invalid(format!("messages[{index}].content"), problem))?;
        let message = match imported.role {
            MessageRole::User => json!({"role": "user", "content": content}),
            // The reply names no model, because a resume would then switch to that model.
            MessageRole::Assistant => json!({
                "id": format!("msg_imported_{uuid}"), "type": "message", "role": "assistant", "content": content,
                "stop_reason": "end_turn", "usage": {"input_tokens": 0, "output_tokens": 0},
            }),
        };
        let line = json!({
            "parentUuid": parent, "isSidechain": false, "type": imported.role, "message": message, "uuid": uuid,
            "timestamp": timestamp, "cwd": cwd, "sessionId": session_id,
        });
        text += &format!("{line}\n");
        parent = Some(uuid);
    }
    Ok(text)
}

/// Converts a message to blocks and checks them. One bad block would make the API refuse every later turn.
fn checked_blocks(message: &ImportedMessage) -> Result<Vec<Value>, String> {
    let blocks = match &message.content {
        MessageContent::Text(text) => vec![json!({"type": "text", "text": text})],
        MessageContent::Blocks(blocks) => blocks.iter().cloned().map(Value::from).collect(),
    };
    if blocks.is_empty() {
        return Err("it is empty".into());
    }
    for block in &blocks {
        match (block["type"].as_str(), message.role) {
            (Some("text"), _) if block["text"].as_str().is_some_and(|text| !text.trim().is_empty()) => {}
            (Some("text"), _) => return Err("its text is empty".into()),
            (Some("image" | "document"), MessageRole::User) if block["source"].is_object() => {}
            (Some(kind @ ("image" | "document")), MessageRole::User) => {
                return Err(format!("a block of the type `{kind}` needs a `source`"));
            }
            _ => {
                let kind = &block["type"];
                return Err(format!("a block must be `text`, or a user's `image` or `document`, not {kind}"));
            }
        }
    }
    Ok(blocks)
}
