"""cuStateVec's SVUpdater with its default settings, called through its C interface on the first GPU.

The time runs from Apply, which fuses the gates, to the end of the work. Enqueueing is not counted, since
here it is mostly Python's time.
"""

import ctypes
import importlib.metadata
import time
from collections.abc import Callable, Iterator, Sequence
from ctypes import byref, c_int32, c_int64, c_void_p

import numpy as np
from numpy.typing import NDArray

from circuits import Circuit, Gate
from peer import Operation, Run, Setting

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


def enqueue(updater: c_void_p, operation: Operation) -> None:
    """As a diagonal or an anti-diagonal where it is one, which cuStateVec is quicker at."""
    matrix, targets, controls = operation
    kind, entries = DENSE, np.ascontiguousarray(matrix, np.complex128)
    for sparse, line in ((DIAGONAL, np.diag(entries)), (ANTI_DIAGONAL, np.diag(np.fliplr(entries)))):
        if np.count_nonzero(line) == np.count_nonzero(matrix):
            kind, entries = sparse, line.copy()
    call(
        "SVUpdaterEnqueueMatrix",
        *(updater, entries.ctypes.data_as(c_void_p), COMPLEX128, kind, ROW_MAJOR, 0),
        *(integers(targets), len(targets)),
        *(integers(controls), integers((1,) * len(controls)), len(controls)),
    )


class State:
    def __init__(self, qubits: int) -> None:
        self.qubits = qubits
        self._state, options = c_void_p(), c_void_p()
        self._updaters: list[c_void_p] = []
        call("ConfigureStateVectorSingleDevice", byref(options), COMPLEX128, qubits, qubits, 0, 0)
        call("StateVectorCreateSingleProcess", byref(self._state), options, None, 0, None)

    def close(self) -> None:
        for updater in self._updaters:
            call("SVUpdaterDestroy", updater)
        call("StateVectorDestroy", self._state)

    def _updater(self, operations: Sequence[Operation]) -> c_void_p:
        updater, options = c_void_p(), c_void_p()
        call("ConfigureSVUpdater", byref(options), COMPLEX128, None, 0)
        call("SVUpdaterCreate", byref(updater), options, None)
        self._updaters.append(updater)
        for operation in operations:
            enqueue(updater, operation)
        return updater

    def timer(self, untimed: Sequence[Operation], timed: Sequence[Operation]) -> Callable[[], float]:
        """Gives a call that runs both lists from |0...0>, and gives the seconds that the second took."""
        first, second = self._updater(untimed), self._updater(timed)

        def run() -> float:
            call("StateVectorSetZeroState", self._state)
            if untimed:
                call("SVUpdaterApply", first, self._state, None, 0)
            call("StateVectorSynchronize", self._state)
            start = time.perf_counter()
            call("SVUpdaterApply", second, self._state, None, 0)
            call("StateVectorSynchronize", self._state)
            return time.perf_counter() - start

        return run

    def amplitudes(self, indices: Sequence[int]) -> NDArray[np.complex128]:
        # Applying gates may reorder the wires; amplitudes are indexed in the order of the moment.
        wires = (c_int32 * self.qubits)()
        call(
            "StateVectorGetProperty", self._state, WIRE_ORDERING, wires, ctypes.c_size_t(ctypes.sizeof(wires))
        )
        values = np.zeros(len(indices), dtype=np.complex128)
        for k, index in enumerate(indices):
            stored = sum((index >> wire & 1) << bit for bit, wire in enumerate(wires))
            span = c_int64(stored), c_int64(stored + 1)
            call(
                "StateVectorGetState", self._state, values[k:].ctypes.data_as(c_void_p), COMPLEX128, *span, 1
            )
        call("StateVectorSynchronize", self._state)
        return values


def operation_of(gate: Gate) -> Operation:
    if gate.name in ("cp", "cz", "cx"):
        return Operation(gate.matrix()[1::2, 1::2], gate.qubits[1:], gate.qubits[:1])
    return Operation(gate.matrix(), gate.qubits, ())


def settings(circuit: Circuit) -> Iterator[Setting]:
    """What is made here lives until the process ends; each circuit has a process of its own."""
    state = State(circuit.qubits)
    run = state.timer(*([operation_of(gate) for gate in gates] for gates in (circuit.untimed, circuit.timed)))
    name = f"{importlib.metadata.version('custatevec-cu13')}, SVUpdater"
    yield Setting(name, lambda: Run(run(), complex(state.amplitudes([circuit.probe])[0])))
