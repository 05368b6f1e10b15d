"""The refusal of what Aer has and quern lacks."""

from qiskit.exceptions import QiskitError

from quern.errors import QuernError


class UnsupportedError(QuernError, QiskitError):
    """Names the option or the instruction."""
