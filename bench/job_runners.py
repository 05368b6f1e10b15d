"""Each simulator's quickest way to run a job of jobs.py; or None, where it lacks one of the job's steps.

A runner builds the circuit, and gives a call that returns the state, with qubit q as bit q, or the shots.
"""

from collections.abc import Callable
from functools import partial

import cirq
import numpy as np
import pennylane as qml
import qsimcirq
import qulacs
from numpy.typing import ArrayLike
from qiskit import QuantumCircuit, transpile
from qiskit.circuit.library import DiagonalGate, PauliEvolutionGate, ZGate
from qiskit.quantum_info import Pauli
from qiskit_aer import AerSimulator

import quern
from jobs import Job
from quern.qiskit import QuernSimulator

Run = Callable[[], ArrayLike] | None


def expanded(counts: dict[str, int]) -> ArrayLike:
    return np.repeat([int(key, 2) for key in counts], list(counts.values()))


def with_quern(dtype: type, job: Job, threads: int) -> Run:
    simulator = quern.Simulator(job.qubits, quern.Context("cpu", threads=threads), dtype=dtype)
    lines, gates, start = [f'include "stdgates.inc"; qubit[{job.qubits}] q; bit[{job.qubits}] c;'], {}, None
    for name, qubits, value in job.steps:
        operands = ", ".join(f"q[{qubit}]" for qubit in qubits)
        if name == "initialize":
            start = value
        elif name == "diagonal":
            gates[name] = value
            lines.append(f"diagonal {operands};")
        elif name == "measure":
            lines.append(f"c[{qubits[0]}] = measure {operands};")
        elif name == "pauli":
            lines.append(f"r{value[0].lower()}({value[1]!r}) {operands};")
        else:
            gate = f"ctrl({len(qubits) - 1}) @ {name[2]}" if name.startswith("mc") else name
            lines.append(f"{gate}{'' if value is None else f'({value!r})'} {operands};")
    circuit = quern.Circuit("\n".join([*lines, "c = measure q;"]), gates=gates)

    def run() -> ArrayLike:
        if circuit.is_dynamic:
            return expanded(simulator.run(circuit, job.shots).counts)
        simulator.restart()
        if start is not None:
            simulator.write(start)
        simulator.apply(circuit)
        return simulator.sample(job.shots) if job.shots else simulator.read()

    return run


def with_qiskit(is_aer: bool, job: Job, threads: int) -> Run:
    """Both back ends convert the circuit in each run, which is timed."""
    circuit = QuantumCircuit(job.qubits, job.qubits)
    for name, qubits, value in job.steps:
        if name == "pauli":
            circuit.append(PauliEvolutionGate(Pauli(value[0][::-1]), value[1] / 2), qubits)
        elif name == "diagonal":
            circuit.append(DiagonalGate(value), qubits)
        elif name == "mcx":
            circuit.mcx(qubits[:-1], qubits[-1])
        elif name == "mcz":
            circuit.append(ZGate().control(len(qubits) - 1, annotated=False), qubits)
        elif name == "measure":
            circuit.measure(qubits, qubits)
        else:
            getattr(circuit, name)(*([] if value is None else [value]), qubits)
    if job.shots:
        circuit.measure(circuit.qubits, circuit.clbits)
    else:
        circuit.save_statevector()
    backend = (AerSimulator if is_aer else QuernSimulator)(
        method="statevector", device="CPU", max_parallel_threads=threads
    )
    circuit = transpile(circuit, backend, optimization_level=0) if is_aer else circuit

    def run() -> ArrayLike:
        result = backend.run(circuit, shots=job.shots or 1).result()
        return np.asarray(expanded(result.get_counts()) if job.shots else result.get_statevector().data)

    return run


def with_qulacs(job: Job, _: int) -> Run:
    if job.has("measure", "initialize"):
        return None
    circuit, state, gate = qulacs.QuantumCircuit(job.qubits), qulacs.QuantumState(job.qubits), qulacs.gate
    for name, qubits, value in job.steps:
        if name == "pauli":
            made = gate.PauliRotation(qubits, ["IXYZ".index(letter) for letter in value[0]], -value[1])
        elif name == "diagonal":
            made = gate.DiagonalMatrix(qubits, value)
        elif name == "mcx" and len(qubits) == 2:
            made = gate.CNOT(*qubits)
        elif name.startswith("mc"):
            made = gate.to_matrix_gate(getattr(gate, name[2].upper())(qubits[-1]))
            for control in qubits[:-1]:
                made.add_control_qubit(control, 1)
        else:
            made = (
                getattr(gate, name.upper())(*qubits)
                if value is None
                else getattr(gate, "Rot" + name[1].upper())(*qubits, value)
            )
        circuit.add_gate(made)

    def run() -> ArrayLike:
        state.set_zero_state()
        circuit.update_quantum_state(state)
        return np.asarray(state.sampling(job.shots) if job.shots else state.get_vector())

    return run


def with_lightning(job: Job, _: int) -> Run:
    """Its first wire is the highest bit."""
    if job.has("measure", "diagonal"):
        return None
    operations = []
    for name, qubits, value in job.steps:
        wires = [job.qubits - 1 - qubit for qubit in qubits]
        if name == "pauli":
            operations.append(qml.PauliRot(value[1], value[0], wires))
        elif name == "initialize":
            operations.append(qml.StatePrep(value, wires[::-1]))
        elif name.startswith("mc"):
            operations.append(qml.ctrl(getattr(qml, name[2].upper())(wires[-1]), wires[:-1]))
        else:
            operations.append(getattr(qml, name.upper())(*([] if value is None else [value]), wires))
    device = qml.device("lightning.qubit", wires=job.qubits)
    measured = qml.sample(wires=range(job.qubits)) if job.shots else qml.state()
    script = qml.tape.QuantumScript(operations, [measured], shots=job.shots or None)
    weights = 1 << np.arange(job.qubits)[::-1]
    return lambda: device.execute(script) @ weights if job.shots else device.execute(script)


def with_qsim(job: Job, threads: int) -> Run:
    """With its translation of the circuit remembered. Its first qubit is the highest bit."""
    if job.has("measure", "initialize", "diagonal", "pauli"):
        return None
    line, circuit = cirq.LineQubit.range(job.qubits), cirq.Circuit()
    for name, qubits, value in job.steps:
        *controls, target = (line[job.qubits - 1 - qubit] for qubit in qubits)
        gate = getattr(cirq, name[-1].upper()) if value is None else getattr(cirq, name)(value)
        circuit.append(gate(target).controlled_by(*controls))
    options = qsimcirq.QSimOptions(cpu_threads=threads, max_fused_gate_size=4 if job.qubits > 14 else 2)
    simulator = qsimcirq.QSimSimulator(options, circuit_memoization_size=1)
    if job.shots:
        circuit.append(cirq.measure(*line, key="all"))
        weights = 1 << np.arange(job.qubits)[::-1]
        return lambda: simulator.run(circuit, repetitions=job.shots).measurements["all"] @ weights
    return lambda: simulator.simulate(circuit).final_state_vector


RUNNERS: dict[str, Callable[[Job, int], Run]] = {
    "quern": partial(with_quern, np.complex128),
    "quern, single": partial(with_quern, np.complex64),
    "quern, Qiskit": partial(with_qiskit, False),
    "Aer": partial(with_qiskit, True),
    "Qulacs": with_qulacs,
    "Lightning": with_lightning,
    "qsim": with_qsim,
}
