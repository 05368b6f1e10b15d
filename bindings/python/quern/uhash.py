"""UniversalHash v4, a memory-hard proof of work.

A revision is the release of uhash-core whose function is meant: "0.4", which is also that of 0.2, or "0.5.1".
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quern import _native
from quern._convert import Integers, unsigned
from quern.device import Context, context_of

_PROOF = np.dtype([("nonce", np.uint64), ("hash", "V32")])
_PROOFS_AT_ONCE = 4096


def header(seed: bytes, address: str, timestamp: int) -> bytes:
    """A miner's header. The seed has 32 bytes."""
    return _native.uhash_header(seed, address, timestamp)


def digest(header: bytes, nonce: int, *, revision: str = "0.4") -> bytes:
    """One hash, on the CPU, which for one is quicker than any card."""
    return _native.uhash(header, nonce, revision)


class Solution(NamedTuple):
    nonce: int
    hash: bytes


class Hasher:
    """Keeps its device memory from one call to the next."""

    def __init__(self, device: Context | str | None = None, *, revision: str = "0.4") -> None:
        self.context = context_of(device)
        self._hasher = _native.uhasher_create(self.context._device, revision)
        self._revision = revision

    @property
    def revision(self) -> str:
        """The revision that all its hashes are of."""
        return self._revision

    def batch(self, header: bytes, nonces: Integers) -> NDArray[np.uint8]:
        """A row of 32 bytes for each nonce."""
        listed = unsigned(nonces, np.uint64)
        hashes = np.empty((len(listed), 32), np.uint8)
        _native.uhash_batch(self._hasher, header, listed, hashes)
        return hashes

    def search(
        self, header: bytes, difficulty: int, first: int = 0, last: int = 2**64 - 1
    ) -> Solution | None:
        """The lowest nonce in a range, with both its ends, whose hash starts with so many zero bits."""
        return next(self._solutions(header, difficulty, first, last, 1), None)

    def mine(
        self, header: bytes, difficulty: int, first: int = 0, last: int = 2**64 - 1
    ) -> Iterator[Solution]:
        """All such nonces, in order, as they are found."""
        return self._solutions(header, difficulty, first, last, _PROOFS_AT_ONCE)

    def _solutions(
        self, header: bytes, difficulty: int, first: int, last: int, at_once: int
    ) -> Iterator[Solution]:
        proofs = np.empty(at_once, _PROOF)
        while True:
            count, settled = _native.uhash_mine(self._hasher, header, first, last, difficulty, proofs)
            yield from (Solution(*proof) for proof in proofs[:count].tolist())
            if settled == last:
                return
            first = settled + 1
