//! The methods of stored history.

use std::path::PathBuf;

use serde::Serialize;

use super::{
    language::Params,
    object::{Holding, Object, Opened, guarded, no_such},
    pump::stream,
    timeline::stored_timeline,
};
use crate::{client::Session, feed::Feed, history, system::runtime::off_thread, types::*};

pub(super) fn open(method: &str, params: &Params, session_store: Option<AnySessionStore>) -> Result<Opened> {
    /// Reads the named parameters and the options now, and gives the call to make later.
    macro_rules! later {
        ($function:ident($options:ident $(, $name:literal as $local:ident: $type:ty)*)) => {{
            $(let $local: $type = params.get($name)?;)*
            let options = $options { session_store, ..params.spread("options")? };
            move || history::$function($(&$local,)* &options)
        }};
    }
    Ok(match method {
        "listProjects" => listing(later!(list_projects(HistoryOptions))),
        "projectExists" => answer(later!(project_exists(HistoryOptions, "project" as project: PathBuf))),
        "listSessions" => listing(later!(list_sessions(ListSessionsOptions))),
        "sessionExists" => answer(later!(session_exists(HistoryOptions, "sessionId" as id: String))),
        "getSessionInfo" => answer(later!(get_session_info(HistoryOptions, "sessionId" as id: String))),
        "getResumeCommand" => answer(later!(get_resume_command(HistoryOptions, "sessionId" as id: String))),
        "getSessionMessages" => {
            stream(later!(iter_session_messages(SessionMessagesOptions, "sessionId" as id: String)))
        }
        "getSessionMessage" => answer(
            later!(get_session_message(HistoryOptions, "sessionId" as id: String, "uuid" as uuid: String)),
        ),
        "getTimeline" => {
            let id: String = params.get("sessionId")?;
            let options = SessionTimelineOptions { session_store, ..params.spread("options")? };
            stored_timeline(params.language, move || history::TimelineReader::open(&id, &options))
        }
        "getToolCalls" => listing(later!(get_tool_calls(SessionMessagesOptions, "sessionId" as id: String))),
        "listSubagents" => listing(later!(list_subagents(HistoryOptions, "sessionId" as id: String))),
        "getSubagentMessages" => stream(
            later!(iter_subagent_messages(SessionMessagesOptions, "sessionId" as id: String, "agentId" as agent: String)),
        ),
        "getUsage" => answer(later!(get_usage(UsageOptions))),
        "searchSessions" => listing(later!(search_sessions(SearchSessionsOptions, "query" as query: String))),
        // The host's own thread may be the one that has to answer for its store.
        "followSession" if session_store.is_some() => {
            stream(later!(follow_session(FollowSessionOptions, "sessionId" as id: String)))
        }
        "followSession" => {
            // "From now on" is the moment of this call, so the file is found at once.
            let follower = later!(follow_session(FollowSessionOptions, "sessionId" as id: String))()?;
            stream(|| Ok(follower))
        }
        "renameSession" => {
            edit(later!(rename_session(HistoryOptions, "sessionId" as id: String, "title" as title: String)))
        }
        "tagSession" => {
            let (id, tag): (String, Option<String>) = (params.get("sessionId")?, params.get("tag")?);
            let options = HistoryOptions { session_store, ..params.spread("options")? };
            edit(move || history::tag_session(&id, tag.as_deref(), &options))
        }
        "forkSession" => edit(later!(fork_session(ForkSessionOptions, "sessionId" as id: String))),
        "deleteSession" => edit(later!(delete_session(HistoryOptions, "sessionId" as id: String))),
        "importMessages" => edit(later!(
            import_messages(ImportMessagesOptions, "messages" as messages: Vec<ImportedMessage>)
        )),
        "importSession" => edit(later!(import_session(HistoryOptions, "sessionId" as id: String))),
        "checkSessionStore" => {
            let store = session_store.ok_or_else(|| Error::invalid("session_store", "it is needed"))?;
            answer(|| crate::testing::check_session_store(store))
        }
        _ => return Err(no_such(method)),
    })
}

pub(super) fn of_session(session: &Session, params: &Params) -> Result<Opened> {
    let session = session.clone();
    let options = params.spread("options")?;
    Ok(stream(move || session.stored_messages(options)))
}

pub(super) fn command_of_session(session: &Session) -> Opened {
    let session = session.clone();
    Opened::task(async move { session.resume_command().await })
}

fn ending_with<T: Clone + Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Feed<(), T> {
    let feed = Feed::new();
    let filled = feed.clone();
    drop(off_thread(move || filled.finish(guarded(work))));
    feed
}

fn answer<T: Serialize + Clone + Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Opened {
    Opened::new(Holding(()), ending_with(work))
}

/// An edit that has begun is finished, so cancelling it waits for its true outcome.
fn edit<T: Serialize + Clone + Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Opened {
    struct Edit;

    impl Object for Edit {
        fn cancel(&self) -> bool {
            true
        }
    }

    Opened::new(Edit, ending_with(work))
}

fn listing<T: Serialize + Send + 'static>(
    work: impl FnOnce() -> Result<Listing<T>> + Send + 'static,
) -> Opened {
    stream(|| work().map(|listing| (listing.items.into_iter(), listing.problems)))
}
