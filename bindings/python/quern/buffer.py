"""Arrays that stay on a device between launches of kernels."""

import copy
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from quern import _dlpack, _native
from quern.device import Context
from quern.errors import InvalidError


def check_dtype(dtype: np.dtype[Any]) -> None:
    """Refuses a type whose bytes a kernel would misread."""
    if dtype.hasobject or not dtype.isnative:
        raise InvalidError(f"a kernel cannot take {dtype}: it needs numbers, in the host's byte order")


class _Loan:
    """Keeps a buffer for an array from DLPack, and is counted by its context meanwhile."""

    def __init__(self, buffer: "Buffer") -> None:
        self.buffer = buffer
        buffer.context._loans.add(id(self))

    def __del__(self) -> None:
        self.buffer.context._loans.discard(id(self))


class Buffer:
    """An array in C order on a context's device, within its budget. A new one holds junk."""

    def __init__(self, shape: int | Sequence[int], dtype: DTypeLike, context: Context) -> None:
        self.context = context
        self._dtype = np.dtype(dtype)
        self._shape = tuple(map(operator.index, shape if isinstance(shape, Sequence) else [shape]))
        check_dtype(self._dtype)
        if min(self._shape, default=0) < 0:
            raise InvalidError(f"a buffer cannot have the shape {self._shape}")
        self._shape, self._dtype = self._shape + self._dtype.shape, self._dtype.base
        self._offset = 0
        self._nbytes = self.size * self._dtype.itemsize
        self._buffer = _native.buffer_create(context._device, self._nbytes)

    @classmethod
    def from_array(cls, array: ArrayLike, context: Context) -> "Buffer":
        """A copy of an array in host memory."""
        array = np.asarray(array)
        buffer = cls(array.shape, array.dtype, context)
        buffer.write(array)
        return buffer

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def nbytes(self) -> int:
        return self._nbytes

    def __getitem__(self, rows: slice) -> "Buffer":
        """A run of rows, in the same memory. A kernel takes one that starts at a multiple of 16 bytes."""
        if not isinstance(rows, slice) or rows.step not in (None, 1) or not self._shape:
            raise TypeError("a buffer's index is a slice of its first axis, with no step")
        taken = range(self._shape[0])[rows]
        row_bytes = math.prod(self._shape[1:]) * self._dtype.itemsize
        part = copy.copy(self)
        part._shape = len(taken), *self._shape[1:]
        part._offset += taken.start * row_bytes
        part._nbytes = len(taken) * row_bytes
        return part

    def write(self, array: ArrayLike) -> None:
        """Copies in an array of the buffer's shape, whose type converts to the buffer's without loss."""
        array = np.asarray(array)
        if array.shape != self._shape:
            raise InvalidError(f"the array has the shape {array.shape}, and the buffer {self._shape}")
        array = array.astype(self._dtype, order="C", casting="safe", copy=False)
        _native.buffer_write(self._buffer, self._offset, array)

    def read(self, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """Waits for the context's work, and copies to the host: into `out`, if that is given."""
        if out is None:
            _native.admit_result(self._nbytes)
            out = np.empty(self._shape, self._dtype)
        if (out.shape, out.dtype) != (self._shape, self._dtype):
            raise InvalidError(f"`out` must have the shape {self._shape} and the type {self._dtype}")
        if out.flags.c_contiguous:
            _native.buffer_read(self._buffer, self._offset, out)
        else:
            out[...] = self.read()
        return out

    def clear(self) -> None:
        """Sets every byte to zero."""
        _native.buffer_clear(self._buffer, self._offset, self._nbytes)
        if self.context._loans:
            self.context.wait()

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
        """Shares the buffer's own memory, or gives a copy, as a `Simulator` does."""
        return _dlpack.lend(
            self.context,
            self._shape,
            self._dtype,
            share=self._share,
            read=self.read,
            max_version=max_version,
            dl_device=dl_device,
            copy=copy,
        )

    def _share(self, copy: bool) -> tuple[object, int]:
        if not copy:
            return _Loan(self), _native.buffer_pointer(self._buffer) + self._offset
        clone = Buffer(self._shape, self._dtype, self.context)
        _native.buffer_copy(clone._buffer, self._buffer, self._offset)
        return clone, _native.buffer_pointer(clone._buffer)
