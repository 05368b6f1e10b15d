"""Times quern's Qiskit back end beside Aer's, in one run on the same cores, and compares their results.

The clock runs from the call of `run` to the result, for a simulator that has run before. The two take turns.
Aer tries each of its settings on a tenth of the job, and is then timed with the fastest.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import qiskit_aer.primitives
from qiskit import QuantumCircuit
from qiskit.circuit.library import efficient_su2
from qiskit.quantum_info import SparsePauliOp

import quern.qiskit

SHOTS = 1024


@dataclass
class Job:
    name: str
    target: float
    run: Callable[[Any, Any, dict[str, Any]], Any]
    """Takes the classes of a back end and an estimator, and options; gives numbers to compare."""
    tolerance: float
    aer_settings: list[dict[str, Any]]


def energy(qubits: int, sets: int) -> Job:
    """The transverse-field Ising chain."""
    circuit = efficient_su2(qubits)
    terms = [("ZZ", [q, q + 1], -1.0) for q in range(qubits - 1)] + [("X", [q], -0.7) for q in range(qubits)]
    values = np.random.default_rng(1).uniform(-np.pi, np.pi, (sets, circuit.num_parameters))
    pub = circuit, SparsePauliOp.from_sparse_list(terms, qubits), values

    def run(_: Any, estimator: Any, options: dict[str, Any]) -> Any:
        return estimator(options={"backend_options": options}).run([pub]).result()[0].data.evs

    settings: list[dict[str, Any]] = [
        {},
        {"fusion_max_qubit": 3},
        {"max_parallel_experiments": 0, "fusion_max_qubit": 2},
    ]
    return Job(f"EfficientSU2 energy, {qubits} qubits, {sets} sets", 1.5, run, 1e-10, settings)


def small_circuit(rng: np.random.Generator) -> Any:
    circuit = QuantumCircuit(5)
    for _ in range(10):
        for qubit in range(5):
            circuit.u(*rng.uniform(-np.pi, np.pi, 3), qubit)
        a, b, c, d, _ = rng.permutation(5).tolist()
        circuit.cx([a, c], [b, d])
    circuit.measure_all()
    return circuit


def small_circuits(count: int) -> Job:
    rng = np.random.default_rng(2)
    circuits = [small_circuit(rng) for _ in range(count)]

    def run(backend: Any, _: Any, options: dict[str, Any]) -> Any:
        result = backend(**options).run(circuits, shots=SHOTS, seed_simulator=1).result()
        counts = (experiment.data.counts for experiment in result.results)
        return [[each.get(hex(key), 0) / SHOTS for key in range(32)] for each in counts]

    return Job(f"{count} circuits of 5 qubits", 1, run, 0.11, [{}, {"max_parallel_experiments": 0}])


def compare(job: Job, trial: Job, device: str, repeat: int) -> None:
    def timed(work: Job, backend: Any, estimator: Any, options: dict[str, Any]) -> tuple[float, Any]:
        start = time.perf_counter()
        values = work.run(backend, estimator, options)
        return time.perf_counter() - start, values

    aer = qiskit_aer.AerSimulator, qiskit_aer.primitives.EstimatorV2
    ours = quern.qiskit.QuernSimulator, quern.qiskit.EstimatorV2, {"device": device}
    setting = min(job.aer_settings, key=lambda options: timed(trial, *aer, options)[0])
    timed(trial, *ours)
    turns = [(timed(job, *ours), timed(job, *aer, setting)) for _ in range(repeat)]
    for (_, values), (_, wanted) in turns:
        np.testing.assert_allclose(values, wanted, atol=job.tolerance, rtol=0)
    quern_time, aer_time = (
        statistics.median(seconds for seconds, _ in side) for side in zip(*turns, strict=True)
    )
    print(f"{job.name}: quern {quern_time:.3f} s, Aer {aer_time:.3f} s with {setting or 'its defaults'}")
    print(f"  {aer_time / quern_time:.2f} times as fast; the target is {job.target}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--qubits", type=int, default=20)
    parser.add_argument("--sets", type=int, default=100)
    parser.add_argument("--circuits", type=int, default=1000)
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    for make, size in ((small_circuits, options.circuits), (partial(energy, options.qubits), options.sets)):
        compare(make(size), make(max(size // 10, 1)), options.device, options.repeat)


if __name__ == "__main__":
    main()
