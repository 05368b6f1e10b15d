"""Aer's save instructions: their results, and the methods that add them to a circuit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import Instruction, InstructionSet
from qiskit.quantum_info import SparsePauliOp, Statevector

from quern.qiskit.errors import UnsupportedError
from quern.qiskit.plan import Plan
from quern.qiskit.translate import Save
from quern.simulator import Simulator

_OF_ONE_SHOT = ("save_statevector", "save_state", "save_amplitudes")
_OF_ALL_SHOTS = ("save_probabilities", "save_probabilities_dict", "save_amplitudes_sq", "save_expval")
NAMES = _OF_ONE_SHOT + _OF_ALL_SHOTS
_ZERO_THRESHOLD = 1e-10


def _observe(save: Save, simulator: Simulator) -> Any:
    name, params = save.operation.name, save.operation.params
    if name in ("save_statevector", "save_state"):
        return Statevector(simulator.read())
    if name.startswith("save_amplitudes"):
        amplitudes = simulator.amplitudes(int(index) for index in params)
        return amplitudes if name == "save_amplitudes" else np.abs(amplitudes) ** 2
    if name.startswith("save_probabilities"):
        return simulator.probabilities(save.qubits)
    terms = [(label[::-1], save.qubits, weights[0]) for label, weights in params]
    operator = SparsePauliOp.from_sparse_list(terms, simulator.qubits)
    return float(simulator.expectation(operator.paulis.to_labels()) @ operator.coeffs.real)


def result_of(save: Save, plan: Plan, row: int, seed: int) -> Any:
    name, subtype = save.operation.name, save.operation._subtype
    if name not in NAMES:
        raise UnsupportedError(f"quern cannot {name}")
    if subtype not in ("single", "average"):
        raise UnsupportedError(f"quern's {name} has no 'pershot', 'conditional' or 'unnormalized'")
    if name in _OF_ONE_SHOT:
        # The counts come from another run, whose outcomes this state would contradict.
        if save.follows_measurement:
            raise UnsupportedError(f"quern cannot {name} after a measurement")
        return _observe(save, next(plan.states(row, save.lines, 1, seed)))
    mean = plan.mean(row, save.lines, seed, lambda simulator: _observe(save, simulator))
    if name == "save_probabilities_dict":
        return {int(index): float(mean[index]) for index in np.flatnonzero(mean > _ZERO_THRESHOLD)}
    return mean


class _SaveInstruction(Instruction):
    _directive = True

    def __init__(self, name: str, qubits: int, params: Sequence[Any], label: str) -> None:
        super().__init__(name, qubits, 0, list(params), label=label)
        self._subtype = "single" if name in _OF_ONE_SHOT else "average"


def _append(
    circuit: QuantumCircuit, name: str, label: str, qubits: Any = None, params: Sequence[Any] = ()
) -> InstructionSet:
    qubits = circuit.qubits if qubits is None else list(qubits)
    return circuit.append(_SaveInstruction(name, len(qubits), params, label), qubits)


def save_statevector(self: QuantumCircuit, label: str = "statevector") -> InstructionSet:
    return _append(self, "save_statevector", label)


def save_amplitudes(self: QuantumCircuit, params: Sequence[int], label: str = "amplitudes") -> InstructionSet:
    return _append(self, "save_amplitudes", label, None, params)


def save_probabilities(
    self: QuantumCircuit, qubits: Any = None, label: str = "probabilities"
) -> InstructionSet:
    return _append(self, "save_probabilities", label, qubits)


def save_probabilities_dict(
    self: QuantumCircuit, qubits: Any = None, label: str = "probabilities"
) -> InstructionSet:
    return _append(self, "save_probabilities_dict", label, qubits)


def save_expectation_value(
    self: QuantumCircuit, operator: Any, qubits: Any, label: str = "expectation_value"
) -> InstructionSet:
    if not isinstance(operator, SparsePauliOp):
        operator = (
            SparsePauliOp(operator)
            if hasattr(operator, "to_label")
            else SparsePauliOp.from_operator(operator)
        )
    if not np.allclose(operator.coeffs.imag, 0):
        raise ValueError("the operator is not Hermitian")
    terms = [(string, (weight.real, 0)) for string, weight in operator.to_list()]
    return _append(self, "save_expval", label, qubits, terms)


# Importing Aer adds these, so a program that imports quern instead needs them from here.
for _method in (
    save_statevector,
    save_amplitudes,
    save_probabilities,
    save_probabilities_dict,
    save_expectation_value,
):
    if not hasattr(QuantumCircuit, _method.__name__):
        setattr(QuantumCircuit, _method.__name__, _method)
