#!/usr/bin/env python3
"""Draws a circuit from each benchmark of MQT Bench, for mqt_peers.py, which then needs no Qiskit.

Each is taken at the algorithm level, at a size that the seed chooses, and unrolled to standard gates without
optimisation. Its final measurements are dropped. A benchmark that gives none is listed with the reason.
"""

import argparse
import json
import multiprocessing
import random
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from mqt.bench import BenchmarkLevel, get_benchmark
from mqt.bench.benchmarks import get_available_benchmark_names
from qiskit import QuantumCircuit, qasm3, transpile
from qiskit.circuit import ControlledGate
from qiskit.transpiler.passes import RemoveBarriers

STANDARD = [
    "id", "x", "y", "z", "h", "s", "sdg", "t", "tdg", "sx", "p", "u", "rx", "ry", "rz",
    "cx", "cy", "cz", "ch", "cp", "crx", "cry", "crz", "swap", "rzz", "ccx", "cswap",
]  # fmt: skip


class UnsuitableError(Exception):
    pass


def describe(circuit: QuantumCircuit) -> dict[str, Any]:
    """As text, and as each gate's controls, targets and matrix, in real and imaginary parts."""
    gates = []
    for instruction in circuit.data:
        gate, qubits = instruction.operation, [circuit.find_bit(qubit).index for qubit in instruction.qubits]
        controls = gate.num_ctrl_qubits if isinstance(gate, ControlledGate) else 0
        matrix = (gate.base_gate if controls else gate).to_matrix()
        gates.append([qubits[:controls], qubits[controls:], matrix.ravel().view(float).tolist()])
    return {"qubits": circuit.num_qubits, "text": qasm3.dumps(circuit), "gates": gates}


def generate(name: str, sizes: list[int], most_gates: int) -> dict[str, Any]:
    for size in sizes:
        try:
            circuit = get_benchmark(name, BenchmarkLevel.ALG, size)
            break
        except (ValueError, TypeError):
            continue
    else:
        raise UnsuitableError("it has no such size")
    circuit = RemoveBarriers()(circuit.remove_final_measurements(inplace=False))
    circuit = transpile(circuit, basis_gates=[*STANDARD, "if_else"], optimization_level=0)
    if not set(circuit.count_ops()) <= {*STANDARD, "barrier"}:
        raise UnsuitableError("it measures or resets in the middle")
    if len(circuit.data) > most_gates:
        raise UnsuitableError(f"it has {len(circuit.data)} gates")
    return describe(RemoveBarriers()(circuit))


def send(pipe: Connection, name: str, sizes: list[int], most_gates: int) -> None:
    try:
        pipe.send(generate(name, sizes, most_gates))
    except (UnsuitableError, MemoryError) as error:
        pipe.send(str(error))


def generate_within(seconds: float, name: str, sizes: list[int], most_gates: int) -> dict[str, Any] | str:
    """Some benchmarks grow exponentially, so each has a process that can be stopped."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=send, args=(theirs, name, sizes, most_gates))
    process.start()
    result = ours.recv() if ours.poll(seconds) else f"it takes over {seconds:g} s to make"
    process.kill()
    process.join()
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets NAME_nQUBITS.json for each circuit")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--qubits", type=int, nargs=2, default=[26, 30], metavar=("LEAST", "MOST"))
    parser.add_argument("--benchmarks", nargs="+", default=get_available_benchmark_names())
    parser.add_argument("--most-gates", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=20, help="the longest to spend on making one")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in options.benchmarks:
        sizes = list(range(options.qubits[0], options.qubits[1] + 1))
        random.Random(f"{options.seed} {name}").shuffle(sizes)
        circuit = generate_within(options.seconds, name, sizes, options.most_gates)
        if isinstance(circuit, str):
            print(f"{name} is left out: {circuit}", flush=True)
        else:
            (options.folder / f"{name}_n{circuit['qubits']}.json").write_text(json.dumps(circuit))


if __name__ == "__main__":
    main()
