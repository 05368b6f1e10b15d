"""A quantum circuit simulator, Groth16, fflonk, MSMs, NTTs, UniversalHash and your own kernels.

Each runs on CUDA, HIP, OpenCL or the CPU. The Qiskit back end is in `quern.qiskit`, which needs Qiskit.
"""

from quern import _native, curves, fflonk, groth16, kernel, uhash
from quern.ansatz import Angle, Ansatz, Observable, Sweep, SweepResult, run_batch
from quern.circuit import Circuit
from quern.device import Context, Device, devices
from quern.errors import DeviceError, InvalidError, MismatchError, NoMemoryError, QuernError, RejectedError
from quern.noise import Channel, Noise
from quern.probe import Probe
from quern.simulation import Results, Saved, simulate
from quern.simulator import Shots, Simulator

__version__ = _native.version
__all__ = [
    "Angle",
    "Ansatz",
    "Channel",
    "Circuit",
    "Context",
    "Device",
    "DeviceError",
    "InvalidError",
    "MismatchError",
    "NoMemoryError",
    "Noise",
    "Observable",
    "Probe",
    "QuernError",
    "RejectedError",
    "Results",
    "Saved",
    "Shots",
    "Simulator",
    "Sweep",
    "SweepResult",
    "curves",
    "devices",
    "fflonk",
    "groth16",
    "kernel",
    "run_batch",
    "simulate",
    "uhash",
]
