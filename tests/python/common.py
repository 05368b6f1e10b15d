"""What the tests share."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests/fixtures"


def run_python(script, **variables):
    """In a process of its own, so that a hang fails the test. Gives the output."""
    command = [sys.executable, "-B", "-c", textwrap.dedent(script)]
    done = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, timeout=120, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def run_example(name, *arguments):
    argv = list(map(str, [ROOT / "examples" / name, *arguments]))
    return run_python(f"import runpy, sys; sys.argv = {argv!r}; runpy.run_path(sys.argv[0])")


# Large enough to start the CPU's threads, in the parent and in its children.
WORK_AND_FORK = """
import multiprocessing
import quern

def work(device="cpu"):
    context = quern.Context(device, threads=2) if isinstance(device, str) else device
    sim = quern.Simulator(18, context)
    for q in range(18):
        sim.gate([[0.6, -0.8], [0.8, 0.6]], [q])
    return round(float(sim.probabilities([17])[1]), 9)

def in_child(function, *arguments):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply_async(function, arguments).get(60)
"""
