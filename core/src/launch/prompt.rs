//! A prompt as the CLI reads it.

use std::{io::Read, path::Path};

use base64::Engine;
use serde_json::{Value, json};

use crate::types::*;

pub(crate) const ATTACHMENT_LIMIT: u64 = 32 << 20;

#[derive(Clone)]
pub(crate) struct Prompt {
    content: Value,
    /// Whether the CLI must be told to ignore `/command` and `@path` in the text.
    literal: bool,
    origin: Option<PromptOrigin>,
}

impl Prompt {
    pub fn new(text: &str, options: &Options, cwd: &Path) -> Result<Self> {
        let texts: Vec<_> = [Some(text), options.input.as_deref()]
            .into_iter()
            .flatten()
            .filter(|text| !text.trim().is_empty())
            .collect();
        let attachments = options.attachments.iter().flatten().enumerate();
        let mut blocks = attachments
            .map(|(index, attachment)| {
                attachment_block(attachment, cwd)
                    .map_err(|problem| Error::invalid(format!("attachments[{index}]"), problem))
            })
            .collect::<Result<Vec<_>>>()?;
        if texts.is_empty() && blocks.is_empty() {
            return Err(Error::invalid("prompt", "is empty"));
        }
        let text = texts.join("\n\n");
        let literal = !on(options.expand) && could_be_acted_on(&text);
        if blocks.is_empty() {
            return Ok(Self { content: text.into(), literal, origin: options.origin });
        }
        blocks.extend((!text.is_empty()).then(|| json!({"type": "text", "text": text})));
        Ok(Self { content: blocks.into(), literal, origin: options.origin })
    }

    /// A prompt that Towline has written. It may quote untrusted text, so the CLI must not act on it.
    pub fn literal(text: String) -> Self {
        Self { literal: could_be_acted_on(&text), content: text.into(), origin: None }
    }

    /// Has the model go on from the conversation as it is. The CLI neither stores nor sends it.
    pub fn empty() -> Self {
        Self { content: json!([]), literal: false, origin: None }
    }

    pub fn command(command: &str) -> Self {
        Self { content: command.into(), literal: false, origin: None }
    }

    pub fn message(&self, uuid: &str, delivery: Delivery) -> Value {
        let mut message = json!({
            "type": "user",
            "uuid": uuid,
            "parent_tool_use_id": null,
            "message": {"role": "user", "content": self.content},
        });
        if self.literal {
            message["client_composed"] = true.into();
        }
        if let Some(origin) = self.origin {
            message["origin"] = json!({"kind": origin});
        }
        match delivery {
            // Without this the CLI folds the prompt into a turn that it started itself.
            Delivery::Queue => message["priority"] = "later".into(),
            Delivery::Now => message["priority"] = "now".into(),
            Delivery::Steer => {}
        }
        message
    }
}

/// Whether the CLI could take the text for a `/command` or an `@path`.
///
/// Marking a prompt as literal also drops its skill list, so an e-mail address alone does not count.
fn could_be_acted_on(text: &str) -> bool {
    text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}').starts_with('/')
        || mention_marks(text).next().is_some()
}

/// The offset of each `@` that is not inside a word.
pub(crate) fn mention_marks(text: &str) -> impl Iterator<Item = usize> {
    let marks = text.match_indices('@').map(|(at, _)| at);
    marks.filter(|at| !text[..*at].ends_with(|before: char| before.is_ascii_alphanumeric()))
}

fn attachment_block(attachment: &Attachment, cwd: &Path) -> Result<Value, String> {
    let bytes = match (&attachment.path, &attachment.data) {
        (Some(path), None) => read_attachment(&cwd.join(path))
            .map_err(|cause| format!("cannot read {}: {cause}", path.display()))?,
        (None, Some(data)) => base64::engine::general_purpose::STANDARD
            .decode(data)
            .map_err(|cause| format!("is not base64: {cause}"))?,
        _ => return Err("needs either a path or data".into()),
    };
    if bytes.len() as u64 > ATTACHMENT_LIMIT {
        return Err("is larger than 32 MB".into());
    }
    let (kind, media_type) =
        attachment_kind(&bytes).ok_or("is not a PNG, JPEG, GIF, WebP or PDF; send text as `input`")?;
    Ok(json!({"type": kind, "source": {"type": "base64", "media_type": media_type, "data": base64(&bytes)}}))
}

/// The type of the block and the media type, for bytes that the model can take.
pub(crate) fn attachment_kind(bytes: &[u8]) -> Option<(&'static str, &'static str)> {
    match infer::get(bytes)?.mime_type() {
        image @ ("image/png" | "image/jpeg" | "image/gif" | "image/webp") => Some(("image", image)),
        pdf @ "application/pdf" => Some(("document", pdf)),
        _ => None,
    }
}

pub(crate) fn read_attachment(path: &Path) -> std::io::Result<Vec<u8>> {
    if !path.metadata()?.is_file() {
        return Err(std::io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(ATTACHMENT_LIMIT + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
