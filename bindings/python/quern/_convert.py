"""Arguments as the extension module takes them, checked where a conversion could change a value."""

import operator
import os
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from quern import _native
from quern.errors import InvalidError

Path: TypeAlias = str | os.PathLike[str]
Integers: TypeAlias = Iterable[int] | NDArray[np.integer[Any]]
Unsigned = TypeVar("Unsigned", np.uint32, np.uint64)
Number = TypeVar("Number", bound=np.generic)

FLIP = np.array([[0, 1], [1, 0]], np.complex128)

_X_BITS, _Z_BITS = str.maketrans("IXYZ", "0110"), str.maketrans("IXYZ", "0011")


def unsigned(values: Integers, dtype: type[Unsigned]) -> NDArray[Unsigned]:
    try:
        return np.fromiter(map(operator.index, values), dtype)
    except OverflowError as error:
        raise InvalidError(f"a number is negative or too large: {error}") from None


def pauli_masks(string: str, qubits: int) -> tuple[int, int]:
    """The x and z of a string such as "XIZ", which has qubit 0 on the right."""
    if len(string) != qubits or string.strip("IXYZ"):
        raise InvalidError(f"{string!r} is not {qubits} letters out of I, X, Y and Z")
    if qubits > 64:
        raise InvalidError(f"a Pauli string cannot have {qubits} letters; the limit is 64")
    return int("0" + string.translate(_X_BITS), 2), int("0" + string.translate(_Z_BITS), 2)


def result_array(count: int, dtype: type[Number]) -> NDArray[Number]:
    """An array to be filled; or NoMemoryError, if the host has no room for it."""
    _native.admit_result(max(operator.index(count), 0) * np.dtype(dtype).itemsize)
    return np.empty(count, dtype)


def choice(what: str, name: str, names: Sequence[str]) -> int:
    """The number of a name, in a C enum that has these."""
    if name not in names:
        raise InvalidError(f"{what} is one of {', '.join(names)}; not {name!r}")
    return names.index(name)


def mask_of(qubits: Integers, count: int) -> int:
    """Of some of `count` qubits."""
    mask = 0
    for qubit in qubits:
        if not 0 <= qubit < count:
            raise InvalidError(f"there is no qubit {qubit} among {count}")
        if mask >> int(qubit) & 1:
            raise InvalidError(f"qubit {qubit} is named twice")
        mask |= 1 << operator.index(qubit)
    return mask


def gate_entries(matrix: ArrayLike, targets: Integers) -> tuple[NDArray[np.uint32], NDArray[np.complex128]]:
    """A gate's targets, and its matrix or the diagonal of one."""
    qubits, entries = unsigned(targets, np.uint32), np.ascontiguousarray(matrix, np.complex128)
    size = 1 << len(qubits)
    if entries.shape not in ((size,), (size, size)):
        raise InvalidError(f"a gate on {len(qubits)} qubits cannot have the shape {entries.shape}")
    return qubits, entries
