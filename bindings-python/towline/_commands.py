"""The CLI's subcommands."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _generated as types
from ._dual import Answer, Async, Blocking, Handle, dual, many, nothing
from ._wire import with_durations

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ._feed import Feed
    from ._generated import (
        AuthStatus,
        AvailablePlugin,
        ConfigScope,
        DoctorReport,
        InstalledPlugin,
        Marketplace,
        McpServer,
        McpServerDetails,
        McpServerSummary,
        PluginChange,
        PluginValidation,
        RunningAgent,
        StrPath,
        SubcommandOptions,
        SubcommandOutput,
        VersionInfo,
    )


class _Commands(Handle):
    def __init__(self, client: Feed, options: SubcommandOptions) -> None:
        super().__init__(client)
        self._options = with_durations("SubcommandOptions", options)

    def _run(self, command: str, /, **params: Any) -> Feed:
        return self._feed.open("subcommand", command=command, options=self._options, **params)

    @dual
    def version(self) -> Answer[VersionInfo]:
        """The CLI's version. One that is too old is reported, and is no error."""
        return Answer(self._run("version"), types.VersionInfo._decode)

    @dual
    def auth_status(self) -> Answer[AuthStatus]:
        """Whether the CLI has credentials. Having none is no error."""
        return Answer(self._run("authStatus"), types.AuthStatus._decode)

    @dual
    def doctor(self) -> Answer[DoctorReport]:
        """The CLI's check of its installation and settings."""
        return Answer(self._run("doctor"), types.DoctorReport._decode)

    @dual
    def agents(self, *, all: bool | None = None) -> Answer[list[RunningAgent]]:
        """The background agents and other running sessions. `all` adds the agents that have finished."""
        return many(self._run("agents", flags={"all": all}), types.RunningAgent._decode)

    @dual
    def mcp_list(self) -> Answer[list[McpServerSummary]]:
        """The configured MCP servers. The CLI connects to each one that it trusts, to check it."""
        return many(self._run("mcpList"), types.McpServerSummary._decode)

    @dual
    def mcp_get(self, name: str) -> Answer[McpServerDetails]:
        """One configured MCP server."""
        return Answer(self._run("mcpGet", name=name), types.McpServerDetails._decode)

    @dual
    def mcp_add(self, name: str, server: McpServer, *, scope: ConfigScope | None = None) -> Answer[None]:
        """Saves an MCP server in the CLI's configuration, by default in the `local` scope."""
        return nothing(self._run("mcpAdd", name=name, server=server, flags={"scope": scope}))

    @dual
    def mcp_remove(self, name: str, *, scope: ConfigScope | None = None) -> Answer[None]:
        """Removes an MCP server, by default from whichever scope has it."""
        return nothing(self._run("mcpRemove", name=name, flags={"scope": scope}))

    @dual
    def plugin_list(self) -> Answer[list[InstalledPlugin]]:
        """The installed plugins."""
        return many(self._run("pluginList"), types.InstalledPlugin._decode)

    @dual
    def plugin_available(self) -> Answer[list[AvailablePlugin]]:
        """The plugins that the marketplaces offer and that are not installed."""
        return many(self._run("pluginAvailable"), types.AvailablePlugin._decode)

    @dual
    def plugin_install(self, plugin: str, *, scope: ConfigScope | None = None) -> Answer[PluginChange]:
        """Installs `name` or `name@marketplace`, by default in the `user` scope."""
        return Answer(
            self._run("pluginInstall", plugin=plugin, flags={"scope": scope}), types.PluginChange._decode
        )

    @dual
    def plugin_uninstall(self, plugin: str, *, scope: ConfigScope | None = None) -> Answer[PluginChange]:
        """Uninstalls a plugin, by default from the `user` scope."""
        return Answer(
            self._run("pluginUninstall", plugin=plugin, flags={"scope": scope}), types.PluginChange._decode
        )

    @dual
    def plugin_enable(self, plugin: str, *, scope: ConfigScope | None = None) -> Answer[PluginChange]:
        """Enables a plugin. One that is enabled already is no error."""
        return Answer(
            self._run("pluginEnable", plugin=plugin, flags={"scope": scope}), types.PluginChange._decode
        )

    @dual
    def plugin_disable(self, plugin: str, *, scope: ConfigScope | None = None) -> Answer[PluginChange]:
        """Disables a plugin. One that is disabled already is no error."""
        return Answer(
            self._run("pluginDisable", plugin=plugin, flags={"scope": scope}), types.PluginChange._decode
        )

    @dual
    def plugin_update(self, plugin: str, *, scope: ConfigScope | None = None) -> Answer[PluginChange]:
        """Updates a plugin to its marketplace's version."""
        return Answer(
            self._run("pluginUpdate", plugin=plugin, flags={"scope": scope}), types.PluginChange._decode
        )

    @dual
    def plugin_validate(self, path: StrPath) -> Answer[PluginValidation]:
        """Checks a plugin's or a marketplace's directory. Failing the check is no error."""
        return Answer(self._run("pluginValidate", path=path), types.PluginValidation._decode)

    @dual
    def marketplace_list(self) -> Answer[list[Marketplace]]:
        """The configured marketplaces."""
        return many(self._run("marketplaceList"), types.Marketplace._decode)

    @dual
    def marketplace_add(self, source: StrPath, *, scope: ConfigScope | None = None) -> Answer[str]:
        """Adds a marketplace from a path, a URL or GitHub's `owner/name`, and returns its name."""
        return Answer(self._run("marketplaceAdd", source=source, flags={"scope": scope}), str)

    @dual
    def marketplace_remove(self, name: str, *, scope: ConfigScope | None = None) -> Answer[None]:
        """Removes a marketplace, by default from every scope."""
        return nothing(self._run("marketplaceRemove", name=name, flags={"scope": scope}))

    @dual
    def marketplace_update(self, name: str | None = None) -> Answer[None]:
        """Fetches one marketplace afresh, or all of them."""
        return nothing(self._run("marketplaceUpdate", name=name))

    @dual
    def raw(
        self, args: Sequence[StrPath], *, input: str | None = None, check: bool | None = None
    ) -> Answer[SubcommandOutput]:
        """Runs `claude` with any arguments. An exit code other than 0 raises, unless `check` is False.

        The CLI takes a word that is none of its subcommands for a prompt.
        """
        return Answer(
            self._run("raw", args=args, flags={"input": input, "check": check}),
            types.SubcommandOutput._decode,
        )


class Commands(_Commands, Blocking):
    """The CLI's subcommands. Each call runs one process."""

    def _exit(self) -> None:
        """Nothing is held between calls, and the client stays open."""


class AsyncCommands(_Commands, Async):
    """`Commands` for asyncio. Cancelling a call ends its process."""

    async def _exit(self) -> None:
        """Nothing is held between calls, and the client stays open."""
