"""Your own kernels, compiled from text and launched on any device. docs/language.md has their language."""

import functools
import os
import struct
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from quern import _dlpack, _native
from quern._convert import choice
from quern.buffer import Buffer, check_dtype
from quern.device import Context, context_of
from quern.errors import InvalidError

__all__ = ["Buffer", "Kernel", "Launch", "Module", "read", "tune", "update", "write"]

Array: TypeAlias = Buffer | NDArray[Any] | _dlpack.Lender
Operand: TypeAlias = tuple[int, int, int, Any, int, int]  # see read_operand in native/kernel.c
Comparison: TypeAlias = Literal["declared", "floats", "doubles", "bytes", "none"]
Numbers: TypeAlias = np.generic | NDArray[Any] | bytes | tuple[np.generic | NDArray[Any], ...]

_READ, _WRITE, _UPDATE = 1, 2, 3
_IN_BUFFER, _IN_NUMPY, _IN_DLPACK_ON_HOST, _IN_DLPACK_ON_DEVICE, _TO_GATHER = range(5)
_COMPARISONS = "declared", "floats", "doubles", "bytes", "none"


def _mark(array: Array, access: int, compare: str) -> Operand:
    comparison = 0 if compare == "declared" else choice("compare", compare, _COMPARISONS)
    if isinstance(array, Buffer):
        return access, comparison, _IN_BUFFER, array._buffer, array._offset, array._nbytes
    if isinstance(array, np.ndarray):
        check_dtype(array.dtype)
        flags = array.flags
        if access != _READ and not flags.writeable:
            raise InvalidError("an array that the kernel writes is read-only")
        return access, comparison, _IN_NUMPY if flags.c_contiguous else _TO_GATHER, array, 0, 0
    if not hasattr(array, "__dlpack__"):
        raise TypeError(f"an operand is a Buffer, or an array of NumPy or DLPack; not {type(array).__name__}")
    return access, comparison, _TO_GATHER, array, 0, 0


def read(array: Array) -> Operand:
    """Marks an array that the kernel declares const."""
    return _mark(array, _READ, "declared")


def write(array: Array, compare: Comparison = "declared") -> Operand:
    """Marks an array of which the kernel writes every byte, and needs nothing that was there.

    `compare` is how the cross-check and the tuner compare it. By default a buffer that the kernel declares as
    float or double may differ by the launch's tolerance, and any other not at all.
    """
    return _mark(array, _WRITE, compare)


def update(array: Array, compare: Comparison = "declared") -> Operand:
    """Marks an array that the kernel reads and writes, or writes only in part."""
    return _mark(array, _UPDATE, compare)


@functools.lru_cache
def _struct_of(*types: type) -> struct.Struct | None:
    """The C struct of NumPy's scalars, if the module `struct` knows them all."""
    codes = [np.dtype(kind).char if issubclass(kind, np.number) else "V" for kind in types]
    if not codes or not set(codes) <= set("bBhHiIlLqQfd"):
        return None
    return struct.Struct("".join(codes) + "0" + max(codes, key=struct.calcsize))


def _bytes_of(numbers: Numbers) -> bytes:
    """A tuple is laid out as C lays out a struct of its members."""
    if type(numbers) is bytes:
        return numbers
    members = numbers if isinstance(numbers, tuple) else (numbers,)
    if layout := _struct_of(*map(type, members)):
        return layout.pack(*members)
    if not isinstance(numbers, (tuple, np.generic, np.ndarray, int, float)):
        return bytes(memoryview(numbers))
    packed, widest = b"", 1
    for member in members:
        if not isinstance(member, (np.generic, np.ndarray)):
            raise TypeError(f"{member!r} has no C type; give it one, as in np.uint32(...) or np.float32(...)")
        dtype = member.dtype
        check_dtype(dtype)
        widest = max(widest, dtype.alignment)
        packed += bytes(-len(packed) % dtype.alignment) + bytes(member.data)
    return packed + bytes(-len(packed) % widest)


class Module:
    """The kernels of a text, or of a file that is given as a path, compiled for a device.

    The text may include `headers` by their names, and quern's "kernels/...". The code is cached on disk. If
    it does not compile, the InvalidError has the complaint, with `name` and the text's own line numbers.
    """

    def __init__(
        self,
        source: str | os.PathLike[str],
        device: Context | str | None = None,
        *,
        name: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        self.context = context_of(device)
        if isinstance(source, str):
            main = os.fsencode(name or "kernel.c"), source.encode()
        else:
            main = os.fsencode(name or source), Path(source).read_bytes()
        others = ((os.fsencode(header), text.encode()) for header, text in (headers or {}).items())
        self._module = _native.module_compile(self.context._device, (main, *others))

    def kernel(self, name: str) -> "Kernel":
        return Kernel(self, name)


class Kernel:
    """One QK_KERNEL of a module. Call it to launch it."""

    def __init__(self, module: Module, name: str) -> None:
        self._module = module
        self._kernel = _native.module_kernel(module._module, name)
        self.context = module.context
        self.name = name

    def bind(
        self,
        *operands: Operand,
        args: Numbers,
        count: int = 0,
        groups: int = 0,
        items: int = 0,
        shared_bytes: int = 0,
        table: Numbers = b"",
        tolerance: float = 0,
    ) -> "Launch":
        """A launch to call later, any number of times, or to give to `tune`.

        There is an operand, from `read`, `write` or `update`, for each name in its QK_BUFFERS. `args`
        is its struct: a tuple of NumPy numbers, or its bytes, as from a ctypes.Structure. So is `table`, for
        QK_TABLE. Both are copied now, and the operands are read at each launch.

        Give either `count`, for enough groups for that many things, or `groups`. A group's `items` are by
        default the kernel's max_items. `tolerance` is how far the cross-check and the tuner let real numbers
        differ, as a fraction of the largest; by default 1e-4 for floats and 1e-12 for doubles.

        Nothing checks the kernel's own indices: like any C function, it must stay within its arrays.
        """
        shape = count, groups, items, shared_bytes
        return Launch(self, (self._kernel, _bytes_of(args), *shape, _bytes_of(table), tolerance, operands))

    def __call__(
        self,
        *operands: Operand,
        args: Numbers,
        count: int = 0,
        groups: int = 0,
        items: int = 0,
        shared_bytes: int = 0,
        table: Numbers = b"",
        tolerance: float = 0,
    ) -> None:
        """Launches the kernel now, as `bind(...)()` would."""
        args, table, context = _bytes_of(args), _bytes_of(table), self.context
        launch = self._kernel, args, count, groups, items, shared_bytes, table, tolerance, operands
        if not _native.kernel_launch(context._device, launch, context._loans):
            Launch(self, launch)._gather_and_run()


class Launch:
    """A kernel with its operands and numbers. Call it to launch it.

    When a call returns, NumPy's and DLPack's arrays have their results. Work on a `Buffer` may go on: see
    `Context.wait`.
    """

    def __init__(self, kernel: Kernel, launch: tuple[Any, ...]) -> None:
        self.kernel, self._launch = kernel, launch

    def __call__(self) -> None:
        context = self.kernel.context
        if not _native.kernel_launch(context._device, self._launch, context._loans):
            self._gather_and_run()

    def _gather(self, copies: dict[int, NDArray[Any]]) -> tuple[object, ...]:
        """Borrows DLPack's arrays. NumPy's that are not contiguous go into `copies`, by their id."""

        def gathered(operand: Operand) -> Operand:
            access, comparison, place, array, _, _ = operand
            if place != _TO_GATHER:
                return operand
            if isinstance(array, np.ndarray):
                if id(array) not in copies:
                    copies[id(array)] = array.copy("C")
                return access, comparison, _IN_NUMPY, copies[id(array)], 0, 0
            on_host, capsule = _dlpack.borrow(array, self.kernel.context)
            return access, comparison, _IN_DLPACK_ON_HOST if on_host else _IN_DLPACK_ON_DEVICE, capsule, 0, 0

        return *self._launch[:-1], tuple(map(gathered, self._launch[-1]))

    def _gather_and_run(self) -> None:
        context = self.kernel.context
        copies: dict[int, NDArray[Any]] = {}
        _native.kernel_launch(context._device, self._gather(copies), context._loans)
        for access, _, _, array, _, _ in self._launch[-1]:
            if access != _READ and id(array) in copies:
                array[...] = copies[id(array)]


def tune(launches: Iterable[Launch]) -> Launch:
    """The fastest of several launches that do the same work. It changes no array, and is cached on disk.

    Those that the device cannot run are passed over. If two write different results to one array, that is a
    MismatchError.
    """
    listed = list(launches)
    contexts = {launch.kernel.context for launch in listed}
    if len(contexts) != 1:
        raise InvalidError("tuning needs at least one launch, and all of one context")
    copies: dict[int, NDArray[Any]] = {}
    return listed[
        _native.kernel_tune(contexts.pop()._device, tuple(launch._gather(copies) for launch in listed))
    ]
