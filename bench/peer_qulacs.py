"""Qulacs, with each setting of its circuit optimiser. The optimiser's own time is not counted."""

import time
from collections.abc import Iterator
from functools import partial

import qulacs
from qulacs.circuit import QuantumCircuitOptimizer

from circuits import Circuit, Gate
from peer import Run, Setting


def translate(qubits: int, gates: list[Gate]) -> qulacs.QuantumCircuit:
    plain = {"h": qulacs.gate.H, "cz": qulacs.gate.CZ, "cx": qulacs.gate.CNOT, "swap": qulacs.gate.SWAP}
    rotations = {"ry": qulacs.gate.RotY, "rz": qulacs.gate.RotZ}
    result = qulacs.QuantumCircuit(qubits)
    for gate in gates:
        if gate.name in plain:
            result.add_gate(plain[gate.name](*gate.qubits))
        elif gate.name in rotations:
            result.add_gate(rotations[gate.name](*gate.qubits, gate.angle))
        elif gate.name == "cp":
            phase = qulacs.gate.to_matrix_gate(qulacs.gate.U1(gate.qubits[1], gate.angle))
            phase.add_control_qubit(gate.qubits[0], 1)
            result.add_gate(phase)
        else:
            result.add_gate(qulacs.gate.DenseMatrix(list(gate.qubits), gate.matrix()))
    return result


def run(circuit: Circuit, timed: qulacs.QuantumCircuit) -> Run:
    state = qulacs.QuantumState(circuit.qubits)
    translate(circuit.qubits, circuit.untimed).update_quantum_state(state)
    start = time.perf_counter()
    timed.update_quantum_state(state)
    return Run(time.perf_counter() - start, complex(state.get_amplitude(circuit.probe)))


def settings(circuit: Circuit) -> Iterator[Setting]:
    light = translate(circuit.qubits, circuit.timed)
    QuantumCircuitOptimizer().optimize_light(light)
    yield Setting("optimize_light", partial(run, circuit, light))
    for size in (1, 2, 3, 4, 5):
        fused = translate(circuit.qubits, circuit.timed)
        QuantumCircuitOptimizer().optimize(fused, size)
        yield Setting(f"optimize {size}", partial(run, circuit, fused))
