//! Reads the end of a transcript, to find the calls of its last reply that have no result.

use std::{
    collections::HashSet,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use memchr::memmem;
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::markers::{DEFERRED, OWN_HOOK};
use crate::{system::files::failed, types::*};

/// The CLI looks this far back for a deferred call.
const WINDOW: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Call {
    pub id: String,
    pub name: String,
    pub input: JsonObject,
}

#[derive(Default)]
pub(super) struct Reply {
    /// The calls that have no result, in order.
    pub calls: Vec<Call>,
    /// The one of them that a hook deferred, with the input that the hooks gave it.
    pub deferred_by_hook: Option<Call>,
    /// The call that the CLI would run by itself on a resume.
    pub marked_call: Option<String>,
    /// The newest row of the conversation.
    pub leaf: Option<Leaf>,
}

pub(super) struct Leaf {
    pub uuid: String,
    pub cwd: Value,
    pub version: Value,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Row<'a> {
    r#type: String,
    uuid: Option<String>,
    is_sidechain: bool,
    is_meta: bool,
    cwd: Value,
    version: Value,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    #[serde(borrow)]
    attachment: Option<&'a RawValue>,
    #[serde(borrow)]
    forked_from: Option<&'a RawValue>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Message {
    id: Option<String>,
    content: Vec<ContentBlock>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct ContentBlock {
    r#type: String,
    id: String,
    name: String,
    input: JsonObject,
    tool_use_id: String,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Marker {
    r#type: String,
    #[serde(rename = "toolUseID")]
    tool_use_id: String,
    tool_input: JsonObject,
    hook_name: String,
}

/// A transcript that does not exist has no reply.
pub(super) fn read(transcript: &Path) -> Result<Reply> {
    let read = || -> io::Result<Reply> {
        let mut file = File::open(transcript)?;
        let length = file.metadata()?.len();
        let mut window = WINDOW;
        loop {
            let start = file.seek(SeekFrom::Start(length.saturating_sub(window)))?;
            let mut tail = Vec::with_capacity((length - start) as usize);
            file.read_to_end(&mut tail)?;
            let (reply, is_whole) = last_reply(&tail);
            if is_whole || start == 0 {
                return Ok(Reply { marked_call: marked_call(&tail), ..reply });
            }
            window *= 8;
        }
    };
    match read() {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Reply::default()),
        read => read.map_err(|cause| failed("read", transcript, &cause)),
    }
}

/// The rows of the main conversation, newest first. A line that is cut or damaged is skipped.
fn rows(tail: &[u8]) -> impl Iterator<Item = Row<'_>> {
    let lines = tail.rsplit(|byte| *byte == b'\n');
    let rows = lines.filter_map(|line| serde_json::from_slice::<Row>(line).ok());
    rows.filter(|row| row.uuid.is_some() && !row.is_sidechain)
}

impl Row<'_> {
    /// A message whose content is plain text has no blocks.
    fn message(&self) -> Message {
        self.message.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }

    fn marker(&self) -> Option<Marker> {
        let marker: Marker = serde_json::from_str(self.attachment?.get()).ok()?;
        (marker.r#type == DEFERRED).then_some(marker)
    }
}

/// Also says whether `tail` reaches back to the start of the reply.
fn last_reply(tail: &[u8]) -> (Reply, bool) {
    let mut reply = Reply::default();
    let mut finished = HashSet::new();
    let mut newest_marker = None;
    let mut reply_id = None;
    let mut is_whole = false;
    for row in rows(tail) {
        let message = row.message();
        is_whole = match row.r#type.as_str() {
            "assistant" => *reply_id.get_or_insert_with(|| message.id.clone()) != message.id,
            "user" => !row.is_meta && message.content.iter().all(|block| block.r#type != "tool_result"),
            _ => false,
        };
        if newest_marker.is_none() {
            // In a fork, the call is the origin's to run.
            newest_marker = row.marker().map(|marker| (marker, row.forked_from.is_some()));
        }
        reply.leaf.get_or_insert(Leaf {
            uuid: row.uuid.unwrap_or_default(),
            cwd: row.cwd,
            version: row.version,
        });
        if is_whole {
            break;
        }
        for block in message.content.into_iter().rev() {
            if block.r#type == "tool_result" {
                finished.insert(block.tool_use_id);
            } else if block.r#type == "tool_use" && finished.insert(block.id.clone()) {
                reply.calls.push(Call { id: block.id, name: block.name, input: block.input });
            }
        }
    }
    reply.calls.reverse();
    if let Some((marker, false)) = newest_marker.filter(|(marker, _)| marker.hook_name != OWN_HOOK) {
        let call = reply.calls.iter().find(|call| call.id == marker.tool_use_id);
        reply.deferred_by_hook = call.map(|call| Call { input: marker.tool_input, ..call.clone() });
    }
    (reply, is_whole)
}

/// The CLI's own rule: the newest marker counts, unless a later line names its call as a `tool_use_id`.
fn marked_call(tail: &[u8]) -> Option<String> {
    memmem::rfind_iter(tail, DEFERRED).find_map(|place| {
        let start = memchr::memrchr(b'\n', &tail[..place]).map_or(0, |newline| newline + 1);
        let end = memchr::memchr(b'\n', &tail[place..]).map_or(tail.len(), |length| place + length);
        let id = serde_json::from_slice::<Row>(&tail[start..end]).ok()?.marker()?.tool_use_id;
        let is_named_later =
            memmem::find(&tail[end..], format!(r#""tool_use_id":"{id}""#).as_bytes()).is_some();
        Some((!is_named_later).then_some(id))
    })?
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn row(kind: &str, message: Value) -> String {
        format!("{}\n", json!({"type": kind, "uuid": "u", "message": message}))
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        /// Each reply is a list of calls, of which those that are `true` have a result.
        #[test]
        fn only_the_last_replys_calls_without_a_result_are_unfinished(
            replies in prop::collection::vec(prop::collection::vec(any::<bool>(), 1..5), 1..4),
            is_prompted_again: bool,
            cut in 0..4000_usize,
        ) {
            let mut text = row("user", json!({"content": "go"}));
            let mut expected = Vec::new();
            for (reply, calls) in replies.iter().enumerate() {
                expected.clear();
                for (index, has_result) in calls.iter().enumerate() {
                    let id = format!("{reply}-{index}");
                    text += &row("assistant", json!({"id": reply.to_string(), "content": [{"type": "tool_use", "id": id}]}));
                    if *has_result {
                        text += &row("user", json!({"content": [{"type": "tool_result", "tool_use_id": id}]}));
                    } else {
                        expected.push(id);
                    }
                }
            }
            if is_prompted_again {
                text += &row("user", json!({"content": "something else"}));
                expected.clear();
            }
            let ids = |reply: Reply| Vec::from_iter(reply.calls.into_iter().map(|call| call.id));
            let (reply, is_whole) = last_reply(text.as_bytes());
            prop_assert!(is_whole);
            prop_assert_eq!(&ids(reply), &expected);
            // A window that begins anywhere gives the same answer, or says that it is too short.
            let (reply, is_whole) = last_reply(&text.as_bytes()[cut % text.len()..]);
            prop_assert!(!is_whole || ids(reply) == expected);
        }
    }
}
