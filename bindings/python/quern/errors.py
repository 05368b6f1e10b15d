"""An exception for each status of the C API."""

from typing import NoReturn


class QuernError(Exception):
    """The base of all of them."""


class InvalidError(QuernError, ValueError):
    """A bad argument or bad input."""


class DeviceError(QuernError):
    """The device is missing, lacks a feature or failed."""


class NoMemoryError(QuernError, MemoryError):
    """The device, the host or the budget has too little memory."""


class MismatchError(QuernError):
    """A known-answer test, a cross-check or a guard word found a wrong result."""


class RejectedError(QuernError):
    """A proof is not valid."""


def raise_status(status: int, message: str) -> NoReturn:
    """For the extension module. A cancelled call never comes here: what cancelled it was an exception."""
    kinds = {1: InvalidError, 2: DeviceError, 3: NoMemoryError, 5: MismatchError, 6: RejectedError}
    raise kinds.get(status, QuernError)(message)
