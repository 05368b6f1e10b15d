"""Prints tests/fixtures/qasm/unitaries/qiskit.json: small programs, each with Qiskit's matrix for it.

Run it by hand, with qiskit==2.6.3 installed, after adding a case.
"""

import json
from collections.abc import Iterator

import numpy as np
from qiskit import QuantumCircuit, qasm2
from qiskit.circuit import library
from qiskit.quantum_info import Operator, Pauli

ANGLES = (0.7, -1.9, 2.3, 0.4)
QASM2 = 'OPENQASM 2.0; include "qelib1.inc"; '
QASM3 = 'OPENQASM 3.0; include "stdgates.inc"; '
Case = tuple[str, str, Operator]


def call(name: str, parameters: int) -> str:
    return name + (str(ANGLES[:parameters]).replace(",)", ")") if parameters else "")


def phase(angle: float) -> complex:
    return complex(np.exp(1j * angle))


def controlled(gate: Operator, negated: bool = False) -> Operator:
    """The control is qubit 0."""
    idle, active = np.diag([negated, not negated]), np.diag([not negated, negated])
    return Operator(np.kron(gate.data, idle) + np.kron(np.eye(len(gate.data)), active))


def library_cases() -> Iterator[Case]:
    theta, phi, lam = ANGLES[:3]
    for gate in qasm2.LEGACY_CUSTOM_INSTRUCTIONS:
        if gate.name in ("delay", "u0"):
            yield QASM2, f"{gate.name}(1)", Operator(library.IGate())
            continue
        matrix = Operator(gate.constructor(*ANGLES[: gate.num_params]))
        yield QASM2, call(gate.name, gate.num_params), matrix
        if gate.name not in ("u2", "u3"):
            yield QASM3, call(gate.name, gate.num_params), matrix
    # The global phases are those of the two specifications.
    u = Operator(library.UGate(theta, phi, lam))
    yield QASM2, call("U", 3), phase(-(phi + lam) / 2) * u
    yield QASM3, call("U", 3), phase(theta / 2) * u
    yield QASM3, call("u3", 3), phase(-(phi + lam) / 2) * u
    yield QASM3, call("u2", 2), phase(-(theta + phi) / 2) * Operator(library.U2Gate(theta, phi))
    yield QASM2, "CX", Operator(library.CXGate())
    yield QASM3, "CX", Operator(library.CXGate())
    yield QASM3, call("phase", 1), Operator(library.PhaseGate(theta))
    yield QASM3, call("cphase", 1), Operator(library.CPhaseGate(theta))


def rotation(letters: str, angle: float) -> Operator:
    """The first letter is on qubit 0."""
    string = Pauli(letters[::-1].upper()).to_matrix()
    return Operator(np.cos(angle / 2) * np.eye(len(string)) - 1j * np.sin(angle / 2) * string)


def extension_cases() -> Iterator[Case]:
    known = library.get_standard_gate_name_mapping()
    for name in ("ryy", "rzx", "ecr", "iswap", "dcx", "ccz", "cs", "csdg", "toffoli", "fredkin"):
        gate = known[{"toffoli": "ccx", "fredkin": "cswap"}.get(name, name)]
        matrix = Operator(gate.base_class(*ANGLES[: len(gate.params)]))
        yield QASM2, call(name, len(gate.params)), matrix
        yield QASM3, f"inv @ ctrl @ {call(name, len(gate.params))}", controlled(matrix.adjoint())
    for letters in ("i", "ii", "xy", "iy", "zzz", "yyy", "xyzz", "yixzy"):
        yield QASM2, f"r{letters}(0.7)", rotation(letters, 0.7)
    yield QASM3, "negctrl @ inv @ rxyz(0.7)", controlled(rotation("xyz", -0.7), negated=True)
    yield QASM3, "pow(-3) @ ryz(0.7)", rotation("yz", -2.1)
    yield QASM3, "ctrl @ pow(0.3) @ ryx(8.0)", controlled(rotation("yx", 8).power(0.3))
    yield QASM3, "pow(0.5) @ ryx(2 * pi)", 1j * rotation("ii", 0)
    head = QASM3 + "gate g a, b, c { ryz(0.4) c, a; ctrl @ inv @ ryy(1.1) a, b, c; rxyi(0.9) b, c, a; } "
    g = rotation("ziy", 0.4).compose(controlled(rotation("yy", -1.1))).compose(rotation("ixy", 0.9))
    yield head, "pow(0.4) @ g", g.power(0.4)


def modifier_cases() -> Iterator[Case]:
    for name in ("x", "y", "z", "h", "sx", "swap", "cx", "ccx", "cswap", "rccx"):
        gate = Operator(library.get_standard_gate_name_mapping()[name])
        yield QASM3, f"pow(0.3) @ {name}", gate.power(0.3)
    z, rzz = Operator(library.ZGate()), Operator(library.RZZGate(5.0))
    yield QASM3, "pow(0.5) @ inv @ z", z.adjoint().power(0.5)
    yield QASM3, "inv @ pow(1/2) @ z", z.power(0.5).adjoint()
    yield QASM3, "pow(0.5) @ pow(2) @ rzz(5.0)", rzz.power(2).power(0.5)
    yield QASM3, "ctrl @ pow(0.5) @ gphase(4.0)", Operator(library.PhaseGate(2 - np.pi))

    mix = QuantumCircuit(3, global_phase=0.2)
    mix.ry(0.8, 0)
    mix.cx(0, 1)
    mix.crx(1.3, 2, 0)
    mix.swap(1, 2)
    mix.t(1)
    mix.rzz(0.5, 0, 2)
    g = Operator(mix)
    head = QASM3 + "gate g a, b, c { gphase(0.2); ry(0.8) a; cx a, b; crx(1.3) c, a; swap b, c; t b; "
    head += "rzz(0.5) a, c; } "
    yield head, "inv @ g", g.adjoint()
    for power in (0, 3, -2, 1000, 0.37, -1.5):
        yield head, f"pow({power}) @ g", g.power(power)
    yield head, "negctrl @ pow(0.5) @ g", controlled(g.power(0.5), negated=True)
    head += "gate outer a, b, c { pow(2) @ g a, b, c; pow(0.25) @ g a, b, c; inv @ s c; } "
    outer = g.power(2).compose(g.power(0.25)).compose(library.SdgGate(), [2])
    yield head, "inv @ ctrl @ outer", controlled(outer.adjoint())
    yield head, "pow(0.6) @ outer", outer.power(0.6)

    # Eigenvalues that repeat, and that mirror each other about the angles where the solver looks.
    cycle = QuantumCircuit(3)
    cycle.ccx(0, 1, 2)
    cycle.cx(0, 1)
    cycle.x(0)
    head = QASM3 + "gate add a, b, c { ccx a, b, c; cx a, b; x a; } "
    yield head, "pow(0.5) @ add", Operator(cycle).power(0.5)
    mirror = phase(-1) * Operator(library.RXGate(0.9))
    yield QASM3 + "gate m a { gphase(-1); rx(0.9) a; } ", "pow(0.5) @ m", mirror.power(0.5)


def describe(head: str, gate: str, matrix: Operator) -> str:
    operands = ", ".join(f"q[{k}]" for k in range(matrix.num_qubits))
    entries = [
        [int(row), int(column), round(value.real, 14), round(value.imag, 14)]
        for (row, column), value in np.ndenumerate(matrix.data)
        if abs(value) > 1e-13
    ]
    text = f"{head}qreg q[{matrix.num_qubits}]; {gate} {operands};"
    return json.dumps({"text": text, "entries": entries}, separators=(",", ":"))


print(
    "["
    + ",\n".join(describe(*case) for case in (*library_cases(), *modifier_cases(), *extension_cases()))
    + "]"
)
