#!/usr/bin/env python3
"""Times the jobs of jobs.py on the CPU, beside Aer, Qulacs, Lightning and qsim, and compares their results.

Each simulator has its circuit, in its own form, before the clock starts, and ends with the state or the shots
in memory. All take turns, and each figure is the least. qsim is in single precision, so it is compared with
quern in that. The exit status is 1 if results differ, or if quern is under its target.
"""

import argparse
import importlib
import os
import sys
import time

import numpy as np
from numpy.typing import ArrayLike

from jobs import JOBS, Job


def difference(job: Job, ours: ArrayLike, theirs: ArrayLike) -> float:
    """Of two states; or for shots, of the frequency with which each bit is 1."""
    if not job.shots:
        return float(np.abs(np.subtract(ours, theirs)).max())
    bits = np.arange(job.qubits, dtype=np.uint64)
    frequencies = [
        (np.asarray(shots, np.uint64)[:, None] >> bits & 1).mean(axis=0) for shots in (ours, theirs)
    ]
    return float(np.abs(frequencies[0] - frequencies[1]).max())


def compare(job: Job, threads: int, repeat: int, target: float) -> bool:
    runners = importlib.import_module("job_runners").RUNNERS
    runs = {name: run for name, prepare in runners.items() if (run := prepare(job, threads))}
    times, results = dict.fromkeys(runs, float("inf")), {}
    for _ in range(repeat):
        for name, run in runs.items():
            start = time.perf_counter()
            results[name] = run()
            times[name] = min(times[name], time.perf_counter() - start)
    peers = [name for name in runs if not name.startswith("quern")]
    ratio = min(times[name] / times["quern, single" if name == "qsim" else "quern"] for name in peers)
    bound = 4 / np.sqrt(job.shots) if job.shots else 1e-4
    wrong = [name for name in runs if difference(job, results["quern"], results[name]) > bound]
    cells = "".join(f"{1e3 * times[name]:15.2f}" if name in times else " " * 15 for name in runners)
    print(f"{job.name:42}{cells}{ratio:8.1f}{''.join(f'  {name} DIFFERS' for name in wrong)}", flush=True)
    return ratio >= target and not wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--target", type=float, default=1.5, help="the least ratio to any peer")
    parser.add_argument("--jobs", nargs="+", choices=list(JOBS), default=list(JOBS))
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = os.environ["QULACS_NUM_THREADS"] = str(
        options.threads
    )  # before they load
    names = "".join(f"{name:>15}" for name in importlib.import_module("job_runners").RUNNERS)
    print(f"{f'ms, with {options.threads} threads':42}{names}{'ratio':>8}")
    met = [
        compare(JOBS[name](np.random.default_rng(1)), options.threads, options.repeat, options.target)
        for name in options.jobs
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
