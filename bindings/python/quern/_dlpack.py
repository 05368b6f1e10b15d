"""DLPack's Python protocol, for all that is lent or borrowed through it."""

from collections.abc import Callable
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from quern import _native
from quern.device import Context
from quern.errors import InvalidError, NoMemoryError

Device: TypeAlias = tuple[int, int]

_DEVICE_TYPES = {"cpu": 1, "cuda": 2, "opencl": 4, "hip": 10}
_HOST = _DEVICE_TYPES["cpu"], 0
_IN_HOST_MEMORY = 1, 3, 11  # ordinary, and pinned by CUDA or ROCm
_CUDA_MANAGED = 13
_TYPE_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}


class Lender(Protocol):
    def __dlpack_device__(self) -> Device: ...

    @property
    def __dlpack__(self) -> Callable[..., object]: ...


def device_of(context: Context) -> Device:
    backend, _, number = context.device.id.partition(":")
    return _DEVICE_TYPES[backend], int(number) if number.isdigit() else 0


def lend(
    context: Context,
    shape: tuple[int, ...],
    dtype: np.dtype[Any],
    *,
    share: Callable[[bool], tuple[object, int]],
    read: Callable[[], NDArray[Any]],
    max_version: tuple[int, int] | None,
    dl_device: Device | None,
    copy: bool | None,
) -> object:
    """The capsule for a call of `__dlpack__` with the last three arguments.

    `share(copy)` gives the owner and the address of the data on the device, or of a copy there, with no work
    pending on it. `read()` gives a copy on the host.
    """
    device = device_of(context)
    wanted = device if dl_device is None else tuple(dl_device)
    if wanted != device and (copy is False or wanted != _HOST):
        raise BufferError(f"the data can be shared on {context.device.id}, or copied to the CPU")
    if dtype.kind not in _TYPE_CODES or dtype.char in "gG":
        raise BufferError(f"DLPack has no type for {dtype}")
    layout = np.array(shape, np.int64).tobytes(), (_TYPE_CODES[dtype.kind], 8 * dtype.itemsize)
    versioned = max_version is not None and max_version[0] >= 1
    may_copy_to_host = copy and (dl_device is None or wanted == _HOST)
    if wanted == device and not (may_copy_to_host and device[0] == _DEVICE_TYPES["opencl"]):
        try:
            return _native.dlpack(*share(bool(copy)), *layout, device, versioned, bool(copy))
        except (InvalidError, NoMemoryError) as error:
            if not may_copy_to_host:
                raise BufferError(f"{error}; the data can be copied to the CPU") from None
    array = read()
    return _native.dlpack(array, array.ctypes.data, *layout, _HOST, versioned, True)


def borrow(array: Lender, context: Context) -> tuple[bool, object]:
    """Whether the array is in host memory, and a capsule whose data is ready for the context's stream."""
    kind, number = array.__dlpack_device__()
    on_host = kind in _IN_HOST_MEMORY
    device = _DEVICE_TYPES["cuda"] if kind == _CUDA_MANAGED else kind, number
    if not on_host and (device != device_of(context) or kind == _DEVICE_TYPES["opencl"]):
        raise InvalidError(
            f"{context.device.id} cannot reach DLPack's device {int(kind)}:{number}; copy it to the CPU"
        )
    stream = None if on_host else context.stream
    try:
        return on_host, array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # the protocol's way to find a lender from before version 1
        return on_host, array.__dlpack__(stream=stream)
