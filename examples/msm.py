"""Commits to a polynomial that is given by its values, as KZG does: an inverse NTT, and then an MSM."""

from quern.curves import BN254, from_limbs, to_limbs

# A real setup's powers come from a ceremony, and nobody knows its tau.
tau, generator = 1234567, (1, 2)
exponents = [pow(tau, k, BN254.order) for k in range(16)]
powers = BN254.g1.points(BN254.g1.msm([generator], [exponent]) for exponent in exponents)

polynomial = to_limbs(range(16))
BN254.ntt(polynomial, inverse=True)
commitment = BN254.g1.msm(powers, polynomial)

at_tau = sum(c * exponent for c, exponent in zip(from_limbs(polynomial), exponents, strict=True))
assert commitment == BN254.g1.msm([generator], [at_tau % BN254.order])
print(commitment)
