"""Link what Cargo says it has built into one directory, under names without hashes."""

import json
import sys
from pathlib import Path

for message in map(json.loads, sys.stdin):
    for built in map(Path, message.get("filenames", [])):
        if built.suffix in {".exe", ".dll"}:
            prefix = "test-" if message["profile"]["test"] else ""
            Path(sys.argv[1], prefix + message["target"]["name"] + built.suffix).symlink_to(built)
