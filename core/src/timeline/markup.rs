//! The tags that the CLI puts around commands, their output and its notes to the model.

use std::sync::LazyLock;

use regex::Regex;

/// The start of the preview that replaces output which was spilled to a file.
pub(crate) const SPILL_MARK: &str = "<persisted-output>";
const REMINDER_END: &str = "</system-reminder>";

/// What the first element with this tag holds.
pub(super) fn inner<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    let (inner, _) = rest.split_once(&format!("</{tag}>"))?;
    Some(inner)
}

/// Like `inner`, where the CLI has escaped the text as XML.
pub(super) fn unescaped(text: &str, tag: &str) -> Option<String> {
    Some(inner(text, tag)?.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"))
}

/// The command as it was typed, if the text is the record of one.
pub(super) fn command(text: &str) -> Option<String> {
    if text.starts_with("<bash-input>") {
        return Some(format!("!{}", inner(text, "bash-input")?));
    }
    let name = inner(text, "command-name").filter(|_| text.starts_with("<command-"))?;
    Some(slash_command(name, inner(text, "command-args").unwrap_or_default()))
}

pub(super) fn slash_command(name: &str, arguments: &str) -> String {
    let command = format!("/{} {}", name.trim_start_matches('/'), arguments.trim());
    command.trim_end().to_owned()
}

/// What a command printed, without colours.
pub(super) fn command_output(text: &str) -> String {
    let streams = ["local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr"];
    let printed = streams.iter().filter_map(|tag| inner(text, tag)).map(str::trim_end);
    let printed: Vec<_> = printed.filter(|text| !text.is_empty()).collect();
    without_colours(printed.join("\n"))
}

fn without_colours(text: String) -> String {
    static COLOUR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\[[0-9;?]*[A-Za-z]").expect("the pattern is valid"));
    if text.contains('\x1b') { COLOUR.replace_all(&text, "").into_owned() } else { text }
}

/// Whether a block of a prompt is context that the CLI or an editor has added to it.
pub(super) fn is_added_context(block: &str) -> bool {
    let is_reminder = block.starts_with("<system-reminder>") && block.trim_end().ends_with(REMINDER_END);
    is_reminder || block.starts_with("<ide_")
}

/// A tool's result without colours or what is meant only for the model. It looks only at the two ends, so output about tags stays whole.
pub(super) fn tool_output(mut text: String) -> String {
    while text.trim_end().ends_with(REMINDER_END)
        && let Some(start) = text.rfind("<system-reminder>")
        && (start == 0 || text[..start].ends_with('\n'))
    {
        text.truncate(text[..start].trim_end().len());
    }
    let unwrapped = if text.starts_with("<tool_use_error>") {
        inner(&text, "tool_use_error")
    } else if text.starts_with(SPILL_MARK) {
        inner(&text, "persisted-output")
    } else if text.starts_with("<retrieval_status>") || text.starts_with("<status>") {
        ["output", "stdout", "stderr", "status"].iter().find_map(|tag| inner(&text, tag))
    } else {
        None
    };
    without_colours(unwrapped.map(|inner| inner.trim_matches('\n').to_owned()).unwrap_or(text))
}

/// A subagent's report, which the CLI indents beneath a warning. Only a few short notes come before that.
pub(super) fn framed_report(result: &str) -> Option<String> {
    let first_unindented = result.split_inclusive('\n').take(8).find(|line| !line.starts_with("  "))?;
    let (_, rest) = result.split_once(first_unindented.strip_prefix("[Subagent hand-back]")?)?;
    let indented = rest.lines().take_while(|line| line.is_empty() || line.starts_with("  "));
    let lines: Vec<_> = indented.map(|line| line.strip_prefix("  ").unwrap_or(line)).collect();
    Some(lines.join("\n"))
}

/// The line of a preview that names the file with the whole output.
pub(crate) fn spill_path(preview: &str) -> Option<String> {
    preview.lines().find(|line| line.contains("tool-results")).map(|line| line.trim_end().into())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn commands_read_as_they_were_typed() {
        let record = "<command-message>model</command-message>\n<command-name>/model</command-name>\n  \
            <command-args>haiku</command-args>";
        assert_eq!(command(record).unwrap(), "/model haiku");
        assert_eq!(command("<bash-input>ls</bash-input>").unwrap(), "!ls");
        assert_eq!(
            command_output("<bash-stdout>\x1b[1mok\x1b[0m</bash-stdout><bash-stderr></bash-stderr>"),
            "ok"
        );
    }

    #[test]
    fn a_result_loses_its_notes_to_the_model() {
        assert_eq!(tool_output("1 a\n\n<system-reminder>\nhush\n</system-reminder>\n".into()), "1 a");
        assert_eq!(tool_output("<tool_use_error>No such file.</tool_use_error>".into()), "No such file.");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn output_about_tags_stays_whole(
            text in "a(<|>|\n|é|<system-reminder>|</system-reminder>|<tool_use_error>|</tool_use_error>){0,12}z"
        ) {
            prop_assert_eq!(tool_output(text.clone()), text);
        }
    }
}
