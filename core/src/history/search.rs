//! Searches the text of messages across sessions.

use std::ops::ControlFlow;

use regex::{Regex, RegexBuilder};
use serde_json::Value;

use super::{
    entry::Entry,
    parallel,
    period::Period,
    render::chosen_types,
    scope::{self, ScopedTranscript},
    store::{Problems, Store},
    transcript::FileProblems,
};
use crate::{
    encoding::json::Text,
    types::{Error, Listing, Result, SearchHit, SearchSessionsOptions, SessionMessageType as Type},
};

/// How many characters a snippet shows on each side of the match.
const SNIPPET_CONTEXT: usize = 80;
/// How many files are searched before the limit is first checked.
const FIRST_BATCH: usize = 16;

/// The messages whose text contains `query`, on any branch and in subagents too.
/// The newest session comes first, and each session's hits are in file order.
pub fn search_sessions(query: &str, options: &SearchSessionsOptions) -> Result<Listing<SearchHit>> {
    if query.is_empty() {
        return Err(Error::invalid("query", "it is empty"));
    }
    let pattern = if options.regex == Some(true) { query.into() } else { regex::escape(query) };
    let pattern = RegexBuilder::new(&pattern).case_insensitive(options.case_sensitive != Some(true)).build();
    let search = Search {
        pattern: pattern.map_err(|cause| Error::invalid("query", cause))?,
        types: chosen_types(options.types.as_deref(), &[Type::User, Type::Assistant])?,
        tool_inputs: options.tool_inputs == Some(true),
        period: Period::new(options.since.as_deref(), options.until.as_deref(), None)?,
        limit: options.limit.map_or(usize::MAX, |limit| limit as usize),
    };
    let store = Store::new(options.config_dir.as_deref(), options.session_store.as_ref())?;
    let mut problems = Vec::new();
    let mut transcripts =
        scope::transcripts(&store, options.project.as_deref(), options.session_id.as_deref(), &mut problems)?;
    transcripts.retain(|source| !search.period.begins_after(source.file.modified()));
    let mut items = Vec::new();
    let mut rest = transcripts.as_slice();
    // Each batch is as large as all earlier ones together, so a small limit reads few files.
    while items.len() < search.limit && !rest.is_empty() {
        let count = FIRST_BATCH.max(transcripts.len() - rest.len()).min(rest.len());
        let batch = rest.split_off(..count).unwrap_or_default();
        for (hits, file_problems) in parallel::map(batch, |source| search.search_file(source)) {
            items.extend(hits);
            problems.extend(file_problems);
        }
    }
    items.truncate(search.limit);
    Ok(Listing { items, problems })
}

struct Search {
    pattern: Regex,
    types: Vec<Type>,
    tool_inputs: bool,
    period: Period,
    limit: usize,
}

impl Search {
    fn search_file(&self, source: &ScopedTranscript) -> (Vec<SearchHit>, Problems) {
        let mut hits = Vec::new();
        let mut problems = Vec::new();
        let mut damage = FileProblems::default();
        let Some(transcript) = source.file.open_or_note(&mut problems) else { return (hits, problems) };
        transcript.entries(0..transcript.length, &mut damage, |_, entry| {
            hits.extend(self.snippet(entry).map(|snippet| SearchHit {
                session_id: source.session_id.clone(),
                cwd: source.cwd.clone(),
                agent_id: source.is_agent.then(|| source.file.id.clone()),
                uuid: entry.public_uuid().map(Text::owned).unwrap_or_default(),
                r#type: entry.r#type(),
                timestamp: entry.timestamp.map(Text::owned),
                snippet,
            }));
            if hits.len() < self.limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        (hits, transcript.report(damage))
    }

    fn snippet(&self, entry: &Entry) -> Option<String> {
        if entry.is_meta || !self.types.contains(&entry.r#type()) {
            return None;
        }
        let output =
            entry.parts("tool_result").flat_map(|result| &result.content).filter_map(|part| part.text);
        let in_text = entry.texts().chain(output).find_map(|text| self.excerpt(&text.decode()));
        let snippet = in_text.or_else(|| {
            let mut calls = entry.parts("tool_use").filter(|_| self.tool_inputs);
            calls.find_map(|call| self.excerpt_of_input(&serde_json::from_str(call.input?).ok()?))
        });
        snippet.filter(|_| self.period.contains(entry.time()))
    }

    /// Searches a tool's input. Only the decoded values are searched, not the keys or JSON's escapes.
    fn excerpt_of_input(&self, input: &Value) -> Option<String> {
        match input {
            Value::String(text) => self.excerpt(text),
            Value::Number(number) => self.excerpt(&number.to_string()),
            Value::Array(items) => items.iter().find_map(|item| self.excerpt_of_input(item)),
            Value::Object(fields) => fields.values().find_map(|field| self.excerpt_of_input(field)),
            Value::Bool(_) | Value::Null => None,
        }
    }

    fn excerpt(&self, text: &str) -> Option<String> {
        let found = self.pattern.find(text)?;
        let before =
            text[..found.start()].chars().rev().take(SNIPPET_CONTEXT).map(char::len_utf8).sum::<usize>();
        let after = text[found.end()..].chars().take(SNIPPET_CONTEXT).map(char::len_utf8).sum::<usize>();
        Some(text[found.start() - before..found.end() + after].to_owned())
    }
}
