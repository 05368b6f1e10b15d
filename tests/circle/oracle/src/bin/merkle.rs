//! Known answers for Merkle trees, proofs of work and Poseidon252 chains.

use quern_circle_oracle::{digest, m31s};
use serde_json::{json, Value};
use starknet_crypto::poseidon_hash_many;
use starknet_ff::FieldElement;
use stwo::core::channel::{Blake2sChannelGeneric, Channel, Poseidon252Channel};
use stwo::core::fields::m31::M31;
use stwo::core::proof_of_work::GrindOps;
use stwo::core::vcs::blake2_hash::Blake2sHash;
use stwo::core::vcs_lifted::blake2_merkle::{Blake2sM31MerkleHasher, Blake2sMerkleHasher};
use stwo::core::vcs_lifted::merkle_hasher::MerkleHasherLifted;
use stwo::core::vcs_lifted::poseidon252_merkle::Poseidon252MerkleHasher;
use stwo::prover::backend::simd::SimdBackend;
use stwo::prover::backend::CpuBackend;
use stwo::prover::vcs_lifted::prover::MerkleProverLifted;

/// A hash as the library stores it.
trait Words {
    fn words(&self) -> Vec<u32>;
}

impl Words for Blake2sHash {
    fn words(&self) -> Vec<u32> {
        self.0.chunks(4).map(|c| u32::from_le_bytes(c.try_into().unwrap())).collect()
    }
}

impl Words for FieldElement {
    fn words(&self) -> Vec<u32> {
        let bytes = self.to_bytes_be();
        bytes.rchunks(4).map(|c| u32::from_be_bytes(c.try_into().unwrap())).collect()
    }
}

/// The digest of the whole tree, from its node 0.
fn tree<H: MerkleHasherLifted<Hash: Words>>(
    columns: &[Vec<M31>],
    log_size: u32,
    log_rows_per_leaf: u32,
) -> String {
    let tree =
        MerkleProverLifted::<CpuBackend, H>::commit(columns.iter().collect(), log_size, log_rows_per_leaf);
    digest([0; 8].into_iter().chain(tree.layers.iter().flatten().flat_map(Words::words)))
}

/// `runs` are (log of the height, number of columns), and column c is `m31s(c, height)`.
fn trees(log_size: u32, runs: &[(u32, usize)], log_rows_per_leaf: u32) -> Value {
    let logs = runs.iter().flat_map(|&(log, count)| vec![log; count]);
    let columns: Vec<_> = (0..).zip(logs).map(|(c, log)| m31s(c, 1 << log)).collect();
    let mut digests = vec![
        tree::<Blake2sMerkleHasher>(&columns, log_size, log_rows_per_leaf),
        tree::<Blake2sM31MerkleHasher>(&columns, log_size, log_rows_per_leaf),
    ];
    if log_size <= 11 {
        digests.push(tree::<Poseidon252MerkleHasher>(&columns, log_size, log_rows_per_leaf));
    }
    json!({"log_size": log_size, "runs": runs, "digests": digests})
}

fn work<C: Channel>(hasher: u32, bits: u32, digest_of: impl Fn(&C) -> Vec<u32>) -> Value
where
    SimdBackend: GrindOps<C>,
{
    let mut channel = C::default();
    if bits != 4 && bits != 26 {
        channel.mix_u64(bits.into());
    }
    let nonce = SimdBackend::grind(&channel, bits);
    assert!(channel.verify_pow_nonce(bits, nonce));
    json!({"hasher": hasher, "bits": bits, "digest": digest_of(&channel), "nonce": nonce})
}

/// The digits in base 2^`bits`, the lowest first.
fn element(digits: &[M31], bits: u32) -> FieldElement {
    let base = FieldElement::from(1u64 << bits);
    digits.iter().rev().fold(FieldElement::ZERO, |sum, digit| sum * base + digit.0.into())
}

/// Segment i of 37 has 5i mod 31 entries from entry i. The input's words are `m31s(chunk, ..)`.
fn chains(packed: bool, chunk: usize) -> Value {
    let words = m31s(chunk as u64, 8 * 70);
    let hash = |i: usize| {
        let end = i + 5 * i % 31;
        let elements: Vec<_> = if packed {
            words[i..end].chunks(7).map(|digits| element(digits, 31)).collect()
        } else {
            words[8 * i..8 * end].chunks(8).map(|digits| element(digits, 32)).collect()
        };
        let link = |hash, chunk: &[FieldElement]| poseidon_hash_many(&[&[hash], chunk].concat());
        elements.chunks(chunk).fold(FieldElement::ZERO, link).words()
    };
    json!({"packed": packed, "chunk": chunk, "digest": digest((0..37).flat_map(hash))})
}

fn print(key: &str, cases: &[Value], last: bool) {
    let lines: Vec<_> = cases.iter().map(Value::to_string).collect();
    println!("\"{key}\": [\n{}\n]{}", lines.join(",\n"), if last { "" } else { "," });
}

fn main() {
    let mut cases = vec![trees(0, &[], 0)];
    for count in [1, 2, 7, 8, 9, 15, 16, 17, 24, 25, 31, 32, 33, 100] {
        let log_size = 1 + count as u32 % 6;
        cases.push(trees(log_size, &[(log_size, count)], 0));
    }
    for log_size in [7, 8, 9, 11, 12, 15, 17] {
        cases.push(trees(log_size, &[(log_size, 3)], 0));
    }
    cases.extend([
        trees(2, &[(1, 3)], 0),
        trees(5, &[(5, 1), (1, 16)], 0),
        trees(8, &[(1, 1)], 0),
        trees(9, &[(5, 16)], 0),
        trees(8, &[(6, 13), (3, 28)], 0),
        trees(3, &[(3, 5), (1, 20), (2, 9), (3, 18)], 0),
        trees(7, &[(7, 5), (1, 20), (5, 30), (2, 9), (7, 40), (6, 1), (5, 3)], 0),
        trees(10, &[(10, 1), (9, 16), (8, 16), (7, 16), (6, 16), (5, 16), (4, 16)], 0),
        trees(16, &[(14, 20), (16, 17), (3, 50), (15, 33)], 0),
        trees(4, &[(4, 1536)], 0),
        trees(6, &[(5, 3100), (6, 2)], 0),
        trees(2, &[(2, 7), (1, 20000)], 0),
    ]);
    println!("{{");
    print("trees", &cases, false);
    print("packed", &[1, 2, 5, 13].map(|log_size| trees(log_size, &[(log_size + 2, 4)], 2)), false);

    let mut cases = vec![];
    for bits in [0, 1, 4, 12, 21, 23] {
        cases.push(work::<Blake2sChannelGeneric<false>>(0, bits, |c| c.digest().words()));
        cases.push(work::<Blake2sChannelGeneric<true>>(1, bits, |c| c.digest().words()));
    }
    cases.extend([0, 1, 4, 10, 15].map(|bits| work::<Poseidon252Channel>(2, bits, |c| c.digest().words())));
    cases.push(work::<Blake2sChannelGeneric<false>>(0, 26, |c| c.digest().words()));
    print("work", &cases, false);

    let cases: Vec<_> =
        [1, 2, 3, 100].iter().flat_map(|&chunk| [chains(false, chunk), chains(true, chunk)]).collect();
    print("chains", &cases, true);
    println!("}}");
}
