//! Proves that each row of a trace has c = a^2 + b^2. The two lines that differ from a SimdBackend prover are marked.

use num_traits::Zero;
use quern_stwo::QuernBackend as Backend; // 1. was: stwo::prover::backend::simd::SimdBackend
use stwo::core::channel::Blake2sChannel;
use stwo::core::fields::m31::M31;
use stwo::core::fields::qm31::QM31;
use stwo::core::pcs::{CommitmentSchemeVerifier, PcsConfig};
use stwo::core::poly::circle::CanonicCoset;
use stwo::core::vcs_lifted::blake2_merkle::Blake2sMerkleChannel;
use stwo::core::verifier::verify;
use stwo::prover::poly::circle::{CircleEvaluation, PolyOps};
use stwo::prover::{prove, CommitmentSchemeProver};
use stwo_constraint_framework::{EvalAtRow, FrameworkComponent, FrameworkEval, TraceLocationAllocator};

const LOG_ROWS: u32 = 12;

struct Squares;

impl FrameworkEval for Squares {
    fn log_size(&self) -> u32 {
        LOG_ROWS
    }

    fn max_constraint_log_degree_bound(&self) -> u32 {
        LOG_ROWS + 1
    }

    fn evaluate<E: EvalAtRow>(&self, mut eval: E) -> E {
        let [a, b, c] = [(); 3].map(|()| eval.next_trace_mask());
        eval.add_constraint(a.clone() * a + b.clone() * b - c);
        eval
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let columns: [fn(M31) -> M31; 3] = [|_| M31(1), |row| row, |row| M31(1) + row * row];
    let domain = CanonicCoset::new(LOG_ROWS).circle_domain();
    let trace = columns.map(|value| {
        CircleEvaluation::new(domain, (0..domain.size()).map(|row| value(row.into())).collect())
    });

    let config = PcsConfig::default();
    let twiddles = Backend::precompute_twiddles(CanonicCoset::new(LOG_ROWS + 2).half_coset());
    let channel = &mut Blake2sChannel::default();
    let mut scheme = CommitmentSchemeProver::<Backend, Blake2sMerkleChannel>::new(config, &twiddles);
    scheme.tree_builder().commit(channel);
    let mut tree = scheme.tree_builder();
    tree.extend_evals(quern_stwo::upload(&trace)); // 2. was: trace.to_vec()
    tree.commit(channel);
    let component = FrameworkComponent::new(&mut TraceLocationAllocator::default(), Squares, QM31::zero());
    let proof = prove(&[&component], channel, scheme)?;

    let channel = &mut Blake2sChannel::default();
    let mut verifier = CommitmentSchemeVerifier::<Blake2sMerkleChannel>::new(config);
    verifier.commit(proof.commitments[0], &[], channel);
    verifier.commit(proof.commitments[1], &[LOG_ROWS; 3], channel);
    verify(&[&component], channel, &mut verifier, proof)?;
    println!("proved on {}, and verified", quern_stwo::current_device().device().name);
    Ok(())
}
