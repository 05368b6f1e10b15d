// usage: curves.js bn128|bls12381
// Prints that curve's file in tests/fixtures/curves: points and sums from noble, and the NTT and the pairing's value
// from snarkjs. Numbers are in hexadecimal. A point is its coordinates, real parts first; all are 0 at infinity.
import { bls12_381 } from "@noble/curves/bls12-381.js";
import { bn254 } from "@noble/curves/bn254.js";
import { keccak_256 } from "@noble/hashes/sha3.js";
import { curves } from "snarkjs";

const name = process.argv[2];
const noble = { bn128: bn254, bls12381: bls12_381 }[name];
const snarkjs = await curves.getCurveFromName(name, { singleThread: true });
const { Fr, Fp, Fp2 } = noble.fields;

const digits = (numbers) => numbers.flat(3).map((number) => number.toString(16));
const parts = (x) => (typeof x === "bigint" ? x : [x.c0, x.c1]);
const coordinates = ({ x, y }) => [parts(x), parts(y)];
const written = (point) => digits(coordinates(point.toAffine()));
const drawn = (seed) => Fr.create(BigInt("0x" + Buffer.from(keccak_256(Uint8Array.of(seed))).toString("hex")));

// Any multiple of any point of the curve.
function times(point, integer) {
  let sum = point.subtract(point);
  for (const bit of integer.toString(2)) sum = bit === "1" ? sum.double().add(point) : sum.double();
  return sum;
}

// Points of the curve outside the group: any, then of an order that divides the cofactor, then of each small order.
function outsiders(Point, field, number) {
  const { b, h } = Point.CURVE();
  for (let k = 1n; h > 1n; k++) {
    const [x, square] = [number(k), field.add(field.pow(number(k), 3n), b)];
    if (!field.eql(field.pow(square, (field.ORDER - 1n) / 2n), field.ONE)) continue;
    const any = Point.fromAffine({ x, y: field.sqrt(square) });
    const torsion = times(any, Fr.ORDER);
    const small = [3n, 11n, 13n, 23n, 10069n].filter((p) => h % p === 0n).map((p) => times(torsion, h / (h % (p * p) ? p : p * p)));
    return [any, torsion, ...small, ...small.map((point) => point.add(Point.BASE))]
      .filter((point) => !times(point, Fr.ORDER).is0())
      .map(written);
  }
  return [];
}

const logarithms = [1n, 0n, Fr.ORDER - 1n, drawn(0), drawn(0), drawn(1), 2n, drawn(2), drawn(3)];
const scalars = [drawn(4), drawn(5), drawn(4), drawn(6), drawn(6), Fr.ORDER - 1n, Fr.ORDER / 2n, Fr.ORDER / 2n + 1n, 0n];
const points = (Point) => logarithms.map((logarithm) => times(Point.BASE, logarithm));
const group = (Point, field, number) => ({
  points: points(Point).map(written),
  sum: written(points(Point).reduce((sum, point, i) => sum.add(times(point, scalars[i])), Point.ZERO)),
  outsiders: outsiders(Point, field, number),
});

const [a, b] = [snarkjs.G1.timesScalar(snarkjs.G1.g, drawn(0)), snarkjs.G2.timesScalar(snarkjs.G2.g, drawn(1))];
const values = await snarkjs.Fr.fft(scalars.slice(0, 8).map((scalar) => snarkjs.Fr.e(scalar)));
const file = {
  source: "@noble/curves 2.5.2 (Paul Miller, MIT) and the output of snarkjs 0.7.6, through tests/fflonk/outside/curves.js",
  logarithms: digits(logarithms),
  scalars: digits(scalars),
  g1: group(noble.G1.Point, Fp, (k) => k),
  g2: group(noble.G2.Point, Fp2, (k) => Fp2.fromBigTuple([k, 1n])),
  ntt_of_8_scalars: digits(values.map((value) => snarkjs.Fr.toObject(value))),
  pairing_of_points_3_and_5: digits(snarkjs.Gt.toObject(snarkjs.pairing(a, b))),
};
console.log(JSON.stringify(file, null, 1));
