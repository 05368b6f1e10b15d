"""Draws circuits in Braket, pytket and PennyLane, and saves each as its package exports it, with its answer.

usage: draw.py FOLDER SEED ROUNDS

A circuit of gates has every gate of its package once, in a random order. Its answer is the package's own
state.
"""

import inspect
import json
import operator
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pennylane as qml
import pytket
from braket import circuits as braket
from braket.circuits import serialization
from pytket.circuit import logic_exp
from pytket.qasm import circuit_to_qasm_str
from scipy.stats import unitary_group

QUBITS = 5
Export = tuple[str, dict[str, Any]]
Random = np.random.Generator

# Each with its numbers of parameters and of qubits.
TKET_GATES = {
    (0, 1): "X Y Z H S Sdg T Tdg SX SXdg V Vdg noop",
    (1, 1): "Rx Ry Rz U1",
    (2, 1): "U2",
    (3, 1): "U3",
    (0, 2): "CX CY CZ CH CS CSdg CSX CSXdg CV CVdg SWAP ECR ISWAPMax ZZMax",
    (1, 2): "CRx CRy CRz CU1 XXPhase YYPhase ZZPhase ISWAP ESWAP",
    (2, 2): "PhasedISWAP FSim",
    (3, 2): "CU3 TK2",
    (0, 3): "CCX CSWAP BRIDGE",
    (1, 3): "XXPhase3",
    (0, 4): "CnX",
    (0, 5): "CnX",
}
PENNYLANE_GATES = {
    1: "PauliX PauliY PauliZ Hadamard S T SX RX RY RZ PhaseShift U1 U2 U3 Rot GlobalPhase Identity",
    2: "CNOT CY CZ CH SWAP ISWAP SISWAP ECR CRX CRY CRZ CRot ControlledPhaseShift IsingXX IsingXY "
    "IsingYY IsingZZ PSWAP SingleExcitation GlobalPhase Identity",
    3: "Toffoli CSWAP CCZ MultiRZ",
    4: "DoubleExcitation",
}


def some_qubits(random: Random, count: int) -> list[int]:
    return [int(qubit) for qubit in random.permutation(QUBITS)[:count]]


def some_angles(random: Random, count: int) -> list[float]:
    return [float(angle) for angle in random.uniform(-7, 7, count)]


def shuffled(random: Random, items: list[Any]) -> list[Any]:
    return [items[k] for k in random.permutation(len(items))]


def state_answer(state: Any, has_phase: bool) -> dict[str, Any]:
    """All three packages make qubit 0 the highest bit of an index."""
    ours = np.asarray(state).reshape([2] * QUBITS).transpose().ravel()
    amplitudes = [[round(value.real, 14), round(value.imag, 14)] for value in ours]
    return {"qubits": QUBITS, "amplitudes": amplitudes, "any_phase": not has_phase}


def braket_instructions(random: Random, modified: bool) -> Iterator[braket.Instruction]:
    for name, kind in vars(braket.Gate).items():
        if not inspect.isclass(kind) or name in ("Unitary", "PulseGate"):
            continue
        angles = sum(parameter.startswith("angle") for parameter in inspect.signature(kind).parameters)
        gate = kind(*some_angles(random, angles))
        qubits = some_qubits(random, gate.qubit_count + (int(random.integers(1, 3)) if modified else 0))
        targets, controls = qubits[: gate.qubit_count], qubits[gate.qubit_count :]
        # Rounding decides which root Braket takes of an eigenvalue of -1.
        has_roots = np.all(abs(np.linalg.eigvals(gate.to_matrix()) + 1) > 1e-6)
        power = float(random.choice([1, -1, 2, -3, *[0.5, -0.3] * int(has_roots)])) if modified else 1
        state = [int(bit) for bit in random.integers(0, 2, len(controls))]
        yield braket.Instruction(gate, targets, control=controls, control_state=state, power=power)


def braket_state(circuit: braket.Circuit) -> Any:
    """to_unitary reads a control state such as 01 backwards, unlike the exporter, so it gets X gates."""
    plain = braket.Circuit()
    for step in circuit.instructions:
        zeros = [qubit for qubit, bit in zip(step.control, step.control_state, strict=True) if not bit]
        flips = [braket.Instruction(braket.Gate.X(), qubit) for qubit in zeros]
        plain.add(
            [*flips, braket.Instruction(step.operator, step.target, control=step.control, power=step.power)]
        )
        plain.add(flips)
    return plain.to_unitary()[:, 0]


def braket_gates(random: Random, modified: bool = False, verbatim: bool = False) -> Export:
    instructions = list(braket_instructions(random, modified))
    for count in (1, 2, 3):
        matrix = unitary_group.rvs(2**count, random_state=random)
        instructions.append(braket.Instruction(braket.Gate.Unitary(matrix), some_qubits(random, count)))
    circuit = braket.Circuit()
    for qubit in range(QUBITS):
        circuit.u(qubit, *some_angles(random, 3))
    circuit.add(shuffled(random, instructions))
    state = braket_state(circuit)
    naming = (
        serialization.QubitReferenceType.PHYSICAL if verbatim else serialization.QubitReferenceType.VIRTUAL
    )
    if verbatim:
        circuit = braket.Circuit().add_verbatim_box(circuit)
    if modified:
        circuit.barrier([0, 1]).state_vector().probability([1, 0]).amplitude(["0" * QUBITS])
        circuit.expectation(
            braket.Observable.X(0) @ braket.Observable.Hermitian(np.array([[1, 1j], [-1j, 0]]), targets=[2])
        )
    program = circuit.to_ir(
        serialization.IRType.OPENQASM, serialization.OpenQASMSerializationProperties(naming)
    )
    return program.source, state_answer(state, has_phase=True)


def tket_gates(random: Random, header: str) -> Export:
    gates = [(name, *counts) for counts, names in TKET_GATES.items() for name in names.split()]
    if header != "qelib1":
        gates.append(("PhasedX", 2, 1))
    circuit = pytket.Circuit(QUBITS)
    for qubit in range(QUBITS):
        circuit.U3(*some_angles(random, 3), qubit)
    for name, angles, qubits in shuffled(random, gates):
        circuit.add_gate(
            getattr(pytket.OpType, name), some_angles(random, angles), some_qubits(random, qubits)
        )
    state = circuit.get_statevector()
    if header == "hqslib1_dev":
        for hint, qubits in (("sleep(0.5)", 1), ("order2", 2), ("group3", 3)):
            circuit.add_barrier(some_qubits(random, qubits), data=hint)
    return circuit_to_qasm_str(circuit.measure_all(), header), state_answer(state, has_phase=False)


def tket_classical(random: Random) -> Export:
    """Quantinuum's arithmetic on registers. pytket does not run it, so Python's integers give the answer."""
    circuit = pytket.Circuit(QUBITS)
    registers: dict[str, Any] = {}
    values: dict[str, int] = {}

    def declare(width: int, value: int) -> Any:
        name = f"r{len(values):02}"
        registers[name], values[name] = circuit.add_c_register(name, width), value % 2**width
        return registers[name]

    x, y = (int(number) for number in random.integers(1, 8, 2))
    a, b = declare(3, x), declare(4, y)
    for k in range(3):
        if x >> k & 1:
            circuit.X(k)
        circuit.Measure(circuit.qubits[k], a[k])
    circuit.add_c_setreg(y, b)
    for name in ("xor", "and_", "or_", "add", "sub", "mul", "floordiv", "pow", "lshift", "rshift"):
        apply = getattr(operator, name)
        result = declare(int(random.integers(2, 9)), apply(x, y))
        circuit.add_clexpr_from_logicexp(apply(a, b), result.to_list())
    circuit.add_clexpr_from_logicexp((a ^ b) + (a & 5), declare(5, (x ^ y) + (x & 5)).to_list())
    circuit.add_clexpr_from_logicexp(a[0] ^ b[1], declare(1, x ^ y >> 1).to_list())
    circuit.add_c_copyreg(a, declare(3, x))
    circuit.X(3, condition=logic_exp.reg_geq(a ^ b, 4))
    circuit.X(4, condition=logic_exp.if_not_bit(a[1] | b[0]))
    flips = declare(2, ((x ^ y) >= 4) + 2 * (not (x >> 1 | y) & 1))
    circuit.Measure(circuit.qubits[3], flips[0]).Measure(circuit.qubits[4], flips[1])
    text = circuit_to_qasm_str(circuit, "hqslib1")
    expected = {name: format(values[name], f"0{register.size}b") for name, register in registers.items()}
    return text, {"qubits": QUBITS, "registers": expected}


def pennylane_operations(random: Random) -> list[Any]:
    operations = [qml.GlobalPhase(0.3), qml.Identity(), qml.adjoint(qml.S(0)), qml.adjoint(qml.T(1))]
    for qubits, names in PENNYLANE_GATES.items():
        for kind in (getattr(qml, name) for name in names.split()):
            operations.append(kind(*some_angles(random, kind.num_params), wires=some_qubits(random, qubits)))
    operations.append(qml.QubitUnitary(unitary_group.rvs(4, random_state=random), some_qubits(random, 2)))
    return [qml.U3(*some_angles(random, 3), wires=qubit) for qubit in range(QUBITS)] + shuffled(
        random, operations
    )


def pennylane_state(operations: list[Any]) -> Any:
    return qml.device("default.qubit", wires=QUBITS).execute(
        qml.tape.QuantumScript(operations, [qml.state()])
    )


def pennylane_gates(random: Random) -> Export:
    operations = pennylane_operations(random)
    text = qml.to_openqasm(qml.tape.QuantumScript(operations))
    return text, state_answer(pennylane_state(operations), has_phase=False)


def pennylane_dynamic(random: Random) -> Export:
    """A gate that a measurement decides, which is as good as one that the measured qubit controls."""
    operations = [qml.U3(*some_angles(random, 3), wires=qubit) for qubit in range(QUBITS)]
    (angle,), (control, target) = some_angles(random, 1), some_qubits(random, 2)
    with qml.queuing.AnnotatedQueue() as queue:
        qml.cond(qml.measure(control), qml.RY)(angle, target)
    text = qml.to_openqasm(qml.tape.QuantumScript(operations + queue.queue))
    state = pennylane_state([*operations, qml.CRY(angle, [control, target])])
    keys = (format(index, f"0{QUBITS}b") for index in range(2**QUBITS))
    distribution = {
        f"{key[control]} {key[::-1]}": abs(value) ** 2 for key, value in zip(keys, state, strict=True)
    }
    return text, {"qubits": QUBITS, "distribution": distribution}


KINDS: dict[str, Callable[[Random], Export]] = {
    "braket_gates": braket_gates,
    "braket_modifiers": partial(braket_gates, modified=True),
    "braket_verbatim": partial(braket_gates, verbatim=True),
    "tket_qelib1": partial(tket_gates, header="qelib1"),
    "tket_hqslib1": partial(tket_gates, header="hqslib1"),
    "tket_hqslib1_dev": partial(tket_gates, header="hqslib1_dev"),
    "tket_classical": tket_classical,
    "pennylane_gates": pennylane_gates,
    "pennylane_dynamic": pennylane_dynamic,
}


def main(folder: Path, first_seed: int, rounds: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for seed in range(first_seed, first_seed + rounds):
        for name, draw in KINDS.items():
            text, answer = draw(np.random.default_rng(seed))
            (folder / f"{name}_{seed}.qasm").write_text(text)
            (folder / f"{name}_{seed}.json").write_text(json.dumps(answer) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
