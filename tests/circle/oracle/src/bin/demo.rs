//! The root that `quern demo` must find: of 64 columns whose rows are Fibonacci sequences, extended to twice their
//! length.

use serde_json::json;
use stwo::core::fields::m31::M31;
use stwo::core::poly::circle::CanonicCoset;
use stwo::core::vcs_lifted::blake2_merkle::Blake2sMerkleHasher;
use stwo::prover::backend::CpuBackend;
use stwo::prover::poly::circle::CircleEvaluation;
use stwo::prover::poly::BitReversedOrder;
use stwo::prover::vcs_lifted::prover::MerkleProverLifted;

const LOG_ROWS: u32 = 16;

fn main() {
    let mut trace = vec![vec![M31(1); 1 << LOG_ROWS], (0..1 << LOG_ROWS).map(M31).collect()];
    for c in 2..64 {
        trace.push(trace[c - 1].iter().zip(&trace[c - 2]).map(|(&a, &b)| a + b).collect());
    }
    let domain = |log_size| CanonicCoset::new(log_size).circle_domain();
    let extend = |column| {
        let evaluation = CircleEvaluation::<CpuBackend, _, BitReversedOrder>::new(domain(LOG_ROWS), column);
        evaluation.interpolate().evaluate(domain(LOG_ROWS + 1)).values
    };
    let extended: Vec<_> = trace.into_iter().map(extend).collect();
    let tree = MerkleProverLifted::<CpuBackend, Blake2sMerkleHasher>::commit(
        extended.iter().collect(),
        LOG_ROWS + 1,
        0,
    );
    println!("{}", json!({ "root": tree.root().to_string() }));
}
