"""A quantum circuit simulator, fflonk, UniversalHash and your own kernels, on CUDA, HIP, OpenCL or the CPU.

The Qiskit back end is in `quern.qiskit`, which needs Qiskit.
"""

from quern import _native, fflonk, kernel, uhash
from quern.circuit import Circuit
from quern.device import Context, Device, devices
from quern.errors import DeviceError, InvalidError, MismatchError, NoMemoryError, QuernError, RejectedError
from quern.simulator import Shots, Simulator

__version__ = _native.version
__all__ = [
    "Circuit",
    "Context",
    "Device",
    "DeviceError",
    "InvalidError",
    "MismatchError",
    "NoMemoryError",
    "QuernError",
    "RejectedError",
    "Shots",
    "Simulator",
    "devices",
    "fflonk",
    "kernel",
    "uhash",
]
