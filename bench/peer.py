"""What sim_peers.py needs of a peer: a module whose `settings(circuit)` yields ways to run the circuit."""

from collections.abc import Callable
from typing import NamedTuple

from circuits import Matrix


class Operation(NamedTuple):
    matrix: Matrix  # targets[k] is bit k of its indices
    targets: tuple[int, ...]
    controls: tuple[int, ...]


class Run(NamedTuple):
    seconds: float  # of the timed gates alone
    amplitude: complex  # at the circuit's probe


class Setting(NamedTuple):
    name: str
    run: Callable[[], Run]
