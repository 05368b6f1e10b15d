"""The MSM and the NTT, against Python's integers."""

import json
import random
import unittest

import numpy as np

import quern
from common import FIXTURES, run_example
from quern.curves import BLS12_381, BN254, from_limbs, to_limbs

CURVES = [(BN254, "product"), (BLS12_381, "bls_cubes")]


class Complex:
    """An element of Fq2, or with no imaginary part one of Fq."""

    def __init__(self, q, real, imaginary=0):
        self.q, self.parts = q, (real % q, imaginary % q)

    def __sub__(self, other):
        return Complex(self.q, *(a - b for a, b in zip(self.parts, other.parts, strict=True)))

    def __mul__(self, other):
        (a, b), (c, d) = self.parts, other.parts
        return Complex(self.q, a * c - b * d, a * d + b * c)

    def __truediv__(self, other):
        c, d = other.parts
        scale = pow(c * c + d * d, -1, self.q)
        return self * Complex(self.q, c * scale, -d * scale)


def multiple(group, point, factor):
    """By doubling and adding, for a factor from 1 to the order less 1."""
    half, q = len(point) // 2, group.modulus
    x, y = x0, y0 = Complex(q, *point[:half]), Complex(q, *point[half:])

    def third(slope, other_x):
        new_x = slope * slope - x - other_x
        return new_x, slope * (x - new_x) - y

    for bit in f"{factor:b}"[1:]:
        x, y = third(x * x * Complex(q, 3) / (y * Complex(q, 2)), x)
        if bit == "1":
            x, y = third((y - y0) / (x - x0), x0)
    return x.parts[:half] + y.parts[:half]


def groups():
    """Each with a point of it, from a key of snarkjs's."""
    for curve, circuit in CURVES:
        vkey = json.loads((FIXTURES / "groth16" / circuit / "vkey.json").read_text())
        yield curve, curve.g1, tuple(map(int, vkey["vk_alpha_1"][:2]))
        yield curve, curve.g2, tuple(int(part) for x in vkey["vk_beta_2"][:2] for part in x)


class Msm(unittest.TestCase):
    def test_the_example_runs(self):
        self.assertRegex(run_example("msm.py"), r"^\(\d+, \d+\)$")

    def test_sums_are_the_multiples_that_the_logarithms_give(self):
        draw = random.Random(1).getrandbits
        for curve, group, point in groups():
            logarithms, scalars = [0, 1, 1, *range(2, 9)], [5, 0, 2**256 - 1, *(draw(256) for _ in range(7))]
            bases = [multiple(group, point, k) if k else None for k in logarithms]
            wanted = multiple(group, point, sum(map(int.__mul__, logarithms, scalars)) % curve.order)
            self.assertEqual(group.msm(bases, scalars), wanted)
            self.assertEqual(group.msm(group.points(bases)[::-1], to_limbs(scalars)[::-1]), wanted)
            elements = [(scalar << 256) % curve.order for scalar in scalars]
            self.assertEqual(group.msm(bases, elements, montgomery=True), wanted)
            self.assertIsNone(group.msm([point, point], [1, curve.order - 1]))
            self.assertIsNone(group.msm([], []))

    def test_bad_input_is_refused(self):
        group = BN254.g1
        for bases, scalars in [
            ([(1, 2)], []),
            ([(1, 2)], [-1]),
            ([(1, 2)], [2**256]),
            ([(1, 3)], [5]),
            ([(1, 2 + group.modulus)], [1]),
            ([(1, 2, 3)], [1]),
            (BLS12_381.g1.points([None]), [1]),
            (group.points([None]).astype(np.int64), [1]),
            ([(1, 2)], np.ones((1, 4), np.uint32)),
        ]:
            self.assertRaises(quern.InvalidError, group.msm, bases, scalars)


class Ntt(unittest.TestCase):
    def test_transforms_evaluate_and_interpolate(self):
        draw = random.Random(2).randrange
        for curve, _ in CURVES:
            r = curve.order
            for bits, options in [
                (0, {}),
                (5, {}),
                (4, {"shift": 11, "reverse_bits": True}),
                (3, {"root": pow(5, 3 * (r - 1) // 8, r)}),
            ]:
                size = 1 << bits
                coefficients = tuple(draw(r) for _ in range(size))
                root = options.get("root", pow(5 if curve is BN254 else 7, (r - 1) // size, r))
                order = [
                    int(f"{i:0{bits}b}"[::-1], 2) if "reverse_bits" in options else i for i in range(size)
                ]
                points = [options.get("shift", 1) * pow(root, i, r) for i in order]
                array = to_limbs(coefficients)
                curve.ntt(array, **options)
                self.assertEqual(
                    from_limbs(array),
                    tuple(sum(c * pow(x, k, r) for k, c in enumerate(coefficients)) % r for x in points),
                )
                curve.ntt(array, inverse=True, **options)
                self.assertEqual(from_limbs(array), coefficients)

    def test_bad_input_is_refused_and_left_as_it_is(self):
        array, frozen = to_limbs(range(8)), to_limbs(range(8))
        frozen.flags.writeable = False
        for bad in [array[:0], array[:3], array[::2], array.ravel(), array.view(np.int64), frozen, [1, 2]]:
            self.assertRaises(quern.InvalidError, BN254.ntt, bad)
        for options in [{"root": 2}, {"root": BN254.root_of_unity(4)}, {"shift": 0}]:
            self.assertRaises(quern.InvalidError, BN254.ntt, array, **options)
        self.assertEqual(from_limbs(array), tuple(range(8)))
