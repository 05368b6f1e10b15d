"""fflonk on BN254: proofs from snarkjs's files, and verification in snarkjs's dialect and ZKsync's.

A ptau or key with which anyone can forge proofs raises InvalidError, unless `insecure_setup` is true.
"""

import operator
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, Self, TypeAlias

from quern import _native
from quern._convert import Path, choice
from quern.device import Context, context_of
from quern.errors import InvalidError, RejectedError

Dialect: TypeAlias = Literal["snarkjs", "zksync"]
_DIALECTS: tuple[Dialect, ...] = ("snarkjs", "zksync")
_BYTES = 32

MODULUS = 21888242871839275222246405745257275088548364400416034343698204186575808495617
"""Every value of a witness is below it."""


def _pack(values: Iterable[int]) -> bytes:
    try:
        return b"".join(operator.index(value).to_bytes(_BYTES, "little") for value in values)
    except OverflowError:
        raise InvalidError("a value is negative or too large for the field") from None


def _unpack(data: bytes) -> tuple[int, ...]:
    return tuple(int.from_bytes(data[at : at + _BYTES], "little") for at in range(0, len(data), _BYTES))


@contextmanager
def _allowing(insecure_setup: bool) -> Iterator[None]:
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


@dataclass(frozen=True)
class VerificationKey:
    """ZKsync's proofs hold their public values, so in that dialect there is no `public_path`."""

    dialect: Dialect
    log_size: int
    public_count: int
    _key: bytes = field(repr=False)

    @classmethod
    def _of(cls, key: bytes, dialect: int, log_size: int, public_count: int) -> Self:
        return cls(_DIALECTS[dialect], log_size, public_count, key)

    @classmethod
    def load(cls, path: Path, dialect: Dialect = "snarkjs", *, insecure_setup: bool = False) -> Self:
        number = choice("dialect", dialect, _DIALECTS)
        with _allowing(insecure_setup):
            return cls._of(*_native.fflonk_vkey_load(os.fsencode(path), number))

    def save(self, path: Path) -> None:
        _native.fflonk_vkey_save(self._key, os.fsencode(path))

    def load_proof(self, path: Path, public_path: Path = "") -> Proof:
        """Does not verify it, but raises RejectedError if its numbers cannot be a proof's for this key."""
        proof, publics = _native.fflonk_proof_load(self._key, os.fsencode(path), os.fsencode(public_path))
        return Proof(_unpack(publics), proof)

    def save_proof(self, proof: Proof, path: Path, public_path: Path = "") -> None:
        _native.fflonk_proof_save(
            self._key, proof._proof, _pack(proof.publics), os.fsencode(path), os.fsencode(public_path)
        )

    def verify(self, proof: Proof) -> bool:
        """Whether the proof is valid for its `publics`."""
        if len(proof.publics) != self.public_count or not all(
            0 <= value < MODULUS for value in proof.publics
        ):
            return False
        try:
            _native.fflonk_verify(self._key, proof._proof, _pack(proof.publics))
        except RejectedError:
            return False
        return True


def setup(
    r1cs: Path, ptau: Path, zkey: Path, device: Context | str | None = None, *, insecure_setup: bool = False
) -> VerificationKey:
    """Writes the zkey that `snarkjs fflonk setup` writes."""
    paths = os.fsencode(r1cs), os.fsencode(ptau), os.fsencode(zkey)
    context = context_of(device, _native.fflonk_estimate(paths[0], True))
    with _allowing(insecure_setup):
        return VerificationKey._of(*_native.fflonk_setup(context._device, *paths))


class ProvingKey:
    """A zkey on a device, where it serves many proofs. Proving is not constant-time.

    "auto" takes the device that is quicker for one proof. For many proofs with a small key, pass a `Context`.
    """

    def __init__(
        self, zkey: Path, device: Context | str | None = None, *, insecure_setup: bool = False
    ) -> None:
        self.context = context_of(device, _native.fflonk_estimate(os.fsencode(zkey), False))
        with _allowing(insecure_setup):
            self._key, vkey = _native.fflonk_key_create(self.context._device, os.fsencode(zkey))
        self.vkey = VerificationKey._of(*vkey)

    def prove(self, witness: Path | Sequence[int]) -> Proof:
        """From a wtns file, or from its values: 1, the public signals, and then the private ones."""
        if isinstance(witness, str | os.PathLike):
            proof, publics = _native.fflonk_prove_file(self._key, os.fsencode(witness))
        else:
            if len(witness) == 0 or witness[0] != 1:
                raise InvalidError("a witness starts with 1")
            publics = _pack(witness[1 : 1 + self.vkey.public_count])
            proof = _native.fflonk_prove(self._key, publics, _pack(witness[1 + self.vkey.public_count :]))
        return Proof(_unpack(publics), proof)
