"""Prints poseidon252_constants.inc: the round constants in the form that kernels/hash/poseidon252.h takes."""

import hashlib

P = 2**251 + 17 * 2**192 + 1
BASE = 2**28
LIMBS = 9


def constants() -> list[int]:
    """One for each cube. What a round adds to a word that it does not cube is owed to the next round."""
    result = []
    owed = [0, 0, 0]
    for number in range(91):
        for k in range(3):
            owed[k] += int.from_bytes(hashlib.sha256(f"Hades{3 * number + k}".encode()).digest(), "big")
        for k in [2] if 4 <= number < 87 else [0, 1, 2]:
            result.append(owed[k] % P)
            owed[k] = 0
        a, b, _ = owed
        owed = [3 * a + b, a - b, a + b]
    return result


def limbs(constant: int) -> list[int]:
    """Its Montgomery form, with each limb from 2 BASE to 3 BASE."""
    bias = sum(2 * BASE * BASE**i for i in range(LIMBS))
    rest = (constant * BASE**10 - bias) % P
    return [2 * BASE + rest // BASE**i % BASE for i in range(LIMBS)]


if __name__ == "__main__":
    print("/* Printed by poseidon252_constants.py. */")
    for each in constants():
        print(" ".join(f"0x{limb:08X}," for limb in limbs(each)))
