"""Turns keyword options into a call: data goes to the core as it is, and functions as numbers."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _generated as types
from ._context import PermissionContext, caller, is_blocking
from ._feed import root
from ._host import TELEMETRY, TRACER
from ._invocation import Callback
from ._job import Job
from ._json import describe
from ._log import is_heard
from ._scope import Scope
from ._store import DirectoryStore
from ._tools import SdkMcpServer, as_tool
from ._tracing import is_traced
from ._wire import as_dict, as_list, base64, invalid, milliseconds, refuse_path, with_durations

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from ._feed import Feed


def open_client(options: Mapping[str, Any], *, is_async: bool, method: str = "client", **params: Any) -> Feed:
    host = root.open("host")
    scope = Scope.for_client(host, is_async, has_telemetry=method == "client")
    call = _split(scope, options)
    _listen(scope, call)
    # A client serves the calls that are made on it. A history function is a call itself.
    if method not in ("client", "terminalHarness"):
        call["context"] = scope.register_call_site()
    client = host.open(method, **params, **call)
    # Only now, so that options which the core refuses leave no thread behind.
    client.scope = scope
    scope.attend()
    return client


def open_alone(method: str, options: Mapping[str, Any], **params: Any) -> Feed:
    """Opens something that needs no client. A session store among the options gets a host of its own."""
    if options.get("session_store") is not None:
        return open_client(options, is_async=not is_blocking.get(), method=method, **params)
    data = {name: value for name, value in options.items() if name != "session_store"}
    return root.open(method, options=data, **params)


def start(
    feed: Feed,
    method: str,
    options: Mapping[str, Any],
    *,
    kept: bool = False,
    jobs: Iterable[str | Job] | None = None,
    **params: Any,
) -> Feed:
    """Opens something that takes options. With `kept`, `feed` is a conversation and this is one of its turns."""
    assert feed.scope
    scope = feed.scope.child(kept=kept)
    try:
        call = _split(scope, options)
        refuse_path("prompt", params.get("prompt"))
        _listen(scope, call)
        if method == "send" and scope.parser:
            feed.scope.turn_parsers.append(scope.parser)
        if jobs is not None:
            params["jobs"] = [describe_job(scope, index, job) for index, job in enumerate(jobs)]
        # The later jobs of a streamed batch may bring the client's first callbacks.
        if scope.host.needed or method == "parallelStream":
            call["context"] = scope.register_call_site()
        return feed.open(method, scope, **params, **call, caller=caller())
    except BaseException:
        scope.discard()
        raise


def _listen(scope: Scope, call: dict[str, Any]) -> None:
    """Asked at each call, because a client is often made before logging and tracing are set up."""
    if scope.has_telemetry and is_heard():
        call["callbacks"]["onTelemetry"] = TELEMETRY
        scope.host.needed = True
    if scope.has_telemetry and is_traced():
        call["callbacks"]["tracer"] = TRACER
        scope.host.needed = True


def describe_job(scope: Scope, index: int, job: str | Job) -> dict[str, Any]:
    """One job as it crosses. The batch's `scope` holds its functions until the core releases them."""
    if not isinstance(job, Job):
        refuse_path("prompt", job)
        return {"prompt": job}
    refuse_path("prompt", job.prompt)
    own = scope.child(kept=True)
    call = _split(own, job.options)
    scope.job_parsers[index] = own.parser
    return {"prompt": job.prompt, **call}


def _split(scope: Scope, given: Mapping[str, Any]) -> dict[str, Any]:
    """The `options` and `callbacks` of a call."""
    options = with_durations("Options", given)
    callbacks: dict[str, Any] = {}
    for name in ("input", "system_prompt", "append_system_prompt"):
        refuse_path(name, options.get(name))
    for name, (key, register) in _CALLBACK_OPTIONS.items():
        if (value := options.pop(name, None)) is not None:
            callbacks[key] = register(scope, value)
    if (attachments := options.get("attachments")) is not None:
        options["attachments"] = [_attachment(item) for item in as_list("attachments", attachments)]
    if (servers := options.get("mcp_servers")) is not None:
        servers = options["mcp_servers"] = as_dict("mcp_servers", servers)
        own = [name for name, server in servers.items() if isinstance(server, SdkMcpServer)]
        callbacks["toolServers"] = {name: _functions(scope, servers.pop(name).tools) for name in own}
    if (schema := options.get("schema")) is not None and not isinstance(schema, Mapping):
        from ._schema import shape_of

        shape = shape_of(schema, "schema")
        options["schema"] = shape.schema
        callbacks["schemaId"] = scope.register_parser(shape.build)
        callbacks["checkOutput"] = scope.register(Callback(lambda value, _: shape.problem_with(value)))
    return {"options": options, "callbacks": callbacks}


def _attachment(item: Any) -> Any:
    if isinstance(item, str | os.PathLike):
        return {"path": item}
    return {"data": base64(item)} if isinstance(item, bytes | bytearray | memoryview) else item


def _require_function(field: str, value: object) -> None:
    if not callable(value):
        raise invalid(field, f"expected a function, not {describe(value)}")


def _guard(scope: Scope, decide: Callable[..., Any]) -> int:
    def ask(data: Any, context: PermissionContext) -> Any:
        request = context.request = types.PermissionRequest._decode(data)
        return decide(request.tool_name, request.tool_input, context)

    _require_function("can_use_tool", decide)
    return scope.register(Callback(ask, context_type=PermissionContext))


def _executor(scope: Scope, execute: Callable[..., Any]) -> int:
    _require_function("executor", execute)
    return scope.register(
        Callback(lambda data, context: execute(types.Execution._decode(data), context), may_block=True)
    )


def _stderr(scope: Scope, receive: Callable[[str], Any]) -> int:
    _require_function("stderr", receive)
    return scope.register(
        Callback(lambda line, _: receive(line), finish=lambda _: None, logged_as="`stderr`")
    )


def _spawn(scope: Scope, spawn: Callable[..., Any]) -> int:
    from ._spawn import run_process

    _require_function("spawn", spawn)
    return scope.register(
        Callback(lambda request, context: run_process(spawn, request, context), may_block=True)
    )


def _store(scope: Scope, store: Any) -> int | str:
    # The core can use its own store directly, unless a method has been replaced.
    if (
        type(store) is DirectoryStore
        and vars(store).keys() == {"_feed"}
        and (path := store._feed.call("path"))
    ):
        return str(path)
    for method in ("create", "read", "list", "delete"):
        _require_function(f"session_store.{method}", getattr(store, method, None))
    return scope.register(
        Callback(lambda call, _: getattr(store, call["method"])(*call["args"]), may_block=True)
    )


def _hook(scope: Scope, field: str, run: Callable[..., Any]) -> int:
    _require_function(field, run)
    return scope.register(Callback(lambda data, context: run(types.decode_hook_input(data), context)))


def _hooks(scope: Scope, by_event: Any) -> list[dict[str, Any]]:
    rows = []
    for event, entries in as_dict("hook_callbacks", by_event).items():
        field = f"hook_callbacks.{event}"
        for entry in as_list(field, entries):
            row = {"hooks": [entry]} if callable(entry) else as_dict(field, entry)
            if "timeout" in row:
                row["timeoutMs"] = milliseconds(row.pop("timeout"))
            hooks = as_list(f"{field}.hooks", row.pop("hooks", None))
            rows += [{**row, "event": event, "callback": _hook(scope, field, hook)} for hook in hooks]
    return rows


def _functions(scope: Scope, functions: Any) -> list[dict[str, Any]]:
    rows = []
    for function in as_list("functions", functions):
        _require_function("functions", function)
        declaration, callback = as_tool(function)._declare()
        rows.append({**declaration, "callback": scope.register(callback)})
    return rows


_CALLBACK_OPTIONS: dict[str, tuple[str, Callable[[Scope, Any], Any]]] = {
    "can_use_tool": ("canUseTool", _guard),
    "hook_callbacks": ("hooks", _hooks),
    "functions": ("functions", _functions),
    "executor": ("executor", _executor),
    "stderr": ("stderr", _stderr),
    "spawn": ("spawn", _spawn),
    "session_store": ("sessionStore", _store),
}
