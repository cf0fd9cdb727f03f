"""Link what Cargo says it has built into one directory, under names without hashes."""

import json
import sys
from pathlib import Path

directory = Path(sys.argv[1])
for line in sys.stdin:
    message = json.loads(line)
    for built in map(Path, message.get("filenames", [])):
        if built.suffix in {".exe", ".dll"}:
            prefix = "test-" if message["profile"]["test"] else ""
            (directory / f"{prefix}{message['target']['name']}{built.suffix}").symlink_to(built)
        if built.suffix == ".dll":
            # `package` repeats these messages to the tools that make the packages.
            with (directory / "addons.jsonl").open("a") as addons:
                addons.write(line)
