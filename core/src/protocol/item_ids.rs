//! Gives ids to the text and reasoning items of one agent. Events, live timelines and transcripts get the same ids.
//!
//! A block's own UUID is not known while it streams. So an item's id is its reply's id, plus the number of non-blank
//! blocks before it in that reply. Text that directly follows text belongs to the same item.

use crate::types::Block;

#[derive(Default)]
pub(crate) struct ItemIds {
    reply_id: String,
    finished_blocks: u32,
    new_id: String,
    /// The id of the item that further text would be added to.
    open_text: Option<String>,
    /// Whether the CLI has asked the model to continue that text in its next reply.
    is_continued: bool,
}

impl ItemIds {
    /// Sets the current reply, and returns whether it is a new one. The same id may be given again for each block.
    pub fn begin_reply(&mut self, id: &str) -> bool {
        if id == self.reply_id && !self.new_id.is_empty() {
            return false;
        }
        id.clone_into(&mut self.reply_id);
        self.finished_blocks = 0;
        self.new_id = format!("{id}:0");
        if !self.is_continued {
            self.open_text = None;
        }
        true
    }

    /// The id for a block that begins an item.
    pub fn new_id(&self) -> &str {
        &self.new_id
    }

    /// The id for the next block of text.
    pub fn text_id(&self) -> &str {
        self.open_text.as_ref().unwrap_or(&self.new_id)
    }

    pub fn joins_text(&self) -> bool {
        self.open_text.is_some()
    }

    pub fn finish_text(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.open_text = Some(self.text_id().to_owned());
            self.count_block();
        }
    }

    pub fn finish_thinking(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.open_text = None;
            self.count_block();
        }
    }

    /// Records a finished block of a reply. Returns its item's id, which is empty unless the block is text or
    /// reasoning.
    pub fn finish(&mut self, block: &Block) -> String {
        let mut id = String::new();
        match block {
            Block::Text(block) => {
                id.push_str(self.text_id());
                self.finish_text(&block.text);
            }
            Block::Thinking(block) => {
                id.push_str(self.new_id());
                self.finish_thinking(&block.text);
            }
            Block::ToolUse(_) => self.end_text(),
            _ => {}
        }
        id
    }

    /// Closes the current text item, so that further text starts a new one.
    pub fn end_text(&mut self) {
        self.open_text = None;
        self.is_continued = false;
    }

    pub fn continue_text(&mut self) {
        self.is_continued = true;
    }

    fn count_block(&mut self) {
        self.is_continued = false;
        self.finished_blocks = self.finished_blocks.saturating_add(1);
        self.new_id = format!("{}:{}", self.reply_id, self.finished_blocks);
    }
}
