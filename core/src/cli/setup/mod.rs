//! `towline setup`.

mod questions;
mod snippet;

use std::{
    io::IsTerminal,
    path::{Path, PathBuf},
    process::Stdio,
};

use clap::{Args, ValueEnum, ValueHint};
use console::style;
use serde_json::json;
use tokio::process::Command;
use url::Url;

pub use self::snippet::Language;
use self::{
    questions::Questions,
    snippet::{Choices, PROXY_VARIABLE, PROXY_VARIABLES},
};
use super::{
    doctor,
    exit::{Exit, Outcome},
    signals::Signals,
    stdio, text,
};
use crate::{
    Claude,
    launch::{Ambient, Launch},
    types::*,
};

/// The oldest major version of Node.js that Claude Code's npm package supports.
const OLDEST_NODE: u64 = 18;

#[derive(Args)]
#[command(after_help = "Without a terminal nothing is asked, and nothing is installed or signed in to \
    unless a flag says so.\nThe code goes to standard output, and all else to standard error.")]
pub(super) struct Arguments {
    /// Install Claude Code if it is missing, or update it if it is too old
    #[arg(long, overrides_with = "no_install")]
    install: bool,
    /// Do not install or update it
    #[arg(long)]
    no_install: bool,
    /// How to install it [default: npm if Node.js is new enough, else native]
    #[arg(long, value_enum)]
    installer: Option<Installer>,
    /// The directory for its login, settings and history [default: CLAUDE_CONFIG_DIR, or ~/.claude]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    config_dir: Option<PathBuf>,
    /// An HTTP proxy; give one with a password in the variable, which `ps` does not show
    #[arg(long, value_name = "URL", env = PROXY_VARIABLE, hide_env_values = true)]
    proxy: Option<String>,
    /// Set no proxy
    #[arg(long)]
    no_proxy: bool,
    /// Run Claude Code's login, even if it has credentials
    #[arg(long, overrides_with = "no_login")]
    login: bool,
    /// Do not run it
    #[arg(long)]
    no_login: bool,
    /// The language of the code [default: the one that Towline was installed with]
    #[arg(long, value_enum)]
    language: Option<Language>,
    /// Take the suggested answer to every question that no flag answers
    #[arg(long, short)]
    yes: bool,
    /// The claude to set up [default: CLAUDE_CLI, then PATH, then the usual places]
    #[arg(long, value_name = "PATH", value_hint = ValueHint::ExecutablePath)]
    executable: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Installer {
    Npm,
    Native,
}

pub(super) async fn run(arguments: Arguments, installed_with: Language, json: bool) -> Outcome {
    let signals = Signals::catch();
    let questions = Questions {
        is_interactive: !arguments.yes && std::io::stdin().is_terminal(),
        assumes_yes: arguments.yes,
    };
    let (report, code) =
        signals.guard(set_up(arguments, &questions, installed_with)).await.and_then(|done| done)?;
    stdio::print([if json { text::json(&report) } else { code }])
}

async fn set_up(
    arguments: Arguments,
    questions: &Questions,
    installed_with: Language,
) -> Outcome<(serde_json::Value, String)> {
    let executable = arguments.executable.map(resolve_executable).transpose()?;
    let mut choices = Choices { executable, config_dir: None, proxy: None };

    // Every question about the installation comes before the first change to the machine.
    let install_command = install_command(&choices, arguments.installer).await?;
    if let Some(command) = &install_command {
        confirm_install(command, flag_answer(arguments.install, arguments.no_install), questions).await?;
    }
    choices.config_dir = config_dir(arguments.config_dir, questions).await?;
    if !arguments.no_proxy {
        choices.proxy = proxy(arguments.proxy, questions).await?;
    }
    let language = match arguments.language {
        Some(language) => language,
        None => ask_language(questions, installed_with).await?,
    };

    if let Some(directory) = &choices.config_dir {
        // The directory is private because it will hold credentials.
        let created = crate::system::files::private_folders().create(directory);
        created.map_err(|cause| Exit::usage(format!("cannot create {}: {cause}", directory.display())))?;
    }
    let version = install(install_command.as_deref(), &choices).await?;
    let is_signed_in = sign_in(&choices, flag_answer(arguments.login, arguments.no_login), questions).await?;

    let code = snippet::write(language, &choices);
    let proxy = choices.proxy.as_ref().map(masked);
    if let Some(proxy) = proxy.as_ref().filter(|_| choices.has_secret_proxy()) {
        stdio::note(format!(
            "The code reads the proxy from {PROXY_VARIABLE}. Set that to {proxy} with its credentials."
        ));
    }
    stdio::note("");
    let report = json!({
        "executable": version.executable,
        "version": version.version,
        "configDir": choices.config_dir.as_deref().map(Path::to_string_lossy),
        "proxy": proxy,
        "loggedIn": is_signed_in,
        "language": language.name(),
        "code": code,
    });
    Ok((report, code))
}

/// The answer that a pair of flags such as `--login` and `--no-login` gives, if either is set.
fn flag_answer(yes: bool, no: bool) -> Option<bool> {
    (yes || no).then_some(yes)
}

/// Makes the path absolute, unless it is a bare name, which is looked up on PATH.
fn resolve_executable(path: PathBuf) -> Outcome<PathBuf> {
    if path.parent() == Some(Path::new("")) { Ok(path) } else { absolute(&path) }
}

async fn confirm_install(command: &[String], flag: Option<bool>, questions: &Questions) -> Outcome {
    let shown = text::line(&shlex::try_join(command.iter().map(String::as_str)).unwrap_or_default());
    if questions.confirm(&format!("Run `{shown}`?"), flag).await? {
        return Ok(());
    }
    Err(Exit::failure(format!("Towline needs Claude Code. Run `{shown}`, or pass --install.")))
}

async fn ask_language(questions: &Questions, default: Language) -> Outcome<Language> {
    let question = format!("Language (python, node, swift or rust) [{}]:", default.name());
    let answer = questions.ask(&question, |answer| Language::from_str(answer, true)).await?;
    Ok(answer.unwrap_or(default))
}

/// Runs the install command, if there is one, and returns the version that is then installed.
async fn install(command: Option<&[String]>, choices: &Choices) -> Outcome<VersionInfo> {
    if let Some(command) = command {
        // On Windows `npm` is a batch file, which `Command` does not look for.
        let mut installer = Command::new(which::which(&command[0]).unwrap_or_else(|_| (&command[0]).into()));
        run_interactive(installer.args(&command[1..]).envs(choices.variables()), "the installer").await?;
    }
    let version = Claude::new(choices.options())?.commands().version().await?;
    if command.is_some() && !print_version(&version) {
        return Err(Exit::failure(format!("{} is still too old", version.executable)));
    }
    Ok(version)
}

/// Runs Claude Code's login if the user wants it, and returns whether they are signed in afterwards.
async fn sign_in(choices: &Choices, flag: Option<bool>, questions: &Questions) -> Outcome<bool> {
    let commands = Claude::new(choices.options())?.commands();
    let mut is_signed_in = commands.auth_status().await?.logged_in;
    let wants_login = flag.or(is_signed_in.then_some(false));
    if questions.confirm("Sign in now?", wants_login).await? {
        let launch = Launch::new(&choices.options(), &Ambient::capture())?;
        let mut login = Command::new(&launch.executable);
        run_interactive(login.args(["auth", "login"]).env_clear().envs(&launch.env), "the login").await?;
        is_signed_in = commands.auth_status().await?.logged_in;
    }
    if is_signed_in {
        status(true, &format!("Billed to {}", doctor::payer(&doctor::account(choices.options()).await?)));
    } else {
        status(false, "Not signed in. Run this again with --login, or set ANTHROPIC_API_KEY.");
    }
    Ok(is_signed_in)
}

fn status(is_good: bool, line: &str) {
    let mark = if is_good { style("✔").green() } else { style("✘").red() };
    stdio::note(format!("{} {}", mark.for_stderr(), text::line(line)));
}

/// Prints the version, and returns whether it is supported.
fn print_version(found: &VersionInfo) -> bool {
    let VersionInfo { version, executable, supported, oldest_supported, .. } = found;
    let caveat = if *supported { String::new() } else { format!(" is older than {oldest_supported}") };
    status(*supported, &format!("Claude Code {version} at {executable}{caveat}"));
    *supported
}

/// Checks the prerequisites, and returns the command that installs or updates Claude Code if one is needed.
async fn install_command(choices: &Choices, installer: Option<Installer>) -> Outcome<Option<Vec<String>>> {
    match Claude::new(choices.options())?.commands().version().await {
        Ok(found) => return Ok((!print_version(&found)).then(|| vec![found.executable, "update".into()])),
        Err(Error::CliNotFound(_)) => status(false, "Claude Code was not found"),
        Err(error) => return Err(error.into()),
    }
    let is_on_path = |program: &str| which::which(program).is_ok();
    let node = Command::new("node").arg("--version").stdin(Stdio::null()).output().await.ok();
    let node = node.and_then(|node| {
        semver::Version::parse(String::from_utf8_lossy(&node.stdout).trim().trim_start_matches('v')).ok()
    });
    let node = node.filter(|node| node.major >= OLDEST_NODE && is_on_path("npm"));
    let words: &[&str] = match (installer, node) {
        (None | Some(Installer::Npm), Some(node)) => {
            status(true, &format!("Node.js {node} and npm"));
            &["npm", "install", "--global", "@anthropic-ai/claude-code"]
        }
        (None | Some(Installer::Native), _) if cfg!(windows) => {
            &["powershell", "-NoProfile", "-Command", "irm https://claude.ai/install.ps1 | iex"]
        }
        (None | Some(Installer::Native), _) if is_on_path("curl") && is_on_path("bash") => {
            status(true, "curl and bash");
            &["bash", "-o", "pipefail", "-c", "curl -fsSL https://claude.ai/install.sh | bash"]
        }
        _ => {
            let needs = format!(
                "the npm installer needs Node.js {OLDEST_NODE} or newer, and the native one curl and bash"
            );
            return Err(Exit::failure(format!("cannot install Claude Code: {needs}")));
        }
    };
    Ok(Some(words.iter().map(|word| (*word).into()).collect()))
}

/// Runs a program on the user's terminal. Its output goes to standard error, because standard output is for the code.
async fn run_interactive(command: &mut Command, name: &str) -> Outcome {
    match command.stdout(std::io::stderr()).kill_on_drop(true).status().await {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Exit::failure(format!("{name} failed ({status})"))),
        Err(cause) => Err(Exit::failure(format!("cannot start {name}: {cause}"))),
    }
}

fn absolute(path: &Path) -> Outcome<PathBuf> {
    let expanded = path.strip_prefix("~").ok().zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
    std::path::absolute(expanded.as_deref().unwrap_or(path)).map_err(|cause| Exit::unreadable(path, cause))
}

async fn config_dir(given: Option<PathBuf>, questions: &Questions) -> Outcome<Option<PathBuf>> {
    let inherited = std::env::var_os("CLAUDE_CONFIG_DIR").filter(|dir| !dir.is_empty()).map(PathBuf::from);
    let chosen = match given {
        Some(given) => Some(given),
        None => {
            let question =
                format!("Config directory [{}]:", inherited.as_ref().map_or("~/.claude".into(), text::path));
            questions.ask(&question, |answer| Ok(PathBuf::from(answer))).await?
        }
    };
    // The default directory is left unset. Setting it would move `.claude.json` into it, and lose the user's state.
    let default_dir = absolute(Path::new("~/.claude")).ok().filter(|_| inherited.is_none());
    let chosen = chosen.or(inherited).as_deref().map(absolute).transpose()?;
    Ok(chosen.filter(|chosen| Some(chosen) != default_dir.as_ref()))
}

async fn proxy(given: Option<String>, questions: &Questions) -> Outcome<Option<Url>> {
    let proxy = match given.filter(|given| !given.is_empty()) {
        Some(given) => {
            Some(parse_proxy(&given).map_err(|problem| Exit::usage(format!("--proxy: {problem}")))?)
        }
        None => questions.ask_secret("HTTP proxy, hidden as you type [none]:", parse_proxy).await?,
    };
    if let Some(proxy) = &proxy {
        status(true, &format!("Proxy {}", masked(proxy)));
    }
    Ok(proxy)
}

/// The error does not quote the text, which may hold a password.
fn parse_proxy(text: &str) -> Result<Url, String> {
    let is_proxy = |url: &Url| {
        ["http", "https"].contains(&url.scheme())
            && url.path() == "/"
            && url.query().or(url.fragment()).is_none()
    };
    let advice =
        "expected http://host:port or http://user:password@host:port, with any / ? # percent-encoded";
    Url::parse(text).ok().filter(is_proxy).ok_or_else(|| advice.into())
}

fn address(proxy: &Url) -> String {
    proxy.as_str().trim_end_matches('/').into()
}

/// The proxy's address with its password hidden. A user name without a password is a token, and is hidden too.
fn masked(proxy: &Url) -> String {
    let mut shown = proxy.clone();
    if proxy.password().is_some() {
        let _ = shown.set_password(Some("***"));
    } else if !proxy.username().is_empty() {
        let _ = shown.set_username("***");
    }
    address(&shown)
}

impl Choices {
    fn has_secret_proxy(&self) -> bool {
        self.proxy.as_ref().is_some_and(|proxy| masked(proxy) != address(proxy))
    }

    fn variables(&self) -> Vec<(&'static str, String)> {
        let directory =
            self.config_dir.iter().map(|directory| ("CLAUDE_CONFIG_DIR", directory.display().to_string()));
        let proxies = self.proxy.iter().flat_map(|proxy| PROXY_VARIABLES.map(|name| (name, address(proxy))));
        directory.chain(proxies).collect()
    }

    fn options(&self) -> Options {
        Options { executable: self.executable.clone(), ..Options::new() }
            .env(self.variables().into_iter().map(|(name, value)| (name, Some(value))))
    }
}
