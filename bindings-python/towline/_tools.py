"""Tools from ordinary functions."""

from __future__ import annotations

import functools
import os
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from ._context import CallContext, ToolError
from ._invocation import Callback
from ._json import result_text
from ._wire import as_list, base64

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping

    from ._generated import StrPath, ToolOutput
    from ._schema import Signature

P = ParamSpec("P")
Rest = ParamSpec("Rest")
R = TypeVar("R")


class Image:
    """A PNG, JPEG, GIF or WebP for a tool to return, from bytes or a file, with optional text beside it."""

    def __init__(self, source: bytes | StrPath, text: str | None = None) -> None:
        if isinstance(source, str | os.PathLike):
            with open(source, "rb") as file:
                source = file.read()
        self.data = source
        self.text = text


class Tool(Generic[P, R]):
    """A function that Claude may call. Your own code can still call it as before."""

    def __init__(
        self,
        function: Callable[P, R],
        *,
        name: str | None = None,
        description: str | None = None,
        read_only: bool | None = None,
        needs_approval: bool | None = None,
        input_schema: Mapping[str, Any] | None = None,
    ) -> None:
        functools.update_wrapper(self, function, updated=())
        self.function = function
        self.name = name
        self.description = description
        self.read_only = read_only
        self.needs_approval = needs_approval
        self.input_schema = input_schema

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.function(*args, **kwargs)

    def __get__(self: Tool[Concatenate[Any, Rest], R], instance: object, owner: type) -> Tool[Rest, R]:
        """Lets `@tool` decorate a method."""
        return Tool(
            self.function.__get__(instance, owner),
            name=self.name,
            description=self.description,
            read_only=self.read_only,
            needs_approval=self.needs_approval,
            input_schema=self.input_schema,
        )

    @functools.cached_property
    def _signature(self) -> Signature:
        """Read at first use, by when the names in its type hints exist."""
        from ._schema import Signature

        return Signature(self.function, self.input_schema)

    def _declare(self) -> tuple[dict[str, Any], Callback]:
        signature = self._signature
        name = signature.name if self.name is None else self.name

        def run(arguments: dict[str, Any], context: CallContext) -> Any:
            try:
                keywords = signature.keywords(arguments, context)
            except (TypeError, ValueError) as problem:
                raise ToolError(f"Invalid arguments: {problem}") from problem
            function: Callable[..., Any] = self.function
            return function(**keywords)

        declaration: dict[str, Any] = {
            "name": name,
            "description": signature.description if self.description is None else self.description,
            "inputSchema": signature.schema,
            "readOnly": self.read_only,
            "needsApproval": self.needs_approval,
        }
        return declaration, Callback(
            run, finish=_output, may_block=not signature.is_async, logged_as=f"The tool `{name}`"
        )


def _output(value: Any) -> ToolOutput:
    if isinstance(value, Image):
        return {"image": base64(value.data), "text": value.text}
    if value is None:
        return {}
    return {"text": value if isinstance(value, str) else result_text(value)}


def as_tool(function: Callable[..., Any]) -> Tool[..., Any]:
    return function if isinstance(function, Tool) else Tool(function)


@overload
def tool(
    function: Callable[P, R],
    /,
    *,
    name: str | None = None,
    description: str | None = None,
    read_only: bool | None = None,
    needs_approval: bool | None = None,
    input_schema: Mapping[str, Any] | None = None,
) -> Tool[P, R]: ...
@overload
def tool(
    *,
    name: str | None = None,
    description: str | None = None,
    read_only: bool | None = None,
    needs_approval: bool | None = None,
    input_schema: Mapping[str, Any] | None = None,
) -> Callable[[Callable[P, R]], Tool[P, R]]: ...
def tool(function: Any = None, /, **settings: Any) -> Any:
    """Makes a function a tool. Its name, its docstring and its type hints describe it to the model.

    `read_only` declares that it changes nothing, which lets several calls run at once. With `needs_approval`,
    a call runs only once `can_use_tool` or a chat's reader has allowed it. With `input_schema`, a JSON Schema,
    the type hints are not read and the arguments arrive as plain JSON.
    """
    if function is None:
        return functools.partial(tool, **settings)
    if not callable(function):
        raise TypeError(f"expected a function, not a {type(function).__name__}; a name goes in `name=`")
    return Tool(function, **settings)


class SdkMcpServer:
    """An MCP server that runs in this process."""

    def __init__(self, tools: Iterable[Callable[..., Any]]) -> None:
        self.tools = as_list("tools", tools)


def create_sdk_mcp_server(tools: Iterable[Callable[..., Any]]) -> SdkMcpServer:
    """Groups tools for `mcp_servers`. The model sees each as `mcp__<key>__<name>`."""
    return SdkMcpServer(tools)
