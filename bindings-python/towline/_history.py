"""Claude Code's stored sessions. Each function has a twin for async code, whose name ends in `_async`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

from . import _generated as types
from ._call import open_alone
from ._dual import Answer, nothing, twins
from ._feed import Reader, root
from ._timeline import read_timeline
from ._wire import with_durations

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from typing_extensions import Self, Unpack

    from ._feed import Feed
    from ._generated import (
        FollowSessionOptions,
        ForkSessionOptions,
        HistoryOptions,
        HistoryProblem,
        ImportedMessage,
        ImportMessagesOptions,
        ListSessionsOptions,
        ProjectInfo,
        SearchHit,
        SearchSessionsOptions,
        SessionInfo,
        SessionMessage,
        SessionMessagesOptions,
        SessionTimelineOptions,
        SessionToolCall,
        StrPath,
        SubagentInfo,
        Timeline,
        UsageOptions,
        UsageReport,
    )

T = TypeVar("T")


class Listing(list[T]):
    """A list of what was found, with the damage that was met on the way."""

    problems: list[HistoryProblem]


def listing(feed: Feed, decode: Callable[[Any], T]) -> Answer[Listing[T]]:
    found: Listing[T] = Listing()

    def finish(problems: Any) -> Listing[T]:
        found.problems = [types.HistoryProblem._decode(problem) for problem in problems]
        return found

    return Answer(feed, finish, lambda items: found.extend(map(decode, items)))


class MessageStream(Reader["SessionMessage"]):
    """Messages for `for` or `async for`. Closing it or dropping it stops the reading."""

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed, types.SessionMessage._decode, leave="cancel")

    @property
    def problems(self) -> list[HistoryProblem]:
        """The damage that has been met so far."""
        return [types.HistoryProblem._decode(problem) for problem in self._feed.call("problems")]

    def close(self) -> None:
        """Stops the reading. A loop that still waits gets an `AbortError`."""
        self._depart()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _list_projects(**options: Unpack[HistoryOptions]) -> Answer[Listing[ProjectInfo]]:
    """The directories that have sessions, the most recently used first."""
    return listing(open_alone("listProjects", options), types.ProjectInfo._decode)


def _project_exists(project: StrPath, **options: Unpack[HistoryOptions]) -> Answer[bool]:
    """Whether the directory has a session."""
    return Answer(open_alone("projectExists", options, project=project), bool)


def _list_sessions(**options: Unpack[ListSessionsOptions]) -> Answer[Listing[SessionInfo]]:
    """Sessions, the most recently written first."""
    return listing(open_alone("listSessions", options), types.SessionInfo._decode)


def _session_exists(session_id: str, **options: Unpack[HistoryOptions]) -> Answer[bool]:
    """Whether a transcript with this id is stored."""
    return Answer(open_alone("sessionExists", options, sessionId=session_id), bool)


def _get_session_info(session_id: str, **options: Unpack[HistoryOptions]) -> Answer[SessionInfo]:
    """A summary of one session, from the whole of its transcript."""
    return Answer(open_alone("getSessionInfo", options, sessionId=session_id), types.SessionInfo._decode)


def _get_resume_command(session_id: str, **options: Unpack[HistoryOptions]) -> Answer[str]:
    """The POSIX shell command that opens the session in a terminal."""
    return Answer(open_alone("getResumeCommand", options, sessionId=session_id), str)


def _get_session_messages(
    session_id: str, **options: Unpack[SessionMessagesOptions]
) -> Answer[Listing[SessionMessage]]:
    """A session's messages, one for each line of its transcript."""
    feed = open_alone("getSessionMessages", options, sessionId=session_id)
    return listing(feed, types.SessionMessage._decode)


def _get_session_message(
    session_id: str, uuid: str, **options: Unpack[HistoryOptions]
) -> Answer[SessionMessage]:
    """One message of a session or of its subagents, with its images, its whole output and its raw line."""
    feed = open_alone("getSessionMessage", options, sessionId=session_id, uuid=uuid)
    return Answer(feed, types.SessionMessage._decode)


def _get_timeline(session_id: str, **options: Unpack[SessionTimelineOptions]) -> Answer[Timeline]:
    """A stored conversation as a chat window shows it. With `limit`, only its end is decoded."""
    return read_timeline(open_alone("getTimeline", options, sessionId=session_id))


def _get_tool_calls(
    session_id: str, **options: Unpack[SessionMessagesOptions]
) -> Answer[Listing[SessionToolCall]]:
    """A session's tool calls, each with its result. `offset` and `limit` count calls."""
    return listing(open_alone("getToolCalls", options, sessionId=session_id), types.SessionToolCall._decode)


def _list_subagents(session_id: str, **options: Unpack[HistoryOptions]) -> Answer[Listing[SubagentInfo]]:
    """The subagents of a session, as a tree: each holds the ones that it started."""
    return listing(open_alone("listSubagents", options, sessionId=session_id), types.SubagentInfo._decode)


def _get_subagent_messages(
    session_id: str, agent_id: str, **options: Unpack[SessionMessagesOptions]
) -> Answer[Listing[SessionMessage]]:
    """The messages of one of a session's subagents."""
    feed = open_alone("getSubagentMessages", options, sessionId=session_id, agentId=agent_id)
    return listing(feed, types.SessionMessage._decode)


def _get_usage(**options: Unpack[UsageOptions]) -> Answer[UsageReport]:
    """Tokens and dollars: in all, and by day, project, session and model."""
    return Answer(open_alone("getUsage", options), types.UsageReport._decode)


def _search_sessions(query: str, **options: Unpack[SearchSessionsOptions]) -> Answer[Listing[SearchHit]]:
    """The messages whose text contains `query`, from the newest session on."""
    return listing(open_alone("searchSessions", options, query=query), types.SearchHit._decode)


def _rename_session(session_id: str, title: str, **options: Unpack[HistoryOptions]) -> Answer[None]:
    """Gives the session a title, as `/rename` does."""
    return nothing(open_alone("renameSession", options, sessionId=session_id, title=title))


def _tag_session(session_id: str, tag: str | None, **options: Unpack[HistoryOptions]) -> Answer[None]:
    """Sets the session's one tag, or with `None` clears it."""
    return nothing(open_alone("tagSession", options, sessionId=session_id, tag=tag))


def _fork_session(session_id: str, **options: Unpack[ForkSessionOptions]) -> Answer[SessionInfo]:
    """Copies one branch of the session to a new session that can be resumed."""
    return Answer(open_alone("forkSession", options, sessionId=session_id), types.SessionInfo._decode)


def _delete_session(session_id: str, **options: Unpack[HistoryOptions]) -> Answer[None]:
    """Deletes the session's transcript, its subagents and its spilled output."""
    return nothing(open_alone("deleteSession", options, sessionId=session_id))


def _import_session(session_id: str, **options: Unpack[HistoryOptions]) -> Answer[None]:
    """Copies a session from `config_dir` to `session_store`, with its subagents and spilled output."""
    return nothing(open_alone("importSession", options, sessionId=session_id))


def _import_messages(
    messages: Iterable[ImportedMessage], **options: Unpack[ImportMessagesOptions]
) -> Answer[SessionInfo]:
    """Makes a conversation that can be resumed, in which the model sees these messages with their roles."""
    return Answer(open_alone("importMessages", options, messages=list(messages)), types.SessionInfo._decode)


list_projects, list_projects_async = twins(_list_projects)
project_exists, project_exists_async = twins(_project_exists)
list_sessions, list_sessions_async = twins(_list_sessions)
session_exists, session_exists_async = twins(_session_exists)
get_session_info, get_session_info_async = twins(_get_session_info)
get_resume_command, get_resume_command_async = twins(_get_resume_command)
get_session_messages, get_session_messages_async = twins(_get_session_messages)
get_session_message, get_session_message_async = twins(_get_session_message)
get_timeline, get_timeline_async = twins(_get_timeline)
get_tool_calls, get_tool_calls_async = twins(_get_tool_calls)
list_subagents, list_subagents_async = twins(_list_subagents)
get_subagent_messages, get_subagent_messages_async = twins(_get_subagent_messages)
get_usage, get_usage_async = twins(_get_usage)
search_sessions, search_sessions_async = twins(_search_sessions)
rename_session, rename_session_async = twins(_rename_session)
tag_session, tag_session_async = twins(_tag_session)
fork_session, fork_session_async = twins(_fork_session)
delete_session, delete_session_async = twins(_delete_session)
import_session, import_session_async = twins(_import_session)
import_messages, import_messages_async = twins(_import_messages)


def is_valid_session_id(text: str) -> bool:
    """Whether the text has the form of a session's id, a UUID with hyphens."""
    return bool(root.call("isValidSessionId", text=text))


def iter_session_messages(session_id: str, **options: Unpack[SessionMessagesOptions]) -> MessageStream:
    """Like `get_session_messages`, without holding them all. It serves `for` and `async for`."""
    return MessageStream(open_alone("getSessionMessages", options, sessionId=session_id))


def follow_session(session_id: str, **options: Unpack[FollowSessionOptions]) -> MessageStream:
    """A session's messages in file order, as they are written. It serves `for` and `async for`."""
    converted = with_durations("FollowSessionOptions", options)
    return MessageStream(open_alone("followSession", converted, sessionId=session_id))


__all__ = [
    "Listing",
    "MessageStream",
    "delete_session",
    "delete_session_async",
    "follow_session",
    "fork_session",
    "fork_session_async",
    "get_resume_command",
    "get_resume_command_async",
    "get_session_info",
    "get_session_info_async",
    "get_session_message",
    "get_session_message_async",
    "get_session_messages",
    "get_session_messages_async",
    "get_subagent_messages",
    "get_subagent_messages_async",
    "get_timeline",
    "get_timeline_async",
    "get_tool_calls",
    "get_tool_calls_async",
    "get_usage",
    "get_usage_async",
    "import_messages",
    "import_messages_async",
    "import_session",
    "import_session_async",
    "is_valid_session_id",
    "iter_session_messages",
    "list_projects",
    "list_projects_async",
    "list_sessions",
    "list_sessions_async",
    "list_subagents",
    "list_subagents_async",
    "project_exists",
    "project_exists_async",
    "rename_session",
    "rename_session_async",
    "search_sessions",
    "search_sessions_async",
    "session_exists",
    "session_exists_async",
    "tag_session",
    "tag_session_async",
]
