#!/usr/bin/env python3
"""Play the scenarios in one language, whose binding must be built."""

import argparse
import sys
import time
import traceback
from pathlib import Path

from referee import census, wine
from referee.host import COMMANDS, Host
from referee.scenario import Play, load


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("host", choices=COMMANDS)
    parser.add_argument(
        "words", nargs="*", default=[""], help="play the files with one of these in their path"
    )
    parser.add_argument("--light", action="store_true", help="leave out those that are marked heavy")
    parser.add_argument("--heavy", action="store_true", help="play only those")
    parser.add_argument("--wine", action="store_true", help="play on Windows, as tests/windows/run does")
    given, folder = parser.parse_args(), Path(__file__).resolve().parent
    names = sorted(str(path.relative_to(folder)) for path in folder.rglob("*.json"))
    names = [name for name in names if any(word in name for word in given.words)]
    if given.light or given.heavy:
        names = [name for name in names if load(folder / name).get("heavy", False) == given.heavy]
    if not names:
        parser.error("no scenario has such a name")
    start_host = wine.WineHost if given.wine else Host
    command = wine.COMMANDS[given.host] if given.wine else COMMANDS[given.host]()
    census.adopt_orphans()
    host, failed = None, []
    try:
        for name in names:
            started = time.monotonic()
            try:
                if not host:
                    host = start_host(command)
                    host.settle()
                play = Play(host, load(folder / name))
                play.run()
                verdict = " ".join(["ok", *play.figures])
            except Exception:
                failed.append(name)
                verdict = f"FAILED\n{traceback.format_exc()}"
            print(f"{given.host} {name} ({time.monotonic() - started:.1f} s) {verdict}", flush=True)
            if host and (name in failed or host.process.poll() is not None):
                host = host.stop()
            if len(failed) == 3:
                break  # Each may take a minute, and they are likely to share a cause.
    finally:
        if host:
            host.stop()
    sys.exit(f"{given.host} failed: {' '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
