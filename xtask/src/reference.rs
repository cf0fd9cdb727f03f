//! The manual's reference: every type, as Markdown pages by topic.

use std::collections::HashMap;

use crate::{
    File,
    model::{Definition, Field, Model, Shape, Type},
    swift,
};

const HEADER: &str = "<!-- Written by `cargo xtask generate` from core/src/types. Do not edit. -->\n";
const ERRORS: &str = "errors.md";
const INTRODUCTION: &str = "\
These pages list everything that Towline takes and gives, under its name in each language.

| Language | A duration is | A value such as `tool_use` is |
|---|---|---|
| [Python](../python.md) | Seconds, or a `timedelta` | That string |
| [Node](../node.md) | Milliseconds | That string |
| [Swift](../swift.md#types) | A `Duration` | An enum's case, `.toolUse` |
| [Rust](../rust.md) | A `Duration` | An enum's variant, `ToolUse`, or a string where the type says so |

A `?` marks a field that may be absent. Where a field's name is a keyword, Python adds `_` to it and Rust puts `r#` before it.

- [Handles and their methods](methods.md), and the options that take a function
";

struct Page {
    file: &'static str,
    title: &'static str,
    /// The page holds these types and all that they refer to, except those that are already on another page.
    roots: &'static str,
}

/// The last page also takes every type that no root leads to.
const PAGES: &[Page] = &[
    Page { file: "options.md", title: "Options", roots: "Options Delivery" },
    Page { file: "results.md", title: "Results", roots: "QueryResult" },
    Page { file: "events.md", title: "Events", roots: "Event" },
    Page {
        file: "callbacks.md",
        title: "Permissions, tools and hooks",
        roots: "PermissionRequest Decision ToolOutput HookEvent HookOutput HookInput",
    },
    Page {
        file: "controls.md",
        title: "Runtime controls",
        roots: "AccountInfo ModelInfo AgentInfo CommandInfo McpServerStatus ContextUsage RewindResult PlanUsage \
                InitializationResult ReloadedPlugins McpResourceContent",
    },
    Page {
        file: "many.md",
        title: "Batches, budgets and telemetry",
        roots: "BatchOptions BatchOutcome BudgetStatus Tick TelemetryRecord",
    },
    Page {
        file: "history.md",
        title: "History",
        roots: "HistoryOptions ProjectInfo ListSessionsOptions SessionInfo SessionMessagesOptions SessionMessage \
                SessionToolCall SubagentInfo FollowSessionOptions UsageOptions UsageReport SearchSessionsOptions \
                SearchHit ForkSessionOptions",
    },
    Page {
        file: "timeline.md",
        title: "The timeline",
        roots: "Timeline TimelineChange TimelineOptions SessionTimelineOptions",
    },
    Page {
        file: "terminal.md",
        title: "The terminal harness",
        roots: "TerminalOptions TerminalPromptOptions TerminalInfo TerminalStatus TerminalEvent",
    },
    Page {
        file: "subcommands.md",
        title: "Subcommands",
        roots: "SubcommandOptions ConfigScope SubcommandOutput VersionInfo AuthStatus DoctorReport RunningAgent \
                McpServerSummary McpServerDetails InstalledPlugin AvailablePlugin PluginChange PluginValidation \
                Marketplace",
    },
    Page { file: "other.md", title: "Testing and other types", roots: "Reply ModelRequest Execution" },
];

pub fn emit(model: &Model) -> Vec<File> {
    let contents = contents(model);
    let pages_by_type = PAGES.iter().zip(&contents).flat_map(|(page, definitions)| {
        definitions.iter().map(|definition| (definition.name.as_str(), page.file))
    });
    let writer = Writer { model, pages_by_type: pages_by_type.collect() };
    let topics = PAGES.iter().zip(&contents).map(|(page, definitions)| {
        let sections: String = definitions.iter().map(|definition| writer.section(definition)).collect();
        file(page.file, page.title, &sections)
    });
    topics
        .chain([file(ERRORS, "Errors", &writer.errors()), file("README.md", "Reference", &index())])
        .collect()
}

fn file(name: &str, title: &str, body: &str) -> File {
    File { path: format!("docs/reference/{name}"), text: format!("{HEADER}# {title}\n{body}") }
}

fn index() -> String {
    let pages = PAGES.iter().map(|page| (page.title, page.file)).chain([("Errors", ERRORS)]);
    let links: String = pages.map(|(title, file)| format!("- [{title}]({file})\n")).collect();
    format!("\n{INTRODUCTION}{links}")
}

/// Each page's types, in the order in which a reader meets them.
fn contents(model: &Model) -> Vec<Vec<&Definition>> {
    let roots = |page: &Page| page.roots.split(' ').map(|name| model.get(name)).collect();
    let mut pages: Vec<Vec<&Definition>> = PAGES.iter().map(roots).collect();
    let is_placed =
        |pages: &[Vec<&Definition>], name: &str| pages.iter().flatten().any(|other| other.name == name);
    for page in 0..pages.len() {
        let mut next = 0;
        while let Some(&definition) = pages[page].get(next) {
            for name in definition.parts() {
                if !is_placed(&pages, name) {
                    pages[page].push(model.get(name));
                }
            }
            next += 1;
        }
    }
    let rest: Vec<_> = model.definitions.iter().filter(|other| !is_placed(&pages, &other.name)).collect();
    pages[PAGES.len() - 1].extend(rest);
    pages
}

struct Writer<'a> {
    model: &'a Model,
    /// The page of each type.
    pages_by_type: HashMap<&'a str, &'static str>,
}

impl Writer<'_> {
    fn section(&self, Definition { name, docs, takes_store, shape, .. }: &Definition) -> String {
        let body = match shape {
            Shape::Struct(fields) => self.fields(fields),
            Shape::Enum(words) if words.iter().all(|word| word.docs.is_empty()) => {
                one_of(words.iter().map(|word| format!("`{}`", word.value)))
            }
            Shape::Enum(words) => table(
                ["Value", "Meaning"],
                words.iter().map(|word| [format!("`{}`", word.value), word.docs.clone()]),
            ),
            Shape::Tagged { tag, variants } => table(
                [&format!("`{tag}`"), "Swift", "Type", "Meaning"],
                variants.iter().map(|variant| {
                    let docs = self.model.get(&variant.name).docs.clone();
                    let case = swift::case(&variant.tag, name).replace('`', "");
                    [format!("`{}`", variant.tag), format!("`.{case}`"), self.link(&variant.name), docs]
                }),
            ),
            Shape::Untagged(kinds) => one_of(kinds.iter().map(|kind| self.spell(kind))),
        };
        let store = if *takes_store { "It also takes a [`session_store`](../stores.md)." } else { "" };
        format!("\n## {name}\n{}{body}{}", paragraph(docs), paragraph(store))
    }

    fn errors(&self) -> String {
        let errors = &self.model.errors;
        let kinds = errors.kinds.iter().map(|kind| [format!("`{}Error`", kind.name), kind.docs.clone()]);
        let spelling = "Python and Node have a class for each, under `TowlineError`. \
                        Rust and Swift have one enum, whose cases leave out `Error`.";
        format!(
            "{}{}{}\n## Details\n{}",
            paragraph(&errors.docs),
            paragraph(spelling),
            table(["Error", "Meaning"], kinds),
            self.fields(&errors.fields)
        )
    }

    fn fields(&self, fields: &[Field]) -> String {
        let row = |field: &Field| {
            let mark = if field.optional { "?" } else { "" };
            let snake_name = format!("`{}`{mark}", field.snake_name());
            [snake_name, node_and_swift_names(field), self.spell(&field.kind), field.docs.clone()]
        };
        table(["Python, Rust", "Node, Swift", "Type", "Meaning"], fields.iter().map(row))
    }

    fn spell(&self, kind: &Type) -> String {
        match kind {
            Type::Bool => "boolean".into(),
            Type::Integer => "integer".into(),
            Type::Float => "number".into(),
            Type::String => "string".into(),
            Type::Path => "path".into(),
            Type::Duration => "duration".into(),
            Type::Json => "JSON".into(),
            Type::List(item) => format!("list of {}", self.spell(item)),
            Type::Map(value) => format!("map of {}", self.spell(value)),
            Type::Nullable(inner) => format!("{} or null", self.spell(inner)),
            Type::Named(name) => self.link(name),
            Type::Error => format!("[error]({ERRORS})"),
        }
    }

    fn link(&self, name: &str) -> String {
        format!("[{name}]({}#{})", self.pages_by_type[name], name.to_lowercase())
    }
}

fn node_and_swift_names(field: &Field) -> String {
    let in_node = &field.key;
    let in_swift = swift::property_name(field);
    if *in_node == in_swift {
        format!("`{in_node}`")
    } else {
        format!("`{in_node}` in Node, `{in_swift}` in Swift")
    }
}

fn one_of(choices: impl Iterator<Item = String>) -> String {
    paragraph(&format!("One of: {}.", choices.collect::<Vec<_>>().join(", ")))
}

fn paragraph(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("\n{text}\n") }
}

/// Nothing, if there are no rows.
fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let cell = |text: String| text.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|");
    let rows: String = rows.map(|row| format!("| {} |\n", row.map(cell).join(" | "))).collect();
    if rows.is_empty() {
        rows
    } else {
        format!("\n| {} |\n{}|\n{rows}", headings.join(" | "), "|---".repeat(N))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_has_one_section_and_every_link_leads_to_it() {
        let model = crate::read::model(&towline::catalog());
        let files = emit(&model);
        for Definition { name, .. } in &model.definitions {
            let heading = format!("\n## {name}\n");
            let pages: Vec<_> =
                files.iter().flat_map(|file| file.text.matches(&heading).map(|_| &file.path)).collect();
            assert_eq!(pages.len(), 1, "{name}");
            for after in files
                .iter()
                .flat_map(|file| file.text.split(&format!("[{name}](")).skip(1).collect::<Vec<_>>())
            {
                let target = after.split([')', '#']).next().unwrap();
                assert_eq!(&format!("docs/reference/{target}"), pages[0]);
            }
        }
    }

    #[test]
    fn each_language_finds_its_own_names() {
        let model = crate::read::model(&towline::catalog());
        let text: String = emit(&model).into_iter().map(|file| file.text).collect();
        assert!(text.contains("| `timeout`? | `timeoutMs` in Node, `timeout` in Swift |"));
        assert!(text.contains("| `allowed_tools`? | `allowedTools` |"));
        assert!(text.contains("| `init` | `.initEvent` |"));
    }

    #[test]
    fn a_cell_cannot_break_its_table() {
        let text = table(["A"], [["Bash|Write,\nand more".to_owned()]].into_iter());
        assert_eq!(text, "\n| A |\n|---|\n| Bash\\|Write, and more |\n");
    }
}
