//! A first program with the chosen settings.

use std::path::PathBuf;

use clap::ValueEnum;
use url::Url;

use crate::cli::text;

/// The CLI prefers the lower-case names, so both are set.
pub(super) const PROXY_VARIABLES: [&str; 4] = ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];

/// What differs from the defaults.
pub(super) struct Choices {
    pub executable: Option<PathBuf>,
    pub config_dir: Option<PathBuf>,
    pub proxy: Option<Url>,
}

/// Where the code finds a proxy whose address holds a password.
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

pub(super) fn write(language: Language, choices: &Choices) -> String {
    let is_secret = choices.has_secret_proxy();
    let executable = choices.executable.as_ref().map(|path| language.quote(&path.to_string_lossy()));
    let variables =
        choices.variables().into_iter().map(|(name, value)| match PROXY_VARIABLES.contains(&name) {
            true if is_secret => (name, language.proxy_lookup()),
            _ => (name, language.quote(&value)),
        });
    let variables: Vec<_> = variables.collect();
    // The options as keyword arguments, one to a line.
    let arguments = |indent: &str, assign: &str| {
        let entries: String =
            variables.iter().map(|(name, value)| format!("{indent}{indent}{name:?}: {value},\n")).collect();
        let env = (!entries.is_empty()).then(|| format!("env{assign}{{\n{entries}{indent}}}"));
        let all: Vec<_> =
            executable.iter().map(|path| format!("executable{assign}{path}")).chain(env).collect();
        if all.is_empty() {
            String::new()
        } else {
            format!("\n{indent}{}\n", all.join(&format!(",\n{indent}")))
        }
    };
    match language {
        Language::Python => format!(
            "{}from towline import Claude\n\nwith Claude({}) as claude:\n    print(claude.query(\"Say hello\").text)",
            if is_secret { "import os\n\n" } else { "" },
            arguments("    ", "="),
        ),
        Language::Node => format!(
            "import {{ Claude }} from \"towline\"\n\nconst claude = new Claude({{{}}})\n\
             console.log((await claude.query(\"Say hello\")).text)",
            arguments("  ", ": "),
        ),
        Language::Swift => {
            let executable = executable.iter().map(|path| format!("\n    .executable({path})"));
            let entries: String =
                variables.iter().map(|(name, value)| format!("        {name:?}: {value},\n")).collect();
            let env = (!entries.is_empty()).then(|| format!("\n    .env([\n{entries}    ])"));
            format!(
                "import Foundation\nimport Towline\n\nlet options = Options(){}\n\
                 print(try await Claude(options: options).query(\"Say hello\").text)",
                executable.chain(env).collect::<String>(),
            )
        }
        Language::Rust => {
            let executable = executable.iter().map(|path| format!("\n        .executable({path})"));
            let variables =
                variables.iter().map(|(name, value)| format!("\n        .env_var({name:?}, {value})"));
            format!(
                "use towline::{{Claude, Options}};\n\n#[tokio::main]\n\
                 async fn main() -> Result<(), Box<dyn std::error::Error>> {{\n    \
                 let options = Options::new(){};\n    \
                 println!(\"{{}}\", Claude::new(options)?.query(\"Say hello\").await?.text);\n    Ok(())\n}}",
                executable.chain(variables).collect::<String>(),
            )
        }
    }
}
