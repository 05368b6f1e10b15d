//! A hasher as a `Solver`, beside `uhash-prover`'s own.

mod common;

use quern::uhash::{Hasher, Revision};
use uhash_prover::cpu::CpuSolver;
use uhash_prover::Solver;

#[test]
fn it_finds_the_proofs_of_the_crates_own_solver() {
    let mut ours: Box<dyn Solver> = Box::new(Hasher::new(&common::context(), Revision::V0_5_1).unwrap());
    let mut theirs = CpuSolver::new();
    let mut found = 0;
    for (start, lanes, difficulty) in [(0, 12, 2), (100, 12, 3), (5, 0, 0), (u64::MAX - 1, 6, 0), (0, 4, 60)]
    {
        let (proof, hashes) = ours.find_proof_batch(b"a challenge", start, lanes, difficulty).unwrap();
        assert_eq!(proof, theirs.find_proof_batch(b"a challenge", start, lanes, difficulty).unwrap().0);
        assert!(hashes <= lanes && (proof.is_some() || hashes == lanes));
        found += usize::from(proof.is_some());
    }
    assert!(found >= 2);
    assert_eq!(ours.benchmark_hashes(b"a challenge", 0, 5).unwrap(), 5);
    assert_eq!(ours.recommended_lanes(7), 7);
}
