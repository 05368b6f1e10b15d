"""Circuits with parameters: energies, adjoint gradients, states and shots, for many sets in one call."""

import math
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from quern import _native
from quern._convert import FLIP, Integers, choice, gate_entries, mask_of, pauli_masks, result_array, unsigned
from quern.circuit import Circuit
from quern.device import Context, device_for, shared_context
from quern.errors import InvalidError

Pauli: TypeAlias = str | tuple[int, int]
"""A string such as "XIZ", with qubit 0 on the right; or the masks of its Xs and Ys, and its Zs and Ys."""

_Device: TypeAlias = Context | str | None
_Reals: TypeAlias = NDArray[np.float64]


class Angle(NamedTuple):
    """factor * parameters[parameter] + offset."""

    parameter: int
    factor: float = 1.0
    offset: float = 0.0


def _angle(angle: Angle | float) -> tuple[int, float, float]:
    return angle if isinstance(angle, Angle) else (0, 0.0, angle)


def _reals(what: str, values: ArrayLike) -> _Reals:
    array = np.asarray(values)
    if np.iscomplexobj(array) and np.any(np.abs(array.imag) > 1e-12 * np.abs(array).max(initial=0)):
        raise InvalidError(f"{what} must be real")
    return np.asarray(array.real, np.float64, order="C")


class Observable:
    """A weighted sum of Pauli strings: one string, a mapping from strings to weights, or such pairs."""

    def __init__(self, terms: Pauli | Mapping[Any, float] | Iterable[tuple[Pauli, float]]) -> None:
        pairs: list[Any] = [terms] if isinstance(terms, str) else list(terms)
        if isinstance(terms, Mapping):
            pairs = list(terms.items())
        elif isinstance(terms, str) or (pairs and isinstance(pairs[0], int | np.integer)):
            pairs = [(terms, 1.0)]
        self._lengths = {len(string) for string, _ in pairs if isinstance(string, str)}
        masks = (
            pauli_masks(string, len(string)) if isinstance(string, str) else string for string, _ in pairs
        )
        self._masks = unsigned((mask for x, z in masks for mask in (x, z)), np.uint64)
        self._weights = _reals("weights", [weight for _, weight in pairs])

    @classmethod
    def from_masks(cls, x: ArrayLike, z: ArrayLike, weights: ArrayLike) -> "Observable":
        """From three arrays with an element for each string, which is quicker for many."""
        made = cls(())
        made._weights = _reals("weights", weights)
        if not np.shape(x) == np.shape(z) == made._weights.shape == (made._weights.size,):
            raise InvalidError("the masks and the weights must be three arrays of one length")
        made._masks = np.stack([np.asarray(x, np.uint64), np.asarray(z, np.uint64)], axis=1)
        return made


_Observables: TypeAlias = Observable | Sequence[Observable]


class Ansatz:
    """A circuit from |0...0> whose angles may depend on parameters. Idle qubits take no memory.

    Its results are for `parameters` of the shape [..., P], and have the same leading axes. Then comes an axis
    for the observables, unless there is a lone `Observable`.
    """

    def __init__(self, qubits: int, parameters: int = 0) -> None:
        self._ansatz, self.qubits, self.parameters = _native.ansatz_create(qubits, parameters)

    @classmethod
    def from_circuit(cls, circuit: Circuit) -> "Ansatz":
        """The gates of a circuit that is neither dynamic nor noisy, with its parameters and free inputs.

        It has the declared qubits, or if those are over 48 the used ones in their order.
        """
        made = cls(0)
        made._ansatz, made.qubits, made.parameters = _native.ansatz_from_circuit(circuit._circuit)
        return made

    def _controls(self, controls: Integers, negated: Integers) -> tuple[int, int]:
        return mask_of(controls, self.qubits), mask_of(negated, self.qubits)

    def gate(
        self, matrix: ArrayLike, targets: Integers, controls: Integers = (), negated: Integers = ()
    ) -> None:
        """A unitary on up to 10 targets, or a diagonal one on any. targets[k] is bit k of its indices."""
        qubits, entries = gate_entries(matrix, targets)
        _native.ansatz_entries(
            self._ansatz, qubits, entries, entries.ndim == 1, *self._controls(controls, negated)
        )

    def x(self, target: int, controls: Integers = (), negated: Integers = ()) -> None:
        self.gate(FLIP, [target], controls, negated)

    def rotation(
        self,
        angle: Angle | float,
        letters: str,
        targets: Integers,
        controls: Integers = (),
        negated: Integers = (),
    ) -> None:
        """exp(-i angle/2 P), where letters[k] acts on targets[k]."""
        qubits = [int(target) for target in targets]
        mask_of(qubits, self.qubits)
        if len(letters) != len(qubits) or letters.strip("IXYZ"):
            raise InvalidError(f"{letters!r} is not {len(qubits)} letters out of I, X, Y and Z")
        x = z = 0
        for letter, qubit in zip(letters, qubits, strict=True):
            x |= (letter in "XY") << qubit
            z |= (letter in "YZ") << qubit
        _native.ansatz_rotation(self._ansatz, x, z, _angle(angle), *self._controls(controls, negated))

    def phase(self, angle: Angle | float, controls: Integers = (), negated: Integers = ()) -> None:
        """Multiplies by exp(i angle): p, cp and mcp, or with no controls a global phase."""
        _native.ansatz_phase(self._ansatz, _angle(angle), *self._controls(controls, negated))

    def values(
        self,
        parameters: ArrayLike,
        observables: _Observables,
        device: _Device = None,
        *,
        dtype: DTypeLike = np.complex128,
    ) -> _Reals:
        return run_batch([Sweep(self, parameters, observables)], device, dtype=dtype)[0].values

    def gradients(
        self,
        parameters: ArrayLike,
        observables: _Observables,
        device: _Device = None,
        *,
        cotangents: ArrayLike | None = None,
        dtype: DTypeLike = np.complex128,
    ) -> tuple[_Reals, _Reals]:
        """The values, and their derivatives along one more axis.

        With `cotangents`, shaped as the values, it gives instead the sum of the observables' gradients, each
        times its cotangent, for the cost of one.
        """
        [result] = run_batch([Sweep(self, parameters, observables, True, cotangents)], device, dtype=dtype)
        return result.values, result.gradients

    def states(
        self, parameters: ArrayLike, device: _Device = None, *, dtype: DTypeLike = np.complex128
    ) -> NDArray[np.complex128]:
        return run_batch([Sweep(self, parameters, states=True)], device, dtype=dtype)[0].states

    def sample(
        self,
        parameters: ArrayLike,
        shots: int,
        device: _Device = None,
        *,
        seed: int | None = None,
        dtype: DTypeLike = np.complex128,
    ) -> NDArray[np.uint64]:
        """Outcomes of all qubits. Row r has those of a `Simulator` with the seed `seed + r`."""
        return run_batch([Sweep(self, parameters, shots=shots, seed=seed)], device, dtype=dtype)[0].outcomes


@dataclass
class Sweep:
    """An ansatz, its sets of parameters, and what is wanted of them: see its methods."""

    ansatz: Ansatz
    parameters: ArrayLike = ()
    observables: _Observables = ()
    gradients: bool = False
    cotangents: ArrayLike | None = None
    states: bool = False
    shots: int = 0
    seed: int | None = None


@dataclass
class SweepResult:
    """What was not asked for is empty."""

    values: _Reals
    gradients: _Reals
    states: NDArray[np.complex128]
    outcomes: NDArray[np.uint64]


def _result(shape: tuple[int, ...], dtype: type[Any]) -> NDArray[Any]:
    return result_array(math.prod(shape), dtype).reshape(shape)


def _describe(sweep: Sweep) -> tuple[tuple[object, ...], SweepResult]:
    """The sweep as the extension module takes it, and the arrays that it will fill."""
    ansatz, parameters = sweep.ansatz, _reals("parameters", sweep.parameters)
    if parameters.shape[-1:] != (ansatz.parameters,):
        raise InvalidError(
            f"the ansatz has {ansatz.parameters} parameters, and got the shape {parameters.shape}"
        )
    rows = parameters.shape[:-1]
    if isinstance(sweep.observables, Observable):
        observables, shape = [sweep.observables], rows
    else:
        observables, shape = list(sweep.observables), (*rows, len(sweep.observables))
    for observable in observables:
        for length in observable._lengths - {ansatz.qubits}:
            raise InvalidError(f"a Pauli string has {length} letters, and there are {ansatz.qubits} qubits")
    cotangents = None if sweep.cotangents is None else _reals("cotangents", sweep.cotangents)
    if cotangents is not None and cotangents.shape != shape:
        raise InvalidError(f"the cotangents have the shape {cotangents.shape}, and must have {shape}")
    has_gradients = sweep.gradients or cotangents is not None
    result = SweepResult(
        _result(shape, np.float64),
        _result(
            (*(shape if cotangents is None else rows), ansatz.parameters if has_gradients else 0), np.float64
        ),
        _result((*rows, 1 << ansatz.qubits if sweep.states else 0), np.complex128),
        _result((*rows, sweep.shots), np.uint64),
    )
    return (
        ansatz._ansatz,
        math.prod(rows),
        parameters,
        tuple((each._masks, each._weights, len(each._weights)) for each in observables),
        result.values,
        result.gradients if has_gradients else None,
        cotangents,
        result.states if sweep.states else None,
        sweep.shots,
        result.outcomes,
        secrets.randbits(53) if sweep.seed is None and sweep.shots else sweep.seed or 0,
    ), result


def run_batch(
    sweeps: Iterable[Sweep], device: _Device = None, *, dtype: DTypeLike = np.complex128
) -> list[SweepResult]:
    """Runs different circuits in one call. On a CPU, rows of one sweep are quicker than as many sweeps.

    Calls that name no `Context` share one, which keeps its memory for the next.
    """
    single = bool(choice("dtype", np.dtype(dtype).name, ("complex128", "complex64")))
    described = [_describe(sweep) for sweep in sweeps]
    items = tuple(item for item, _ in described)
    if not isinstance(device, Context):
        device = shared_context(device_for(device, _native.batch_estimate(items)), 0, 0)
    _native.batch_run(device._device, items, single)
    return [result for _, result in described]
