"""Jobs that simulators' users bring, other than large circuits of plain gates, for sim_jobs.py."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np


class Step(NamedTuple):
    """One of h, x, rx, ry and rz, with its angle; mcx and mcz, whose last qubit is the target; pauli, with
    its letters and angle; diagonal and initialize, with their entries; and measure, into the qubit's bit."""

    name: str
    qubits: Sequence[int]
    value: Any = None


@dataclass(frozen=True)
class Job:
    name: str
    qubits: int
    steps: list[Step]
    shots: int = 0
    """If there are any, the result is that many measurements of all qubits, and not the state."""

    def has(self, *names: str) -> bool:
        return any(step.name in names for step in self.steps)


def layer(name: str, qubits: Sequence[int]) -> list[Step]:
    return [Step(name, [qubit]) for qubit in qubits]


def rotations(rng: np.random.Generator, qubits: int) -> list[Step]:
    return [Step("ry", [qubit], rng.uniform(0, np.pi)) for qubit in range(qubits)]


def trotter(qubits: int, strings: int, rng: np.random.Generator) -> Job:
    steps = rotations(rng, qubits)
    while len(steps) < qubits + strings:
        if acted := np.flatnonzero(rng.integers(4, size=qubits)).tolist():
            steps.append(
                Step("pauli", acted, ("".join(rng.choice(list("XYZ"), len(acted))), rng.uniform(-1, 1)))
            )
    return Job(f"Trotter step: {qubits} qubits, {strings} strings", qubits, steps)


def many_gates(rng: np.random.Generator) -> Job:
    steps = []
    for kind in rng.choice(["h", "rx", "ry", "rz", "mcx", "mcx"], 20_000).tolist():
        qubits = rng.permutation(8)[: 2 if kind == "mcx" else 1].tolist()
        steps.append(Step(kind, qubits, rng.uniform(-3, 3) if kind[0] == "r" else None))
    return Job("20,000 gates on 8 qubits", 8, steps)


def many_shots(rng: np.random.Generator) -> Job:
    steps = rotations(rng, 18) + [Step("mcx", [qubit, qubit + 1]) for qubit in range(17)]
    return Job("300,000 shots of 18 qubits", 18, steps, 300_000)


def adder(rng: np.random.Generator) -> Job:
    """Cuccaro, Draper, Kutin and Moulton's ripple-carry adder, five times over, on a dense state."""
    triples = [(2 * bit, 2 * bit + 1, 2 * bit + 2) for bit in range(9)]
    majorities = [Step("mcx", qubits) for c, b, a in triples for qubits in ([a, b], [a, c], [c, b, a])]
    undoing = [Step("mcx", qubits) for c, b, a in triples[::-1] for qubits in ([c, b, a], [a, c], [c, b])]
    return Job(
        "Toffoli adder, 20 qubits",
        20,
        rotations(rng, 20) + 5 * [*majorities, Step("mcx", [18, 19]), *undoing],
    )


def grover(rng: np.random.Generator) -> Job:
    qubits = range(18)
    flips, mark = layer("x", np.flatnonzero(rng.integers(2, size=18)).tolist()), [Step("mcz", list(qubits))]
    diffusion = layer("h", qubits) + layer("x", qubits) + mark + layer("x", qubits) + layer("h", qubits)
    return Job(
        "Grover, 18 qubits, 20 rounds", 18, layer("h", qubits) + 20 * (flips + mark + flips + diffusion)
    )


def many_measurements(rng: np.random.Generator) -> Job:
    steps = []
    for turn in range(100):
        qubit = turn % 3
        steps += [
            Step("ry", [qubit], rng.uniform(0, 3)),
            Step("mcx", [qubit, (qubit + 1) % 3]),
            Step("measure", [qubit]),
        ]
    return Job("3 qubits, 100 measurements, 5,000 shots", 3, steps, 5000)


def initialize(rng: np.random.Generator) -> Job:
    state = rng.normal(size=1 << 14) + 1j * rng.normal(size=1 << 14)
    return Job(
        "initialize, 14 qubits", 14, [Step("initialize", list(range(14)), state / np.linalg.norm(state))]
    )


def diagonal(rng: np.random.Generator) -> Job:
    entries = np.exp(1j * rng.normal(size=1 << 16))
    return Job(
        "A diagonal on 16 qubits", 16, [*layer("h", range(16)), Step("diagonal", list(range(16)), entries)]
    )


JOBS: dict[str, Callable[[np.random.Generator], Job]] = {
    "trotter-12": partial(trotter, 12, 2000),
    "trotter-20": partial(trotter, 20, 100),
    "gates": many_gates,
    "shots": many_shots,
    "adder": adder,
    "grover": grover,
    "measurements": many_measurements,
    "initialize": initialize,
    "diagonal": diagonal,
}
