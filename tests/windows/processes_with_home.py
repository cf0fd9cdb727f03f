"""Print the id of each process whose HOME is the argument."""

import sys

import psutil

for process in psutil.process_iter(["environ"]):
    if (process.info["environ"] or {}).get("HOME") == sys.argv[1]:
        print(process.pid)
