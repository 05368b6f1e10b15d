"""Runs a program on Stim: all its shots at once where that can be done, and otherwise each on a tableau."""

import bisect
import functools
import itertools
import random
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from quern import _native
from quern.errors import InvalidError
from quern.probe import Probe
from quern.qiskit.errors import optional
from quern.qiskit.result import Run, Tally
from quern.qiskit.stabilizer import frames, tableau
from quern.qiskit.stabilizer.gates import NotCliffordError, gate_text, is_pauli, pauli_error_text, term_text
from quern.qiskit.stabilizer.memory import Memory
from quern.qiskit.steps import (
    Assignment,
    Branch,
    Call,
    Error,
    For,
    Jump,
    Measurement,
    Misreading,
    Program,
    Save,
    Setting,
    Step,
    While,
)
from quern.simulation import Saved

_MOST_TURNS = 10**6  # of one while loop in one shot
_Body = TypeVar("_Body")


def _stim() -> Any:
    return optional("stim", "stim")


def _digits(bits: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Rows of bits as keys, which have the first on the right."""
    return bits[..., ::-1] + np.uint8(ord("0"))


class _Shot:
    def __init__(self, program: Program, draws: random.Random, saved: dict[str, list[Saved]]) -> None:
        self.draws, self.saved = draws, saved
        self.memory = Memory(max(program.bit_count, 1))
        self.simulator = _stim().TableauSimulator(seed=draws.getrandbits(64))
        self.simulator.set_num_qubits(len(program.qubits))

    def save(self, label: str, values: Any) -> None:
        key = _digits(np.frombuffer(self.memory.bits, np.uint8)).tobytes().decode()
        self.saved[label].append(Saved(key, 1, values))

    def taken(self, cases: Iterable[tuple[Sequence[Any], _Body]], bits: Any) -> _Body | None:
        """The body of a branch's first case that holds."""
        for conditions, body in cases:
            if not conditions or any(self.memory.holds(each, bits) for each in conditions):
                return body
        return None

    def choose(self, totals: Sequence[float]) -> int:
        """A position, by the running totals of probabilities."""
        return bisect.bisect(totals, self.draws.random(), hi=len(totals) - 1)


# It gives the `break` or `continue` that it has met, if any.
_Action: TypeAlias = Callable[[_Shot], Jump | None]


def _in_turn(actions: Sequence[_Action], shot: _Shot) -> Jump | None:
    for action in actions:
        if jump := action(shot):
            return jump
    return None


def _loop(turns: Iterable[_Action], shot: _Shot) -> None:
    for turn in turns:
        if (jump := turn(shot)) and jump.leaves_loop:
            return


def _gates(text: str) -> _Action:
    if not text.strip():
        return lambda _: None
    circuit = functools.cache(lambda: _stim().Circuit(text))
    return lambda shot: shot.simulator.do_circuit(circuit())


class Stabilizer:
    """A program with values for its angles. Making one raises NotCliffordError for any other circuit."""

    def __init__(self, program: Program, angles: NDArray[np.float64]) -> None:
        self._program = program
        self._numbers = {qubit: k for k, qubit in enumerate(program.qubits)}
        self._angles = {f"parameters[{k}]": angle for k, angle in enumerate(angles.tolist())}
        self._error_texts: dict[int, str | None] = {}
        if any(type(step) is Branch for step in program.steps):
            self._program = program = replace(program, steps=self._settle_branches())
        self._texts = [self._text(step) for step in program.steps]
        self._whole = self._block(program.steps, self._texts)

    def _settle_branches(self) -> list[Step]:
        """Puts their bodies in the place of the branches that come before chance has a part."""
        shot, left = _Shot(self._program, random.Random(0), {}), deque(self._program.steps)
        steps: list[Step] = []
        done = 0
        while left:
            step = left[0]
            if type(step) is not Call or step.name == "reset":
                self._block(steps[done:])(shot)
                done = len(steps)
                if type(step) is Branch:
                    left.popleft()
                    left.extendleft(reversed(shot.taken(step.cases, step.bits) or []))
                    continue
                if type(step) is not Measurement or not all(map(shot.simulator.peek_z, self._operands(step))):
                    break
            steps.append(left.popleft())
        return steps + list(left)

    def _operands(self, step: Step) -> list[int]:
        return [self._numbers[qubit] for qubit in step.qubits]

    def _text(self, step: Step) -> str | None:
        """For a gate or a Pauli error; None for the others."""
        if type(step) is Call:
            angles = [self._angles[angle] if isinstance(angle, str) else angle for angle in step.angles]
            return gate_text(step.name, angles, self._operands(step))
        if type(step) is not Error:
            return None
        if id(step) not in self._error_texts:  # a model's error is one step wherever it occurs
            text = pauli_error_text(step.mixture, self._operands(step)) if is_pauli(step.mixture) else None
            self._error_texts[id(step)] = text
        return self._error_texts[id(step)]

    def _block(self, steps: list[Step], texts: Sequence[str | None] = ()) -> _Action:
        actions: list[_Action] = []
        pairs = zip(steps, texts or map(self._text, steps), strict=True)
        for kind, group in itertools.groupby(pairs, lambda pair: type(pair[0]) if pair[1] is None else str):
            members: list[Any] = [step if text is None else text for step, text in group]
            if kind is str:
                actions.append(_gates("\n".join(members)))
            elif kind is Measurement:
                actions.append(self._measurement(members))
            else:
                actions += map(self._action, members)
        return functools.partial(_in_turn, actions)

    def _measurement(self, steps: list[Measurement]) -> _Action:
        qubits = [qubit for step in steps for qubit in self._operands(step)]
        bits = [bit for step in steps for bit in step.bits]

        def measure(shot: _Shot) -> None:
            for bit, value in zip(bits, shot.simulator.measure_many(*qubits), strict=True):
                shot.memory.bits[bit] = value

        return measure

    def _action(self, step: Step) -> _Action:
        qubits, qubit_count = self._operands(step), len(self._numbers)
        match step:
            case Error(mixture):
                terms = [_gates(term_text(factors, qubits)) for _, factors in mixture.terms]
                totals = list(itertools.accumulate(probability for probability, _ in mixture.terms))
                return lambda shot: terms[shot.choose(totals)](shot)
            case Misreading(probabilities, _, places):
                rows = np.cumsum(probabilities, axis=1).tolist()
                return lambda shot: shot.memory.write(places, shot.choose(rows[shot.memory.read(places)]))
            case Setting(Probe(kind=kind)) | Save(Probe(kind="density" | "amplitudes" as kind)):
                raise NotCliffordError(step.name if isinstance(step, Save) else kind)
            case Setting(state):
                assign = tableau.setter(state, qubits, qubit_count)
                return lambda shot: assign(shot.simulator)
            case Save(label=label):
                observe = tableau.observer(step, qubits, qubit_count)
                return lambda shot: shot.save(label, observe(shot.simulator))
            case Assignment(place, value, bits):
                return lambda shot: shot.memory.assign(place, shot.memory.value(value, bits), bits)
            case Branch():
                return self._branch(step)
            case While():
                return self._while(step)
            case For(turns, bodies):
                blocks = [self._block(body) for body in bodies]
                return lambda shot: _loop(itertools.islice(itertools.cycle(blocks), turns), shot)
        assert isinstance(step, Jump)
        return lambda _: step

    def _branch(self, step: Branch) -> _Action:
        cases = [(conditions, self._block(body)) for conditions, body in step.cases]

        def branch(shot: _Shot) -> Jump | None:
            block = shot.taken(cases, step.bits)
            return block(shot) if block else None

        return branch

    def _while(self, step: While) -> _Action:
        block = self._block(step.body)

        def turns(shot: _Shot) -> Iterable[_Action]:
            for _ in range(_MOST_TURNS):
                if not shot.memory.holds(step.condition, step.bits):
                    return
                yield block
            raise InvalidError(f"a while loop has not ended after {_MOST_TURNS} turns")

        return lambda shot: _loop(turns(shot), shot)

    def run(self, shots: int, seed: int, counts: bool) -> Run:
        program, draws = self._program, random.Random(seed)
        saved: dict[str, list[Saved]] = {save.label: [] for save in program.saves}
        # If chance has no part before the last save, one shot has every save's values.
        last_save = max((k for k, step in enumerate(program.steps) if type(step) is Save), default=0)
        is_fixed = all(
            type(step) in (Save, Setting) or (type(step) is Call and step.name != "reset")
            for step in program.steps[:last_save]
        )
        text = frames.frame_text(program, self._texts) if counts else ""
        if is_fixed and text is not None:
            if saved:
                self._whole(_Shot(program, draws, saved))
            bits = frames.sample(program, text, shots, seed) if counts else np.empty((0, 1), np.uint8)
            return Run("stabilizer", False, True, Tally.of_digits(_digits(bits)), saved)
        _native.admit_result(shots * (4 * program.bit_count + 64))
        bits = np.empty((shots, max(program.bit_count, 1)), np.uint8)
        for row in bits:
            shot = _Shot(program, draws, saved)
            self._whole(shot)
            row[:] = shot.memory.bits
        return Run("stabilizer", False, False, Tally.of_digits(_digits(bits)), saved)
