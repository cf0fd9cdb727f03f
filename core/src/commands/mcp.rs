//! Wraps `claude mcp`. It has no JSON output, so its text is parsed.

use super::{Commands, run::Subcommand};
use crate::types::*;

const NO_SUCH_SERVER: &[&str] = &["No MCP server named", "No MCP server found"];
const STATUS_MARKS: &[char] = &['✔', '✓', '√', '✘', '✗', '×', '!', '⚠', '⏸', '⊘', '-'];

impl Commands {
    /// The configured MCP servers. The CLI connects to each one that it trusts, to check it.
    pub async fn mcp_list(&self) -> Result<Vec<McpServerSummary>> {
        let finished = Subcommand::new("mcp list").run(self).await?.checked()?;
        let servers: Vec<_> = finished.output.stdout.lines().filter_map(read_summary).collect();
        if servers.is_empty() && !finished.output.stdout.contains("No MCP servers") {
            return Err(finished.parse_error("it lists no server"));
        }
        Ok(servers)
    }

    /// One configured MCP server.
    pub async fn mcp_get(&self, name: &str) -> Result<McpServerDetails> {
        let finished = Subcommand::new("mcp get")
            .operand("name", name)
            .run(self)
            .await?
            .checked_for_argument("name", NO_SUCH_SERVER)?;
        // The output may hold secrets, so the error does not quote it.
        read_details(name, &finished.output.stdout).ok_or_else(|| {
            finished.parse_error("it names no scope").with(|failure| failure.raw_output = None)
        })
    }

    /// Saves an MCP server in the CLI's configuration, by default in the `local` scope.
    pub async fn mcp_add(&self, name: &str, server: &McpServer, scope: Option<ConfigScope>) -> Result<()> {
        let config = server
            .to_config(name)
            .map_err(|error| {
                Error::invalid("server", error.message.rsplit("`: ").next().unwrap_or_default())
            })?
            .to_string();
        let add = || Subcommand::new("mcp add-json").scope(scope).operand("name", name);
        let mut finished = add().operand("server", "-").input(&config).run(self).await?;
        // An older CLI treats the dash as the JSON itself, and does not read stdin.
        if finished.output.stderr.starts_with("Invalid configuration: : ")
            && !self.reads_servers_from_stdin().await?
        {
            if server.env.as_ref().is_some_and(|env| !env.is_empty()) || server.url.is_some() {
                let message = "This Claude Code takes a server only as an argument, where other users could read \
                    its URL, headers or env. Run `claude update`.";
                return Err(Error::CliVersion(Failure::new(message)));
            }
            finished = add().operand("server", &config).run(self).await?;
        }
        let field =
            if finished.output.stderr.starts_with("Invalid configuration") { "server" } else { "name" };
        finished
            .checked_for_argument(field, &["already exists", "Invalid name", "Invalid configuration"])
            .map(drop)
    }

    async fn reads_servers_from_stdin(&self) -> Result<bool> {
        Ok(Subcommand::new("mcp add-json")
            .flag("--help", true)
            .run(self)
            .await?
            .output
            .stdout
            .contains("stdin"))
    }

    /// Removes an MCP server, by default from whichever scope has it.
    pub async fn mcp_remove(&self, name: &str, scope: Option<ConfigScope>) -> Result<()> {
        let finished = Subcommand::new("mcp remove").scope(scope).operand("name", name).run(self).await?;
        finished.checked_for_argument("name", NO_SUCH_SERVER).map(drop)
    }
}

/// Parses `name: target (TRANSPORT) - mark words`. The target and the words may contain dashes too.
fn read_summary(line: &str) -> Option<McpServerSummary> {
    let (name, rest) = line.split_once(": ")?;
    let splits = || {
        let dashes = rest.char_indices().filter(|(at, _)| rest[*at..].starts_with(" - "));
        dashes.filter_map(|(at, _)| {
            Some((&rest[..at], rest[at + 3..].strip_prefix(STATUS_MARKS)?.strip_prefix(' ')?))
        })
    };
    let (target, words) =
        splits().find(|(_, words)| status(words) != "unknown").or_else(|| splits().next_back())?;
    let labelled = target.strip_suffix(')').and_then(|target| target.rsplit_once(" ("));
    let (target, transport) =
        labelled.filter(|(url, _)| url.contains("://") && !url.contains(' ')).unwrap_or((target, "stdio"));
    Some(McpServerSummary {
        name: name.into(),
        target: target.trim().into(),
        transport: transport.to_lowercase(),
        status: status(words).into(),
        detail: words.trim().into(),
    })
}

fn status(words: &str) -> &'static str {
    let known = [
        ("Connected", "connected"),
        ("Failed", "failed"),
        ("Connection error", "failed"),
        ("Needs authentication", "needs-auth"),
        ("Pending approval", "needs-approval"),
        ("Not checked", "not-checked"),
        ("Disabled", "disabled"),
        ("Rejected", "disabled"),
    ];
    known.iter().find(|(start, _)| words.starts_with(start)).map_or("unknown", |(_, status)| status)
}

fn read_details(name: &str, text: &str) -> Option<McpServerDetails> {
    let mut server = McpServerDetails { name: name.into(), ..Default::default() };
    // The label of the last field, which the indented lines after it belong to.
    let mut label = "";
    for line in text.lines() {
        if let Some(entry) = line.strip_prefix("    ") {
            let (map, separator) = match label {
                "Environment" => (&mut server.env, "="),
                "Headers" => (&mut server.headers, ": "),
                _ => continue,
            };
            map.extend(entry.split_once(separator).map(|(key, value)| (key.into(), value.into())));
        } else if let Some((key, value)) = line.strip_prefix("  ").and_then(|line| line.split_once(':')) {
            label = key;
            let value = value.trim();
            if value.is_empty() {
                continue;
            }
            match key {
                "Scope" => server.scope = value.split(' ').next()?.to_lowercase(),
                "Status" => {
                    server.detail = value.trim_start_matches(STATUS_MARKS).trim().into();
                    server.status = status(&server.detail).into();
                }
                "Issue" => server.detail = format!("{} — {value}", server.detail),
                "Type" => server.transport = value.into(),
                "Command" => server.command = Some(value.into()),
                "Args" => server.args = Some(value.into()),
                "URL" => server.url = Some(value.into()),
                _ => {}
            }
        }
    }
    Some(server).filter(|server| !server.scope.is_empty())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_listed_server_is_read_whatever_its_arguments_and_its_reason(
            name in "(plugin:p:)?[a-z_-]{1,8}",
            target in "[a-z/]{1,8}( (-|- -|--x|é|a: b|\\(HTTP\\)|! a)){0,4}",
            (mark, words, expected) in prop::sample::select(vec![
                ("✔", "Connected", "connected"),
                ("✘", "Failed to connect — a - - b: c", "failed"),
                ("-", "Not checked (folder not trusted)", "not-checked"),
                ("⏸", "Pending approval", "needs-approval"),
                ("!", "Something new", "unknown"),
            ]),
        ) {
            let server = read_summary(&format!("{name}: {target} - {mark} {words}")).unwrap();
            prop_assert_eq!((server.name, server.target, &*server.transport), (name, target, "stdio"));
            prop_assert_eq!((&*server.status, &*server.detail), (expected, words));
        }

        #[test]
        fn text_without_a_status_or_a_scope_is_no_server(text in "[ a-z:=é\n]{0,80}") {
            prop_assert_eq!(read_summary(&text), None);
            prop_assert_eq!(read_details("name", &text), None);
        }
    }
}
