"""Becomes the `quern` command, which is installed beside this file."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # Python ignores these two, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    command = Path(__file__).with_name("quern")
    os.execv(command, [str(command), *sys.argv[1:]])


if __name__ == "__main__":
    main()
