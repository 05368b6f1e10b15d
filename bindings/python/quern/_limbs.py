"""Wide integers as arrays: a row of 64-bit limbs for each, the lowest first."""

import operator
from collections.abc import Iterable
from itertools import repeat
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from quern.errors import InvalidError

Limbs: TypeAlias = NDArray[np.uint64]
Values: TypeAlias = Limbs | Iterable[int]
BYTES = 32


def pack(values: Iterable[int], size: int = BYTES) -> bytes:
    try:
        return b"".join(map(int.to_bytes, map(operator.index, values), repeat(size), repeat("little")))  # type: ignore[arg-type]
    except OverflowError:
        raise InvalidError("a value is negative or too large for the field") from None


def unpack(data: bytes, size: int = BYTES) -> tuple[int, ...]:
    return tuple(int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size))


def rows_of(values: Values) -> Limbs:
    """Four limbs for each value. An array that has them already is copied only if it is not contiguous."""
    if not isinstance(values, np.ndarray) or values.ndim == 1:
        return np.frombuffer(pack(values), np.uint64).reshape(-1, 4)
    if values.dtype != np.uint64 or values.shape[1:] != (4,):
        raise InvalidError(
            f"an array of values is uint64 of shape (n, 4), not {values.dtype} of {values.shape}"
        )
    return np.ascontiguousarray(values)
