"""Groth16 on BN254 and BLS12-381, with snarkjs's keys and files. Each input is a path, or the file's bytes.

A key with which anyone can forge proofs raises InvalidError, unless `insecure_setup` is true.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, Self, TypeAlias

from quern import _native
from quern._snarkjs import File, Proof, Verifier, Witness, allowing, input_of, proof_of, witness_of
from quern.device import Context, context_of

__all__ = ["Proof", "ProvingKey", "VerificationKey"]

CurveName: TypeAlias = Literal["bn254", "bls12-381"]
_CURVES: tuple[CurveName, ...] = ("bn254", "bls12-381")


@dataclass(frozen=True, eq=False)
class VerificationKey(Verifier):
    _PROTOCOL = "groth16"

    curve: CurveName
    public_count: int
    _key: object = field(repr=False)

    @classmethod
    def _of(cls, key: object, curve: int, public_count: int) -> Self:
        return cls(_CURVES[curve], public_count, key)

    @classmethod
    def load(cls, path: File, *, insecure_setup: bool = False) -> Self:
        """From snarkjs's JSON."""
        with allowing(insecure_setup):
            return cls._of(*_native.groth16_vkey_load(input_of(path)))

    @classmethod
    def from_zkey(cls, zkey: File, *, insecure_setup: bool = False) -> Self:
        with allowing(insecure_setup):
            return cls._of(*_native.groth16_zkey_read(input_of(zkey))[0])

    def __reduce__(self) -> tuple[Callable[[bytes], "VerificationKey"], tuple[bytes]]:
        return _unpickled, (self.json().encode(),)


def _unpickled(json: bytes) -> VerificationKey:
    """The key was accepted when it was first loaded."""
    return VerificationKey.load(json, insecure_setup=True)


class ProvingKey:
    """A zkey on a device, where it serves many proofs. Proving is not constant-time.

    Where there is room it precomputes multiples of its points, which makes each proof quicker. With
    `one_proof` it does not, and "auto" takes the CPU if that is quicker than starting a GPU.
    """

    def __init__(
        self,
        zkey: File,
        device: Context | str | None = None,
        *,
        one_proof: bool = False,
        insecure_setup: bool = False,
    ) -> None:
        with allowing(insecure_setup):
            vkey, estimate = _native.groth16_zkey_read(input_of(zkey))
            self.context = context_of(device, estimate if one_proof else None)
            self._key = _native.groth16_key_create(self.context._device, input_of(zkey), one_proof)
        self.vkey = VerificationKey._of(*vkey)

    def prove(self, witness: Witness) -> Proof:
        """From a wtns file, or from its values: 1, the public signals, and then the private ones.

        Those are integers, or a uint64 array with four limbs for each, the lowest first. The proof is
        verified, so a witness that does not satisfy the circuit raises InvalidError.
        """
        return proof_of(*_native.groth16_prove(self._key, *witness_of(witness)))
