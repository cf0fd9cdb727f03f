//! The methods of stored history.

use std::path::PathBuf;

use serde::Serialize;

use super::{
    chunks::stream,
    language::Params,
    object::{KeepAlive, Object, Opened, catch_panic, no_such_method},
    timeline::stored_timeline,
};
use crate::{client::Session, feed::Feed, history, system::runtime::off_thread, types::*};

pub(super) fn open(method: &str, params: &Params, session_store: Option<AnySessionStore>) -> Result<Opened> {
    /// Reads the named parameters and the options now, and gives the call to make later.
    macro_rules! deferred {
        ($function:ident($options:ident $(, $name:literal as $local:ident: $type:ty)*)) => {{
            $(let $local: $type = params.get($name)?;)*
            let options = $options { session_store, ..params.spread("options")? };
            move || history::$function($(&$local,)* &options)
        }};
    }
    Ok(match method {
        "listProjects" => listing(deferred!(list_projects(HistoryOptions))),
        "projectExists" => {
            single_value(deferred!(project_exists(HistoryOptions, "project" as project: PathBuf)))
        }
        "listSessions" => listing(deferred!(list_sessions(ListSessionsOptions))),
        "sessionExists" => single_value(deferred!(session_exists(HistoryOptions, "sessionId" as id: String))),
        "getSessionInfo" => {
            single_value(deferred!(get_session_info(HistoryOptions, "sessionId" as id: String)))
        }
        "getResumeCommand" => {
            single_value(deferred!(get_resume_command(HistoryOptions, "sessionId" as id: String)))
        }
        "getSessionMessages" => {
            stream(deferred!(iter_session_messages(SessionMessagesOptions, "sessionId" as id: String)))
        }
        "getSessionMessage" => single_value(
            deferred!(get_session_message(HistoryOptions, "sessionId" as id: String, "uuid" as uuid: String)),
        ),
        "getTimeline" => {
            let id: String = params.get("sessionId")?;
            let options = SessionTimelineOptions { session_store, ..params.spread("options")? };
            stored_timeline(params.language, move || history::TimelineReader::open(&id, &options))
        }
        "getToolCalls" => {
            listing(deferred!(get_tool_calls(SessionMessagesOptions, "sessionId" as id: String)))
        }
        "listSubagents" => listing(deferred!(list_subagents(HistoryOptions, "sessionId" as id: String))),
        "getSubagentMessages" => stream(
            deferred!(iter_subagent_messages(SessionMessagesOptions, "sessionId" as id: String, "agentId" as agent: String)),
        ),
        "getUsage" => single_value(deferred!(get_usage(UsageOptions))),
        "searchSessions" => {
            listing(deferred!(search_sessions(SearchSessionsOptions, "query" as query: String)))
        }
        // The host's store may run on the calling thread, so this call must not block.
        "followSession" if session_store.is_some() => {
            stream(deferred!(follow_session(FollowSessionOptions, "sessionId" as id: String)))
        }
        "followSession" => {
            // "From now on" is the moment of this call, so the file is found at once.
            let follower = deferred!(follow_session(FollowSessionOptions, "sessionId" as id: String))()?;
            stream(|| Ok(follower))
        }
        "renameSession" => edit(
            deferred!(rename_session(HistoryOptions, "sessionId" as id: String, "title" as title: String)),
        ),
        "tagSession" => {
            let id: String = params.get("sessionId")?;
            let tag: Option<String> = params.get("tag")?;
            let options = HistoryOptions { session_store, ..params.spread("options")? };
            edit(move || history::tag_session(&id, tag.as_deref(), &options))
        }
        "forkSession" => edit(deferred!(fork_session(ForkSessionOptions, "sessionId" as id: String))),
        "deleteSession" => edit(deferred!(delete_session(HistoryOptions, "sessionId" as id: String))),
        "importMessages" => edit(deferred!(
            import_messages(ImportMessagesOptions, "messages" as messages: Vec<ImportedMessage>)
        )),
        "importSession" => edit(deferred!(import_session(HistoryOptions, "sessionId" as id: String))),
        "checkSessionStore" => {
            let store = session_store.ok_or_else(|| Error::invalid("session_store", "it is needed"))?;
            single_value(|| crate::testing::check_session_store(store))
        }
        _ => return Err(no_such_method(method)),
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

fn blocking_task<T: Clone + Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Feed<(), T> {
    let feed = Feed::new();
    let writer = feed.clone();
    drop(off_thread(move || writer.finish(catch_panic(work))));
    feed
}

fn single_value<T: Serialize + Clone + Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Opened {
    Opened::new(KeepAlive(()), blocking_task(work))
}

/// An edit that has begun is finished, so cancelling it waits for its real outcome.
fn edit<T: Serialize + Clone + Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Opened {
    struct Edit;

    impl Object for Edit {
        fn cancel(&self) -> bool {
            true
        }
    }

    Opened::new(Edit, blocking_task(work))
}

fn listing<T: Serialize + Send + 'static>(
    work: impl FnOnce() -> Result<Listing<T>> + Send + 'static,
) -> Opened {
    stream(|| work().map(|listing| (listing.items.into_iter(), listing.problems)))
}
