"""The BackendV2."""

import functools
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray
from qiskit import QuantumCircuit
from qiskit.circuit import BreakLoopOp, ContinueLoopOp, Instruction, Parameter, Store, library
from qiskit.circuit.controlflow import get_control_flow_name_mapping
from qiskit.providers import BackendV2, JobStatus, JobV1, Options
from qiskit.result import Result
from qiskit.result.models import ExperimentResult, ExperimentResultData
from qiskit.transpiler import Target

from quern import _native
from quern.errors import InvalidError
from quern.qiskit import saves
from quern.qiskit.errors import UnsupportedError
from quern.qiskit.plan import Plan, Session
from quern.qiskit.result import QuernResult, ShotData
from quern.simulator import Shots

Binds: TypeAlias = Mapping[Parameter, Sequence[float]]

_MOST_QUBITS = 48
_DEFAULTS = {
    "shots": 1024,
    "memory": False,
    "seed_simulator": None,
    "method": "automatic",
    "device": None,
    "precision": "double",
    "enable_truncation": True,
    "max_parallel_threads": None,
    "max_memory_mb": None,
}
_CHOICES = {"method": ("automatic", "statevector"), "precision": ("double", "single")}


def checked(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are set. As in Aer, None leaves one unset."""
    given = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        if name not in _DEFAULTS:
            raise UnsupportedError(f"quern has no option '{name}'; it has {', '.join(_DEFAULTS)}")
        if name in _CHOICES and value not in _CHOICES[name]:
            raise UnsupportedError(f"quern has no {name} '{value}'; it has {' and '.join(_CHOICES[name])}")
    if given.get("shots", 1) < 1:
        raise InvalidError(f"there cannot be {given['shots']} shots")
    return given


def _target() -> Target:
    target = Target(num_qubits=_MOST_QUBITS)
    for gate in library.get_standard_gate_name_mapping().values():
        target.add_instruction(gate)
    any_width = get_control_flow_name_mapping() | dict.fromkeys(
        [*saves.NAMES, "set_statevector"], Instruction
    )
    any_width |= {
        "break_loop": BreakLoopOp,
        "continue_loop": ContinueLoopOp,
        "store": Store,
        "unitary": library.UnitaryGate,
        "diagonal": library.DiagonalGate,
        "initialize": library.Initialize,
        "mcx": library.MCXGate,
        "mcphase": library.MCPhaseGate,
    }
    for name, kind in any_width.items():
        target.add_instruction(kind, name=name)
    return target


class _Job(JobV1):
    """Is done when it is made."""

    def __init__(self, backend: BackendV2, result: Result) -> None:
        super().__init__(backend, result.job_id)
        self._result = result

    def submit(self) -> None:
        pass

    def result(self, timeout: float | None = None) -> Result:
        return self._result

    def status(self) -> JobStatus:
        return JobStatus.DONE


def _table(binds: Binds) -> tuple[list[Parameter], NDArray[np.float64]]:
    """Aer's `parameter_binds` for one circuit, as parameters and a row for each set of their values."""
    if len({len(values) for values in binds.values()}) > 1:
        raise InvalidError("parameter_binds must give every parameter as many values")
    return list(binds), np.array(list(binds.values()), np.float64).T if binds else np.empty((1, 0))


def _result_bytes(outcome: Shots, bits: int) -> int:
    """About what Qiskit's form takes: an entry in hexadecimal for each key, and two lists of the shots."""
    return len(outcome.counts) * (200 + bits // 4) + 48 * len(outcome.sequence)


def _experiments(session: Session, circuit: QuantumCircuit, binds: Binds) -> Iterator[ExperimentResult]:
    parameters, values = _table(binds)
    plan = Plan(session, circuit, parameters, values)
    if plan.translation.saves:  # which need the circuit's own numbering
        plan = Plan(session, circuit, parameters, values, circuit.qubits)
    shots, memory = session.options["shots"], bool(session.options["memory"])
    header = {
        "name": circuit.name,
        "n_qubits": circuit.num_qubits,
        "memory_slots": circuit.num_clbits,
        "creg_sizes": [[register.name, register.size] for register in circuit.cregs],
        "metadata": circuit.metadata,
    }
    for row in range(len(values)):
        start, seed = time.perf_counter(), session.next_seed()
        data = {
            save.operation.label: saves.result_of(save, plan, row, seed) for save in plan.translation.saves
        }
        if len(data) != len(plan.translation.saves):
            raise InvalidError("two save instructions have the same label")
        if plan.translation.writes_bits:
            outcome = plan.run(row, shots, seed, memory)
            _native.admit_result(_result_bytes(outcome, circuit.num_clbits))
        yield ExperimentResult(
            shots,
            True,
            ShotData(outcome, **data) if plan.translation.writes_bits else ExperimentResultData(**data),
            status="DONE",
            header=header,
            seed_simulator=seed,
            time_taken=time.perf_counter() - start,
        )


class QuernSimulator(BackendV2):
    """Stands where AerSimulator does. Circuits need no transpiling."""

    def __init__(self, **options: Any) -> None:
        super().__init__(name="quern", backend_version=_native.version)
        self.set_options(**options)

    @classmethod
    def _default_options(cls) -> Options:
        return Options(**_DEFAULTS)

    @classmethod
    def from_backend(cls, backend: BackendV2, **options: Any) -> NoReturn:
        raise UnsupportedError("quern has no 'from_backend', as it has no 'noise_model'")

    @functools.cached_property
    def target(self) -> Target:
        return _target()

    @property
    def max_circuits(self) -> None:
        return None

    def set_options(self, **options: Any) -> None:
        unset = {name: _DEFAULTS[name] for name in options if name in _DEFAULTS}
        super().set_options(**unset | checked(options))

    def session(self, options: Mapping[str, Any]) -> Session:
        """For one job, whose options override the back end's."""
        return Session(_DEFAULTS | checked(dict(self.options)) | checked(options))

    def run(
        self,
        circuits: QuantumCircuit | Iterable[QuantumCircuit],
        parameter_binds: Sequence[Binds] | None = None,
        **options: Any,
    ) -> JobV1:
        """Returns when the work is done, so that Ctrl-C stops it."""
        circuits = [circuits] if isinstance(circuits, QuantumCircuit) else list(circuits)
        binds = parameter_binds or [{}] * len(circuits)
        if len(binds) != len(circuits):
            raise InvalidError(f"parameter_binds has {len(binds)} entries for {len(circuits)} circuits")
        start = time.perf_counter()
        with self.session(options) as session:
            results = [
                result
                for pair in zip(circuits, binds, strict=True)
                for result in _experiments(session, *pair)
            ]
        result = QuernResult(
            backend_name=self.name,
            backend_version=self.backend_version,
            job_id=str(uuid.uuid4()),
            success=True,
            results=results,
            status="COMPLETED",
            time_taken=time.perf_counter() - start,
        )
        return _Job(self, result)
