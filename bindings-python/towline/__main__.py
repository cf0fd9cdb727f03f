"""The `towline` command, which the core implements."""

import os
import sys

from ._feed import root


def main() -> int:
    # Bytes that are not UTF-8 cannot cross as JSON.
    arguments = [os.fsencode(argument).decode(errors="replace") for argument in sys.argv[1:]]
    code: int = root.call("main", args=arguments)
    return code


if __name__ == "__main__":
    sys.exit(main())
