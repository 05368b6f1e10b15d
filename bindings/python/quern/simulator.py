"""The simulator of state vectors and density matrices. Qubit q is bit q of an amplitude's index."""

import functools
import math
import secrets
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from quern import _dlpack, _native
from quern._convert import FLIP, Integers, choice, gate_entries, mask_of, pauli_masks, result_array, unsigned
from quern.circuit import Circuit
from quern.device import Context, context_of
from quern.errors import InvalidError
from quern.noise import Channel

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Shots:
    counts: dict[str, int]
    """Keyed as Qiskit keys them, in sorted order."""
    seed: int
    sequence: NDArray[np.intp]
    """If it was asked for: each shot's result, as a position in `counts`."""


class _Loan:
    """Lives as long as an array that shares the state, and keeps that memory."""

    def __init__(self, sim: object) -> None:
        self.sim = sim


def _changes_state(
    method: Callable[Concatenate["Simulator", _Arguments], _Result],
) -> Callable[Concatenate["Simulator", _Arguments], _Result]:
    """Passes leave the amplitudes in another order, which an array that shares them must never see."""

    @functools.wraps(method)
    def wrapper(self: "Simulator", /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        try:
            return method(self, *args, **kwargs)
        finally:
            if self._loans:
                _native.sim_pointer(self._sim)

    return wrapper


class Simulator:
    """A state that starts as |0...0>. Gates are queued, and run, many to a pass, when a result is asked for.

    A gate acts where its `controls` are all 1 and its `negated` controls all 0.

    With `density` the state is a density matrix, which takes the memory of twice as many qubits. Its
    amplitudes are its entries, numbered row * 2^qubits + column. It is read and written as a square.
    """

    def __init__(
        self,
        qubits: int,
        device: Context | str | None = None,
        *,
        dtype: DTypeLike = np.complex128,
        seed: int | None = None,
        density: bool = False,
    ) -> None:
        self.context = context_of(device)
        self.dtype = np.dtype(dtype)
        single = bool(choice("dtype", self.dtype.name, ("complex128", "complex64")))
        self._sim = _native.sim_create(self.context._device, qubits, single, density)
        self._qubits = int(qubits)
        self._shape = (1 << self._qubits,) * (2 if density else 1)
        self._loans: weakref.WeakSet[_Loan] = weakref.WeakSet()
        if seed is not None:
            self.seed(seed)

    @property
    def qubits(self) -> int:
        return self._qubits

    @property
    def is_density(self) -> bool:
        return len(self._shape) == 2

    def _mask(self, qubits: Integers) -> int:
        return mask_of(qubits, self._qubits)

    def seed(self, seed: int) -> None:
        """Fixes the outcomes of measure, reset, sample and apply, on every device alike."""
        _native.sim_seed(self._sim, seed)

    @_changes_state
    def restart(self) -> None:
        _native.sim_restart(self._sim)

    def flush(self) -> None:
        """Runs the queued gates, and waits for them."""
        _native.sim_flush(self._sim)

    @_changes_state
    def gate(
        self, matrix: ArrayLike, targets: Integers, controls: Integers = (), negated: Integers = ()
    ) -> None:
        """A matrix on up to 10 targets, or the diagonal of one on any. targets[k] is bit k of its indices."""
        qubits, entries = gate_entries(matrix, targets)
        count = 0 if entries.ndim == 1 else len(qubits)
        _native.sim_multiplexer(self._sim, qubits, count, entries, self._mask(controls), self._mask(negated))

    @_changes_state
    def multiplexer(
        self,
        matrices: ArrayLike,
        targets: Integers,
        selectors: Integers,
        controls: Integers = (),
        negated: Integers = (),
    ) -> None:
        """Applies matrices[n] where the selecting qubits have the value n, selectors[k] being its bit k."""
        acted, selecting = unsigned(targets, np.uint32), unsigned(selectors, np.uint32)
        entries, shape = (
            np.ascontiguousarray(matrices, np.complex128),
            (1 << len(selecting), 1 << len(acted), 1 << len(acted)),
        )
        if entries.shape != shape:
            raise InvalidError(f"the matrices have the shape {entries.shape}, and must have {shape}")
        qubits = np.concatenate([acted, selecting])
        _native.sim_multiplexer(
            self._sim, qubits, len(acted), entries, self._mask(controls), self._mask(negated)
        )

    @_changes_state
    def superoperator(self, matrix: ArrayLike, targets: Integers) -> None:
        """A linear map on up to 5 qubits of a density matrix: for a channel, the sum of kron(K, K.conj())."""
        qubits, entries = unsigned(targets, np.uint32), np.ascontiguousarray(matrix, np.complex128)
        if entries.shape != (1 << 2 * len(qubits),) * 2:
            raise InvalidError(
                f"a superoperator on {len(qubits)} qubits cannot have the shape {entries.shape}"
            )
        _native.sim_superoperator(self._sim, qubits, entries)

    def x(self, target: int, controls: Integers = (), negated: Integers = ()) -> None:
        self.gate(FLIP, [target], controls, negated)

    @_changes_state
    def swap(self, a: int, b: int, controls: Integers = (), negated: Integers = ()) -> None:
        _native.sim_swap(self._sim, a, b, self._mask(controls), self._mask(negated))

    @_changes_state
    def phase(self, angle: float, controls: Integers = (), negated: Integers = ()) -> None:
        """Multiplies by exp(i angle): p, cp and mcp, or with no controls a global phase."""
        _native.sim_phase(self._sim, angle, self._mask(controls), self._mask(negated))

    @_changes_state
    def parity_phase(
        self, angle: float, targets: Integers, controls: Integers = (), negated: Integers = ()
    ) -> None:
        """exp(-i angle/2 Z...Z): rz on one target, and rzz on two."""
        _native.sim_pauli_rotation(
            self._sim, 0, self._mask(targets), angle, self._mask(controls), self._mask(negated)
        )

    @_changes_state
    def pauli_rotation(
        self, angle: float, string: str, controls: Integers = (), negated: Integers = ()
    ) -> None:
        """exp(-i angle/2 P), for a Pauli string such as "XIZ", which has qubit 0 on the right."""
        x, z = pauli_masks(string, self._qubits)
        _native.sim_pauli_rotation(self._sim, x, z, angle, self._mask(controls), self._mask(negated))

    @_changes_state
    def channel(self, channel: Channel, targets: Integers) -> None:
        """A density matrix gets the whole channel; a vector gets one operator, chosen by the seed."""
        _native.sim_channel(self._sim, channel._channel, unsigned(targets, np.uint32))

    @_changes_state
    def measure(self, qubit: int) -> int:
        return _native.sim_measure(self._sim, qubit)

    @_changes_state
    def collapse(self, qubit: int, outcome: int) -> float:
        """Keeps one outcome, and gives the probability that it had."""
        return _native.sim_collapse(self._sim, qubit, outcome)

    @_changes_state
    def reset(self, qubit: int) -> None:
        _native.sim_reset(self._sim, qubit)

    @_changes_state
    def apply(self, circuit: Circuit) -> None:
        """Applies a circuit without its final measurements. A dynamic one takes one branch."""
        _native.circuit_apply(circuit._circuit, self._sim)

    @_changes_state
    def run(
        self, circuit: Circuit, shots: int = 1024, *, seed: int | None = None, sequence: bool = False
    ) -> Shots:
        """Runs a circuit from |0...0>. Shots that have measured the same so far share one simulation."""
        seed = secrets.randbits(53) if seed is None else seed
        order = result_array(shots if sequence else 0, np.intp)
        return Shots(_native.circuit_run(circuit._circuit, self._sim, shots, seed, order), seed, order)

    def sample(self, shots: int) -> NDArray[np.uint64]:
        """Independent outcomes of all qubits. Like the other results, this leaves the state as it is."""
        outcomes = result_array(shots, np.uint64)
        _native.sim_sample(self._sim, outcomes)
        return outcomes

    def probabilities(self, qubits: Integers | None = None) -> NDArray[np.float64]:
        """Of all qubits, or of those listed: qubits[k] is bit k of the index."""
        listed = unsigned(range(self.qubits) if qubits is None else qubits, np.uint32)
        values = result_array(1 << self._mask(listed).bit_count(), np.float64)
        _native.sim_marginal(self._sim, listed, values)
        return values

    def density(self, qubits: Integers | None = None) -> NDArray[np.complex128]:
        """The density matrix of all qubits, or of those listed: qubits[k] is bit k of its indices."""
        listed = unsigned(range(self.qubits) if qubits is None else qubits, np.uint32)
        size = 1 << self._mask(listed).bit_count()
        matrix = result_array(size * size, np.complex128)
        _native.sim_density(self._sim, listed, matrix)
        return matrix.reshape(size, size)

    def amplitudes(self, indices: Integers) -> NDArray[np.complex128]:
        listed = unsigned(indices, np.uint64)
        values = result_array(len(listed), np.complex128)
        _native.sim_amplitudes(self._sim, listed, values)
        return values

    def expectation(self, strings: Iterable[str]) -> NDArray[np.float64]:
        """The value of each Pauli string, such as "XIZ", which has qubit 0 on the right."""
        masks = [pauli_masks(string, self._qubits) for string in strings]
        values = np.empty(len(masks))
        _native.sim_expectation(self._sim, np.array(masks, np.uint64), values)
        return values

    def read(self) -> NDArray[np.complex128]:
        """A copy of the state, from any device."""
        state = result_array(math.prod(self._shape), np.complex128)
        _native.sim_read(self._sim, state)
        return state.reshape(self._shape)

    @_changes_state
    def write(self, state: ArrayLike) -> None:
        """Sets every amplitude. The norm is the caller's business."""
        amplitudes = np.ascontiguousarray(state, np.complex128)
        if amplitudes.shape != self._shape:
            raise InvalidError(f"a state of {self.qubits} qubits cannot have the shape {amplitudes.shape}")
        _native.sim_write(self._sim, amplitudes)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.device_of(self.context)

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """Shares the state's own memory, or gives a copy. Either is finished, and so ready on any stream.

        With no `dl_device`, a copy is on the state's device if that can lend one, and otherwise on the CPU.
        """
        return _dlpack.lend(
            self.context,
            self._shape,
            self.dtype,
            share=self._share,
            read=self._read_as_held,
            max_version=max_version,
            dl_device=dl_device,
            copy=copy,
        )

    def _share(self, copy: bool) -> tuple[object, int]:
        lender = self
        if copy:
            lender = Simulator(self.qubits, self.context, dtype=self.dtype, density=self.is_density)
            _native.sim_copy(lender._sim, self._sim)
        address, loan = _native.sim_pointer(lender._sim), _Loan(lender._sim)
        lender._loans.add(loan)
        return loan, address

    def _read_as_held(self) -> NDArray[Any]:
        state = self.read()
        if self.dtype != state.dtype:
            _native.admit_result(state.size * self.dtype.itemsize)
        return state.astype(self.dtype, copy=False)
