//! UniversalHash. tests/solver.rs compares it with `uhash-prover`.

mod common;

use common::{context, kind};
use quern::uhash::{self, Hasher, Proof, Revision};
use quern::ErrorKind;

#[test]
fn a_hash_is_that_of_uhash_core() {
    let hash = uhash::hash(Revision::V0_5_1, &[0x9d], 4839782808629744545).unwrap();
    assert_eq!(hash[..8], 0xef58c9da57030af8_u64.to_be_bytes());
    assert_ne!(uhash::hash(Revision::V0_4, &[0x9d], 4839782808629744545).unwrap(), hash);
}

#[test]
fn a_header_is_its_three_parts() {
    assert_eq!(
        uhash::header(&[7; 32], "me", 258).unwrap(),
        [&[7; 32][..], b"me\x02\x01\0\0\0\0\0\0"].concat()
    );
}

#[test]
fn mining_gives_every_proof_up_to_the_last_nonce() -> quern::Result<()> {
    let (mut hasher, range) = (Hasher::new(&context(), Revision::V0_4)?, u64::MAX - 23..=u64::MAX);
    let hashes = hasher.batch(b"header", &range.clone().collect::<Vec<_>>())?;
    let all = range.clone().zip(hashes).map(|(nonce, hash)| Proof { nonce, hash });
    let expected: Vec<_> = all.filter(|proof| proof.hash[0] < 64).collect();
    assert!(expected.len() > 1 && uhash::meets(&expected[0].hash, 2));
    assert_eq!(hasher.mine(b"header", range.clone(), 2).collect::<quern::Result<Vec<_>>>()?, expected);
    assert_eq!(hasher.hashes(), 24);
    assert_eq!(hasher.search(b"header", range.clone(), 2)?, Some(expected[0]));
    assert_eq!(hasher.search(b"header", range.clone(), 200)?, None);
    assert_eq!(kind(hasher.search(b"header", range, 257)), Some(ErrorKind::Invalid));
    Ok(())
}
