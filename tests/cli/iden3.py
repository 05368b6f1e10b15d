"""Writes and takes apart iden3's files, and makes seeded circuits with every shape of constraint."""

import random
import struct

R = 21888242871839275222246405745257275088548364400416034343698204186575808495617
Q = 21888242871839275222246405745257275088696311157297823662689037894645226208583


def number(value):
    return value.to_bytes(32, "little")


def field(prime=R):
    return struct.pack("<I", 32) + number(prime)


def join(magic, sections):
    head = magic + struct.pack("<II", 2 if magic == b"wtns" else 1, len(sections))
    return head + b"".join(struct.pack("<IQ", key, len(body)) + body for key, body in sections.items())


def split(data):
    sections, at = {}, 12
    while at < len(data):
        key, size = struct.unpack_from("<IQ", data, at)
        sections[key] = data[at + 12 : at + 12 + size]
        at += 12 + size
    return data[:4], sections


def patched(data, section, offset, replacement):
    magic, sections = split(data)
    body = sections[section]
    return join(magic, {**sections, section: body[:offset] + replacement + body[offset + len(replacement) :]})


def r1cs(wires, publics, constraints):
    """A constraint is three lists of (wire, coefficient)."""
    header = field() + struct.pack("<4IQI", wires, 0, publics, 0, wires, len(constraints))
    sums = (terms for constraint in constraints for terms in constraint)
    body = b"".join(
        struct.pack("<I", len(terms)) + b"".join(struct.pack("<I", wire) + number(k) for wire, k in terms)
        for terms in sums
    )
    return join(b"r1cs", {1: header, 2: body, 3: struct.pack(f"<{wires}Q", *range(wires))})


def wtns(values):
    return join(b"wtns", {1: field() + struct.pack("<I", len(values)), 2: b"".join(map(number, values))})


def squares(rows, publics):
    """The r1cs and witness of a circuit with exactly so many rows."""
    values, constraints = [1, *range(2, publics + 2), 3], []
    for wire in range(publics + 1, rows + 1):
        constraints.append(([(wire, 1)], [(wire, 1)], [(wire + 1, 1)]))
        values.append(values[wire] ** 2 % R)
    return r1cs(len(values), publics, constraints), wtns(values)


def mixed(seed, publics):
    """Sums that are empty, constant, long, unsorted or cancelling, with zero coefficients and idle wires."""
    draw = random.Random(seed).getrandbits
    values, constraints = [1] + [draw(253) for _ in range(12)], []

    def some(count):
        wires = {draw(16) % len(values): None for _ in range(count)}
        return [(wire, [0, 1, R - 1, draw(253)][draw(2)]) for wire in wires]

    def total(terms):
        return sum(values[wire] * k for wire, k in terms) % R

    for _ in range(40):
        a, b = ([[], [(0, 5)], some(1), some(2), some(3), some(9)][draw(8) % 6] for _ in range(2))
        c = [[], some(2), some(7), [(wire, 5 * k % R) for wire, k in a]][draw(2)]
        constraints.append((a, b, [(len(values), 1), *c]))
        values.append((total(a) * total(b) - total(c)) % R)
    constraints.append(([], [], []))
    return r1cs(len(values) + 1, publics, constraints), wtns([*values, 77])


# tests/fixtures/fflonk/zkeys.json has the hash of snarkjs's zkey for each.
CIRCUITS = {
    "empty": squares(0, 0),
    "only a public signal": squares(1, 1),
    "no public signal": squares(5, 0),
    **{f"{rows} rows": squares(rows, 2) for rows in (6, 7, 62, 63, 64, 65)},
    **{f"mixed {seed}": mixed(seed, publics=seed) for seed in range(3)},
}
