"""The MSM and the NTT on BN254 and BLS12-381, each in one call.

Large inputs are uint64 arrays, which are not converted. A scalar is four limbs, the lowest first. A point is
its affine coordinates in Montgomery form, and zeros at infinity, as snarkjs and arkworks hold them.
"""

import functools
import operator
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from quern import _native
from quern._limbs import BYTES, Limbs, Values, pack, rows_of, unpack
from quern.device import Context, default_device, shared_context
from quern.errors import InvalidError

Point: TypeAlias = tuple[int, ...] | None
"""(x, y) in G1, and (x0, x1, y0, y1) in G2, with each real part first. None is the point at infinity."""


@functools.cache
def _power(base: int, exponent: int, modulus: int) -> int:
    """Of a curve's few constants, which take longer to compute than a small transform does."""
    return pow(base, exponent, modulus)


def _context(device: Context | str | None) -> Context:
    return device if isinstance(device, Context) else shared_context(device or default_device(), 0, 0)


def to_limbs(values: Iterable[int]) -> Limbs:
    """An array of shape (n, 4)."""
    return rows_of(values).copy()


def from_limbs(array: Limbs) -> tuple[int, ...]:
    return unpack(rows_of(array).tobytes())


@dataclass(frozen=True)
class Group:
    modulus: int = field(repr=False)
    """Of the coordinates."""
    shape: tuple[int, int]
    """Of one point in an array: its coordinates, and their limbs."""

    def points(self, points: Iterable[Point]) -> Limbs:
        """An array for `msm`. It does not check that they are in the group."""
        count, limbs = self.shape
        numbers: list[int] = []
        for point in points:
            if point is not None and (len(point) != count or not all(0 <= x < self.modulus for x in point)):
                raise InvalidError(f"a point has {count} coordinates below the modulus, and {point} has not")
            numbers += [(operator.index(x) << 64 * limbs) % self.modulus for x in point or (0,) * count]
        return np.frombuffer(bytearray(pack(numbers, 8 * limbs)), np.uint64).reshape(-1, count, limbs)

    def msm(
        self,
        bases: Limbs | Iterable[Point],
        scalars: Values,
        device: Context | str | None = None,
        *,
        montgomery: bool = False,
    ) -> Point:
        """The sum of scalars[i] * bases[i]. The scalars are integers below 2^256, or in Montgomery form."""
        points = np.ascontiguousarray(bases) if isinstance(bases, np.ndarray) else self.points(bases)
        rows, (count, limbs) = rows_of(scalars), self.shape
        if points.dtype != np.uint64 or points.shape != (len(rows), count, limbs):
            raise InvalidError(
                f"these scalars need bases that are uint64 of shape {len(rows), count, limbs}, "
                f"not {points.dtype} of {points.shape}"
            )
        total = _native.msm(_context(device)._device, 8 * count * limbs, points.data, rows.data, montgomery)
        unit = _power(2, -64 * limbs, self.modulus)
        return tuple(x * unit % self.modulus for x in unpack(total, 8 * limbs)) if any(total) else None


@dataclass(frozen=True)
class Curve:
    name: str
    order: int = field(repr=False)
    """Of the groups: the modulus of the scalars."""
    generator: int = field(repr=False)
    """Whose powers are the default roots of unity, as in arkworks and gnark. snarkjs has 5 on both curves."""
    g1: Group = field(repr=False)
    g2: Group = field(repr=False)

    def root_of_unity(self, size: int) -> int:
        if size < 1 or size & (size - 1) or (self.order - 1) % size:
            raise InvalidError(
                f"a transform on {self.name} cannot have {size} elements: it takes a power of two"
            )
        return _power(self.generator, (self.order - 1) // size, self.order)

    def ntt(
        self,
        array: Limbs,
        device: Context | str | None = None,
        *,
        inverse: bool = False,
        root: int | None = None,
        shift: int = 1,
        reverse_bits: bool = False,
    ) -> None:
        """Turns a polynomial's coefficients, lowest first, into its values at shift * root^i; or back.

        It works in place. The elements are below `order`, plain or in Montgomery form, and keep their form.
        With `reverse_bits`, value i lies at the index with its bits reversed, which saves a pass.
        """
        if not isinstance(array, np.ndarray) or rows_of(array) is not array or not array.flags.writeable:
            raise InvalidError("a transform needs a contiguous, writable array, such as to_limbs gives")
        default = self.root_of_unity(len(array))
        _native.ntt(
            _context(device)._device,
            self == BLS12_381,
            inverse,
            reverse_bits,
            len(array).bit_length() - 1,
            self._element(default if root is None else root),
            None if shift == 1 else self._element(shift),
            array,
        )

    def _element(self, value: int) -> bytes:
        return pack([(operator.index(value) << 8 * BYTES) % self.order])


def _curve(name: str, order: int, generator: int, modulus: int) -> Curve:
    limbs = (modulus.bit_length() + 63) // 64
    return Curve(name, order, generator, Group(modulus, (2, limbs)), Group(modulus, (4, limbs)))


def _bn254(u: int) -> Curve:
    order = 36 * u**4 + 36 * u**3 + 18 * u**2 + 6 * u + 1
    return _curve("bn254", order, 5, order + 6 * u**2)


def _bls12_381(u: int) -> Curve:
    order = u**4 - u**2 + 1
    return _curve("bls12-381", order, 7, (u - 1) ** 2 * order // 3 + u)


BN254 = _bn254(4965661367192848881)
BLS12_381 = _bls12_381(-0xD201000000010000)
