//! Writes an entry as the JSON of a `SessionMessage`, by copying slices of its line. The bindings parse that JSON
//! directly. Long texts are passed separately, so that each is decoded only once.

use std::{
    fmt::Write,
    path::{Path, PathBuf},
};

use super::{
    entry::{Entry, is_conversation},
    index::Node,
    store::{Problems, Store, StoredFile},
    transcript::unreadable,
};
use crate::{
    encoding::{
        json::{self, Text},
        parts::Part,
    },
    feed::packet::{LONG_TEXT, Packet},
    timeline::markup::{SPILL_MARK, spill_path},
    types::{Author, Error, Result, SessionMessageType as Type, SessionMessagesOptions, Usage},
};

/// The subagent that a message belongs to.
#[derive(Clone)]
pub(super) struct AgentRef {
    pub agent_id: String,
    pub tool_use_id: Option<String>,
}

#[derive(Default)]
pub(super) struct Renderer {
    types: Vec<Type>,
    include_meta: bool,
    images: bool,
    raw: bool,
    /// Holding the store also keeps a session store's temporary copy on disk while it is being read.
    store: Option<Store>,
    /// The folder of spilled output, if that is wanted.
    spills: Option<PathBuf>,
}

impl Renderer {
    pub fn new(options: &SessionMessagesOptions, store: &Store, session: &StoredFile) -> Result<Self> {
        let defaults = [Type::User, Type::Assistant, Type::ToolResult, Type::Unknown];
        Ok(Self {
            types: chosen_types(options.types.as_deref(), &defaults)?,
            include_meta: options.include_meta == Some(true),
            images: options.images == Some(true),
            raw: options.raw == Some(true),
            store: Some(store.clone()),
            spills: (options.full_output == Some(true)).then(|| session.side_folder().join("tool-results")),
        })
    }

    pub fn wants(&self, node: &Node) -> bool {
        self.types.contains(&node.r#type) && (self.include_meta || !node.is_meta)
    }

    pub fn write(
        &self,
        entry: &Entry,
        agent_ref: Option<&AgentRef>,
        packet: &mut Packet,
        problems: &mut Problems,
    ) {
        let r#type = entry.r#type();
        let out = &mut packet.json;
        out.extend(["{\"type\":\"", type_name(r#type), "\",\"uuid\":", or_empty(entry.public_uuid())]);
        write_field(out, "parentUuid", entry.parent.map(Text::json));
        write_field(out, "timestamp", entry.timestamp.map(Text::json));
        out.push_str(",\"content\":");
        let has_content = is_conversation(r#type) || r#type == Type::System;
        self.write_blocks(entry.content.iter().filter(|_| has_content), true, entry, packet, problems);
        let out = &mut packet.json;
        if r#type == Type::Assistant {
            write_field(out, "model", entry.model.map(Text::json));
            write_field(out, "messageId", entry.message_id.map(Text::json));
            if let Some(usage) = entry.usage {
                write_usage(out, usage);
            }
        }
        if r#type == Type::User {
            write_field(out, "author", Some(author_json(entry.author())));
        }
        let subtype = match r#type {
            Type::Record | Type::Unknown => json::text_member(entry.raw, "type"),
            Type::Progress => {
                json::member(entry.raw, "data").and_then(|data| json::text_member(data, "type"))
            }
            _ => entry.subtype,
        };
        write_field(out, "subtype", subtype.map(Text::json));
        write_field(out, "isMeta", entry.is_meta.then_some("true"));
        write_field(out, "isCompactSummary", entry.is_compact_summary.then_some("true"));
        write_field(out, "isApiError", entry.is_api_error.then_some("true"));
        if let Some(agent_ref) = agent_ref {
            write_field(out, "agentId", Some(&quoted(&agent_ref.agent_id)));
            write_field(out, "parentToolUseId", agent_ref.tool_use_id.as_deref().map(quoted).as_deref());
        }
        write_field(out, "raw", (self.raw || !is_conversation(r#type)).then_some(entry.raw));
        out.push('}');
        packet.end_item();
    }

    fn write_blocks<'a>(
        &self,
        parts: impl Iterator<Item = &'a Part<'a>>,
        is_content: bool,
        entry: &Entry,
        packet: &mut Packet,
        problems: &mut Problems,
    ) {
        packet.json.push('[');
        for (position, part) in parts.enumerate() {
            let block = is_content.then_some(position);
            let out = &mut packet.json;
            out.push_str(if position == 0 { "{\"type\":" } else { ",{\"type\":" });
            match (part.kind, part.text, part.data) {
                (kind @ ("text" | "thinking"), Some(text), _) => {
                    out.extend(["\"", kind, "\",\"text\":"]);
                    write_text(packet, block, &[text]);
                }
                ("tool_use", ..) => {
                    out.extend(["\"tool_use\",\"toolUseId\":", or_empty(part.call_id)]);
                    out.extend([
                        ",\"toolName\":",
                        or_empty(part.name),
                        ",\"toolInput\":",
                        part.input.unwrap_or("{}"),
                    ]);
                }
                ("tool_result", ..) => self.write_tool_result(part, block, entry, packet, problems),
                ("image", _, Some(data)) => {
                    out.extend(["\"image\",\"mediaType\":", or_empty(part.media_type)]);
                    out.extend([",\"data\":", or_empty(self.images.then_some(data))]);
                }
                _ => out.extend(["\"unknown\",\"raw\":", part.raw]),
            }
            packet.json.push('}');
        }
        packet.json.push(']');
    }

    fn write_tool_result(
        &self,
        part: &Part,
        block: Option<usize>,
        entry: &Entry,
        packet: &mut Packet,
        problems: &mut Problems,
    ) {
        let (texts, extra): (Vec<_>, Vec<_>) =
            part.content.iter().partition(|part| part.kind == "text" && part.text.is_some());
        packet.json.extend(["\"tool_result\",\"toolUseId\":", or_empty(part.call_id), ",\"text\":"]);
        match self.spilled_output(part, entry, problems) {
            Some(whole) => packet.json.push_str(&quoted(&whole)),
            None => write_text(packet, block, &texts.iter().flat_map(|part| part.text).collect::<Vec<_>>()),
        }
        packet.json.push_str(",\"extra\":");
        self.write_blocks(extra.into_iter(), false, entry, packet, problems);
        packet.json.push_str(if part.is_error { ",\"isError\":true" } else { ",\"isError\":false" });
    }

    /// The whole output of a tool result that the CLI moved to a file, if `full_output` is set.
    fn spilled_output(&self, part: &Part, entry: &Entry, problems: &mut Problems) -> Option<String> {
        let (store, folder) = self.store.as_ref().zip(self.spills.as_ref())?;
        let preview = part.content.first()?.text.filter(|text| text.plain().starts_with(SPILL_MARK))?;
        let recorded =
            entry.tool_use_result.and_then(|result| json::text_member(result, "persistedOutputPath"));
        let recorded = recorded.map(Text::owned).or_else(|| spill_path(&preview.decode()))?;
        read_spill(store, folder, &recorded, problems)
    }
}

/// Reads a file of spilled output. Only the file name of the recorded path is used, so that a transcript cannot point
/// outside the session's own folder.
pub(super) fn read_spill(
    store: &Store,
    folder: &Path,
    recorded: &str,
    problems: &mut Problems,
) -> Option<String> {
    // On Windows a drive prefix would replace the folder.
    let path = folder.join(recorded.rsplit(['/', '\\', ':']).next()?);
    match store.read_side_file(&path) {
        Ok(bytes) => Some(String::from_utf8_lossy(&bytes).into()),
        Err(cause) => {
            problems.push(unreadable(&path, cause));
            None
        }
    }
}

/// Writes the pieces as one text, joined by newlines. `block` is its index in the message's `content`, unless it is
/// nested.
fn write_text(packet: &mut Packet, block: Option<usize>, pieces: &[Text]) {
    packet.json.push('"');
    match pieces {
        [whole] if block.is_some() && whole.plain().len() >= LONG_TEXT => {
            packet.add_long_text(block, whole.owned())
        }
        _ => {
            for (position, piece) in pieces.iter().enumerate() {
                packet.json.extend([if position == 0 { "" } else { "\\n" }, piece.plain()]);
            }
        }
    }
    packet.json.push('"');
}

pub(super) fn chosen_types(chosen: Option<&[Type]>, defaults: &[Type]) -> Result<Vec<Type>> {
    match chosen {
        Some([]) => Err(Error::invalid("types", "an empty list would match nothing")),
        _ => Ok(chosen.unwrap_or(defaults).to_vec()),
    }
}

fn type_name(r#type: Type) -> &'static str {
    match r#type {
        Type::User => "user",
        Type::Assistant => "assistant",
        Type::ToolResult => "tool_result",
        Type::System => "system",
        Type::Attachment => "attachment",
        Type::Progress => "progress",
        Type::Record => "record",
        Type::Unknown => "unknown",
    }
}

fn author_json(author: Author) -> &'static str {
    match author {
        Author::Human => "\"human\"",
        Author::Command => "\"command\"",
        Author::Task => "\"task\"",
        Author::Agent => "\"agent\"",
        Author::System => "\"system\"",
    }
}

#[inline]
fn write_field(out: &mut String, key: &str, json: Option<&str>) {
    if let Some(json) = json {
        out.extend([",\"", key, "\":", json]);
    }
}

fn write_usage(out: &mut String, usage: Usage) {
    let _ = write!(
        out,
        r#","usage":{{"inputTokens":{},"outputTokens":{},"cacheCreationInputTokens":{},"cacheReadInputTokens":{}}}"#,
        usage.input_tokens,
        usage.output_tokens,
        usage.cache_creation_input_tokens,
        usage.cache_read_input_tokens
    );
}

fn or_empty(text: Option<Text<'_>>) -> &str {
    text.map_or("\"\"", Text::json)
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
