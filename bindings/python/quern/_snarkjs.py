"""What Groth16 and fflonk share: files by path or in memory, witnesses, proofs and verification keys."""

import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeAlias

from quern import _native
from quern._convert import Path
from quern._limbs import BYTES, Values, pack, rows_of, unpack
from quern.errors import InvalidError, RejectedError

File: TypeAlias = Path | bytes | bytearray | memoryview | mmap.mmap
"""A path, or a file's contents."""

Witness: TypeAlias = File | Values


def input_of(file: File) -> bytes | memoryview:
    return os.fsencode(file) if isinstance(file, str | os.PathLike) else memoryview(file)


def witness_of(witness: Witness) -> tuple[bytes | memoryview, bool]:
    """With whether it is a file, and not only the values."""
    if isinstance(witness, str | os.PathLike | bytes | bytearray | memoryview | mmap.mmap):
        return input_of(witness), True
    rows = rows_of(witness)
    if rows[:1].tolist() != [[1, 0, 0, 0]]:
        raise InvalidError("a witness starts with 1")
    return rows.data, False


@contextmanager
def allowing(insecure_setup: bool) -> Iterator[None]:
    """The library's setting belongs to the calling thread."""
    before = _native.allow_insecure_setup(insecure_setup)
    try:
        yield
    finally:
        _native.allow_insecure_setup(before)


@dataclass(frozen=True)
class Proof:
    publics: tuple[int, ...]
    _proof: bytes = field(repr=False)


def proof_of(proof: bytes, publics: bytes) -> Proof:
    return Proof(unpack(publics), proof)


class Verifier:
    """The methods of a verification key."""

    _PROTOCOL: ClassVar[str]
    _key: Any
    public_count: int

    def _call(self, name: str, *arguments: object) -> Any:  # noqa: ANN401
        """Both protocols have the native functions that this class uses."""
        return getattr(_native, f"{self._PROTOCOL}_{name}")(*arguments)

    def _statement(self, proof: Proof) -> tuple[object, bytes, bytes]:
        return self._key, proof._proof, pack(proof.publics)

    def save(self, path: Path) -> None:
        self._call("vkey_write", os.fsencode(path), self._key)

    def json(self) -> str:
        """The text that `save` writes."""
        return str(self._call("vkey_write", None, self._key)[0])

    def load_proof(self, path: File, public_path: File = "") -> Proof:
        """Does not verify it, but raises RejectedError if its numbers cannot be a proof's for this key."""
        publics = None if public_path == "" else input_of(public_path)
        return proof_of(*self._call("proof_load", input_of(path), publics, self._key))

    def save_proof(self, proof: Proof, path: Path, public_path: Path = "") -> None:
        self._call("proof_write", os.fsencode(path), os.fsencode(public_path) or None, self._statement(proof))

    def proof_json(self, proof: Proof) -> tuple[str, str]:
        """The texts that `save_proof` writes: the proof, and its public values."""
        text, public_text = self._call("proof_write", None, None, self._statement(proof))
        return text, public_text

    def verify(self, proof: Proof) -> bool:
        """Whether the proof is valid for its `publics`."""
        if len(proof.publics) != self.public_count or not all(
            0 <= value < 1 << 256 for value in proof.publics
        ):
            return False
        try:
            self._call("verify", self._statement(proof))
        except RejectedError:
            return False
        return True

    def calldata(self, proof: Proof) -> tuple[int, ...]:
        """The words that a Solidity verifier takes, on BN254. An invalid proof raises RejectedError."""
        words = self._call("calldata", self._statement(proof))
        return tuple(int.from_bytes(words[at : at + BYTES]) for at in range(0, len(words), BYTES))
