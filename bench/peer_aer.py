"""Qiskit Aer's statevector method, with each size of fusion.

Aer times a whole job, so the time of a job with only the untimed gates is subtracted. Its cache
blocking stays off: with it, save_amplitudes gives other amplitudes than those asked for.
"""

from collections.abc import Iterator
from functools import partial

from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator

from circuits import Circuit, Gate
from peer import Run, Setting


def translate(circuit: Circuit, gates: list[Gate]) -> QuantumCircuit:
    result = QuantumCircuit(circuit.qubits)
    for gate in gates:
        if gate.name == "unitary":
            result.unitary(gate.matrix(), gate.qubits)
        elif gate.name in ("ry", "rz", "cp"):
            getattr(result, gate.name)(gate.angle, *gate.qubits)
        else:
            getattr(result, gate.name)(*gate.qubits)
    result.save_amplitudes([circuit.probe])
    return result


def run(circuit: Circuit, fusion_size: int) -> Run:
    simulator = AerSimulator(
        method="statevector", precision="double", enable_truncation=False, fusion_max_qubit=fusion_size
    )
    untimed, whole = (
        simulator.run(translate(circuit, gates), shots=1).result().results[0]
        for gates in (circuit.untimed, circuit.untimed + circuit.timed)
    )
    return Run(whole.time_taken - untimed.time_taken, complex(whole.data.amplitudes[0]))


def settings(circuit: Circuit) -> Iterator[Setting]:
    for size in (2, 3, 4, 5):
        yield Setting(f"fusion {size}", partial(run, circuit, size))
