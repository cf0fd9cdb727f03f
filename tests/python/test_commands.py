import asyncio
import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from support import CLI, REPORT, ROOT, eventually, got, processes_of, run_python, start_python, use

from towline import AsyncClaude, CliExecutionError, CliTimeoutError, CliVersionError, ValidationError


async def test_subcommands_give_typed_results_and_errors(connect):
    commands = connect().commands()
    version = await got(commands.version())
    assert version.supported and version.major == 2
    assert (await got(commands.raw(["--version"]))).stdout.startswith(version.version)
    with pytest.raises(CliExecutionError) as failed:
        await got(commands.raw(["--no-such-flag"]))
    assert failed.value.exit_code == 1
    with pytest.raises(ValidationError, match="scope"):
        await got(commands.mcp_remove("notes", scope="everywhere"))
    with pytest.raises(ValidationError, match="timeot"):
        await got(connect().commands(timeot=1).version())


async def test_each_wrapper_reaches_its_subcommand(sealed):
    commands = AsyncClaude(**sealed).commands()
    assert (await commands.auth_status()).api_key_source == "ANTHROPIC_API_KEY"
    assert "Platform" in (await commands.doctor()).details
    assert await commands.agents(all=True) == []

    server = {"command": "true", "env": {"my_mode": "1"}}
    if (await commands.version()).version == "2.1.283":
        with pytest.raises(CliVersionError):
            await commands.mcp_add("notes", server)
        server["env"] = {}
    await commands.mcp_add("notes", server, scope="project")
    assert [server.status for server in await commands.mcp_list()] == ["needs-approval"]
    assert (await commands.mcp_get("notes")).env == server["env"]
    await commands.mcp_remove("notes")

    shop = ROOT / "tests/fixtures/marketplace"
    assert (await commands.plugin_validate(shop)).valid
    assert await commands.marketplace_add(shop) == "shop"
    await commands.marketplace_update()
    assert [marketplace.name for marketplace in await commands.marketplace_list()] == ["shop"]
    (plugin,) = await commands.plugin_available()
    assert (await commands.plugin_install(plugin.id, scope="local")).scope == "local"
    await commands.plugin_disable(plugin.id)
    assert [each.enabled for each in await commands.plugin_list() if each.id == plugin.id] == [False]
    assert "enabled" in (await commands.plugin_enable(plugin.id)).message
    assert (await commands.plugin_update(plugin.id, scope="local")).new_version == "1.0.0"
    assert "uninstalled" in (await commands.plugin_uninstall(plugin.id, scope="local")).message
    await commands.marketplace_remove("shop")


async def test_a_time_limit_or_a_cancelled_task_ends_the_process(model, sealed):
    claude = AsyncClaude(**{**sealed, "executable": shutil.which("sh")})
    assert (await claude.commands().raw(["-c", "cat; exit 3"], input="é", check=False)).stdout == "é"
    with pytest.raises(CliTimeoutError) as late:
        await claude.commands(timeout=0.05).raw(["-c", "sleep 600"])
    assert late.value.timeout_ms == 50
    task = asyncio.create_task(claude.commands().raw(["-c", "sleep 600"]))
    await eventually(lambda: processes_of(model))
    task.cancel()
    await eventually(lambda: not processes_of(model))


def test_an_agentproc_agent_has_the_hosts_tools_and_gives_its_signals_back(model):
    model.add(use("stock", item="rope"), REPORT)
    program = start_python(
        model,
        """
        import signal, sys
        from towline import Claude

        def stock(item: str) -> str:
            "Counts an item."
            return f"3 of {item}"

        signal.signal(signal.SIGINT, signal.default_int_handler)
        code = Claude(functions=[stock]).agentproc()
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            sys.exit(code)
        sys.exit("the handler was lost")
        """,
    )
    output, errors = program.communicate(json.dumps({"type": "turn", "message": "Any rope?"}), timeout=100)
    assert (program.returncode, errors) == (0, "")
    assert json.loads(output.splitlines()[-1])["text"] == "3 of rope"


def test_the_program_that_setup_prints_runs(model):
    model.add("Hello.")
    # Windows allows no double quote in a file's name.
    directory = "the 'bot' é" if sys.platform == "win32" else 'the "bot" é'
    flags = ["--no-login", "--no-install", "--config-dir", directory, "--executable", CLI]
    setup = f"import sys; from towline.__main__ import main; sys.argv[1:] = ['setup', *{flags}]; main()"
    with start_python(model, setup) as process:
        program, _ = process.communicate("", timeout=100)
    assert run_python(model, program) == "Hello.\n"
    assert (model.cwd / directory / "projects").is_dir()


def test_the_command(model):
    model.add(*json.loads((ROOT / "tests/fixtures/command/script.json").read_text()))
    env = {**model.options["env"], "CLAUDE_CLI": CLI, "PYTHONPATH": os.fspath(ROOT / "bindings-python")}
    check = [ROOT / "tests/fixtures/command/check", "python", sys.executable, "-m", "towline"]
    # A background job ignores SIGINT, and a child would inherit that. It inherits no handler.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    subprocess.run(check, cwd=model.cwd, env=env, stdin=subprocess.DEVNULL, check=True)
