"""The three benchmark circuits, gate for gate as cli/cases/circuits.c makes them."""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.complex128]

MASK = 2**64 - 1
# In a two-qubit matrix the first qubit is the low bit of the row and column.
CX = np.eye(4, dtype=np.complex128)[[0, 3, 2, 1]]


@dataclass(frozen=True)
class Gate:
    """One of h, ry, rz, cp, cz, cx, swap and unitary. A control comes before its target."""

    name: str
    qubits: tuple[int, ...]
    angle: float = 0.0
    unitary: Matrix | None = None

    def matrix(self) -> Matrix:
        if self.unitary is not None:
            return self.unitary
        half = cmath.exp(0.5j * self.angle)
        matrices = {
            "h": np.array([[1, 1], [1, -1]]) / math.sqrt(2),
            "ry": u3(self.angle, 0, 0),
            "rz": np.diag([1 / half, half]),
            "cp": np.diag([1, 1, 1, half * half]),
            "cz": np.diag([1, 1, 1, -1]),
            "cx": CX,
            "swap": np.eye(4)[[0, 2, 1, 3]],
        }
        return np.ascontiguousarray(matrices[self.name], dtype=np.complex128)


@dataclass(frozen=True)
class Circuit:
    qubits: int
    untimed: list[Gate]
    timed: list[Gate]

    @property
    def probe(self) -> int:
        """The index of the amplitude that is compared."""
        return 123456789 % (1 << self.qubits)


class Draws:
    """splitmix64 from seed 1."""

    def __init__(self) -> None:
        self.state = 1

    def next(self) -> int:
        self.state = z = (self.state + 0x9E3779B97F4A7C15) & MASK
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & MASK
        z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK
        return z ^ z >> 31

    def angle(self) -> float:
        return 2 * math.pi * (self.next() >> 11) / 2**53


def u3(theta: float, phi: float, lam: float) -> Matrix:
    cos, sin = math.cos(theta / 2), math.sin(theta / 2)
    return np.array(
        [
            [cos, -cmath.exp(1j * lam) * sin],
            [cmath.exp(1j * phi) * sin, cmath.exp(1j * (phi + lam)) * cos],
        ]
    )


def qft(qubits: int) -> Circuit:
    gates = []
    for j in reversed(range(qubits)):
        gates.append(Gate("h", (j,)))
        gates += [Gate("cp", (k, j), math.pi / 2 ** (j - k)) for k in reversed(range(j))]
    gates += [Gate("swap", (i, qubits - 1 - i)) for i in range(qubits // 2)]
    return Circuit(qubits, [Gate("ry", (q,), (q + 1) / 10) for q in range(qubits)], gates)


def random_block(draws: Draws) -> Matrix:
    block: Matrix = np.eye(4, dtype=np.complex128)
    for index in range(4):
        low, high = (u3(draws.angle(), draws.angle(), draws.angle()) for _ in range(2))
        block = np.kron(high, low) @ (CX @ block if index else block)
    return block


def quantum_volume(qubits: int) -> Circuit:
    draws, gates = Draws(), []
    for _ in range(qubits):
        order = list(range(qubits))
        for i in range(qubits - 1, 0, -1):
            j = draws.next() % (i + 1)
            order[i], order[j] = order[j], order[i]
        for i in range(0, qubits - 1, 2):
            gates.append(Gate("unitary", (order[i], order[i + 1]), unitary=random_block(draws)))
    return Circuit(qubits, [], gates)


def layers(qubits: int) -> Circuit:
    draws, gates = Draws(), []
    for layer in range(10):
        gates += [Gate(name, (q,), draws.angle()) for q in range(qubits) for name in ("ry", "rz")]
        gates += [Gate("cx" if layer % 2 else "cz", (q, q + 1)) for q in range(qubits - 1)]
    return Circuit(qubits, [], gates)


CIRCUITS: dict[str, Callable[[int], Circuit]] = {
    "sim-qft": qft,
    "sim-qv": quantum_volume,
    "sim-layers": layers,
}
