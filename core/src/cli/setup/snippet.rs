//! Writes an example program that uses the chosen settings.

use std::path::PathBuf;

use clap::ValueEnum;
use url::Url;

use crate::cli::text;

/// The CLI prefers the lower-case names, so both are set.
pub(super) const PROXY_VARIABLES: [&str; 4] = ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];

/// The settings that differ from the defaults.
pub(super) struct Choices {
    pub executable: Option<PathBuf>,
    pub config_dir: Option<PathBuf>,
    pub proxy: Option<Url>,
}

/// The variable from which the example reads a proxy whose address contains a password.
pub(super) const PROXY_VARIABLE: &str = "TOWLINE_PROXY";

/// A language that Towline is used from.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Language {
    Python,
    #[value(alias = "js", alias = "javascript", alias = "ts", alias = "typescript")]
    Node,
    Swift,
    Rust,
}

impl Language {
    pub(super) fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }

    fn quote(self, text: &str) -> String {
        match self {
            Self::Python | Self::Node => text::json(&text),
            Self::Swift | Self::Rust => format!("{text:?}"),
        }
    }

    fn proxy_lookup(self) -> String {
        match self {
            Self::Python => format!("os.environ[{PROXY_VARIABLE:?}]"),
            Self::Node => format!("process.env.{PROXY_VARIABLE}"),
            Self::Swift => format!("ProcessInfo.processInfo.environment[{PROXY_VARIABLE:?}]"),
            Self::Rust => format!("std::env::var({PROXY_VARIABLE:?})?"),
        }
    }
}

/// The example program in one language.
pub(super) fn write(language: Language, choices: &Choices) -> String {
    let settings = Settings::new(language, choices);
    match language {
        Language::Python => settings.python(),
        Language::Node => settings.node(),
        Language::Swift => settings.swift(),
        Language::Rust => settings.rust(),
    }
}

/// The choices, with each value written as an expression of one language.
struct Settings {
    executable: Option<String>,
    variables: Vec<(&'static str, String)>,
    reads_proxy_variable: bool,
}

impl Settings {
    fn new(language: Language, choices: &Choices) -> Self {
        let reads_proxy_variable = choices.has_secret_proxy();
        let mut variables = Vec::new();
        for (name, value) in choices.variables() {
            let is_secret = reads_proxy_variable && PROXY_VARIABLES.contains(&name);
            variables.push((name, if is_secret { language.proxy_lookup() } else { language.quote(&value) }));
        }
        let executable = choices.executable.as_ref().map(|path| language.quote(&path.to_string_lossy()));
        Self { executable, variables, reads_proxy_variable }
    }

    /// The environment variables as the entries of a dictionary, one on each line.
    fn entries(&self, indent: &str) -> String {
        self.variables.iter().map(|(name, value)| format!("{indent}{indent}{name:?}: {value},\n")).collect()
    }

    /// The options as keyword arguments, one on each line.
    fn arguments(&self, indent: &str, assign: &str) -> String {
        let mut arguments = Vec::new();
        if let Some(path) = &self.executable {
            arguments.push(format!("executable{assign}{path}"));
        }
        if !self.variables.is_empty() {
            arguments.push(format!("env{assign}{{\n{}{indent}}}", self.entries(indent)));
        }
        if arguments.is_empty() {
            return String::new();
        }
        format!("\n{indent}{}\n", arguments.join(&format!(",\n{indent}")))
    }

    fn python(&self) -> String {
        format!(
            "{}from towline import Claude\n\nwith Claude({}) as claude:\n    print(claude.query(\"Say hello\").text)",
            if self.reads_proxy_variable { "import os\n\n" } else { "" },
            self.arguments("    ", "="),
        )
    }

    fn node(&self) -> String {
        format!(
            "import {{ Claude }} from \"towline\"\n\nconst claude = new Claude({{{}}})\n\
             console.log((await claude.query(\"Say hello\")).text)",
            self.arguments("  ", ": "),
        )
    }

    fn swift(&self) -> String {
        let mut setters = String::new();
        if let Some(path) = &self.executable {
            setters += &format!("\n    .executable({path})");
        }
        if !self.variables.is_empty() {
            setters += &format!("\n    .env([\n{}    ])", self.entries("    "));
        }
        format!(
            "import Foundation\nimport Towline\n\nlet options = Options(){setters}\n\
             print(try await Claude(options: options).query(\"Say hello\").text)"
        )
    }

    fn rust(&self) -> String {
        let mut setters = String::new();
        if let Some(path) = &self.executable {
            setters += &format!("\n        .executable({path})");
        }
        for (name, value) in &self.variables {
            setters += &format!("\n        .env_var({name:?}, {value})");
        }
        format!(
            "use towline::{{Claude, Options}};\n\n#[tokio::main]\n\
             async fn main() -> Result<(), Box<dyn std::error::Error>> {{\n    \
             let options = Options::new(){setters};\n    \
             println!(\"{{}}\", Claude::new(options)?.query(\"Say hello\").await?.text);\n    Ok(())\n}}"
        )
    }
}
