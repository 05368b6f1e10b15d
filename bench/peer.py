"""What sim_peers.py needs of a peer: a module whose `settings(circuit)` yields ways to run the circuit."""

from collections.abc import Callable
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float  # of the timed gates alone
    amplitude: complex  # at the circuit's probe


class Setting(NamedTuple):
    name: str
    run: Callable[[], Run]
