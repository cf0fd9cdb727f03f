//! Searches the text of messages across sessions.

use std::ops::ControlFlow;

use regex::{Regex, RegexBuilder};
use serde_json::Value;

use super::{
    entry::Entry,
    parallel,
    period::Period,
    render::chosen_types,
    scope::{self, Member},
    store::{Problems, Store},
    transcript::Damage,
};
use crate::{
    encoding::json::Text,
    types::{Error, Listing, Result, SearchHit, SearchSessionsOptions, SessionMessageType as Type},
};

/// Characters on each side of a match.
const MARGIN: usize = 80;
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
    let (store, mut problems) =
        (Store::new(options.config_dir.as_deref(), options.session_store.as_ref())?, Vec::new());
    let mut members =
        scope::members(&store, options.project.as_deref(), options.session_id.as_deref(), &mut problems)?;
    members.retain(|member| !search.period.begins_after(member.file.modified()));
    let (mut items, mut rest) = (Vec::new(), members.as_slice());
    while items.len() < search.limit && !rest.is_empty() {
        let count = FIRST_BATCH.max(members.len() - rest.len()).min(rest.len());
        for (hits, met) in
            parallel::map(rest.split_off(..count).unwrap_or_default(), |member| search.file(member))
        {
            items.extend(hits);
            problems.extend(met);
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
    fn file(&self, member: &Member) -> (Vec<SearchHit>, Problems) {
        let (mut hits, mut problems, mut damage) = (Vec::new(), Vec::new(), Damage::default());
        let Some(transcript) = member.file.open_or_note(&mut problems) else { return (hits, problems) };
        transcript.entries(0..transcript.length, &mut damage, |_, entry| {
            hits.extend(self.snippet(entry).map(|snippet| SearchHit {
                session_id: member.session_id.clone(),
                cwd: member.cwd.clone(),
                agent_id: member.is_agent.then(|| member.file.id.clone()),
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

    /// Only the values count, as the tool received them, and not the names or the escapes of JSON.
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
        let before = text[..found.start()].chars().rev().take(MARGIN).map(char::len_utf8).sum::<usize>();
        let after = text[found.end()..].chars().take(MARGIN).map(char::len_utf8).sum::<usize>();
        Some(text[found.start() - before..found.end() + after].to_owned())
    }
}
