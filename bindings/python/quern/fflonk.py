"""fflonk on BN254: proofs from snarkjs's files, and verification in snarkjs's dialect and ZKsync's.

Each input but those of `setup` is a path, or the file's bytes.
A ptau or key with which anyone can forge proofs raises InvalidError, unless `insecure_setup` is true.
"""

import os
from dataclasses import dataclass, field
from typing import Literal, Self, TypeAlias

from quern import _native
from quern._convert import Path, choice
from quern._snarkjs import File, Proof, Verifier, Witness, allowing, input_of, proof_of, witness_of
from quern.curves import BN254
from quern.device import Context, context_of

__all__ = ["MODULUS", "Dialect", "Proof", "ProvingKey", "VerificationKey", "setup"]

Dialect: TypeAlias = Literal["snarkjs", "zksync"]
_DIALECTS: tuple[Dialect, ...] = ("snarkjs", "zksync")

MODULUS = BN254.order
"""Every value of a witness is below it."""


@dataclass(frozen=True)
class VerificationKey(Verifier):
    """ZKsync's proofs hold their public values, so in that dialect there is no `public_path`."""

    _PROTOCOL = "fflonk"

    dialect: Dialect
    log_size: int
    public_count: int
    _key: bytes = field(repr=False)

    @classmethod
    def _of(cls, key: bytes, dialect: int, log_size: int, public_count: int) -> Self:
        return cls(_DIALECTS[dialect], log_size, public_count, key)

    @classmethod
    def load(cls, path: File, dialect: Dialect = "snarkjs", *, insecure_setup: bool = False) -> Self:
        number = choice("dialect", dialect, _DIALECTS)
        with allowing(insecure_setup):
            return cls._of(*_native.fflonk_vkey_load(input_of(path), number))

    @classmethod
    def from_zkey(cls, zkey: File, *, insecure_setup: bool = False) -> Self:
        with allowing(insecure_setup):
            return cls._of(*_native.fflonk_vkey_load(input_of(zkey)))


def setup(
    r1cs: Path, ptau: Path, zkey: Path, device: Context | str | None = None, *, insecure_setup: bool = False
) -> VerificationKey:
    """Writes the zkey that `snarkjs fflonk setup` writes."""
    paths = os.fsencode(r1cs), os.fsencode(ptau), os.fsencode(zkey)
    context = context_of(device, _native.fflonk_estimate(paths[0], True))
    with allowing(insecure_setup):
        return VerificationKey._of(*_native.fflonk_setup(context._device, *paths))


class ProvingKey:
    """A zkey on a device, where it serves many proofs. Proving is not constant-time.

    "auto" takes the device that is quicker for one proof. For many proofs with a small key, pass a `Context`.
    A key in memory gets the first GPU.
    """

    def __init__(
        self, zkey: File, device: Context | str | None = None, *, insecure_setup: bool = False
    ) -> None:
        file = input_of(zkey)
        self.context = context_of(
            device, _native.fflonk_estimate(file, False) if isinstance(file, bytes) else None
        )
        with allowing(insecure_setup):
            self._key, vkey = _native.fflonk_key_create(self.context._device, file)
        self.vkey = VerificationKey._of(*vkey)

    def prove(self, witness: Witness) -> Proof:
        """From a wtns file or from its values, as `groth16.ProvingKey.prove` takes them."""
        return proof_of(*_native.fflonk_prove(self._key, *witness_of(witness)))
