"""Runs each piece of work through each library in turn, every time in a new process, and prints medians and ratios.

It fails if the libraries' answers differ.
"""

import argparse
import shutil

import history
import servers
import stores
import timeline
import turns
import wide
from lab import BENCH, PLACE

GROUPS = {
    "turns": turns,
    "servers": servers,
    "history": history,
    "stores": stores,
    "timeline": timeline,
    "wide": wide,
}


def main() -> None:
    names = {f"{group}.{work}": (module, work) for group, module in GROUPS.items() for work in module.WORK}
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("only", nargs="*", help=f"any of: {', '.join([*GROUPS, *names])}")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.only) - {*GROUPS, *names}:
        parser.error(f"there is no work called {', '.join(sorted(unknown))}")
    # Node finds packages from where a script lies.
    for script in BENCH.glob("*.mjs"):
        shutil.copy(script, PLACE)
    last = None
    for name, (module, work) in names.items():
        if not arguments.only or {name, name.partition(".")[0]} & set(arguments.only):
            if module is not last:
                print("", *table_head(module.COLUMNS), sep="\n")
            module.compare(work, arguments.rounds)
            last = module


def table_head(columns: list[str]) -> list[str]:
    return [f"| {' | '.join(columns)} |", "|---" * len(columns) + "|"]


main()
