"""Devices, and the contexts that work runs in."""

import contextlib
import functools
import itertools
import os
import warnings
from dataclasses import dataclass
from typing import Literal

from quern import _native
from quern._convert import choice
from quern.errors import DeviceError


@dataclass(frozen=True)
class Device:
    id: str
    """What `Context` takes: "cpu", "cuda:0", "hip:0", "opencl:1"."""
    name: str
    detail: str
    is_gpu: bool
    has_doubles: bool
    compute_units: int
    memory: int
    largest_buffer: int
    uuid: str | None
    pci_address: str | None
    wave_width: int
    """Items that run in step: 1 on a CPU, and 0 where the driver does not tell."""
    largest_group: int
    """The most items in one group of a launch."""
    shared_bytes: int
    """The most shared memory of one group."""
    vendor: str
    architecture: str | None
    """As in "sm_90", "gfx942" or "avx2". OpenCL does not tell."""


class _Drivers:
    """In the child of a fork, a driver that the parent has loaded fails or hangs."""

    def __init__(self) -> None:
        self.loaded_by: int | None = None
        self.found_gpu = False
        self.are_started = False  # a context has been made on a GPU
        self.seconds_lost = 0.0  # by the jobs that ran on the CPU to save that start

    def claim(self) -> bool:
        """Whether this process may load drivers, which it is about to."""
        self.loaded_by = self.loaded_by or os.getpid()
        return self.loaded_by == os.getpid()

    def usable(self, device: str) -> str:
        if device.startswith("cpu") or self.claim():
            return device
        cause = "the drivers were loaded before this process was forked; use multiprocessing's 'spawn'"
        if device != "auto":
            raise DeviceError(f"{device} cannot be used: {cause}")
        if self.found_gpu:
            warnings.warn(f"running on the CPU: {cause}", RuntimeWarning, stacklevel=3)
        return "cpu"


_drivers = _Drivers()


def devices() -> list[Device]:
    """Every device that this process can use."""
    backends = itertools.takewhile(bool, map(_native.backend_name, itertools.count()))
    found: list[Device] = []
    for backend in backends if _drivers.claim() else ["cpu"]:
        with contextlib.suppress(DeviceError):
            found += [Device(*info) for info in _native.devices(str(backend))]
    _drivers.found_gpu |= any(device.is_gpu for device in found)
    return found


def default_device() -> str:
    return os.environ.get("QUERN_DEVICE") or "auto"


def device_for(device: str | None, job: tuple[float, float]) -> str:
    """Under "auto", "cpu" if that is quicker for a job with this estimate.

    Jobs that are too small to start a GPU add up: it starts once they have lost as much time as that takes.
    """
    name = device or default_device()
    if name != "auto" or _native.device_for(name, job, True) != name:
        return _native.device_for(name, job, True)
    cpu_seconds, gpu_seconds = job
    _drivers.seconds_lost += cpu_seconds - gpu_seconds
    return _native.device_for(name, (_drivers.seconds_lost, 0), _drivers.are_started)


class Context:
    """One device and a budget of its memory, in bytes. Threads may share a context, and then take turns.

    `device` is "auto", "cpu", "cuda[:N]", "hip[:N]" or "opencl[:N]"; by default the variable QUERN_DEVICE, or
    else the first GPU, or else the CPU. `cross_check` names a second device that repeats all work.
    `guard_buffers` makes a launch of your kernel raise MismatchError if it writes just outside an array.
    """

    def __init__(
        self,
        device: str | None = None,
        *,
        memory_limit: int = 0,
        on_pressure: Literal["fallback", "wait", "fail"] = "fallback",
        wait_seconds: float = 30,
        threads: int = 0,
        cross_check: str | None = None,
        guard_buffers: bool = False,
    ) -> None:
        self._device, info = _native.context_create(
            _drivers.usable(device or default_device()),
            memory_limit,
            choice("on_pressure", on_pressure, ("fallback", "wait", "fail")),
            wait_seconds,
            threads,
            cross_check and _drivers.usable(cross_check),
            guard_buffers,
        )
        self.device = Device(*info)
        self._loans: set[int] = set()  # arrays that share its buffers through DLPack; launches then wait
        _drivers.found_gpu |= self.device.is_gpu
        _drivers.are_started |= self.device.is_gpu

    @property
    def fallback(self) -> str | None:
        """Why work last left the device, if any has. That also gave a RuntimeWarning."""
        return _native.context_fallback(self._device)

    @functools.cached_property
    def stream(self) -> int:
        """The cudaStream_t, hipStream_t or cl_command_queue that its work runs on; 0 on the CPU."""
        return _native.context_stream(self._device)

    def wait(self) -> None:
        """Waits for the work that has been started."""
        _native.context_wait(self._device)

    def trim(self) -> None:
        """Gives back the memory that is kept for reuse."""
        _native.context_trim(self._device)


@functools.lru_cache(maxsize=8)
def _shared_context(device: str, threads: int, memory_limit: int, _process: int) -> Context:
    return Context(device, threads=threads, memory_limit=memory_limit)


def shared_context(device: str, threads: int, memory_limit: int) -> Context:
    """For callers with many short jobs, as a new context first tests its device."""
    return _shared_context(device, threads, memory_limit, os.getpid())


def context_of(device: Context | str | None, job: tuple[float, float] | None = None) -> Context:
    """`job` is the estimate of all that a new context will do, if that is known."""
    if isinstance(device, Context):
        return device
    return Context(device_for(device, job) if job else device)
