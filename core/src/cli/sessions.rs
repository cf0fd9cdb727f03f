//! `towline sessions`.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use clap::{Args, Subcommand, ValueHint};
use console::style;

use super::{
    exit::{Exit, FAILURE, Outcome},
    flags::{Scope, choice},
    hits,
    ids::{StoredIds, resolve},
    stdio,
    table::{self, Column},
    text,
    transcript::Transcript,
};
use crate::{history, timeline::Builder, types::*};

const FOLLOW_INTERVAL: Duration = Duration::from_millis(100);
/// How often `follow` checks whether `/clear` has started a new session.
const SUCCESSOR_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    list: List,
    /// Claude Code's directory [default: CLAUDE_CONFIG_DIR, or ~/.claude]
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath, display_order = 99)]
    config_dir: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Action {
    /// List sessions, the latest first (the default)
    List(List),
    /// Print a conversation
    Show(Show),
    /// Find the messages that contain a text; the exit code is 1 if none does
    Search(Search),
    /// Print a conversation as it is written, and go on after /clear
    Follow(Follow),
}

#[derive(Args)]
struct List {
    #[command(flatten)]
    scope: Scope,
    /// Only the sessions with this tag
    #[arg(long)]
    tag: Option<String>,
    /// The most to list, or 0 for all [default: 20]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<u32>,
}

#[derive(Args)]
struct Show {
    /// The session's id, or the start of it [default: the latest session]
    id: Option<String>,
    /// The live branch, what the model sees since the last compaction, or every branch
    #[arg(long, default_value = "full", value_parser = choice::<HistoryView>(&["full", "context", "file"]))]
    view: HistoryView,
    /// Include what subagents did
    #[arg(long)]
    subagents: bool,
    /// Print thinking, and the whole of each tool's input and output
    #[arg(long, short)]
    verbose: bool,
}

#[derive(Args)]
struct Search {
    /// The text to find
    query: String,
    #[command(flatten)]
    scope: Scope,
    /// Read the text as a regular expression
    #[arg(long)]
    regex: bool,
    /// Tell upper case from lower
    #[arg(long)]
    case_sensitive: bool,
    /// Search the input and output of tools too
    #[arg(long)]
    tools: bool,
    /// The most hits to print, or 0 for all
    #[arg(long, short = 'n', value_name = "N", default_value_t = 50)]
    limit: u32,
}

#[derive(Args)]
struct Follow {
    /// The session's id, or the start of it [default: the latest session]
    id: Option<String>,
    /// Leave out the messages that are already there
    #[arg(long)]
    new: bool,
    /// Stop when nothing has been written for this long, such as 30s
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    idle_timeout: Option<Duration>,
    /// Print thinking, and the whole of each tool's input and output
    #[arg(long, short)]
    verbose: bool,
}

pub(super) fn run(Arguments { action, list, config_dir }: Arguments, json: bool) -> Outcome {
    let List { scope: Scope { project, since, until }, tag, limit } = &list;
    if action.is_some()
        && (project.is_some() || since.is_some() || until.is_some() || tag.is_some() || limit.is_some())
    {
        return Err(Exit::usage(
            "put the filters after the subcommand, as in `towline sessions list --since 7d`",
        ));
    }
    match action.unwrap_or(Action::List(list)) {
        Action::List(list) => list.run(config_dir, json),
        Action::Show(show) => show.run(config_dir, json),
        Action::Search(search) => search.run(config_dir, json),
        Action::Follow(follow) => follow.run(config_dir, json),
    }
}

/// The limit to request. It is one more than is shown, to find out whether there are more.
fn with_one_more(limit: u32) -> Option<u32> {
    (limit > 0).then(|| limit.saturating_add(1))
}

fn print_page<T: serde::Serialize>(
    found: &Listing<T>,
    limit: u32,
    json: bool,
    lines: impl FnOnce(&[T]) -> Outcome<Vec<String>>,
) -> Outcome {
    let page = &found[..if limit == 0 { found.len() } else { found.len().min(limit as usize) }];
    if json {
        stdio::print(page.iter().map(text::json))?;
    } else if page.is_empty() {
        stdio::note("Nothing was found.");
    } else {
        stdio::print(lines(page)?)?;
    }
    if page.len() < found.len() {
        stdio::note(style("There are more. --limit 0 prints all.").for_stderr().dim());
    }
    stdio::warn_of(&found.problems);
    Ok(())
}

impl List {
    fn run(self, config_dir: Option<PathBuf>, json: bool) -> Outcome {
        let Scope { project, since, until } = self.scope;
        let shown = self.limit.unwrap_or(20);
        let limit = with_one_more(shown);
        let options = ListSessionsOptions {
            config_dir,
            project,
            since,
            until,
            tag: self.tag,
            limit,
            ..Default::default()
        };
        let sessions = stdio::with_spinner("Reading sessions", || history::list_active_sessions(&options))?;
        print_page(&sessions, shown, json, |page| {
            Ok(session_table(page, &StoredIds::read(options.config_dir.as_deref())?))
        })
    }
}

fn session_table(sessions: &[SessionInfo], ids: &StoredIds) -> Vec<String> {
    const PROJECT: usize = 3;
    let mut columns = vec![
        ("SESSION", Column::Fixed),
        ("MODIFIED", Column::Fixed),
        ("COST", Column::Number),
        ("PROJECT", Column::Path),
        ("TITLE", Column::Prose),
    ];
    let row = |session: &SessionInfo| {
        vec![
            style(ids.short(&session.session_id)).cyan().to_string(),
            text::time(Some(&session.modified_at)),
            text::dollars(session.cost),
            session.cwd.as_ref().map(text::path).unwrap_or_default(),
            text::line(&session.title),
        ]
    };
    let mut rows: Vec<_> = sessions.iter().map(row).collect();
    if table::is_narrow() {
        columns.remove(PROJECT);
        for row in &mut rows {
            row.remove(PROJECT);
        }
    }
    table::render(&columns, &rows, table::width())
}

impl Search {
    fn run(self, config_dir: Option<PathBuf>, json: bool) -> Outcome {
        use SessionMessageType::{Assistant, ToolResult, User};
        let Scope { project, since, until } = self.scope;
        let options = SearchSessionsOptions {
            config_dir,
            project,
            since,
            until,
            types: self.tools.then(|| vec![User, Assistant, ToolResult]),
            tool_inputs: Some(self.tools),
            regex: Some(self.regex),
            case_sensitive: Some(self.case_sensitive),
            limit: with_one_more(self.limit),
            ..Default::default()
        };
        let hits = stdio::with_spinner("Searching", || history::search_sessions(&self.query, &options))?;
        let pattern = if self.regex { self.query.clone() } else { regex::escape(&self.query) };
        let pattern = regex::RegexBuilder::new(&pattern).case_insensitive(!self.case_sensitive).build().ok();
        print_page(&hits, self.limit, json, |page| {
            Ok(hits::lines(page, pattern.as_ref(), &StoredIds::read(options.config_dir.as_deref())?))
        })?;
        if hits.is_empty() { Err(Exit::silent(FAILURE)) } else { Ok(()) }
    }
}

impl Show {
    fn run(self, config_dir: Option<PathBuf>, json: bool) -> Outcome {
        let id = resolve(self.id.as_deref(), config_dir.as_deref())?;
        if json { self.print_messages(&id, config_dir) } else { self.print_timeline(&id, config_dir) }
    }

    fn print_timeline(self, id: &str, config_dir: Option<PathBuf>) -> Outcome {
        let options = SessionTimelineOptions { config_dir: config_dir.clone(), ..Default::default() }
            .view(self.view)
            .full_output(self.verbose);
        let (mut builder, page) = stdio::with_spinner("Reading", || history::read_page(id, &options))?;
        let session = history::get_session_info(id, &HistoryOptions { config_dir, session_store: None })?;
        stdio::print(heading(&session))?;
        let timeline = builder.take(page);
        let mut transcript = Transcript::new(self.verbose, self.subagents);
        stdio::print(
            timeline.items.iter().flat_map(|item| transcript.item(item, builder.timestamp_of(item.id()))),
        )?;
        stdio::warn_of(&timeline.problems);
        Ok(())
    }

    fn print_messages(self, id: &str, config_dir: Option<PathBuf>) -> Outcome {
        let options = SessionMessagesOptions { config_dir, ..Default::default() }
            .view(self.view)
            .include_subagents(self.subagents)
            .full_output(self.verbose);
        let mut messages = history::iter_session_messages(id, &options)?;
        stdio::print(messages.by_ref().map(|message| text::json(&message)))?;
        stdio::warn_of(messages.problems());
        Ok(())
    }
}

fn heading(session: &SessionInfo) -> [String; 2] {
    let width = table::width().unwrap_or(usize::MAX);
    let id = text::line(&session.session_id);
    let place = session.cwd.as_ref().map(text::path).unwrap_or_default();
    let place = table::keep_end(&place, width.saturating_sub(id.len() + table::GAP.len()));
    [
        style(table::keep_start(&text::line(&session.title), width)).bold().to_string(),
        style(format!("{id}{}{place}", table::GAP)).dim().to_string(),
    ]
}

impl Follow {
    fn run(self, config_dir: Option<PathBuf>, json: bool) -> Outcome {
        let mut id = resolve(self.id.as_deref(), config_dir.as_deref())?;
        let mut options =
            FollowSessionOptions { config_dir, idle_timeout: self.idle_timeout, ..Default::default() }
                .from_start(!self.new)
                .full_output(self.verbose);
        if !json {
            use SessionMessageType::{Assistant, System, ToolResult, User};
            options = options.types([User, Assistant, ToolResult, System]).include_meta(true).raw(true);
        }
        let mut transcript = Transcript::new(self.verbose, false);
        let mut builder = Builder::default();
        let mut lines = |message: SessionMessage| {
            if json { vec![text::json(&message)] } else { transcript.message(&mut builder, &message) }
        };
        while let Some(successor) = follow(&id, &options, &mut lines)? {
            id = successor;
            options = options.from_start(true);
        }
        Ok(())
    }
}

/// Prints one session until it goes idle or `/clear` ends it. After `/clear`, it returns the new session's id.
fn follow(
    id: &str,
    options: &FollowSessionOptions,
    lines: &mut impl FnMut(SessionMessage) -> Vec<String>,
) -> Outcome<Option<String>> {
    let mut follower = history::follow_session(id, options)?;
    let mut watch = history::SuccessorWatch::new(options.config_dir.as_deref(), id)?;
    stdio::note(style(format!("Following {}", text::line(id))).for_stderr().dim());
    let mut reported = 0;
    let mut last_check = Instant::now();
    loop {
        let mut successor = None;
        if last_check.elapsed() >= SUCCESSOR_INTERVAL || follower.has_ended() {
            successor = watch.poll();
            last_check = Instant::now();
            if successor.is_none() && follower.has_ended() {
                return Ok(None);
            }
        }
        while let Some(message) = follower.try_next()? {
            stdio::print(lines(message))?;
        }
        stdio::warn_of(&follower.problems()[reported..]);
        reported = follower.problems().len();
        if successor.is_some() {
            return Ok(successor);
        }
        // An idle session causes no write that could fail, so without this check `follow | head` would never end.
        if stdio::output().is_abandoned() {
            return Err(std::io::Error::from(std::io::ErrorKind::BrokenPipe).into());
        }
        std::thread::sleep(FOLLOW_INTERVAL);
    }
}
