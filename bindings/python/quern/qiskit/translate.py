"""A Qiskit circuit as OpenQASM 3, which the C library compiles and runs.

No name of the user's is written. Unbound angles become the array `parameters`. Matrices go beside the text,
where Qiskit's own exporter would decompose them.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from qiskit import QuantumCircuit, transpile
from qiskit.circuit import (
    BreakLoopOp,
    ContinueLoopOp,
    ControlFlowOp,
    ControlledGate,
    Gate,
    Measure,
    Operation,
    ParameterExpression,
    Qubit,
    Reset,
    Store,
)
from qiskit.circuit.classical import expr
from qiskit.circuit.controlflow import CASE_DEFAULT
from qiskit.circuit.library import DiagonalGate, UnitaryGate, get_standard_gate_name_mapping
from qiskit.exceptions import QiskitError

from quern.errors import InvalidError
from quern.qiskit.classical import Expressions
from quern.qiskit.errors import UnsupportedError
from quern.qiskit.wide import steps_of

_MOST_MATRIX_QUBITS = 10
_STANDARD = get_standard_gate_name_mapping()
# The other standard gates go through their definitions.
_BUILT_IN = {
    name: name
    for name in (
        "id", "x", "y", "z", "h", "s", "sdg", "t", "tdg", "sx", "sxdg", "p", "u", "u1", "u2", "u3",
        "rx", "ry", "rz", "cx", "cy", "cz", "ch", "csx", "cp", "cu", "cu1", "cu3", "crx", "cry", "crz",
        "swap", "rxx", "rzz", "ccx", "cswap", "rccx",
    )
} | {
    "c3sx": "c3sqrtx", "rcccx": "rc3x", "global_phase": "gphase",
    "ccz": "ctrl @ cz", "cs": "ctrl @ s", "csdg": "ctrl @ sdg",
}  # fmt: skip


class _Qubits(dict[Any, str]):
    """Numbers qubits as they are first used, so that idle ones take no memory."""

    def __missing__(self, qubit: Qubit) -> str:
        return self.setdefault(qubit, f"q[{len(self)}]")


@dataclass(frozen=True)
class _Scope:
    qubits: Mapping[Any, str]
    bits: Mapping[Any, int]
    before_break: str = ""
    conditional: bool = False


@dataclass(frozen=True)
class Save:
    """One of Aer's save instructions."""

    operation: Operation
    qubits: list[int]
    lines: int
    """That come before it."""
    follows_measurement: bool


@dataclass
class Translation:
    qubits: _Qubits
    bit_count: int
    lines: list[str] = field(default_factory=list)
    angles: list[Any] = field(default_factory=list)
    """The expression for each of `parameters`."""
    gates: dict[str, Any] = field(default_factory=dict)
    saves: list[Save] = field(default_factory=list)
    expressions: Expressions = field(default_factory=Expressions)
    touched: set[str] = field(default_factory=set)
    """The qubits that may not be 0."""
    writes_bits: bool = False

    @property
    def qubit_count(self) -> int:
        return max(len(self.qubits), 1)

    def text(self, lines: Sequence[str]) -> str:
        # Unlike stdgates.inc, this library gives u2 and u3 Qiskit's global phase.
        head = 'OPENQASM 3; include "qelib1.inc";'
        registers = f"qubit[{self.qubit_count}] q; bit[{max(self.bit_count, 1)}] c;"
        return "\n".join([head, registers, self.expressions.declarations(), *lines])


def translate(circuit: QuantumCircuit, kept_qubits: Sequence[Any]) -> Translation:
    """`kept_qubits` come first, in their order, even if they are idle."""
    if circuit.num_input_vars:
        raise UnsupportedError("quern does not take circuits with input variables")
    out = Translation(_Qubits({qubit: f"q[{i}]" for i, qubit in enumerate(kept_qubits)}), circuit.num_clbits)
    _circuit(out, circuit, _Scope(out.qubits, {bit: i for i, bit in enumerate(circuit.clbits)}))
    return out


def _angle(out: Translation, value: float | ParameterExpression) -> str:
    if isinstance(value, ParameterExpression) and value.parameters:
        out.angles.append(value)
        return f"parameters[{len(out.angles) - 1}]"
    if not math.isfinite(value := float(value)):
        raise InvalidError(f"an angle is {value}")
    return repr(value)


def _call(out: Translation, name: str, angles: Sequence[Any], qubits: Sequence[str]) -> None:
    arguments = f"({','.join([_angle(out, angle) for angle in angles])})" if angles else ""
    out.touched.update(qubits)
    out.lines.append(f"{name}{arguments} {','.join(qubits)};")


def _circuit(out: Translation, circuit: QuantumCircuit, scope: _Scope) -> None:
    if circuit.global_phase != 0:
        _call(out, "gphase", [circuit.global_phase], [])
    for instruction in circuit.data:
        name = instruction.name
        if name in ("barrier", "delay") and not isinstance(instruction.operation, Gate):
            continue
        qubits = [scope.qubits[qubit] for qubit in instruction.qubits]
        if instruction.is_standard_gate() and name in _BUILT_IN:
            _call(out, _BUILT_IN[name], instruction.params, qubits)
        else:
            _operation(
                out, instruction.operation, qubits, [scope.bits[bit] for bit in instruction.clbits], scope
            )


def _inline(
    out: Translation, circuit: QuantumCircuit, qubits: list[str], bits: list[int], scope: _Scope
) -> None:
    inner = dict(zip(circuit.qubits, qubits, strict=True)), dict(zip(circuit.clbits, bits, strict=True))
    _circuit(out, circuit, _Scope(*inner, scope.before_break, scope.conditional))


def _operation(
    out: Translation, operation: Operation, qubits: list[str], bits: list[int], scope: _Scope
) -> None:
    kind = getattr(operation, "base_class", None)
    if kind is Measure:
        out.lines.append(f"c[{bits[0]}] = measure {qubits[0]};")
        out.writes_bits = True
    elif kind is Reset:
        _call(out, "reset", [], qubits)
    elif kind is Store:
        place, value = out.expressions.place, out.expressions.value
        out.lines.append(f"{place(operation.lvalue, scope.bits)} = {value(operation.rvalue, scope.bits)};")
        out.writes_bits = True
    elif kind is BreakLoopOp:
        out.lines.append(f"{scope.before_break} break;")
    elif kind is ContinueLoopOp:
        out.lines.append("continue;")
    elif isinstance(operation, ControlFlowOp):
        _control_flow(out, operation, qubits, bits, replace(scope, conditional=True))
    elif gate := _direct_gate(out, operation):
        _call(out, *gate, qubits)
    elif (steps := steps_of(operation, not scope.conditional and out.touched.isdisjoint(qubits))) is not None:
        for step, operands, angles in steps:
            name = step if isinstance(step, str) else _given(out, step)
            _call(out, name, angles, [qubits[k] for k in operands])
    elif operation.name.startswith("save_") and operation.definition is None:
        if scope.conditional:
            raise UnsupportedError(f"quern cannot {operation.name} inside control flow")
        numbers = [int(qubit[2:-1]) for qubit in qubits]
        out.saves.append(Save(operation, numbers, len(out.lines), out.writes_bits))
    else:
        _inline(out, _definition(operation), qubits, bits, scope)


def _given(out: Translation, entries: Any) -> str:
    """The name of a matrix or a diagonal that goes beside the text."""
    name = f"matrix{len(out.gates)}"
    out.gates[name] = entries
    return name


def _direct_gate(out: Translation, gate: Operation) -> tuple[str, Sequence[Any]] | None:
    """The name and angles of a gate that needs no definition."""
    if isinstance(gate, DiagonalGate) and gate.num_qubits >= 1:
        return _given(out, gate.params), []
    if isinstance(gate, UnitaryGate) and 1 <= gate.num_qubits <= _MOST_MATRIX_QUBITS:
        return _given(out, gate.to_matrix()), []
    standard = _STANDARD[gate.name] if gate.name in _BUILT_IN else None
    if standard and isinstance(gate, standard.base_class):
        # A controlled CUGate has a UGate as its base, and gives it one parameter too many.
        return (_BUILT_IN[gate.name], gate.params) if len(gate.params) == len(standard.params) else None
    if (
        isinstance(gate, ControlledGate)
        and gate.num_qubits == gate.num_ctrl_qubits + gate.base_gate.num_qubits
    ):
        base = _direct_gate(out, gate.base_gate) if len(gate.params) == len(gate.base_gate.params) else None
        controls = (
            "ctrl @ " if gate.ctrl_state >> k & 1 else "negctrl @ " for k in range(gate.num_ctrl_qubits)
        )
        return base and ("".join(controls) + base[0], base[1])
    return None


def _definition(operation: Operation) -> QuantumCircuit:
    if getattr(operation, "definition", None) is not None:
        return operation.definition
    circuit = QuantumCircuit(operation.num_qubits, operation.num_clbits)
    if (
        isinstance(operation, Gate)
        and hasattr(operation, "__array__")
        and operation.num_qubits <= _MOST_MATRIX_QUBITS
    ):
        circuit.unitary(operation.to_matrix(), circuit.qubits)
        return circuit
    circuit.append(operation, circuit.qubits, circuit.clbits)
    try:
        return transpile(circuit, basis_gates=["u", "cx"], optimization_level=0, qubits_initially_zero=False)
    except QiskitError as error:
        raise UnsupportedError(f"quern cannot simulate the instruction '{operation.name}'") from error


def _control_flow(
    out: Translation, operation: Operation, qubits: list[str], bits: list[int], scope: _Scope
) -> None:
    def block(head: str, body: QuantumCircuit, before_break: str = scope.before_break) -> None:
        out.lines.append(f"{head} {{")
        _inline(out, body, qubits, bits, replace(scope, before_break=before_break))
        out.lines.append("}")

    match operation.name:
        case "box":
            block("box", operation.body)
        case "if_else":
            heads = f"if ({out.expressions.condition(operation.condition, scope.bits)})", "else"
            for head, body in zip(heads, operation.blocks, strict=False):
                block(head, body)
        case "while_loop":
            block(
                f"while ({out.expressions.condition(operation.condition, scope.bits)})",
                operation.blocks[0],
                "",
            )
        case "switch_case":
            target = out.expressions.value(expr.lift(operation.target), scope.bits)
            for number, (labels, body) in enumerate(operation.cases_specifier()):
                tests = ("true" if label is CASE_DEFAULT else f"{target} == {int(label)}" for label in labels)
                block(f"{'else ' if number else ''}if ({' || '.join(tests)})", body)
        case "for_loop" if isinstance(operation.params[0], range | tuple | list):
            values, variable, body = operation.params
            _for_loop(out, values, variable, body, block)
        case _:
            raise UnsupportedError(f"quern cannot simulate this '{operation.name}'")


def _for_loop(
    out: Translation,
    values: Sequence[int],
    variable: ParameterExpression | expr.Var | None,
    body: QuantumCircuit,
    block: Callable[[str, Any, str], None],
) -> None:
    if not isinstance(variable, expr.Var) and variable not in set(body.parameters):
        block(f"for int k in [1:{len(values)}]", body, "")
        return
    # Qiskit computes the angles, so each turn is written out, as a loop of one turn for `continue` to end.
    stop = f"stop{len(out.lines)}"
    out.lines.append(f"bool {stop} = false;")
    for value in values:
        if isinstance(variable, expr.Var):
            out.lines.append(f"{out.expressions.place(variable, {})} = {value};")
        turn = body if isinstance(variable, expr.Var) else body.assign_parameters({variable: value})
        block(f"if (!{stop}) for int k in [0:0]", turn, f"{stop} = true;")
