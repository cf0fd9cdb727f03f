"""Claude Code as a library. Start with `Claude`, or with `AsyncClaude`."""

import typing as _typing

from . import _generated, _lazy, _native
from ._batch import AsyncBatch as AsyncBatch, Batch as Batch
from ._chat import AsyncChatHandle as AsyncChatHandle, ChatHandle as ChatHandle
from ._client import AsyncClaude as AsyncClaude, Claude as Claude
from ._commands import AsyncCommands as AsyncCommands, Commands as Commands
from ._context import (
    CallContext as CallContext,
    PermissionContext as PermissionContext,
    ToolError as ToolError,
)
from ._history import *
from ._job import Job as Job
from ._mcp_config import McpConfig as McpConfig
from ._schedule import AsyncScheduledJob as AsyncScheduledJob, ScheduledJob as ScheduledJob
from ._session import AsyncSession as AsyncSession, Session as Session
from ._store import DirectoryStore as DirectoryStore
from ._store_protocol import SessionStore as SessionStore
from ._tools import (
    Image as Image,
    SdkMcpServer as SdkMcpServer,
    Tool as Tool,
    create_sdk_mcp_server as create_sdk_mcp_server,
    tool as tool,
)
from ._turn import (
    AsyncChatTurn as AsyncChatTurn,
    AsyncStreamHandle as AsyncStreamHandle,
    AsyncTurn as AsyncTurn,
    ChatTurn as ChatTurn,
    StreamHandle as StreamHandle,
    Turn as Turn,
)

ResultEvent = _generated.QueryResult
"""The event that ends a turn is its result."""

__version__ = _native.VERSION

if _typing.TYPE_CHECKING:
    from ._generated import *
    from ._options import HookMatcher as HookMatcher, Options as Options
    from ._spawn import SpawnOptions as SpawnOptions
    from ._terminal import (
        AsyncTerminalHarness as AsyncTerminalHarness,
        AsyncTerminalSession as AsyncTerminalSession,
        TerminalBlob as TerminalBlob,
        TerminalHarness as TerminalHarness,
        TerminalSession as TerminalSession,
    )
else:
    _homes = {
        **dict.fromkeys(_generated.__all__, "_generated"),
        **dict.fromkeys(["HookMatcher", "Options"], "_options"),
        "SpawnOptions": "_spawn",
        **dict.fromkeys(["AsyncTerminalHarness", "AsyncTerminalSession", "TerminalBlob"], "_terminal"),
        **dict.fromkeys(["TerminalHarness", "TerminalSession"], "_terminal"),
    }
    __getattr__ = _lazy.loader(globals(), _homes)
    __all__ = sorted({*(name for name in globals() if name[0] != "_"), *_homes})

    def __dir__() -> list[str]:
        return sorted({*globals(), *_homes})
