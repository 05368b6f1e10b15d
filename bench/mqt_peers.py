#!/usr/bin/env python3
"""Times quern beside cuStateVec on the circuits that mqt_circuits.py drew, and compares their amplitudes.

Each circuit runs from |0...0>, and from a dense state that a layer of rotations makes. Both simulators have
read the circuit, and hold the starting state, when the clock starts; their fusing and planning count. The
exit status is 1 if amplitudes differ or a target is missed.
"""

import argparse
import importlib
import json
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import quern
from circuits import u3
from peer import Operation

BOUND = 1e-12
LEAST_FROM_ZERO, LEAST_MEAN_FROM_DENSE = 2, 3.5


def dense_layer(qubits: int) -> list[Operation]:
    return [Operation(u3(1 + qubit / 50, qubit, 0), (qubit,), ()) for qubit in range(qubits)]


def operations_of(circuit: dict[str, Any]) -> list[Operation]:
    return [
        Operation(
            np.array(entries).view(complex).reshape(2 ** len(targets), -1), tuple(targets), tuple(controls)
        )
        for controls, targets, entries in circuit["gates"]
    ]


def median_ms(run: Callable[[], float], repeat: int) -> float:
    run()
    return 1e3 * statistics.median(run() for _ in range(repeat))


def time_quern(simulator: quern.Simulator, circuit: quern.Circuit, start: Sequence[Operation]) -> float:
    simulator.restart()
    for operation in start:
        simulator.gate(operation.matrix, operation.targets)
    simulator.flush()
    began = time.perf_counter()
    simulator.apply(circuit)
    simulator.flush()
    return time.perf_counter() - began


def distance(ours: NDArray[np.complex128], theirs: NDArray[np.complex128]) -> float:
    """Up to the global phase, which OpenQASM's libraries and Qiskit do not agree on."""
    overlap = np.vdot(theirs, ours)
    return float(np.abs(ours - theirs * np.exp(1j * np.angle(overlap))).max())


def compare(path: Path, options: argparse.Namespace) -> tuple[list[float], bool]:
    """Prints a row. Gives how many times as fast quern is from each start, and whether the two agree."""
    described = json.loads(path.read_text())
    qubits = described["qubits"]
    simulator, circuit = quern.Simulator(qubits, options.device), quern.Circuit(described["text"])
    peer = None if options.alone else importlib.import_module("peer_custatevec").State(qubits)
    row, ratios, worst = f"{path.stem:32}{len(described['gates']):7}", [], 0.0
    for start in ([], dense_layer(qubits)):
        ours = median_ms(partial(time_quern, simulator, circuit, start), options.repeat)
        row += f"{ours:10.2f}"
        if peer:
            theirs = median_ms(peer.timer(start, operations_of(described)), options.repeat)
            probes = [0, *simulator.sample(15).tolist()]
            worst = max(worst, distance(simulator.amplitudes(probes), peer.amplitudes(probes)))
            ratios.append(theirs / ours)
            row += f"{theirs:10.2f}{theirs / ours:9.2f}"
    print(f"{row}{worst:8.0e}" if peer else row, flush=True)
    if peer:
        peer.close()
    return ratios, worst <= BOUND


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("circuits", type=Path, nargs="+", help="files of mqt_circuits.py")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--alone", action="store_true", help="time only quern")
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    heads = f"{'quern':>10}" if options.alone else f"{'quern':>10}{'peer':>10}{'ratio':>9}"
    print(
        f"{'ms from |0...0>, then dense':32}{'gates':>7}{heads}{heads}{'' if options.alone else '   error'}"
    )
    results = [compare(path, options) for path in options.circuits]
    if options.alone:
        return 0
    least = min(ratios[0] for ratios, _ in results)
    mean = statistics.geometric_mean(ratios[1] for ratios, _ in results)
    agree = all(agrees for _, agrees in results)
    print(f"from |0...0> at least {least:.2f} times as fast; the target is {LEAST_FROM_ZERO}")
    print(f"from a dense state {mean:.2f} times in the geometric mean; the target is {LEAST_MEAN_FROM_DENSE}")
    if not agree:
        print(f"an amplitude differs by more than {BOUND}", file=sys.stderr)
    return 0 if agree and least >= LEAST_FROM_ZERO and mean >= LEAST_MEAN_FROM_DENSE else 1


if __name__ == "__main__":
    sys.exit(main())
