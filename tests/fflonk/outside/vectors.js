// Prints tests/fixtures/bn254/noble.json: what noble gives for Keccak-256, G2 and the pairing.
// A point is its coordinates in hexadecimal, real parts first; all are 0 at infinity.
import { bn254 } from "@noble/curves/bn254.js";
import { keccak_256 } from "@noble/hashes/sha3.js";

const { Fr, Fp2, Fp12 } = bn254.fields;
const [G1, G2] = [bn254.G1.Point, bn254.G2.Point];
const hex = (bytes) => Buffer.from(bytes).toString("hex");
const digits = (numbers) => numbers.map((number) => number.toString(16));
const g1 = (point) => digits(Object.values(point.toAffine()));
const twist = ({ x, y }) => digits([x.c0, x.c1, y.c0, y.c1]);
const g2 = (point) => twist(point.toAffine());
const drawn = (seed) => Fr.create(BigInt("0x" + hex(keccak_256(Uint8Array.of(seed)))));
const times = (group, scalar) => group.BASE.multiplyUnsafe(Fr.create(scalar));

const keccak = [0, 1, 32, 135, 136, 137, 271, 272, 1000].map((bytes) => ({
  bytes,
  digest: hex(keccak_256(Uint8Array.from({ length: bytes }, (_, i) => i))),
}));

const multiples = [0n, 1n, 2n, 3n, Fr.ORDER - 1n, drawn(0), drawn(1)].map((scalar) => ({
  scalar: scalar.toString(16),
  point: g2(times(G2, scalar)),
}));

const [a, b, c, d] = [2, 3, 4, 5].map(drawn);
const pairings = [
  [],
  [[1n, 1n]],
  [[0n, b]],
  [[a, 0n]],
  [[1n, 1n], [-1n, 1n]],
  [[1n, 1n], [1n, 1n]],
  [[a, b], [-b, a]],
  [[a, b], [a * b, -1n]],
  [[a, b], [a * b + 1n, -1n]],
  [[a, b], [0n, 0n], [c, d]],
  [[a, b], [c, d], [-1n, a * b + c * d]],
  [[a, b], [c, d], [-1n, a * b - c * d]],
].map((scalars) => {
  const pairs = scalars.map(([x, y]) => [times(G1, x), times(G2, y)]);
  const product = pairs
    .filter(([p, q]) => !p.is0() && !q.is0())
    .reduce((total, [p, q]) => Fp12.mul(total, bn254.pairing(p, q)), Fp12.ONE);
  return { g1: pairs.map(([p]) => g1(p)), g2: pairs.map(([, q]) => g2(q)), is_one: Fp12.eql(product, Fp12.ONE) };
});

// Points of the twist that are not in G2.
const outsiders = [];
for (let real = 1n; outsiders.length < 3; real++) {
  const x = Fp2.fromBigTuple([real, 1n]);
  const square = Fp2.add(Fp2.pow(x, 3n), G2.CURVE().b);
  if (!Fp2.eql(Fp2.pow(square, (Fp2.ORDER - 1n) / 2n), Fp2.ONE)) continue;
  const point = { x, y: Fp2.sqrt(square) };
  if (!G2.fromAffine(point).isTorsionFree()) outsiders.push(twist(point));
}

const source = "@noble/curves 2.5.2 and @noble/hashes 2.5.1 (Paul Miller, MIT), through tests/fflonk/outside/vectors.js";
console.log(JSON.stringify({ source, keccak, multiples, pairings, outsiders }, null, 1));
