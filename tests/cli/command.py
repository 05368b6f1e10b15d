"""Runs the command for the tests in this folder. QUERN_DEVICE, if set, chooses the device."""

import json
import os
import pty
import signal
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EMULATOR = os.environ.get("QUERN_EMULATOR", "").split()
PROGRAM = [*EMULATOR, os.environ.get("QUERN_PROGRAM", ROOT / "build/quern")]
FAULTY = [*EMULATOR, os.environ.get("QUERN_FAULTY", ROOT / "build/tests/cli/quern_faulty")]


def unique_keys(pairs):
    keys = dict(pairs)
    assert len(keys) == len(pairs), "a JSON key is repeated"
    return keys


class CommandTest(unittest.TestCase):
    def quern(self, *words, code=0, program=PROGRAM, stdout=subprocess.PIPE, **variables):
        done = subprocess.run(
            [*program, *map(str, words)],
            env={**os.environ, **variables},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            timeout=3600,  # the whole `check`, under the sanitizers
            check=False,
        )
        self.assertEqual(done.returncode, code, f"{words}: {done.stderr}")
        return done

    def answer(self, *words, **options):
        """The one JSON object on standard output."""
        return json.loads(self.quern(*words, "--json", **options).stdout, object_pairs_hook=unique_keys)

    def refusal(self, *words, code=2, **options):
        """The message of a run that fails and prints no result."""
        done = self.quern(*words, code=code, **options)
        self.assertEqual(done.stdout, "")
        return done.stderr

    def seeks_drivers(self, *words):
        """Whether the loader is asked for a driver, with the device left to `auto`."""
        log = self.quern(*words, QUERN_DEVICE="auto", LD_DEBUG="libs").stderr
        return any(name in log for name in ("libcuda", "libamdhip", "libOpenCL"))

    def start_on_terminal(self, *words):
        """Gives a running process whose standard error is a terminal, and that terminal's other end."""
        # A shell starts background jobs with SIGINT ignored, and the process would inherit that.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        process = subprocess.Popen(
            [*PROGRAM, *map(str, words)],
            env={**os.environ, "TERM": "xterm"},
            stdout=subprocess.DEVNULL,
            stderr=theirs,
        )
        os.close(theirs)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process, ours
