#!/usr/bin/env python3
"""Times `quern bench` beside other simulators, on the same circuits and cores, and compares an amplitude.

Each peer tries each of its settings once. Its figure is the median of further runs with the fastest.
The exit status is 1 if an amplitude differs.
"""

import argparse
import importlib
import json
import multiprocessing
import os
import statistics
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

from circuits import CIRCUITS
from peer import Setting

BOUND = 1e-12


class Result(NamedTuple):
    milliseconds: float
    amplitude: complex
    setting: str


def time_peer(peer: str, name: str, qubits: int, repeat: int) -> Result:
    settings: list[Setting] = list(importlib.import_module(f"peer_{peer}").settings(CIRCUITS[name](qubits)))
    first_runs = {setting: setting.run().seconds for setting in settings}
    tried = ", ".join(f"{setting.name}: {1e3 * seconds:.0f}" for setting, seconds in first_runs.items())
    print(f"{name} on {peer}, ms with {tried}", file=sys.stderr, flush=True)
    best = min(settings, key=first_runs.__getitem__)
    runs = [best.run() for _ in range(repeat)]
    return Result(1e3 * statistics.median(run.seconds for run in runs), runs[-1].amplitude, best.name)


def time_quern(program: str, device: str, name: str, qubits: int, repeat: int) -> Result:
    command = [
        program,
        "bench",
        name,
        "--json",
        f"--device={device}",
        f"--qubits={qubits}",
        f"--repeat={repeat}",
    ]
    result = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["results"][0]
    return Result(result["ms"], complex(*result["amplitude"]), device)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quern", default="build/quern", help="the program; default: %(default)s")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu", help="it chooses the peers too")
    parser.add_argument("--peers", nargs="+", choices=["aer", "qulacs", "custatevec"])
    parser.add_argument("--circuits", nargs="+", choices=list(CIRCUITS), default=list(CIRCUITS))
    parser.add_argument("--qubits", type=int, help="default: 24 on the CPU, 30 on a GPU")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--repeat", type=int, default=3)
    arguments = parser.parse_args()
    on_cpu = arguments.device == "cpu"
    arguments.peers = arguments.peers or (["aer", "qulacs"] if on_cpu else ["custatevec"])
    arguments.qubits = arguments.qubits or (24 if on_cpu else 30)
    return arguments


def main() -> int:
    arguments = parse_arguments()
    os.environ["OMP_NUM_THREADS"] = os.environ["QULACS_NUM_THREADS"] = str(arguments.threads)
    print(f"{arguments.qubits} qubits, complex128, {arguments.threads} threads")
    print(f"{'circuit':12}{'simulator':12}{'ms':>10}{'/ quern':>9}{'error':>9}  setting", flush=True)
    agree = True
    for name in arguments.circuits:
        job = (name, arguments.qubits, arguments.repeat)
        results = {"quern": time_quern(arguments.quern, arguments.device, *job)}
        for peer in arguments.peers:
            # A process of its own, so that no peer's threads or memory are left to slow the next.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                results[peer] = process.submit(time_peer, peer, *job).result()
        for simulator, result in results.items():
            ratio = result.milliseconds / results["quern"].milliseconds
            error = abs(result.amplitude - results["quern"].amplitude)
            agree = agree and error <= BOUND
            figures = f"{result.milliseconds:10.1f}{ratio:9.2f}{error:9.0e}"
            print(f"{name:12}{simulator:12}{figures}  {result.setting}", flush=True)
    if not agree:
        print(f"an amplitude differs by more than {BOUND}", file=sys.stderr)
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
