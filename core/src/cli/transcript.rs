//! Prints a timeline's items.

use console::style;

use super::{table, text};
use crate::{
    timeline::{Builder, Line, PendingChanges},
    types::*,
};

/// How much of a tool's output is shown unless all is asked for.
const PREVIEW_LINES: usize = 3;
/// The width at which a preview's lines are truncated when the output is not a terminal.
const PREVIEW_WIDTH: usize = 120;
/// Every line except a heading is indented, so that no message's text can imitate a heading.
const TEXT_INDENT: &str = "  ";
const OUTPUT_INDENT: &str = "    ";
/// What comes before each line of a subagent.
const SUBAGENT_MARGIN: &str = "    │";
const MIN_WIDTH: usize = 20;

pub(super) struct Transcript {
    verbose: bool,
    shows_subagents: bool,
    width: Option<usize>,
    is_claude_speaking: bool,
}

impl Transcript {
    pub fn new(verbose: bool, shows_subagents: bool) -> Self {
        let width = table::width().map(|width| width.max(MIN_WIDTH));
        Self { verbose, shows_subagents, width, is_claude_speaking: false }
    }

    /// The lines of an item of the main conversation, with a heading if the speaker has changed.
    pub fn item(&mut self, item: &TimelineItem, time: Option<&str>) -> Vec<String> {
        let body = self.body(item);
        let name = match item {
            _ if body.is_empty() => return body,
            TimelineItem::User(_) | TimelineItem::Notice(NoticeItem { kind: NoticeKind::Command, .. }) => {
                self.is_claude_speaking = false;
                style("User").green()
            }
            TimelineItem::Notice(_) => return body,
            _ if std::mem::replace(&mut self.is_claude_speaking, true) => return body,
            _ => style("Claude").magenta(),
        };
        let heading = format!("\n{}  {}", name.bold(), style(text::time(time)).dim());
        std::iter::once(heading).chain(body).collect()
    }

    /// The lines that the next message of a transcript adds. The message must have its `raw` line.
    pub fn message(&mut self, builder: &mut Builder, message: &SessionMessage) -> Vec<String> {
        let raw = message.raw.as_ref().map(ToString::to_string).unwrap_or_default();
        let Some(mut line) = Line::parse(raw.as_bytes()).filter(|_| message.agent_id.is_none()) else {
            return Vec::new();
        };
        if self.verbose {
            line.fill_spilled_output(|_| Some(message.text()));
        }
        let mut lines = Vec::new();
        for change in PendingChanges::changes_of(builder, line) {
            match change {
                TimelineChange::Add(added) => {
                    lines.extend(self.item(&added.item, message.timestamp.as_deref()))
                }
                TimelineChange::Update(updated) => lines.extend(self.outcome(&updated.item)),
                TimelineChange::Append(more) => lines.extend(self.wrapped(&more.text, TEXT_INDENT)),
                _ => {}
            }
        }
        lines
    }

    fn body(&self, item: &TimelineItem) -> Vec<String> {
        let mut lines = match item {
            TimelineItem::User(prompt) => {
                let labels = prompt
                    .attachments
                    .iter()
                    .map(|attachment| format!("[{}]", text::line(&attachment.media_type)));
                let labels = labels.flat_map(|label| self.truncated(&label, TEXT_INDENT));
                labels.chain(self.wrapped(&prompt.text, TEXT_INDENT)).collect()
            }
            TimelineItem::Text(words) => self.wrapped(&words.text, TEXT_INDENT),
            TimelineItem::Thinking(words) if self.verbose => {
                let lines = self.wrapped(&words.text, TEXT_INDENT);
                lines.iter().map(|line| style(line).dim().italic().to_string()).collect()
            }
            TimelineItem::Thinking(_) => Vec::new(),
            TimelineItem::Tool(tool) => self.call(tool),
            TimelineItem::Notice(notice) => self.notice(notice),
        };
        lines.extend(self.outcome(item));
        lines
    }

    fn call(&self, tool: &ToolItem) -> Vec<String> {
        let title = self.truncated(&format!("→ {}", text::line(&tool.title)), TEXT_INDENT);
        let mut lines: Vec<_> = title.iter().map(|line| style(line).cyan().to_string()).collect();
        if self.verbose || tool.kind == ToolKind::Other {
            lines.extend(self.truncated(&text::json(&tool.input), OUTPUT_INDENT));
        }
        if self.shows_subagents {
            let margin = SUBAGENT_MARGIN.chars().count();
            let narrower =
                Self { width: self.width.map(|width| width.saturating_sub(margin).max(MIN_WIDTH)), ..*self };
            let children = tool.children.iter().flat_map(|child| narrower.body(child));
            lines.extend(children.map(|line| format!("{}{line}", style(SUBAGENT_MARGIN).dim())));
        }
        lines
    }

    fn notice(&self, notice: &NoticeItem) -> Vec<String> {
        if notice.kind == NoticeKind::Command {
            return self.wrapped(&notice.text, TEXT_INDENT);
        }
        let paint =
            |line| if notice.kind == NoticeKind::Error { style(line).red() } else { style(line).yellow() };
        let lines = self.wrapped(&format!("[{}]", notice.text), TEXT_INDENT);
        lines.into_iter().map(|line| paint(line).to_string()).collect()
    }

    /// The output or the status of a tool call or a command.
    fn outcome(&self, item: &TimelineItem) -> Vec<String> {
        match item {
            TimelineItem::Notice(notice) => self.output(notice.output.as_deref().unwrap_or_default(), false),
            TimelineItem::Tool(tool) => {
                let output = tool.output.as_deref().unwrap_or_default();
                match (tool.status, &tool.diff) {
                    (ToolStatus::Done, Some(diff)) => {
                        // The diff's first two lines are skipped, because the title already names the file.
                        self.output(diff.splitn(3, '\n').nth(2).unwrap_or_default(), false)
                    }
                    (ToolStatus::Denied, _) => self.output(&format!("Denied. {output}"), true),
                    (ToolStatus::Stopped, _) => self.output("Stopped.", true),
                    (status, _) => self.output(output, status == ToolStatus::Failed),
                }
            }
            _ => Vec::new(),
        }
    }

    /// What a tool or a command printed.
    fn output(&self, content: &str, is_error: bool) -> Vec<String> {
        let mut lines = self.truncated(content, OUTPUT_INDENT);
        if !self.verbose && lines.len() > PREVIEW_LINES + 1 {
            let hidden = lines.drain(PREVIEW_LINES..).count();
            lines.push(format!("{OUTPUT_INDENT}… {hidden} more lines"));
        }
        let paint = |line| if is_error { style(line).red() } else { style(line).dim() };
        lines.into_iter().map(|line| paint(line).to_string()).collect()
    }

    /// Indents the lines and truncates long ones. In verbose mode it wraps them instead.
    fn truncated(&self, content: &str, indent: &str) -> Vec<String> {
        if self.verbose {
            return self.wrapped(content, indent);
        }
        let width = self.width.unwrap_or(PREVIEW_WIDTH);
        self.printable(content)
            .lines()
            .map(|line| table::keep_start(&format!("{indent}{line}"), width))
            .collect()
    }

    /// Indents the lines, and on a terminal wraps long ones.
    fn wrapped(&self, content: &str, indent: &str) -> Vec<String> {
        let content = self.printable(content);
        let Some(width) = self.width.filter(|_| !content.is_empty()) else {
            return content.lines().map(|line| format!("{indent}{line}")).collect();
        };
        let options = textwrap::Options::new(width)
            .initial_indent(indent)
            .subsequent_indent(indent)
            .word_separator(textwrap::WordSeparator::AsciiSpace)
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .wrap_algorithm(textwrap::WrapAlgorithm::FirstFit);
        textwrap::wrap(&content, options).into_iter().map(String::from).collect()
    }

    /// Escapes control characters. On a terminal it also expands tabs, because their width cannot be measured.
    fn printable(&self, content: &str) -> String {
        let safe = text::lines(content.trim_end());
        if self.width.is_some() { safe.replace('\t', "    ") } else { safe }
    }
}
