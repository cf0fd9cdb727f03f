# Written by `cargo xtask generate` from the core's types. Do not edit.
from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, ClassVar, Final, Generic, Literal, TypeAlias, TypedDict

from .._record import ErrorRecord, Record, Structured

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from datetime import timedelta

    from typing_extensions import Required

    from .._store_protocol import SessionStore

_new = object.__new__


StrPath: TypeAlias = str | os.PathLike[str]


PermissionMode: TypeAlias = Literal["default", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"]
"""How calls that no rule covers are treated."""


class TextBlock(Record):
    """Text."""

    __slots__ = ("text",)
    __match_args__ = ("text",)
    _keys = ("text",)
    _tag = ("type", "text")
    type: ClassVar[Literal["text"]] = "text"
    text: str
    """The text."""

    def __init__(
        self,
        text: str = "",
    ) -> None:
        self.text = text

    @staticmethod
    def _decode(data: Any) -> TextBlock:
        self = _new(TextBlock)
        self.text = data["text"]
        return self


class ThinkingBlock(Record):
    """The model's reasoning."""

    __slots__ = ("text",)
    __match_args__ = ("text",)
    _keys = ("text",)
    _tag = ("type", "thinking")
    type: ClassVar[Literal["thinking"]] = "thinking"
    text: str
    """The reasoning."""

    def __init__(
        self,
        text: str = "",
    ) -> None:
        self.text = text

    @staticmethod
    def _decode(data: Any) -> ThinkingBlock:
        self = _new(ThinkingBlock)
        self.text = data["text"]
        return self


class ToolUseBlock(Record):
    """A call of a tool."""

    __slots__ = ("tool_use_id", "tool_name", "tool_input")
    __match_args__ = ("tool_use_id", "tool_name", "tool_input")
    _keys = ("toolUseId", "toolName", "toolInput")
    _tag = ("type", "tool_use")
    type: ClassVar[Literal["tool_use"]] = "tool_use"
    tool_use_id: str
    """The call's id."""
    tool_name: str
    """The tool's name."""
    tool_input: Any
    """Its arguments."""

    def __init__(
        self,
        tool_use_id: str = "",
        *,
        tool_name: str = "",
        tool_input: Any = None,
    ) -> None:
        self.tool_use_id = tool_use_id
        self.tool_name = tool_name
        self.tool_input = tool_input

    @staticmethod
    def _decode(data: Any) -> ToolUseBlock:
        self = _new(ToolUseBlock)
        self.tool_use_id = data["toolUseId"]
        self.tool_name = data["toolName"]
        self.tool_input = data["toolInput"]
        return self


class ToolResultBlock(Record):
    """What a tool returned."""

    __slots__ = ("tool_use_id", "text", "extra", "is_error")
    __match_args__ = ("tool_use_id", "text", "extra", "is_error")
    _keys = ("toolUseId", "text", "extra", "isError")
    _tag = ("type", "tool_result")
    type: ClassVar[Literal["tool_result"]] = "tool_result"
    tool_use_id: str
    """The call's id."""
    text: str
    """The text that the model saw."""
    extra: list[Block]
    """The parts that are not text, such as images."""
    is_error: bool
    """Whether the call failed or was denied."""

    def __init__(
        self,
        tool_use_id: str = "",
        *,
        text: str = "",
        extra: list[Block] | None = None,
        is_error: bool = False,
    ) -> None:
        self.tool_use_id = tool_use_id
        self.text = text
        self.extra = [] if extra is None else extra
        self.is_error = is_error

    @staticmethod
    def _decode(data: Any) -> ToolResultBlock:
        self = _new(ToolResultBlock)
        self.tool_use_id = data["toolUseId"]
        self.text = data["text"]
        self.extra = [decode_block(item) for item in data["extra"]]
        self.is_error = data["isError"]
        return self


class ImageBlock(Record):
    """An image."""

    __slots__ = ("media_type", "data")
    __match_args__ = ("media_type", "data")
    _keys = ("mediaType", "data")
    _tag = ("type", "image")
    type: ClassVar[Literal["image"]] = "image"
    media_type: str
    """Such as `image/png`."""
    data: str
    """The bytes, in base64."""

    def __init__(
        self,
        media_type: str = "",
        *,
        data: str = "",
    ) -> None:
        self.media_type = media_type
        self.data = data

    @staticmethod
    def _decode(data: Any) -> ImageBlock:
        self = _new(ImageBlock)
        self.media_type = data["mediaType"]
        self.data = data["data"]
        return self


class BlobBlock(Record):
    """In a terminal: an image or a document in a message. The terminal's `blob` gives its bytes."""

    __slots__ = ("blob_id", "media_type", "bytes")
    __match_args__ = ("blob_id", "media_type", "bytes")
    _keys = ("blobId", "mediaType", "bytes")
    _tag = ("type", "blob")
    type: ClassVar[Literal["blob"]] = "blob"
    blob_id: str
    """The SHA-256 of the bytes, in hex."""
    media_type: str
    """Such as `image/png`."""
    bytes: int
    """Its size."""

    def __init__(
        self,
        blob_id: str = "",
        *,
        media_type: str = "",
        bytes: int = 0,
    ) -> None:
        self.blob_id = blob_id
        self.media_type = media_type
        self.bytes = bytes

    @staticmethod
    def _decode(data: Any) -> BlobBlock:
        self = _new(BlobBlock)
        self.blob_id = data["blobId"]
        self.media_type = data["mediaType"]
        self.bytes = data["bytes"]
        return self


class UnknownBlock(Record):
    """A block that Towline has no type for."""

    __slots__ = ("raw",)
    __match_args__ = ("raw",)
    _keys = ("raw",)
    _tag = ("type", "unknown")
    type: ClassVar[Literal["unknown"]] = "unknown"
    raw: Any
    """The block as the CLI wrote it."""

    def __init__(
        self,
        raw: Any = None,
    ) -> None:
        self.raw = raw

    @staticmethod
    def _decode(data: Any) -> UnknownBlock:
        self = _new(UnknownBlock)
        self.raw = data["raw"]
        return self


class Usage(Record):
    """Token counts."""

    __slots__ = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    __match_args__ = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    _keys = ("inputTokens", "outputTokens", "cacheCreationInputTokens", "cacheReadInputTokens")
    input_tokens: int
    """Input that was not cached."""
    output_tokens: int
    """Output, thinking included."""
    cache_creation_input_tokens: int
    """Input written to the cache."""
    cache_read_input_tokens: int
    """Input read from the cache."""

    def __init__(
        self,
        input_tokens: int = 0,
        *,
        output_tokens: int = 0,
        cache_creation_input_tokens: int = 0,
        cache_read_input_tokens: int = 0,
    ) -> None:
        self.input_tokens = input_tokens
        self.output_tokens = output_tokens
        self.cache_creation_input_tokens = cache_creation_input_tokens
        self.cache_read_input_tokens = cache_read_input_tokens

    @staticmethod
    def _decode(data: Any) -> Usage:
        self = _new(Usage)
        self.input_tokens = data["inputTokens"]
        self.output_tokens = data["outputTokens"]
        self.cache_creation_input_tokens = data["cacheCreationInputTokens"]
        self.cache_read_input_tokens = data["cacheReadInputTokens"]
        return self


class Message(Record):
    """One message of a conversation."""

    __slots__ = ("role", "content", "uuid", "model", "parent_tool_use_id")
    __match_args__ = ("role", "content", "uuid", "model", "parent_tool_use_id")
    _keys = ("role", "content", "uuid", "model", "parentToolUseId")
    role: str
    """`user` or `assistant`. Tool results come as `user`."""
    content: list[Block]
    """What it holds."""
    uuid: str | None
    """Its id in the transcript."""
    model: str | None
    """The model that wrote it."""
    parent_tool_use_id: str | None
    """The call that started the subagent, if the message is a subagent's."""

    def __init__(
        self,
        role: str = "",
        *,
        content: list[Block] | None = None,
        uuid: str | None = None,
        model: str | None = None,
        parent_tool_use_id: str | None = None,
    ) -> None:
        self.role = role
        self.content = [] if content is None else content
        self.uuid = uuid
        self.model = model
        self.parent_tool_use_id = parent_tool_use_id

    @staticmethod
    def _decode(data: Any) -> Message:
        self = _new(Message)
        self.role = data["role"]
        self.content = [decode_block(item) for item in data["content"]]
        self.uuid = data.get("uuid")
        self.model = data.get("model")
        self.parent_tool_use_id = data.get("parentToolUseId")
        return self


class PermissionDenial(Record):
    """A call that was not allowed."""

    __slots__ = ("tool_name", "tool_use_id", "tool_input")
    __match_args__ = ("tool_name", "tool_use_id", "tool_input")
    _keys = ("toolName", "toolUseId", "toolInput")
    tool_name: str
    """The tool's name."""
    tool_use_id: str
    """The call's id."""
    tool_input: Any
    """Its arguments."""

    def __init__(
        self,
        tool_name: str = "",
        *,
        tool_use_id: str = "",
        tool_input: Any = None,
    ) -> None:
        self.tool_name = tool_name
        self.tool_use_id = tool_use_id
        self.tool_input = tool_input

    @staticmethod
    def _decode(data: Any) -> PermissionDenial:
        self = _new(PermissionDenial)
        self.tool_name = data["toolName"]
        self.tool_use_id = data["toolUseId"]
        self.tool_input = data["toolInput"]
        return self


class GrantScope(Record):
    """What a grant would allow. If all of it is empty, a grant covers only the very same call."""

    __slots__ = ("rules", "directories", "permission_mode")
    __match_args__ = ("rules", "directories", "permission_mode")
    _keys = ("rules", "directories", "permissionMode")
    rules: list[str]
    """Rules that would allow calls, such as `Bash(npm test *)`."""
    directories: list[str]
    """Directories that would be added to the working directories."""
    permission_mode: PermissionMode | None
    """The mode that the conversation would go on in."""

    def __init__(
        self,
        rules: list[str] | None = None,
        *,
        directories: list[str] | None = None,
        permission_mode: PermissionMode | None = None,
    ) -> None:
        self.rules = [] if rules is None else rules
        self.directories = [] if directories is None else directories
        self.permission_mode = permission_mode

    @staticmethod
    def _decode(data: Any) -> GrantScope:
        self = _new(GrantScope)
        self.rules = data["rules"]
        self.directories = data["directories"]
        self.permission_mode = data.get("permissionMode")
        return self


class ApprovalEvent(Record):
    """In a chat: a call waits for permission."""

    __slots__ = ("request_id", "tool_name", "tool_input", "tool_use_id", "grant_scope", "suggestions", "blocked_path", "decision_reason", "agent_id")
    __match_args__ = ("request_id", "tool_name", "tool_input", "tool_use_id", "grant_scope", "suggestions", "blocked_path", "decision_reason", "agent_id")
    _keys = ("requestId", "toolName", "toolInput", "toolUseId", "grantScope", "suggestions", "blockedPath", "decisionReason", "agentId")
    _tag = ("type", "approval")
    type: ClassVar[Literal["approval"]] = "approval"
    request_id: str
    """The id to answer to."""
    tool_name: str
    """The tool's name."""
    tool_input: dict[str, Any]
    """Its arguments."""
    tool_use_id: str
    """The call's id."""
    grant_scope: GrantScope
    """What an answer with `grant` would allow from now on."""
    suggestions: list[Any]
    """The CLI's own suggestions for a grant, as it wrote them."""
    blocked_path: str | None
    """The path that caused the question."""
    decision_reason: str | None
    """Why the CLI asks."""
    agent_id: str | None
    """The subagent that calls."""

    def __init__(
        self,
        request_id: str = "",
        *,
        tool_name: str = "",
        tool_input: dict[str, Any] | None = None,
        tool_use_id: str = "",
        grant_scope: GrantScope | None = None,
        suggestions: list[Any] | None = None,
        blocked_path: str | None = None,
        decision_reason: str | None = None,
        agent_id: str | None = None,
    ) -> None:
        self.request_id = request_id
        self.tool_name = tool_name
        self.tool_input = {} if tool_input is None else tool_input
        self.tool_use_id = tool_use_id
        self.grant_scope = GrantScope() if grant_scope is None else grant_scope
        self.suggestions = [] if suggestions is None else suggestions
        self.blocked_path = blocked_path
        self.decision_reason = decision_reason
        self.agent_id = agent_id

    @staticmethod
    def _decode(data: Any) -> ApprovalEvent:
        self = _new(ApprovalEvent)
        self.request_id = data["requestId"]
        self.tool_name = data["toolName"]
        self.tool_input = data["toolInput"]
        self.tool_use_id = data["toolUseId"]
        self.grant_scope = GrantScope._decode(data["grantScope"])
        self.suggestions = data["suggestions"]
        self.blocked_path = data.get("blockedPath")
        self.decision_reason = data.get("decisionReason")
        self.agent_id = data.get("agentId")
        return self


class Question(Record):
    """One of Claude's questions."""

    __slots__ = ("question", "header", "options", "multi_select")
    __match_args__ = ("question", "header", "options", "multi_select")
    _keys = ("question", "header", "options", "multiSelect")
    question: str
    """Its text."""
    header: str
    """A short heading."""
    options: list[QuestionOption]
    """The offered answers."""
    multi_select: bool
    """Whether several may be chosen."""

    def __init__(
        self,
        question: str = "",
        *,
        header: str = "",
        options: list[QuestionOption] | None = None,
        multi_select: bool = False,
    ) -> None:
        self.question = question
        self.header = header
        self.options = [] if options is None else options
        self.multi_select = multi_select

    @staticmethod
    def _decode(data: Any) -> Question:
        self = _new(Question)
        self.question = data["question"]
        self.header = data["header"]
        self.options = [QuestionOption._decode(item) for item in data["options"]]
        self.multi_select = data["multiSelect"]
        return self


class QuestionOption(Record):
    """An offered answer."""

    __slots__ = ("label", "description", "preview")
    __match_args__ = ("label", "description", "preview")
    _keys = ("label", "description", "preview")
    label: str
    """What to answer with."""
    description: str
    """What it means."""
    preview: str | None
    """What it would look like."""

    def __init__(
        self,
        label: str = "",
        *,
        description: str = "",
        preview: str | None = None,
    ) -> None:
        self.label = label
        self.description = description
        self.preview = preview

    @staticmethod
    def _decode(data: Any) -> QuestionOption:
        self = _new(QuestionOption)
        self.label = data["label"]
        self.description = data["description"]
        self.preview = data.get("preview")
        return self


class QuestionEvent(Record):
    """In a chat: Claude has questions. Allow with `answers`."""

    __slots__ = ("request_id", "tool_use_id", "questions")
    __match_args__ = ("request_id", "tool_use_id", "questions")
    _keys = ("requestId", "toolUseId", "questions")
    _tag = ("type", "question")
    type: ClassVar[Literal["question"]] = "question"
    request_id: str
    """The id to answer to."""
    tool_use_id: str
    """The id of the call that asks."""
    questions: list[Question]
    """The questions."""

    def __init__(
        self,
        request_id: str = "",
        *,
        tool_use_id: str = "",
        questions: list[Question] | None = None,
    ) -> None:
        self.request_id = request_id
        self.tool_use_id = tool_use_id
        self.questions = [] if questions is None else questions

    @staticmethod
    def _decode(data: Any) -> QuestionEvent:
        self = _new(QuestionEvent)
        self.request_id = data["requestId"]
        self.tool_use_id = data["toolUseId"]
        self.questions = [Question._decode(item) for item in data["questions"]]
        return self


class PlanEvent(Record):
    """In a chat: Claude wants to leave plan mode and carry out its plan."""

    __slots__ = ("request_id", "tool_use_id", "plan")
    __match_args__ = ("request_id", "tool_use_id", "plan")
    _keys = ("requestId", "toolUseId", "plan")
    _tag = ("type", "plan")
    type: ClassVar[Literal["plan"]] = "plan"
    request_id: str
    """The id to answer to."""
    tool_use_id: str
    """The id of the call that proposes it."""
    plan: str
    """The plan, in Markdown."""

    def __init__(
        self,
        request_id: str = "",
        *,
        tool_use_id: str = "",
        plan: str = "",
    ) -> None:
        self.request_id = request_id
        self.tool_use_id = tool_use_id
        self.plan = plan

    @staticmethod
    def _decode(data: Any) -> PlanEvent:
        self = _new(PlanEvent)
        self.request_id = data["requestId"]
        self.tool_use_id = data["toolUseId"]
        self.plan = data["plan"]
        return self


class QueryResult(Record, Generic[Structured]):
    """The answer to one prompt."""

    __slots__ = ("text", "structured", "session_id", "turn_id", "origin", "usage", "cost", "session_cost", "session_cost_is_estimate", "duration_ms", "model", "num_turns", "stop_reason", "messages", "permission_denials", "pending", "interrupted", "raw", "changed_files", "_schema_id")
    __match_args__ = ("text", "structured", "session_id", "turn_id", "origin", "usage", "cost", "session_cost", "session_cost_is_estimate", "duration_ms", "model", "num_turns", "stop_reason", "messages", "permission_denials", "pending", "interrupted", "raw", "changed_files")
    _keys = ("text", "structured", "sessionId", "turnId", "origin", "usage", "cost", "sessionCost", "sessionCostIsEstimate", "durationMs", "model", "numTurns", "stopReason", "messages", "permissionDenials", "pending", "interrupted", "raw", "changedFiles")
    _tag = ("type", "result")
    type: ClassVar[Literal["result"]] = "result"
    _schema_id: int | None
    text: str
    """The final answer with all its parts, or as much as had arrived when the turn was interrupted."""
    structured: Structured
    """The value that meets `schema`."""
    session_id: str
    """The conversation's id, for `resume`. Empty if the turn was interrupted before a conversation began."""
    turn_id: str | None
    """The prompt's UUID, for `rewind_files`. Absent for a turn that Claude started itself."""
    origin: str | None
    """What began the turn, such as `human` or `task-notification`. Absent for a prompt with no `origin`."""
    usage: Usage
    """This turn's tokens, subagents included."""
    cost: float | None
    """This turn's cost in dollars, where it is known."""
    session_cost: float | None
    """The conversation's cost so far."""
    session_cost_is_estimate: bool
    """Whether part of `session_cost` was worked out from tokens, because an earlier process recorded no cost."""
    duration_ms: int
    """How long the turn took, in milliseconds."""
    model: str | None
    """The model that answered."""
    num_turns: int
    """The number of model round trips."""
    stop_reason: str | None
    """Why the model stopped, such as `end_turn`, `max_tokens`, `refusal` or `tool_deferred`."""
    messages: list[Message]
    """The turn's messages. Only `query` collects them."""
    permission_denials: list[PermissionDenial]
    """The calls that were not allowed."""
    pending: list[PendingRequest]
    """The requests that the turn stopped for. `resolve` answers one, and continues the turn."""
    interrupted: bool
    """Whether the turn was cut short."""
    raw: Any
    """The CLI's last result line."""
    changed_files: list[str]
    """The files that the editing tools changed in this turn, subagents included. A shell command's changes are not known."""

    def __init__(
        self,
        text: str = "",
        *,
        structured: Any = None,
        session_id: str = "",
        turn_id: str | None = None,
        origin: str | None = None,
        usage: Usage | None = None,
        cost: float | None = None,
        session_cost: float | None = None,
        session_cost_is_estimate: bool = False,
        duration_ms: int = 0,
        model: str | None = None,
        num_turns: int = 0,
        stop_reason: str | None = None,
        messages: list[Message] | None = None,
        permission_denials: list[PermissionDenial] | None = None,
        pending: list[PendingRequest] | None = None,
        interrupted: bool = False,
        raw: Any = None,
        changed_files: list[str] | None = None,
    ) -> None:
        self.text = text
        self.structured = structured
        self.session_id = session_id
        self.turn_id = turn_id
        self.origin = origin
        self.usage = Usage() if usage is None else usage
        self.cost = cost
        self.session_cost = session_cost
        self.session_cost_is_estimate = session_cost_is_estimate
        self.duration_ms = duration_ms
        self.model = model
        self.num_turns = num_turns
        self.stop_reason = stop_reason
        self.messages = [] if messages is None else messages
        self.permission_denials = [] if permission_denials is None else permission_denials
        self.pending = [] if pending is None else pending
        self.interrupted = interrupted
        self.raw = raw
        self.changed_files = [] if changed_files is None else changed_files

    @staticmethod
    def _decode(data: Any) -> QueryResult:
        self = _new(QueryResult)
        self.text = data["text"]
        self.structured = data.get("structured")
        self.session_id = data["sessionId"]
        self.turn_id = data.get("turnId")
        self.origin = data.get("origin")
        self.usage = Usage._decode(data["usage"])
        self.cost = data.get("cost")
        self.session_cost = data.get("sessionCost")
        self.session_cost_is_estimate = data["sessionCostIsEstimate"]
        self.duration_ms = data["durationMs"]
        self.model = data.get("model")
        self.num_turns = data["numTurns"]
        self.stop_reason = data.get("stopReason")
        self.messages = [Message._decode(item) for item in data["messages"]]
        self.permission_denials = [PermissionDenial._decode(item) for item in data["permissionDenials"]]
        self.pending = [decode_pending_request(item) for item in data["pending"]]
        self.interrupted = data["interrupted"]
        self.raw = data["raw"]
        self.changed_files = data["changedFiles"]
        self._schema_id = data.get("schemaId")
        return self


class BatchOutcome(Record, Generic[Structured]):
    """How one prompt of a batch ended, and the batch's progress."""

    __slots__ = ("index", "result", "error", "completed", "total", "restored")
    __match_args__ = ("index", "result", "error", "completed", "total", "restored")
    _keys = ("index", "result", "error", "completed", "total", "restored")
    index: int
    """The prompt's position in the input, from 0."""
    result: QueryResult[Structured] | None
    """Its answer, if it succeeded."""
    error: TowlineError | None
    """Its error, if it failed."""
    completed: int
    """How many prompts have ended, this one included."""
    total: int | None
    """How many prompts there are in all, if that is known."""
    restored: bool
    """Whether the answer was read from the `checkpoint`, so that nothing was spent on it in this run."""

    def __init__(
        self,
        index: int = 0,
        *,
        result: QueryResult[Structured] | None = None,
        error: TowlineError | None = None,
        completed: int = 0,
        total: int | None = None,
        restored: bool = False,
    ) -> None:
        self.index = index
        self.result = result
        self.error = error
        self.completed = completed
        self.total = total
        self.restored = restored

    @staticmethod
    def _decode(data: Any) -> BatchOutcome:
        self = _new(BatchOutcome)
        self.index = data["index"]
        self.result = None if data.get("result") is None else QueryResult._decode(data.get("result"))
        self.error = None if data.get("error") is None else decode_error(data.get("error"))
        self.completed = data["completed"]
        self.total = data.get("total")
        self.restored = data["restored"]
        return self


class ErrorEvent(Record):
    """Something failed. If it ends a stream's turn, the stream raises the same error next."""

    __slots__ = ("message", "error", "ends_turn")
    __match_args__ = ("message", "error", "ends_turn")
    _keys = ("message", "error", "endsTurn")
    _tag = ("type", "error")
    type: ClassVar[Literal["error"]] = "error"
    message: str
    """What went wrong."""
    error: TowlineError
    """The error."""
    ends_turn: bool
    """False when the turn goes on, as it does after a tool's exception."""

    def __init__(
        self,
        message: str = "",
        *,
        error: TowlineError,
        ends_turn: bool = False,
    ) -> None:
        self.message = message
        self.error = error
        self.ends_turn = ends_turn

    @staticmethod
    def _decode(data: Any) -> ErrorEvent:
        self = _new(ErrorEvent)
        self.message = data["message"]
        self.error = decode_error(data["error"])
        self.ends_turn = data["endsTurn"]
        return self


class Tick(Record, Generic[Structured]):
    """How one run of a scheduled job ended."""

    __slots__ = ("index", "result", "error")
    __match_args__ = ("index", "result", "error")
    _keys = ("index", "result", "error")
    index: int
    """Which run it was, from 0."""
    result: QueryResult[Structured] | None
    """Its answer, if it succeeded."""
    error: TowlineError | None
    """Its error, if it failed."""

    def __init__(
        self,
        index: int = 0,
        *,
        result: QueryResult[Structured] | None = None,
        error: TowlineError | None = None,
    ) -> None:
        self.index = index
        self.result = result
        self.error = error

    @staticmethod
    def _decode(data: Any) -> Tick:
        self = _new(Tick)
        self.index = data["index"]
        self.result = None if data.get("result") is None else QueryResult._decode(data.get("result"))
        self.error = None if data.get("error") is None else decode_error(data.get("error"))
        return self


Block: TypeAlias = (
    TextBlock
    | ThinkingBlock
    | ToolUseBlock
    | ToolResultBlock
    | ImageBlock
    | BlobBlock
    | UnknownBlock
)
"""One part of a message."""

BLOCK_DECODERS: Final[dict[str, Callable[[Any], Block]]] = {
    "text": TextBlock._decode,
    "thinking": ThinkingBlock._decode,
    "tool_use": ToolUseBlock._decode,
    "tool_result": ToolResultBlock._decode,
    "image": ImageBlock._decode,
    "blob": BlobBlock._decode,
    "unknown": UnknownBlock._decode,
}


def decode_block(data: Any) -> Block:
    return BLOCK_DECODERS[data["type"]](data)


PendingRequest: TypeAlias = (
    ApprovalEvent
    | QuestionEvent
    | PlanEvent
)
"""An approval, a question or a plan that waits for an answer."""

PENDING_REQUEST_DECODERS: Final[dict[str, Callable[[Any], PendingRequest]]] = {
    "approval": ApprovalEvent._decode,
    "question": QuestionEvent._decode,
    "plan": PlanEvent._decode,
}


def decode_pending_request(data: Any) -> PendingRequest:
    return PENDING_REQUEST_DECODERS[data["type"]](data)


class TowlineError(Exception, ErrorRecord):
    """Why a call failed. Every kind carries the same details."""

    _keys: ClassVar[tuple[str, ...]] = ("message", "field", "code", "transient", "status", "resetsAt", "executable", "exitCode", "signal", "stderr", "rawOutput", "timeoutMs", "sessionId", "cost", "partialText", "results")
    _fields: ClassVar[tuple[str, ...]] = ("message", "field", "code", "transient", "status", "resets_at", "executable", "exit_code", "signal", "stderr", "raw_output", "timeout_ms", "session_id", "cost", "partial_text", "results")
    _cause_id: int | None = None
    kind: ClassVar[str]
    message: str
    """What went wrong."""
    field: str | None
    """The option or argument at fault."""
    code: str | None
    """`store_failed` when a session store raised or did not answer. The CLI's reason when it refused to start. For a terminal: `picker_open`,
    `cwd_not_allowed`, or a start-up failure such as `auth_blocked`.
    """
    transient: bool | None
    """For a failed turn: whether the same prompt may succeed later. It does not say that repeating it is safe."""
    status: int | None
    """The API's HTTP status."""
    resets_at: float | None
    """When the limit resets, in seconds since 1970."""
    executable: str | None
    """The CLI that was run or looked for."""
    exit_code: int | None
    """The CLI's exit code."""
    signal: str | None
    """The signal that ended the CLI, such as `SIGKILL`."""
    stderr: str | None
    """The end of the CLI's standard error."""
    raw_output: str | None
    """The start of the output that could not be read."""
    timeout_ms: int | None
    """The time limit that passed, in milliseconds."""
    session_id: str | None
    """The conversation's id."""
    cost: float | None
    """What the failed turn cost, in dollars."""
    partial_text: str | None
    """The text that had arrived."""
    results: list[BatchOutcome] | None
    """The jobs of a failed batch that had succeeded."""

    def __init__(
        self,
        message: str = "",
        *,
        field: str | None = None,
        code: str | None = None,
        transient: bool | None = None,
        status: int | None = None,
        resets_at: float | None = None,
        executable: str | None = None,
        exit_code: int | None = None,
        signal: str | None = None,
        stderr: str | None = None,
        raw_output: str | None = None,
        timeout_ms: int | None = None,
        session_id: str | None = None,
        cost: float | None = None,
        partial_text: str | None = None,
        results: list[BatchOutcome] | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.field = field
        self.code = code
        self.transient = transient
        self.status = status
        self.resets_at = resets_at
        self.executable = executable
        self.exit_code = exit_code
        self.signal = signal
        self.stderr = stderr
        self.raw_output = raw_output
        self.timeout_ms = timeout_ms
        self.session_id = session_id
        self.cost = cost
        self.partial_text = partial_text
        self.results = results


class CliNotFoundError(TowlineError):
    """No `claude` was found."""

    kind = "CliNotFound"


class CliVersionError(TowlineError):
    """The CLI is too old."""

    kind = "CliVersion"


class CliExecutionError(TowlineError):
    """The CLI failed, or ended without an answer."""

    kind = "CliExecution"


class CliTimeoutError(TowlineError):
    """A time limit passed."""

    kind = "CliTimeout"


class ParseError(TowlineError):
    """The CLI's output could not be read."""

    kind = "Parse"


class ValidationError(TowlineError):
    """An option or an argument is wrong."""

    kind = "Validation"


class ApiError(TowlineError):
    """The API refused or failed."""

    kind = "Api"


class AuthError(ApiError):
    """An API error: the credentials are missing or were refused."""

    kind = "Auth"


class RateLimitError(ApiError):
    """An API error: a rate limit or a usage limit was reached."""

    kind = "RateLimit"


class LimitError(TowlineError):
    """A limit on turns or dollars was reached."""

    kind = "Limit"


class OutputError(TowlineError):
    """The answer did not meet the schema, even after a repair turn."""

    kind = "Output"


class CallbackError(TowlineError):
    """One of the host's callbacks failed."""

    kind = "Callback"


class SessionNotFoundError(TowlineError):
    """There is no such conversation."""

    kind = "SessionNotFound"


class SessionBusyError(TowlineError):
    """The conversation is open elsewhere."""

    kind = "SessionBusy"


class HistoryError(TowlineError):
    """Stored history could not be read or changed."""

    kind = "History"


class PickerOpenError(TowlineError):
    """A terminal shows a picker or a dialog, or its state is unknown, so the prompt was not typed."""

    kind = "PickerOpen"


class StartupError(TowlineError):
    """A terminal did not get as far as its input box. `code` names the cause."""

    kind = "Startup"


class AbortError(TowlineError):
    """The call was cancelled, or its handle was closed."""

    kind = "Abort"


ERRORS: Final[dict[str, type[TowlineError]]] = {
    "CliNotFound": CliNotFoundError,
    "CliVersion": CliVersionError,
    "CliExecution": CliExecutionError,
    "CliTimeout": CliTimeoutError,
    "Parse": ParseError,
    "Validation": ValidationError,
    "Api": ApiError,
    "Auth": AuthError,
    "RateLimit": RateLimitError,
    "Limit": LimitError,
    "Output": OutputError,
    "Callback": CallbackError,
    "SessionNotFound": SessionNotFoundError,
    "SessionBusy": SessionBusyError,
    "History": HistoryError,
    "PickerOpen": PickerOpenError,
    "Startup": StartupError,
    "Abort": AbortError,
}

# Tracebacks and pickles then use the public name.
for _class in (TowlineError, *ERRORS.values()):
    _class.__module__ = "towline"


def decode_error(data: Any) -> TowlineError:
    error = ERRORS[data["kind"]](
        message=data["message"],
        field=data.get("field"),
        code=data.get("code"),
        transient=data.get("transient"),
        status=data.get("status"),
        resets_at=data.get("resetsAt"),
        executable=data.get("executable"),
        exit_code=data.get("exitCode"),
        signal=data.get("signal"),
        stderr=data.get("stderr"),
        raw_output=data.get("rawOutput"),
        timeout_ms=data.get("timeoutMs"),
        session_id=data.get("sessionId"),
        cost=data.get("cost"),
        partial_text=data.get("partialText"),
        results=None if data.get("results") is None else [BatchOutcome._decode(item) for item in data.get("results")],
    )
    error._cause_id = data.get("causeId")
    return error


DURATIONS: Final[dict[str, dict[str, str]]] = {
    "Options": {"timeout": "timeoutMs", "startup_timeout": "startupTimeoutMs", "stall_timeout": "stallTimeoutMs", "idle_timeout": "idleTimeoutMs", "reconnect_timeout": "reconnectTimeoutMs", "retry_delay": "retryDelayMs", "retry_max_delay": "retryMaxDelayMs", "claim_timeout": "claimTimeoutMs"},
    "Attachment": {},
    "Thinking": {},
    "Sandbox": {},
    "McpServer": {},
    "AgentDefinition": {},
    "CommandHookMatcher": {},
    "CommandHook": {},
    "Plugin": {},
    "Allow": {},
    "Deny": {},
    "Defer": {},
    "HookOutput": {},
    "HookSpecificOutput": {},
    "ToolOutput": {},
    "BatchOptions": {},
    "TerminalOptions": {},
    "TerminalPromptOptions": {"timeout": "timeoutMs"},
    "Reply": {},
    "ScriptedCall": {},
    "ScriptedBreak": {},
    "SubcommandOptions": {"timeout": "timeoutMs"},
    "AgentProcOptions": {},
    "HistoryOptions": {},
    "ListSessionsOptions": {},
    "SessionMessagesOptions": {},
    "FollowSessionOptions": {"wait": "waitMs", "idle_timeout": "idleTimeoutMs"},
    "UsageOptions": {},
    "ModelPrice": {},
    "SearchSessionsOptions": {},
    "ForkSessionOptions": {},
    "TimelineOptions": {},
    "SessionTimelineOptions": {},
    "ImportedMessage": {},
    "ImportMessagesOptions": {},
}
