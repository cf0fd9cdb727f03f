//! Unavailable option methods with the official SDKs' names, so that the compiler points to Towline's.

use super::each;

/// Their name, the type of its argument, and what to do here.
const ADVICE: &[(&str, &str, &str)] = &[
    ("abortController", "Any?", "Cancel the task, or call `interrupt()`."),
    ("addDirs", "Any?", "Use `additionalDirs`."),
    ("additionalDirectories", "Any?", "Use `additionalDirs`."),
    ("cliPath", "Any?", "Use `executable`."),
    ("continueConversation", "Any?", "Use `continueSession`."),
    ("effort", "Effort?", "Use `effortLevel`."),
    ("forkSession", "Any?", "Use `fork`."),
    ("hooks", "[Hook]", "`hooks` holds shell commands. Closures go in `hookCallbacks`."),
    ("maxBudgetUsd", "Any?", "Use `maxBudget`."),
    ("maxThinkingTokens", "Any?", "Use `thinking`, with its `budgetTokens`."),
    ("outputFormat", "Any?", "Use `output` with a Decodable type, or `schema`."),
    ("pathToClaudeCodeExecutable", "Any?", "Use `executable`."),
    ("permissionPromptToolName", "Any?", "Use `permissionPromptTool`."),
    ("persistSession", "Any?", "Use `noSessionPersistence`, which is its opposite."),
    ("tools", "[Tool]", "`tools` names built-in tools. Your own go in `functions`."),
];

pub fn hints() -> String {
    let methods = each(ADVICE, |(name, argument, advice)| {
        each(["func", "static func"], |keyword| {
            format!(
                "
    @available(*, unavailable, message: {advice:?})
    public {keyword} {name}(_ value: {argument}) -> Self {{ fatalError() }}
"
            )
        })
    });
    format!("extension Options {{{methods}}}\n")
}
