//! Gives a resumed process the system prompt that its conversation began with.
//!
//! The CLI records the prompt in the transcript, and a resume uses that record. A compaction discards the record, and
//! the CLI then falls back on the prompt that its process was started with. So the process must be started with it too.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    path::Path,
};

use serde::Deserialize;
use serde_json::json;

use super::{Start, start::IGNORE_RECORDED_PROMPT};
use crate::{history::transcript_path, types::Options};

/// In a record's line. Inside a message's text, these quotes would be escaped.
const RECORD_TYPE: &[u8] = br#""type":"prompt_snapshot""#;
/// The CLI puts these words in its first line only when text is appended to the system prompt.
const SIGN_OF_APPENDED_TEXT: &str = "running within the Claude Agent SDK";
const BLOCK_SIZE: u64 = 256 << 10;

#[derive(Deserialize)]
struct Row {
    attachment: Record,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    /// Claude Code's own prompt has many sections. A custom prompt is one section, and so is appended text.
    system_prompt: Vec<String>,
    cli_prefix: Option<String>,
}

/// The parts of a recorded prompt that did not come from Claude Code.
#[derive(Debug, Default, PartialEq)]
struct CustomParts {
    replacement: Option<String>,
    appended: Option<String>,
}

impl Record {
    fn custom_parts(self) -> CustomParts {
        let mut sections = self.system_prompt;
        let has_sign = self.cli_prefix.is_some_and(|line| line.contains(SIGN_OF_APPENDED_TEXT));
        let has_appended_text = sections.len() == 2 || (sections.len() > 2 && has_sign);
        let appended = if has_appended_text { sections.pop() } else { None };
        let replacement = if sections.len() == 1 { sections.pop() } else { None };
        CustomParts { replacement, appended }
    }
}

impl Start {
    /// Whether the recorded prompt can add anything to these options.
    pub(super) fn may_need_recorded_prompt(&self, options: &Options) -> bool {
        let is_replaced =
            self.ignores_recorded_prompt() && self.launch.initialize.contains_key("systemPrompt");
        self.resumes() && !is_replaced && options.system_prompt_snapshot != Some(false)
    }

    /// This start with the prompt that the conversation `id` has recorded, if that changes anything. It reads a file.
    pub fn with_recorded_prompt(&self, id: &str, options: &Options) -> Option<Self> {
        if !self.may_need_recorded_prompt(options) {
            return None;
        }
        let config_dir = self.launch.config_dir().filter(|_| !options.runs_elsewhere())?;
        let transcript = transcript_path(&config_dir, &self.launch.cwd, id).ok()?;
        // If the transcript cannot be read, the CLI fails to resume it and says why.
        let parts = last_record(&transcript).ok()??.custom_parts();

        let mut start = self.clone();
        let request = &mut start.launch.initialize;
        // An agent brings its own prompt.
        if let Some(replacement) = parts.replacement.filter(|_| options.agent.is_none()) {
            request.insert("systemPrompt".into(), json!([replacement]));
        }
        // If the record is ignored, that is because the options have other text to append.
        if let Some(appended) = parts.appended.filter(|_| !self.ignores_recorded_prompt()) {
            request.insert("appendSystemPrompt".into(), json!(appended));
        }
        (start != *self).then_some(start)
    }

    fn ignores_recorded_prompt(&self) -> bool {
        self.origin.iter().any(|flag| flag == IGNORE_RECORDED_PROMPT)
    }
}

/// Searches from the end. Each compaction is followed by a new record, so a long transcript is not read whole.
fn last_record(transcript: &Path) -> io::Result<Option<Record>> {
    let mut file = File::open(transcript)?;
    let mut end = file.metadata()?.len();
    let mut block = Vec::new();
    while end > 0 {
        let start = end.saturating_sub(BLOCK_SIZE);
        // The extra bytes complete a match that begins at the end of the block.
        read_range(&mut file, start, end + RECORD_TYPE.len() as u64 - 1, &mut block)?;
        for position in memchr::memmem::rfind_iter(&block, RECORD_TYPE) {
            let line = line_around(&mut file, start + position as u64)?;
            if let Ok(row) = serde_json::from_slice::<Row>(&line) {
                return Ok(Some(row.attachment));
            }
        }
        end = start;
    }
    Ok(None)
}

fn line_around(file: &mut File, position: u64) -> io::Result<Vec<u8>> {
    let mut line_start = position;
    let mut bytes = Vec::new();
    while line_start > 0 {
        let start = line_start.saturating_sub(4096);
        read_range(file, start, line_start, &mut bytes)?;
        line_start = start;
        if let Some(newline) = memchr::memrchr(b'\n', &bytes) {
            line_start += newline as u64 + 1;
            break;
        }
    }
    bytes.clear();
    file.seek(SeekFrom::Start(line_start))?;
    BufReader::new(file).read_until(b'\n', &mut bytes)?;
    Ok(bytes)
}

fn read_range(file: &mut File, start: u64, end: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
    bytes.clear();
    file.seek(SeekFrom::Start(start))?;
    file.take(end - start).read_to_end(bytes)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(prompt: &str) -> String {
        json!({"attachment": {"type": "prompt_snapshot", "systemPrompt": [prompt]}}).to_string()
    }

    #[test]
    fn the_last_record_is_found_wherever_a_block_ends() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let lookalike = json!({"message": {"input": {"type": "prompt_snapshot"}, "text": row("quoted")}});
        let records = format!("{}\n{}\n{lookalike}\n", row("old"), row("new"));
        for shift in 0..records.len() {
            let filler = "x".repeat(BLOCK_SIZE as usize - shift);
            std::fs::write(&file, format!("{records}{filler}")).unwrap();
            assert_eq!(last_record(file.path()).unwrap().unwrap().system_prompt, ["new"]);
        }
    }
}
