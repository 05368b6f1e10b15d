"""A circuit that is translated and compiled once, and then run for each set of its parameters."""

import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter

from quern import _native
from quern._convert import result_array
from quern.circuit import Circuit
from quern.device import default_device, device_for, devices, shared_context
from quern.errors import DeviceError, InvalidError
from quern.qiskit.translate import translate
from quern.simulator import Shots, Simulator

# Up to here a state is not worth giving back.
_MOST_POOLED_QUBITS = 22
_SEED_STRIDE = 0x9E3779B97F4A7C15


class Session:
    """What the circuits of one job share: options, a stream of seeds, and the latest simulator."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self.options = options
        seed = options["seed_simulator"]
        self._seed = secrets.randbits(53) if seed is None else int(seed) % 2**64
        self._simulator: Simulator | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._release()

    def _release(self) -> None:
        if self._simulator:
            context, qubits = self._simulator.context, self._simulator.qubits
            self._simulator = None
            if qubits > _MOST_POOLED_QUBITS:
                context.trim()

    def next_seed(self) -> int:
        seed, self._seed = self._seed, (self._seed + _SEED_STRIDE) % 2**64
        return seed

    def device(self, circuit: Circuit, shots: int, runs: int) -> str:
        """For so many runs of a circuit; with 0 shots, each applies it."""
        name: str = self.options["device"] or default_device()
        if name == "GPU":
            gpus = [device.id for device in devices() if device.is_gpu]
            if not gpus:
                raise DeviceError("device='GPU' was asked for, and there is none")
            return gpus[0]
        if name != "auto":
            return "cpu" if name == "CPU" else name
        threads = self.options["max_parallel_threads"] or 0
        cpu_seconds, gpu_seconds = _native.circuit_estimate(circuit._circuit, shots, threads)
        return device_for(name, (runs * cpu_seconds, runs * gpu_seconds))

    def simulator(self, qubits: int, device: str) -> Simulator:
        limit = max(self.options["max_memory_mb"] or 0, 0) << 20
        context = shared_context(device, self.options["max_parallel_threads"] or 0, limit)
        if not self._simulator or (self._simulator.qubits, self._simulator.context) != (qubits, context):
            self._release()
            single = self.options["precision"] == "single"
            self._simulator = Simulator(qubits, context, dtype=np.complex64 if single else np.complex128)
        return self._simulator


def _evaluate(
    angles: Sequence[Any], parameters: Sequence[Any], values: NDArray[np.float64]
) -> NDArray[np.float64]:
    """A row of angles for each row of the parameters' values."""
    columns = dict(zip(parameters, values.T, strict=True))
    table = np.empty((len(values), len(angles)))
    for k, angle in enumerate(angles):
        if missing := [parameter.name for parameter in angle.parameters if parameter not in columns]:
            raise InvalidError(f"the parameter '{missing[0]}' has no value")
        if isinstance(angle, Parameter):
            table[:, k] = columns[angle]
        else:
            used = list(angle.parameters)
            rows = zip(*(columns[parameter].tolist() for parameter in used), strict=True)
            table[:, k] = [angle.bind_all(dict(zip(used, row, strict=True))) for row in rows]
    return table


class Plan:
    """`values` has a row for each set, and a column for each of `parameters`."""

    def __init__(
        self,
        session: Session,
        circuit: QuantumCircuit,
        parameters: Sequence[Any],
        values: NDArray[np.float64],
        kept_qubits: Sequence[Any] = (),
    ) -> None:
        if not session.options["enable_truncation"]:
            kept_qubits = list(dict.fromkeys([*kept_qubits, *circuit.qubits]))
        self.session = session
        self.translation = translate(circuit, kept_qubits)
        self._angles = _evaluate(self.translation.angles, parameters, values)
        self._compiled: dict[int | None, Circuit] = {}
        self._devices: dict[Circuit, str] = {}

    def _circuit(self, row: int, lines: int | None) -> Circuit:
        """The whole circuit; or its first lines, and then a gate that makes every measurement take effect."""
        if lines in self._compiled:
            self._compiled[lines].bind(self._angles[row])
        else:
            out = self.translation
            text = out.text(out.lines if lines is None else [*out.lines[:lines], "p(0) q;"])
            self._compiled[lines] = Circuit(text, parameters=self._angles[row], gates=out.gates)
        return self._compiled[lines]

    def _simulator(self, circuit: Circuit, shots: int, runs: int = 1) -> Simulator:
        """The device is chosen once, for all the sets of parameters."""
        if circuit not in self._devices:
            self._devices[circuit] = self.session.device(circuit, shots, runs * len(self._angles))
        return self.session.simulator(circuit.qubits, self._devices[circuit])

    def run(self, row: int, shots: int, seed: int, sequence: bool) -> Shots:
        """Keys have all the circuit's bits, the first on the right."""
        circuit = self._circuit(row, None)
        return self._simulator(circuit, shots).run(circuit, shots, seed=seed, sequence=sequence)

    def sequence(self, row: int, shots: int, seed: int) -> tuple[NDArray[np.uint8], NDArray[np.intp]]:
        """The same without a dictionary: a row of digits for each key, and each shot's row."""
        circuit, order = self._circuit(row, None), result_array(shots, np.intp)
        simulator = self._simulator(circuit, shots)
        keys = _native.circuit_run_for_keys(circuit._circuit, simulator._sim, shots, seed, order)
        return np.frombuffer(keys, np.uint8).reshape(-1, max(self.translation.bit_count, 1)), order

    def states(self, row: int, lines: int, shots: int, seed: int) -> Iterator[Simulator]:
        """The state after so many lines; or if that depends on chance, its state in each shot."""
        circuit = self._circuit(row, lines)
        runs = shots if circuit.is_dynamic else 1
        simulator = self._simulator(circuit, 0, runs)
        simulator.seed(seed)
        for _ in range(runs):
            simulator.restart()
            simulator.apply(circuit)
            yield simulator

    def mean(self, row: int, lines: int, seed: int, observe: Callable[[Simulator], Any]) -> Any:
        total, count = 0, 0
        for simulator in self.states(row, lines, self.session.options["shots"], seed):
            total += observe(simulator)
            count += 1
        return total / count
