//! Tells a misspelt tool name from the name of a tool that Towline does not know.
//!
//! A newer CLI has tools that are not listed here, and a client's rule may name a function that only some calls have.
//! So a name counts as misspelt only if it is a typing slip away from a known one, and could not well be another name.

/// The tools that rules usually name. Misspellings are looked for among these.
pub(super) const BUILT_IN_TOOLS: &[&str] = &[
    "Agent",
    "Artifact",
    "AskUserQuestion",
    "Bash",
    "BashOutput",
    "CronCreate",
    "CronDelete",
    "CronList",
    "Edit",
    "EnterPlanMode",
    "EnterWorktree",
    "ExitPlanMode",
    "ExitWorktree",
    "Glob",
    "Grep",
    "KillShell",
    "ListAgents",
    "ListMcpResourcesTool",
    "Monitor",
    "MultiEdit",
    "NotebookEdit",
    "NotebookRead",
    "PowerShell",
    "PushNotification",
    "Read",
    "ReadMcpResourceTool",
    "RemoteTrigger",
    "ReportFindings",
    "ScheduleWakeup",
    "SendFile",
    "SendMessage",
    "SendUserFile",
    "SendUserMessage",
    "Skill",
    "Task",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskOutput",
    "TaskStop",
    "TaskUpdate",
    "TodoWrite",
    "ToolSearch",
    "WebFetch",
    "WebSearch",
    "Workflow",
    "Write",
];

/// In a shorter name, one other letter often gives another word, as with `Edit` and `Exit`.
const SHORTEST_WITH_WRONG_LETTER: usize = 5;
/// In a shorter name, any change may give another name.
const SHORTEST_WITH_TYPO: usize = 4;

/// The known name that `name` is a misspelling of, if it is one.
pub(super) fn intended_name<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    // Any other character makes it a pattern.
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    if !is_plain || known.clone().any(|known| known == name) {
        return None;
    }
    let mut candidates = known.clone();
    let in_other_case = candidates.find(|known| letters(known).eq(letters(name)));
    in_other_case.or_else(|| known.into_iter().find(|known| is_typo(name.as_bytes(), known.as_bytes())))
}

/// A name without its letter case and its separators.
fn letters(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(u8::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase())
}

/// Whether `typed` is `known` with two letters swapped, or with one letter added, left out or replaced.
fn is_typo(typed: &[u8], known: &[u8]) -> bool {
    if known.len() < SHORTEST_WITH_TYPO {
        return false;
    }
    let common = typed.iter().zip(known).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
    let typed_rest = &typed[common..];
    let known_rest = &known[common..];
    if let ([a, b, typed_end @ ..], [c, d, known_end @ ..]) = (typed_rest, known_rest)
        && [*b, *a].eq_ignore_ascii_case(&[*c, *d])
        && typed_end.eq_ignore_ascii_case(known_end)
    {
        return a.is_ascii_alphabetic() && b.is_ascii_alphabetic();
    }
    // Another first letter gives another word, as with `get_order` and `set_order`. Another digit gives another tool.
    let starts_word = common == 0 || !known[common - 1].is_ascii_alphabetic();
    let is_inner_letter = |letter: &u8| letter.is_ascii_lowercase() && !starts_word;
    let has_extra_letter = typed_rest.split_first().is_some_and(|(extra, rest)| {
        // A letter at the end gives another word, as with `Read` and `Ready`, unless it repeats the last one.
        let extends_word = rest.is_empty() && known.last() != Some(extra);
        is_inner_letter(extra) && rest.eq_ignore_ascii_case(known_rest) && !extends_word
    });
    let Some((expected, known_end)) = known_rest.split_first() else { return has_extra_letter };
    let is_singular = known_rest == b"s";
    let lacks_letter = known_end.eq_ignore_ascii_case(typed_rest) && !is_singular;
    let has_wrong_letter = typed_rest.split_first().is_some_and(|(wrong, rest)| {
        known.len() >= SHORTEST_WITH_WRONG_LETTER
            && is_inner_letter(wrong)
            && rest.eq_ignore_ascii_case(known_end)
    });
    has_extra_letter || (is_inner_letter(expected) && (lacks_letter || has_wrong_letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn intended(name: &str) -> Option<&'static str> {
        let functions = ["refund", "get_order", "send_email", "step1", "ls"];
        intended_name(name, BUILT_IN_TOOLS.iter().copied().chain(functions))
    }

    #[test]
    fn a_typing_slip_is_traced_to_its_tool() {
        let slips = [
            ("Bash", &["Bsah", "bash", "bsah", "Bas", "Bsh", "Bassh", "Bashh", "aBsh"][..]),
            ("WebFetch", &["web_fetch", "Web-Fetch", "WebFecth", "WebFatch", "WebbFetch"]),
            ("refund", &["refnud", "refumd", "refun"]),
            ("get_order", &["getOrder", "get_odrer"]),
        ];
        for (tool, names) in slips {
            for name in names {
                assert_eq!(intended(name), Some(tool), "{name}");
            }
        }
    }

    #[test]
    fn a_name_that_could_be_another_tool_is_accepted() {
        let tools =
            ["Exit", "Ask", "Kill", "Ready", "Tasks", "ListAgent", "TaskSet", "Bash2", "Bas*", "LS2", ""];
        let functions = ["set_order", "get_orders", "send_mail", "step2", "lsp"];
        for name in tools.iter().chain(&functions).chain(BUILT_IN_TOOLS) {
            assert_eq!(intended(name), None, "{name}");
        }
    }
}
