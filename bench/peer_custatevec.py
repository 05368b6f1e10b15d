"""cuStateVec's SVUpdater with its default settings, called through its C interface on the first GPU.

The time runs from Apply, which fuses the gates, to the end of the work. Enqueueing is not counted, since
here it is mostly Python's time.
"""

import ctypes
import importlib.metadata
import time
from collections.abc import Iterator
from ctypes import byref, c_int32, c_int64, c_void_p
from functools import partial

import numpy as np

from circuits import Circuit, Gate
from peer import Run, Setting

COMPLEX128 = 5  # CUDA_C_64F
DENSE, DIAGONAL, ANTI_DIAGONAL = 1, 2, 4
ROW_MAJOR = 1
WIRE_ORDERING = 3


def load(package: str, name: str) -> ctypes.CDLL:
    path = next(file for file in importlib.metadata.files(package) or [] if file.name == name)
    return ctypes.CDLL(str(path.locate()), ctypes.RTLD_GLOBAL)


load("nvidia-cublas", "libcublasLt.so.13")
load("nvidia-cublas", "libcublas.so.13")
LIBRARY = load("custatevec-cu13", "libcustatevec.so.1")


def call(name: str, *arguments: object) -> None:
    status = getattr(LIBRARY, "custatevecEx" + name)(*arguments)
    if status != 0:
        raise RuntimeError(f"custatevecEx{name} gave status {status}")


def integers(values: tuple[int, ...]) -> ctypes.Array[c_int32] | None:
    return (c_int32 * len(values))(*values) if values else None


def enqueue(updater: c_void_p, gate: Gate) -> None:
    controls = gate.qubits[:1] if gate.name in ("cp", "cz", "cx") else ()
    targets = gate.qubits[len(controls) :]
    matrix = gate.matrix()[1::2, 1::2] if controls else gate.matrix()
    if gate.name in ("rz", "cp", "cz"):
        kind, entries = DIAGONAL, np.diag(matrix).copy()
    elif gate.name == "cx":
        kind, entries = ANTI_DIAGONAL, np.ones(2, dtype=np.complex128)
    else:
        kind, entries = DENSE, matrix
    call(
        "SVUpdaterEnqueueMatrix",
        *(updater, entries.ctypes.data_as(c_void_p), COMPLEX128, kind, ROW_MAJOR, 0),
        *(integers(targets), len(targets)),
        *(integers(controls), integers((1,) * len(controls)), len(controls)),
    )


def apply(updater: c_void_p, state: c_void_p, gates: list[Gate]) -> float:
    call("SVUpdaterClear", updater)
    for gate in gates:
        enqueue(updater, gate)
    call("StateVectorSynchronize", state)
    start = time.perf_counter()
    call("SVUpdaterApply", updater, state, None, 0)
    call("StateVectorSynchronize", state)
    return time.perf_counter() - start


def run(circuit: Circuit, updater: c_void_p, state: c_void_p) -> Run:
    call("StateVectorSetZeroState", state)
    if circuit.untimed:
        apply(updater, state, circuit.untimed)
    seconds = apply(updater, state, circuit.timed)
    # Applying gates may reorder the wires; amplitudes are indexed in the order of the moment.
    wires = (c_int32 * circuit.qubits)()
    call("StateVectorGetProperty", state, WIRE_ORDERING, wires, ctypes.c_size_t(ctypes.sizeof(wires)))
    index = sum((circuit.probe >> wire & 1) << bit for bit, wire in enumerate(wires))
    amplitude = np.zeros(1, dtype=np.complex128)
    span = c_int64(index), c_int64(index + 1)
    call("StateVectorGetState", state, amplitude.ctypes.data_as(c_void_p), COMPLEX128, *span, 1)
    call("StateVectorSynchronize", state)
    return Run(seconds, complex(amplitude[0]))


def settings(circuit: Circuit) -> Iterator[Setting]:
    """What is made here lives until the process ends; each circuit has a process of its own."""
    state_options, state, updater_options, updater = (c_void_p() for _ in range(4))
    wires = circuit.qubits
    call("ConfigureStateVectorSingleDevice", byref(state_options), COMPLEX128, wires, wires, 0, 0)
    call("StateVectorCreateSingleProcess", byref(state), state_options, None, 0, None)
    call("ConfigureSVUpdater", byref(updater_options), COMPLEX128, None, 0)
    call("SVUpdaterCreate", byref(updater), updater_options, None)
    version = importlib.metadata.version("custatevec-cu13")
    yield Setting(f"{version}, SVUpdater", partial(run, circuit, updater, state))
